package dev_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/browser"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/proto"
)

func TestTheInspectorWorksOnTheRoomThatIsChosen(t *testing.T) {
	chromium := browser.Launch(t)
	dev := cluster.New(t, cluster.Config{}).Start(cluster.Dev)
	gateway := client.Gateway{URL: dev.URL}
	public := playtest.Visit[any](t, client.Config{URLs: []string{dev.URL}, Game: "dots"}, nil, nil).Welcome().Room
	session, err := gateway.NewSession(t.Context(), "Ann")
	if err != nil {
		t.Fatal(err)
	}
	private, err := gateway.CreateRoom(t.Context(), session.Token, proto.RoomRequest{Game: "dots", Private: true})
	if err != nil {
		t.Fatal(err)
	}
	ann := playtest.Visit[any](t, client.Config{URLs: []string{dev.URL}, Token: session.Token, Code: private.Code}, nil, nil)
	ann.Await(1)

	p := chromium.Open(t, dev.URL+"/inspect?room="+private.Room, browser.Screen{Width: 390, Height: 720, Touch: true})
	p.Allow("status of 409")
	const dots = `document.querySelectorAll(".state [data-name=Dots] tbody tr").length === %s`
	p.Until(dots, 1)
	p.Tap("text=Add 5")
	p.Until(dots, 6)
	p.Do(`await page.focus("[aria-label=Room]")`)
	for _, key := range []string{"Tab", "Tab", "Tab", "Enter"} { // Watch, Add a bot, Add 5
		p.Press(key)
	}
	p.Shows("seats for only 4")
	p.Until(dots, 10)
	p.Shows(public + " · 1 seated")

	const bytesOf = `[...document.querySelectorAll(%s + " .number")].map((cell) => +cell.innerText.replaceAll(",", ""))`
	p.Until(`((all) => all[0] > 100 && all.every((n, i) => i === 0 || n <= all[i - 1]))(`+bytesOf+`)`, ".fields")
	p.AtEachSize(func(size string) {
		p.Until(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`)
		p.Shot("inspector-" + size)
	})

	p.Do(`await page.selectOption("[aria-label=Viewer]", "1")`)
	ann.Close()
	p.Shows("The chosen viewer is away")
	away := p.Number(`+document.querySelector(".status").innerText.slice(5)`)
	p.Until(`+document.querySelector(".status").innerText.slice(5) > %s + 120 && `+bytesOf+`[0] > 1000`, away, ".tables")

	watcher := chromium.Open(t, p.Text(`document.querySelector("a[target]").href`), browser.Small)
	watcher.Until(`roomtide.frame.world.dots.length === 10`)
	watcher.Close()

	if err := dev.Order(http.MethodPost, "rooms/"+private.Room+"/end"); err != nil {
		t.Fatal(err)
	}
	p.Shows("Room " + private.Room + " has ended")
}

func TestTheInspectorsBotsComeBackAfterARestart(t *testing.T) {
	c := cluster.New(t, cluster.Config{})
	flags := []string{"--state=" + t.TempDir(), "--listen=" + cluster.FreeAddr(t)}
	dev := c.Start(cluster.Dev, flags...)
	press := func(method, body string) (answer struct{ Error *proto.Error }) {
		request, _ := http.NewRequest(method, dev.OpsURL+"/inspect/bots", strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			defer response.Body.Close()
			err = json.NewDecoder(response.Body).Decode(&answer)
		}
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
	seated := func(want int) (room string) {
		cluster.Eventually(t, fmt.Sprint(want, " bots"), func() bool {
			var inspected struct {
				Rooms []struct{ ID string }
				Room  struct{ Players []struct{ Connected bool } }
			}
			_, text := dev.Get("/inspect/data?room=" + room)
			if json.Unmarshal([]byte(text), &inspected) != nil || len(inspected.Rooms) != 1 {
				return false
			}
			players, asked := inspected.Room.Players, room != ""
			room = inspected.Rooms[0].ID
			return asked && len(players) == want && !slices.ContainsFunc(players, func(p struct{ Connected bool }) bool { return !p.Connected })
		})
		return room
	}
	press(http.MethodPost, `{"game":"dots","count":2}`)
	room := seated(2)
	press(http.MethodPost, `{"room":"`+room+`","count":8}`)
	seated(10)
	if refusal := press(http.MethodPost, `{"room":"`+room+`","count":1}`).Error; refusal == nil || refusal.Code != proto.CodeRoomFull {
		t.Errorf("a bot for a full room: %v", refusal)
	}

	dev.Stop()
	dev = c.Start(cluster.Dev, flags...)
	if again := seated(10); again != room {
		t.Errorf("the bots went from %s to %s", room, again)
	}
	press(http.MethodDelete, "")
	seated(0)
}
