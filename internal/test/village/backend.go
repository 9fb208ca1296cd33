package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	"github.com/roomtide/roomtide/roomd/game"
)

// Profile is what the studio's backend knows of a player.
type Profile struct{ Level int }

// Score is a village's place on the leaderboard.
type Score struct {
	Village string
	Grain   int
}

// Gift is something that a player has bought.
type Gift struct {
	Subject string
	Gems    int `net:"min=1,max=10000"`
}

var loadProfile = game.NewCall("profile", func(ctx context.Context, key, subject string) (Profile, error) {
	return ask[Profile](ctx, "/profile", key, subject)
})

var postScore = game.NewCall("score", func(ctx context.Context, key string, score Score) (struct{}, error) {
	return ask[struct{}](ctx, "/leaderboard", key, score)
})

// ask posts JSON to the studio's backend.
func ask[Answer any](ctx context.Context, path, key string, question any) (answer Answer, err error) {
	body, _ := json.Marshal(question) // it has been JSON already
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("BACKEND_URL")+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("%s answered %s", path, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

func (w *World) hearBackend(r *game.Room) {
	for answer := range loadProfile.Answers(r) {
		if me := w.Villagers.Of(answer.Player); me != nil && answer.Err == nil { // the player may have left
			me.Level = answer.Value.Level
		}
	}
	for gift := range w.Grant.All() {
		w.Gems[gift.Subject] += gift.Gems
		for p := range r.Players() {
			w.Villagers.Of(p).Gems = w.Gems[r.Subject(p)]
		}
	}
}

// Close puts the village on the leaderboard.
func (w *World) Close(r *game.Room, why game.Reason) {
	if why != game.Failed {
		postScore.Start(r, game.Nobody, Score{Village: r.Key(), Grain: w.Grain})
	}
}
