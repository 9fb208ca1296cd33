// Command goplayer plays tally with the Go client, through the gateways that its arguments
// name. It prints a line of JSON for each snapshot, and leaves on SIGTERM. player.mjs is its twin.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/proto"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var seen struct {
		Room, Timeline          string
		Player                  proto.PlayerID
		Welcomes, Input, Echoes int64
	}
	var echoes, lastPulse atomic.Int64
	room, err := client.Join(ctx, client.Config{
		URLs: os.Args[1:], Game: "tally",
		OnWelcome: func(w proto.Welcome) {
			seen.Room, seen.Timeline, seen.Player = w.Room, w.Timeline, w.Player
			seen.Welcomes++
		},
		OnSnapshot: func(s *client.Snapshot) {
			for row, seat := range s.Rows("seats") {
				if row.Owner == seen.Player {
					seen.Input = seat.Int("last")
				}
			}
			seen.Echoes = echoes.Load()
			_ = json.NewEncoder(os.Stdout).Encode(seen)
		},
		OnEvent: func(e client.Event) {
			n := e.Int("n")
			if e.Name == "pulse" {
				if last := lastPulse.Swap(n); last != 0 && n != last+1 {
					log.Fatalf("pulse %d followed pulse %d", n, last)
				}
			} else if proto.PlayerID(e.Int("player")) == seen.Player && n != echoes.Add(1) {
				log.Fatalf("echo %d is out of turn", n)
			}
		},
		OnDecodeError: func(err error) { log.Fatal(err) },
	})
	if err != nil {
		log.Fatal(err)
	}
	var inputs, orders int64
	for ticks := time.Tick(time.Second / 30); ; {
		select {
		case <-ticks:
			inputs++
			room.Input(func(in client.Fields) { in.SetInt("n", inputs) })
			if orders-echoes.Load() < 3 {
				orders++
				err = room.Send("order", func(order client.Fields) {
					order.SetText("verb", "echo")
					order.SetInt("n", orders)
				})
			}
		case <-room.Done():
			err = room.Status().Err
		case <-ctx.Done():
			if err = room.Leave(context.Background()); err == nil {
				return
			}
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
