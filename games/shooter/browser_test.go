package shooter

import (
	"math"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/browser"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// Expressions for the page.
const (
	own    = `roomtide.frame.me.bodies`
	aim    = `roomtide.room.aim`
	target = `roomtide.frame.world.bodies.find((body) => body.owner === 0)`
)

// onTheRange opens the page with a bot standing ahead. The page notes what it
// does between two looks of the test: its highest point, and its hits.
func onTheRange(t *testing.T, chromium *browser.Browser, url, option string, screen browser.Screen) *browser.Page {
	p := chromium.Open(t, url+"/play/shooter?scene=range&seats=2&minutes=30&spectator_delay=0&"+option, screen)
	p.Live()
	p.Eval(nil, `roomtide.maxRatio = 0.4`) // Pixels are most of what this test costs.
	p.Until(own + ` && ` + target)
	p.Eval(nil, `(window.noted = { top: 0, hits: 0 },
		roomtide.onFrame(() => noted.top = Math.max(noted.top, `+own+`.z)),
		roomtide.room.on("hit", () => noted.hits++), 0)`)
	return p
}

// offTarget returns how far the player must turn, right and down, to face the bot's chest.
func offTarget(p *browser.Page) (right, down float64) {
	var at struct{ X, Y, Z, Yaw, Pitch float64 }
	p.Eval(&at, `({ ...`+own+`, ...`+aim+` })`)
	want := shotAt(&body{motion: motion{X: at.X, Y: at.Y, Z: at.Z}}, targetLine, 1.1)
	return geom.Arc(want.Yaw, at.Yaw), at.Pitch - want.Pitch
}

// takeAim drags, by whatever means, until the player faces the bot.
func takeAim(t *testing.T, p *browser.Page, pixelsPerRadian float64, drag func(dx, dy float64)) {
	p.Until(own + `.grounded && ` + own + `.velX === 0 && ` + own + `.velY === 0`)
	cluster.Eventually(t, "the aim to reach the bot", func() bool {
		right, down := offTarget(p)
		if math.Hypot(right, down) < 0.012 {
			return true
		}
		drag(math.Round(clamp(right*pixelsPerRadian, 100)), math.Round(clamp(down*pixelsPerRadian, 100)))
		p.Eval(nil, `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))`)
		return false
	})
}

func TestInChromium(t *testing.T) {
	chromium := browser.Launch(t)
	url := playtest.Dev(t)

	t.Run("with a mouse and keys, and then as a spectator", func(t *testing.T) {
		p := onTheRange(t, chromium, url, "bots=normal", browser.Small)
		x, y := 320.0, 270.0
		mouse := func(dx, dy float64) { x, y = x+dx, y+dy; p.Do(`await page.mouse.move(...args)`, x, y) }
		p.Do(`await page.mouse.click(...args)`, x, y)
		p.Until(`document.pointerLockElement === roomtide.canvas`)

		p.KeyDown("KeyW")
		p.Until(own+`.y < %s`, firingLine.Y-1)
		p.KeyUp("KeyW")
		takeAim(t, p, 400, mouse)
		p.Do(`await page.mouse.down()`)
		p.Until(`noted.hits > 0`)
		p.Shot("hit")
		p.Do(`await page.mouse.up()`)
		p.KeyDown("Space")
		p.Until(`noted.top > 0.3`)
		p.KeyUp("Space")

		p.Press("Tab")
		p.Until(`!document.querySelector(".chart").hidden`)
		p.Until(`document.querySelector(".rt-lock").offsetHeight === 0`)
		facing := p.Number(aim + `.yaw`)
		mouse(120, 0)
		p.Until(`Math.abs(`+aim+`.yaw - %s) > 0.5`, facing)
		p.Shot("map")
		p.Press("Tab")
		p.Until(`document.querySelector(".chart").hidden`)

		room := p.Text(`roomtide.room.info.room`)
		yawNeverReversesWithATurnKeyHeld(t, p, url, room)

		// The seat outlives the page, so there is someone to watch.
		p.Close()
		watcher := chromium.Open(t, url+"/play/shooter?watch&room="+room, browser.Small)
		watcher.Live()
		watcher.Until(own + ` === undefined && roomtide.frame.world.bodies.length === 2`)
		watcher.Shot("overview")
		watcher.Press("ArrowRight")
		watcher.Until(`roomtide.following === roomtide.frame.world.bodies[0].id`)
		watcher.Shot("following")
	})

	t.Run("by touch on a phone", func(t *testing.T) {
		// Other options make another room, without the player who was left behind above.
		p := onTheRange(t, chromium, url, "bots=easy", browser.Screen{Width: 780, Height: 390, Scale: 1, Touch: true})
		press := func(button string) {
			var at struct{ X, Y, Width float64 }
			p.Eval(&at, `document.querySelector(".rt-key[data-button=`+button+`]").getBoundingClientRect().toJSON()`)
			p.Finger(2, at.X+at.Width/2, at.Y+at.Width/2)
		}
		p.Finger(0, 120, 300)
		p.Finger(0, 120, 250)
		p.Until(own+`.y < %s`, firingLine.Y-1)
		p.Lift(0)

		x, y := 480.0, 200.0
		p.Finger(1, x, y)
		takeAim(t, p, 120, func(dx, dy float64) { x, y = x+dx, y+dy; p.Finger(1, x, y) })
		p.Lift(1)
		press("fire")
		p.Until(`noted.hits > 0`)
		p.Shot("phone")
		p.Lift(2)
		press("jump")
		p.Until(`noted.top > 0.3`)
		p.Lift(2)
		press("map")
		p.Until(`!document.querySelector(".chart").hidden`)
		p.Lift(2)
		p.AtEachSize(func(size string) { p.CheckLayout("map-" + size) })
	})

	t.Run("between rounds, with many fighters", func(t *testing.T) {
		p := chromium.Open(t, url+"/play/shooter?scene=break&seats=20&teams=2", browser.Screen{Width: 320, Height: 568, Touch: true})
		p.Shows("A draw")
		p.Until(`document.querySelectorAll(".results tr").length === 21`)
		p.AtEachSize(func(size string) { p.CheckLayout("results-" + size) })
	})
}

// The yaw that reaches the server is read by a spectator on another socket.
func yawNeverReversesWithATurnKeyHeld(t *testing.T, p *browser.Page, url, room string) {
	v := playtest.Visit(t, client.Config{URLs: []string{url}, Room: room, Spectate: true}, func(s *client.Snapshot) (yaw float64) {
		for row, b := range s.Rows("bodies") {
			if row.Owner != 0 {
				yaw = b.Float("yaw")
			}
		}
		return yaw
	}, nil)
	v.Until("the last turn to arrive", func(yaw float64) bool { return math.Abs(geom.Arc(yaw, p.Number(aim+`.yaw`))) < 0.001 })
	from := len(v.Seen())
	p.Eval(nil, `roomtide.room.lag.delay = 100`)
	p.KeyDown("ArrowLeft")
	defer p.KeyUp("ArrowLeft")
	progress := func() (turned float64, reversed bool) {
		all := v.Seen()
		for i := from; i < len(all); i++ {
			// A step that is far back is a long way forward, after a stall.
			step := geom.Arc(all[i-1].State, all[i].State)
			turned, reversed = turned+math.Abs(step), reversed || step < 0 && step > -1
		}
		return turned, reversed
	}
	cluster.Eventually(t, "a whole turn", func() bool {
		turned, reversed := progress()
		if reversed {
			t.Fatal("the yaw went back")
		}
		return turned > 2*math.Pi
	})
	cluster.Eventually(t, "the yaw to go back once the server's echo replaces the aim", func() bool {
		p.Eval(nil, `roomtide.room.resetAim()`)
		v.Await(tickRate / 2)
		_, reversed := progress()
		return reversed
	})
}

func TestThePagePlaysThroughAKilledWorkerWithNoNotice(t *testing.T) {
	chromium := browser.Launch(t)
	c := playtest.Fleet(t, cluster.Config{Gateways: 1, Workers: 2, Matchmakers: 1})
	p := onTheRange(t, chromium, c.URLs()[0], "bots=easy", browser.Small)
	p.Eval(nil, `void (states = [], welcomes = [roomtide.room.info],
		roomtide.room.onStatus((status) => states.push(status.state)), roomtide.room.onWelcome((welcome) => welcomes.push(welcome)))`)
	p.KeyDown("KeyW")
	c.Owner(p.Text(`roomtide.room.info.room`)).Kill()
	p.Until(`welcomes.length > 1`)
	p.Until(own+`.y < %s`, firingLine.Y-1)
	p.KeyUp("KeyW")
	p.Shot("after-a-kill")
	if got := p.Text(`JSON.stringify([states.filter((state) => state !== "live"), welcomes.at(-1).timeline === welcomes[0].timeline])`); got != "[[],true]" {
		t.Errorf("the page's other states, and whether its timeline went on: %s", got)
	}
}
