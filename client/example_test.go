package client_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/roomtide/roomtide/client"
)

// This joins dots on a running `roomtide dev`, and walks to the right for a second.
func ExampleJoin() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	room, err := client.Join(ctx, client.Config{
		URLs: []string{"http://127.0.0.1:8080"},
		Game: "dots",
		Name: "Ada",
		OnSnapshot: func(s *client.Snapshot) {
			for _, dot := range s.Rows("dots") {
				fmt.Println(s.Tick, dot.Text("name"), dot.Float("x"), dot.Float("y"))
			}
		},
	})
	if err != nil {
		log.Print(err)
		return
	}
	rate := room.Welcome().TickRate
	ticks := time.Tick(time.Second / time.Duration(rate))
	for range rate {
		<-ticks
		room.Input(func(in client.Fields) { in.SetFloat("dx", 1) })
	}
	if err := room.Leave(ctx); err != nil {
		log.Print(err)
	}
}
