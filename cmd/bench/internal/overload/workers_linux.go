package overload

import (
	"fmt"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
)

// heavyMicros is a heavy room's tick. One core can run roomsPerCore of them.
const (
	heavyMicros  = 4000
	roomsPerCore = 1e6 / 30.0 / heavyMicros
)

func micros(n int) string { return fmt.Sprintf(`{"micros":%d}`, n) }

func (t *trial) awaitSeats(offered players) {
	cluster.Eventually(t.T, "everyone to be seated", func() bool { return len(offered.seated()) == len(offered) })
}

// offerRooms offers some times what one worker can run, and then adds another on the other core.
func (t *trial) offerRooms(times float64) {
	t.start()
	t.pinFleet(1)
	t.startOn(0, cluster.Worker)
	offered := t.offer(int(times*roomsPerCore+0.5), "heavy", micros(heavyMicros))
	t.sleep(3 * time.Second)
	first := offered.seated()
	t.report("%d heavy rooms offered to one core: %d run, at %v", len(offered), len(first), t.watch(10*time.Second, first)[0])
	t.startOn(1, cluster.Worker, "--cores=0.8") // it shares that core with the rest of the fleet
	t.sleep(10 * time.Second)
	all := offered.seated()
	t.report("  10 s after a second worker starts: %d run, at %v; %s", len(all), t.watch(10*time.Second, all)[0], t.harm())
}

// growHeavy makes rooms heavy after they have been placed, beside five that stay light.
func (t *trial) growHeavy(n int) {
	t.start()
	t.pinFleet(1)
	w := t.startOn(0, cluster.Worker)
	light, heavy := t.offer(5, "heavy", micros(0)), t.offer(n, "heavy", micros(0))
	t.awaitSeats(append(heavy, light...))
	t.sleep(3 * time.Second)
	for _, p := range heavy {
		t.check(p.room.Send("weigh", func(f client.Fields) { f.SetInt("micros", heavyMicros) }))
	}
	onset := t.watch(5*time.Second, light)
	laps := t.watch(15*time.Second, light, heavy)
	t.report("%d rooms grow heavy on one core, to a load of %.1f: light rooms %v, and then %v; heavy rooms %v; %s",
		n, w.Metric("roomtide_worker_load"), onset[0], laps[0], laps[1], t.harm())
}

// spread kills one of four workers that have 25 like rooms each, and then adds one.
func (t *trial) spread() {
	t.start()
	for range 4 {
		t.Start(cluster.Worker, "--cores=0.5")
	}
	counts := func() (text string) {
		for _, w := range t.Running(cluster.Worker) {
			text += fmt.Sprintf(" %.0f (load %.2f)", w.Metric("roomtide_rooms"), w.Metric("roomtide_worker_load"))
		}
		return text
	}
	rooms := t.offer(100, "heavy", micros(150))
	t.awaitSeats(rooms)
	t.sleep(5 * time.Second)
	t.report("100 like rooms on four workers:%s", counts())
	t.Running(cluster.Worker)[0].Kill()
	t.sleep(2 * time.Second)
	t.report("  2 s after a kill:%s", counts())
	t.Start(cluster.Worker, "--cores=0.5")
	lap := t.watch(time.Minute, rooms)[0]
	t.report("  60 s after a worker is added:%s; %.0f moves; %v", counts(), t.Metric(cluster.Worker, "roomtide_rooms_rebalanced_total"), lap)
}

// large measures the pauses of a room by the size of its state.
func (t *trial) large() {
	t.start()
	t.Start(cluster.Worker)
	for _, kilobytes := range []int{100, 1000, 10_000} {
		room := t.offer(1, "large", fmt.Sprintf(`{"kilobytes":%d}`, kilobytes))
		t.awaitSeats(room)
		t.sleep(time.Second)
		checkpoints := t.watch(11*time.Second, room)[0]
		t.Start(cluster.Worker)
		move := during(func() {
			t.check(t.Running(cluster.Matchmaker)[0].Order("POST", "rooms/"+room[0].room.Welcome().Room+"/move"))
			t.sleep(time.Second)
		}, room)[0]
		t.report("%d KB of state: the longest gap is %v with checkpoints, and %v in a move", kilobytes, checkpoints.gap.Round(time.Millisecond), move.gap.Round(time.Millisecond))
		t.check(room[0].room.Leave(t.ctx))
	}
}
