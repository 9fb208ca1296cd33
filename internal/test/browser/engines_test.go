//go:build unix

package browser_test

import (
	"strconv"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/browser"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/playtest"
)

func TestOtherBrowsersJoinReloadReconnectAndFollowADrain(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *browser.Window{"Firefox": browser.Firefox, "WebKit": browser.WebKit} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			c := cluster.New(t, cluster.Config{Gateways: 1, Workers: 2, Matchmakers: 1})
			gateway := c.Running(cluster.Gateway)[0]
			link := cluster.NewProxy(t, gateway.Addr)
			const live = `roomtide.room.status.state === "live" && ` + myDot
			const seat = myRoom + ` + "/" + ` + myPlayer + ` + "/" + roomtide.room.info.timeline`

			w.Go("http://" + link.Addr)
			w.Until(`document.body.innerText.includes("Nobody is playing yet")`)
			w.Go("http://" + link.Addr + "/play/dots")
			w.Until(live)
			room, first := w.Text(myRoom), w.Text(seat)
			other := playtest.Visit(t, client.Config{URLs: []string{gateway.URL}, Room: room}, func(s *client.Snapshot) (xs []float64) {
				for _, dot := range s.Rows("dots") {
					xs = append(xs, dot.Float("x"))
				}
				return xs
			}, nil)
			othersSee := func(what string, wanted func(xs []float64) bool) {
				t.Helper()
				cluster.Eventually(t, what, func() bool {
					seen := other.Seen()
					return len(seen) > 0 && wanted(seen[len(seen)-1].State)
				})
			}
			playsOn := func(after string) {
				t.Helper()
				w.Until(live+` && `+seat+` === %s`, first)
				from, _ := strconv.ParseFloat(w.Text(myDot+".x"), 64)
				key, way := "d", 1.0
				if from > 512 {
					key, way = "a", -1
				}
				w.Hold(key, func() {
					othersSee("a step after "+after, func(xs []float64) bool { return len(xs) == 2 && (xs[0]-from)*way > 40 })
				})
			}
			playsOn("the join")

			w.Reload()
			playsOn("a reload")

			link.Cut()
			w.Until(`document.body.innerText.includes("Reconnecting")`)
			link.Heal()
			playsOn("a cut link")

			c.Owner(room).Stop()
			playsOn("a drain")

			w.Back()
			othersSee("Back to free the seat", func(xs []float64) bool { return len(xs) == 1 })
		})
	}
}
