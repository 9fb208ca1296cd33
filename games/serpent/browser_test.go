package serpent

import (
	"testing"

	"github.com/roomtide/roomtide/internal/test/browser"
	"github.com/roomtide/roomtide/internal/test/playtest"
)

// Expressions for the page.
const (
	own      = `roomtide.frame.me.serpents`
	star     = `roomtide.frame.world.serpents.find((s) => s.id === roomtide.frame.world.star)`
	followed = `roomtide.frame.world.serpents.find((s) => s.owner === roomtide.room.info.following)`
	// centreIsLit holds when the middle of the canvas shows a head and not the dark floor.
	centreIsLit = `((c) => Math.max(...c.getContext("2d").getImageData(c.width / 2, c.height / 2, 1, 1).data.slice(0, 3)) > 110)(roomtide.canvas)`
)

func TestInChromium(t *testing.T) {
	chromium := browser.Launch(t)
	url := playtest.Dev(t) + "/play/serpent?"
	open := func(t *testing.T, query string, screen browser.Screen) *browser.Page {
		p := chromium.Open(t, url+query, screen)
		p.Live()
		return p
	}

	t.Run("played with a mouse and keys", func(t *testing.T) {
		p := open(t, "scene=meadow&score=40", browser.Desktop)
		p.Do(`await page.mouse.move(600, 400); await page.mouse.move(100, 400)`)
		p.Until(own + `.dirX < -0.99 && ` + centreIsLit)
		p.KeyDown("KeyS")
		p.Until(own + `.dirY > 0.99`)
		p.KeyDown("ShiftRight")
		p.Until(own + `.boosting`)
		p.Shot("boost")
	})

	// Left alone it does this over and over, so a slow browser misses nothing.
	t.Run("eating, bursting on the edge and hatching", func(t *testing.T) {
		p := open(t, "scene=picnic", browser.Small)
		p.Eval(nil, `roomtide.room.on("burst", () => (window.said = document.querySelector(".rt-banner").textContent)) && 0`)
		p.Until(`/You hit the edge.*Score [1-9]/.test(window.said)`)
		p.Shot("edge")
		p.Until(own + `.state !== "burst" && document.querySelector(".rt-banner").hidden`)
	})

	t.Run("played by touch", func(t *testing.T) {
		p := open(t, "scene=meadow&score=150", browser.Phone)
		for _, drag := range []struct{ dx, dy float64 }{{-1, 0}, {0, -1}} {
			p.Finger(0, 120, 600)
			p.Finger(0, 120+40*drag.dx, 600+40*drag.dy)
			p.Until(own+`.dirX * %s + `+own+`.dirY * %s > 0.99`, drag.dx, drag.dy)
			p.Lift(0)
		}
		var key struct{ X, Y, Width float64 }
		p.Eval(&key, `document.querySelector(".rt-key[data-button=boost]").getBoundingClientRect().toJSON()`)
		p.Finger(1, key.X+key.Width/2, key.Y+key.Width/2)
		p.Until(own + `.boosting && ` + centreIsLit)
		p.Shot("phone")
		p.Lift(1)
		p.Until(`!` + own + `.boosting`)
	})

	// The host stays, to be followed.
	host := open(t, "scene=match", browser.Small)
	match := host.Text(`roomtide.room.info.room`)
	defer host.Close()
	for name, screen := range map[string]browser.Screen{"desktop": browser.Desktop, "phone": browser.PhoneWide} {
		t.Run("watched on a "+name, func(t *testing.T) {
			p := open(t, "watch&room="+match, screen)
			p.Until(own + ` === undefined && roomtide.frame.world.pellets.length > 50 && ` + centreIsLit)
			p.Until(`document.querySelector(".rt-scores li:first-child").textContent.includes(` + star + `.name)`)
			p.Shot("watching-" + name)

			next := func() { p.Press("ArrowRight") }
			if name == "phone" {
				next = func() { p.Tap(`.rt-follow [aria-label="Follow the next player"]`) }
			}
			next()
			p.Until(followed + `?.state === "alive" && ` + centreIsLit)
			p.Until(`document.querySelector(".rt-scores li.rt-marked").textContent.includes(` + followed + `.name)`)
			p.Shot("following-" + name)
			next()
			p.Until(`!roomtide.room.info.following && ` + star + ` && document.querySelector(".rt-follow").textContent.includes("The leader")`)
		})
	}
}
