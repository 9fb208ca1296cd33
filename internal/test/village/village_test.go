package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, village, "web/types.gen.ts") }

func TestFieldsYieldWhileTheVillageSleeps(t *testing.T) {
	room := gametest.New[World, struct{}](t, village, gametest.Config{Key: "Oakham", Twin: true})
	room.Join("Ann").Command("Plough", struct{}{})
	room.Step(1)
	room.Sleep(48 * time.Hour)
	room.Step(1)
	if grain := room.World().Grain; grain != 48 {
		t.Errorf("there is %d grain", grain)
	}
	if listing := string(room.Listing()); listing != `{"fields":1,"name":"Oakham","password":false}` {
		t.Errorf("the listing is %s", listing)
	}
}

func TestAPasswordKeepsStrangersOut(t *testing.T) {
	room := gametest.New[World, struct{}](t, village, gametest.Config{Payload: map[string]string{"password": "acorn"}})
	for data, admitted := range map[string]bool{"acorn": true, "": false} {
		if _, err := room.Arrive(gametest.Arrival{Data: map[string]string{"password": data}}); (err == nil) != admitted {
			t.Errorf("the password %q gives %v", data, err)
		}
	}
}

func TestAPurchaseWaitsForItsBuyerAndTheEndReachesTheLeaderboard(t *testing.T) {
	room := gametest.New[World, struct{}](t, village, gametest.Config{Key: "Oakham", Twin: true})
	var board []Score
	gametest.Fake(room, loadProfile, func(string) (Profile, error) { return Profile{Level: 7}, nil })
	gametest.Fake(room, postScore, func(s Score) (struct{}, error) { board = append(board, s); return struct{}{}, nil })
	if err := room.Message("Grant", Gift{Subject: "ann", Gems: 50}); err != nil {
		t.Fatal(err)
	}
	ann, _ := room.Arrive(gametest.Arrival{Name: "Ann", Claims: map[string]string{"sub": "ann"}})
	room.Step(3)
	if got := *ann.World().Villagers.Of(ann.Player()); got != (Villager{"Ann", 7, 50}) {
		t.Errorf("Ann is %+v", got)
	}
	if room.Close(game.Expired); fmt.Sprint(board) != "[{Oakham 0}]" {
		t.Errorf("the leaderboard has %v", board)
	}
}

func TestACallIsAnHTTPRequestWithItsKey(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) == `"ann"` && r.Header.Get("Idempotency-Key") == "k" {
			fmt.Fprint(w, `{"level":7}`)
		}
	}))
	defer backend.Close()
	t.Setenv("BACKEND_URL", backend.URL)
	if profile, err := ask[Profile](t.Context(), "/profile", "k", "ann"); profile.Level != 7 {
		t.Errorf("got %v, %v", profile, err)
	}
}

func TestADuelistWhoLetsADayPassLoses(t *testing.T) {
	room := gametest.New[Duel, struct{}](t, duel, gametest.Config{Twin: true})
	ann, _ := room.Join("Ann"), room.Join("Bob")
	room.Sleep(23 * time.Hour)
	ann.Resume()
	ann.Command("Move", struct{}{})
	room.Step(1)
	if slept := room.Sleep(100 * time.Hour); slept != 24*time.Hour {
		t.Errorf("it slept for %v", slept)
	}
	room.Step(1)
	if result, _ := room.Result(); !strings.Contains(string(result), "Ann") {
		t.Errorf("the result is %s", result)
	}
}
