package browser_test

import (
	"testing"

	"github.com/roomtide/roomtide/internal/test/browser"
	"github.com/roomtide/roomtide/internal/test/cluster"
)

func TestAPageKeepsPlayingThroughADrainAKillAndACutLink(t *testing.T) {
	chromium := browser.Launch(t)
	c := cluster.New(t, cluster.Config{Gateways: 1, Workers: 2, Matchmakers: 1})
	gateway := c.Running(cluster.Gateway)[0]
	link := cluster.NewProxy(t, gateway.Addr)
	player := join(t, chromium, "http://"+link.Addr+"/play/dots", browser.Small)
	room, seat := player.Text(myRoom), seatOf(player)
	watcher := chromium.Open(t, gateway.URL+"/play/dots?watch&room="+room, browser.Small)
	watcher.Live()
	player.Eval(nil, `void (welcomes = [roomtide.room.info], roomtide.room.onWelcome((welcome) => welcomes.push(welcome)))`)
	const quiet = `document.querySelector(".rt-status").innerText === ""`

	c.Owner(room).Stop()
	player.Until(`welcomes.length > 1 && welcomes.at(-1).timeline === welcomes[0].timeline`)
	walk(t, player, watcher)
	player.Until(quiet)

	// With no worker left the status stays until the test has seen it.
	c.Owner(room).Kill()
	player.Shows("Your seat is safe")
	player.Shot("worker-killed")
	c.Start(cluster.Worker)
	player.Until(`welcomes.length > 2 && welcomes.at(-1).timeline === welcomes[0].timeline && ` + quiet)
	walk(t, player, watcher)

	player.Allow("WebSocket connection to")
	link.Cut()
	player.Shows("Reconnecting")
	link.Heal()
	player.Until(quiet)
	walk(t, player, watcher)

	if got := seatOf(player); got != seat || player.Loads() != 1 {
		t.Errorf("the player went from %s to %s, in %d loads", seat, got, player.Loads())
	}
}
