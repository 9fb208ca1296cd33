package site

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/test/browser"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// fakeFleet serves the real lobby over a list of rooms that the test sets. Nil is an outage.
type fakeFleet struct {
	url   string
	rooms atomic.Pointer[[]proto.RoomInfo]
}

func newFakeFleet(t *testing.T) *fakeFleet {
	race := pageOf("race", map[string]string{"main.ts": ""})
	race.Info.Description = "Three laps, and no brakes."
	race.Info.Options = []proto.Option{
		{Name: "seats", Label: "Seats", Min: 2, Max: 50, Default: 10},
		{Name: "track", Label: "Track", Choices: []string{"oval", "hills"}},
	}
	f := &fakeFleet{}
	f.set()
	mux := http.NewServeMux()
	mux.Handle("/", handlerOf(t, race))
	mux.Handle("/v1/rooms", httpjson.Handle(func(r *http.Request) (any, error) {
		if rooms := f.rooms.Load(); rooms != nil {
			unwanted := func(room proto.RoomInfo) bool { return r.FormValue("open") != "" && room.Players == room.Seats }
			return map[string]any{"rooms": slices.DeleteFunc(slices.Clone(*rooms), unwanted)}, nil
		}
		return nil, wire.Errorf(proto.CodeUnavailable, "no Redis")
	}))
	mux.Handle("/v1/games", httpjson.Handle(func(*http.Request) (any, error) { return struct{}{}, nil }))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *fakeFleet) set(rooms ...proto.RoomInfo) { f.rooms.Store(&rooms) }

func raceRoom(id string, players int) proto.RoomInfo {
	return proto.RoomInfo{ID: id, Game: "race", Players: players, Seats: 10, Options: []byte(`{"seats":10,"track":"hills"}`)}
}

// refresh spares the test the wait for the lobby's timer.
func refresh(p *browser.Page, until string, values ...any) {
	p.Until(`dispatchEvent(new Event("online")) && `+until, values...)
}

func TestLobby(t *testing.T) {
	chromium := browser.Launch(t)
	const shows = `document.body.innerText.includes(%s)`

	t.Run("says when it is empty, when it cannot tell, and recovers by itself", func(t *testing.T) {
		fleet := newFakeFleet(t)
		p := chromium.Open(t, fleet.url, browser.Desktop)
		p.Allow("status of 503")
		p.Shows("Nobody is playing yet")
		fleet.rooms.Store(nil)
		refresh(p, shows, "cannot list its rooms")
		p.Shot("lobby-outage")
		fleet.set(raceRoom("a", 3))
		p.Shows("3 players in 1 room")
		p.Shot("lobby-one-game")
		p.Shows("Track: hills")
		p.Until(`!document.querySelector("#rooms-note").innerText`)
	})

	t.Run("keeps the focus and the rows in place while rooms come and go", func(t *testing.T) {
		fleet := newFakeFleet(t)
		fleet.set(raceRoom("a", 3), raceRoom("b", 4))
		p := chromium.Open(t, fleet.url, browser.Desktop)
		p.Do(`await page.focus("[data-room=b] .play")`)
		const focused = `document.activeElement.ariaLabel + document.activeElement.offsetTop`
		before := p.Text(focused)
		fleet.set(raceRoom("b", 5), raceRoom("c", 10))
		refresh(p, shows, "10 of 10 seats")
		if after := p.Text(focused); after != before {
			t.Errorf("the focus went from %q to %q", before, after)
		}
		p.Shows("Ended")
		p.Shows("Full")
		p.Shot("lobby-rooms")
		p.Do(`await page.focus("#name")`)
		refresh(p, `!document.querySelector("[data-room=a]")`)
	})

	t.Run("with a filter on, counts every player and calls a full room full", func(t *testing.T) {
		fleet := newFakeFleet(t)
		fleet.set(raceRoom("a", 9))
		p := chromium.Open(t, fleet.url, browser.Desktop)
		p.Click("#only-open")
		p.Do(`await page.focus("[data-room=a] .play")`)
		fleet.set(raceRoom("a", 10), raceRoom("b", 2))
		refresh(p, shows, "12 playing")
		p.Until(`document.querySelector("[data-room=a] .play").innerText === "Full"`)
	})

	t.Run("puts chosen options in the link, by keyboard alone", func(t *testing.T) {
		fleet := newFakeFleet(t)
		p := chromium.Open(t, fleet.url, browser.Desktop)
		for _, key := range []string{"Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter", "Tab", "9", "9", "Enter"} {
			p.Press(key)
		}
		p.Until(`document.activeElement.validity.rangeOverflow && location.pathname === "/"`)
		p.Press("Backspace")
		p.Press("Enter")
		p.Until(`location.href === %s`, fleet.url+"/play/race?seats=9")
	})

	t.Run("fits a phone, with many rooms", func(t *testing.T) {
		fleet := newFakeFleet(t)
		var rooms []proto.RoomInfo
		for i := range 20 {
			rooms = append(rooms, raceRoom(fmt.Sprintf("k3v9x2m7q4%02d", i), i%11))
		}
		fleet.set(rooms...)
		p := chromium.Open(t, fleet.url, browser.Screen{Width: 320, Height: 640, Touch: true})
		p.Click("#more")
		p.Until(`document.querySelectorAll("#rooms li").length === 20`)
		p.AtEachSize(func(size string) {
			p.Until(`(scrollTo(0, 0), document.documentElement.scrollWidth <= document.documentElement.clientWidth)`)
			p.Shot("lobby-" + size)
		})
	})
}
