package sim_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

// listener is a viewer of the recorder that keeps the numbers of the echoes that it hears.
type listener struct {
	*client.Room
	mu     sync.Mutex
	echoes []int
}

func (f *fleet) listen(config client.Config) *listener {
	l := &listener{}
	config.OnEvent = func(e client.Event) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if e.Name == "echo" {
			l.echoes = append(l.echoes, int(e.Int("n")))
		}
	}
	config.URLs, config.HTTPClient, config.Game = f.URLs(), f.API().HTTPClient, testgame.Name
	var err error
	l.Room, err = client.Join(f.Patient(), config)
	must(f.t, err)
	f.t.Cleanup(l.Close)
	return l
}

func (l *listener) do(op, n int) error {
	return l.Send("do", func(f client.Fields) {
		f.SetInt("op", int64(op))
		f.SetInt("n", int64(n))
	})
}

func (l *listener) heard() []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.echoes)
}

// loseFor drops what one kind of node sends to another, for a time.
func (f *fleet) loseFor(d time.Duration, from, to *sim.Node) {
	until := f.Net.Elapsed() + d
	f.Bus.Lose(func(m simnet.Message) bool { return m.From == from.Host && m.To == to.Host && f.Net.Elapsed() < until })
}

func TestCommandsAreReadBeforeTheSeatIsGivenUp(t *testing.T) {
	mishaps := map[string]func(f *fleet, room string){
		"nothing fails": func(*fleet, string) {},
		"the bus loses them": func(f *fleet, room string) {
			f.loseFor(100*time.Millisecond, f.Running(gateway)[0], f.Owner(room))
		},
		"the room moves":       func(f *fleet, room string) { f.Owner(room).Terminate() },
		"its worker is killed": func(f *fleet, room string) { f.Owner(room).Kill() },
	}
	for name, mishap := range mishaps {
		for _, way := range []string{"leave", "step out"} {
			t.Run(name+"/"+way, func(t *testing.T) {
				simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
					talker, other := f.listen(client.Config{}), f.listen(client.Config{})
					f.settle()
					mishap(f, talker.Welcome().Room)
					var said []int
					for n := range 80 { // more than the client has on the wire at once
						must(t, talker.do(testgame.OpEcho, n))
						said = append(said, n)
					}
					if way == "leave" {
						must(t, talker.Leave(f.Patient()))
					} else {
						must(t, talker.Become(f.Patient(), proto.RoleSpectator))
					}
					f.Sleep(tick + hops)
					if !slices.Equal(other.heard(), said) || !slices.Equal(talker.heard(), said) {
						t.Errorf("the talker heard %v, and the other player %v", talker.heard(), other.heard())
					}
				})
			})
		}
	}
}

func TestEventsThatTheBusLostArriveBeforeTheClose(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(f *fleet, talker, victim *listener) error
		code proto.Code
	}{
		"the game ends": {func(_ *fleet, talker, _ *listener) error { return talker.do(testgame.OpEnd, 1) }, proto.CodeRoomEnded},
		"the game kicks": {func(_ *fleet, talker, victim *listener) error {
			return talker.do(testgame.OpKick, int(victim.Welcome().Player))
		}, proto.CodeKicked},
		"an operator ends the room": {func(f *fleet, talker, _ *listener) error {
			f.Sleep(2 * tick)
			return f.Admin().Order(http.MethodPost, "rooms/"+talker.Welcome().Room+"/end")
		}, proto.CodeRoomEnded},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				talker, victim := f.listen(client.Config{}), f.listen(client.Config{})
				watcher := f.listen(client.Config{Room: talker.Welcome().Room, Spectate: true})
				f.Sleep(time.Second)
				f.loseFor(200*time.Millisecond, f.Running(worker)[0], f.Running(gateway)[0])
				must(t, talker.do(testgame.OpEcho, 7))
				must(t, c.end(f, talker, victim))
				<-victim.Done()
				f.Refused(victim.Status().Err, c.code)
				f.Sleep(time.Second)
				if !slices.Equal(victim.heard(), []int{7}) || !slices.Equal(watcher.heard(), []int{7}) {
					t.Errorf("the player heard %v, and the spectator %v", victim.heard(), watcher.heard())
				}
			})
		})
	}
}

func TestAClientThatAcknowledgesNothingHoldsUpTheEndForASecond(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		device := f.device()
		talker := f.Join(client.Config{})
		f.Playing(talker, f.Join(client.Config{HTTPClient: device.HTTPClient()}))
		defer device.Freeze()()
		must(t, talker.Do(testgame.OpEcho, 7))
		must(t, talker.Do(testgame.OpEnd, 1))
		within(t, "the end", time.Second, time.Second+2*tick+2*hops, f.timeUntil("the end", func() bool { return talker.Status().State == client.Closed }))
	})
}
