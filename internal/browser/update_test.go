package browser_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/roomtide/roomtide/gateway/web"
	"github.com/roomtide/roomtide/internal/browser"
	"github.com/roomtide/roomtide/internal/cluster"
	"github.com/roomtide/roomtide/proto"
)

// balancer stands in front of a real gateway and of the pages of another build.
type balancer struct {
	url string
	// otherPages and otherBuilds send /play/ and /v1/builds/ to the other build.
	otherPages, otherBuilds atomic.Bool
	// dropsQuery acts as a cache that ignores the query string.
	dropsQuery atomic.Bool
	// pages and builds count the requests for each.
	pages, builds atomic.Int32
}

func newBalancer(t *testing.T, gateway *cluster.Service, files fs.FS) *balancer {
	other, err := web.Handler([]web.Page{{Info: proto.GameInfo{Name: "dots"}, Schema: []byte("another"), Files: files}}, false)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: gateway.Addr})
	b := &balancer{}
	b.otherPages.Store(true)
	b.otherBuilds.Store(true)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var toOther bool
		switch {
		case strings.HasPrefix(r.URL.Path, "/play/"):
			toOther = b.otherPages.Load()
			defer b.pages.Add(1)
		case strings.HasPrefix(r.URL.Path, "/v1/builds/"):
			toOther = b.otherBuilds.Load()
			defer b.builds.Add(1)
		}
		if b.dropsQuery.Load() {
			r.URL.RawQuery = ""
		}
		if toOther {
			other.ServeHTTP(w, r)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func TestAPageOfAnotherBuild(t *testing.T) {
	chromium := browser.Launch(t)
	dev := cluster.New(t, cluster.Config{}).Start(cluster.Dev)
	files := os.DirFS("../../games/dots/web")
	const current = `JSON.parse(document.querySelector("#roomtide-page").text).build === roomtide.room.info.build`

	t.Run("reloads into its seat once, behind a balancer over mixed gateways", func(t *testing.T) {
		b := newBalancer(t, dev, files)
		p := join(t, chromium, b.url+"/play/dots", browser.Small)
		seat := seatOf(p)
		p.Shows("The game has been updated")
		cluster.Eventually(t, "the page to ask twice", func() bool { return b.builds.Load() >= 2 })
		if n := b.pages.Load(); n != 1 {
			t.Fatalf("%d requests for the page while no gateway has its build", n)
		}

		b.otherBuilds.Store(false)
		cluster.Eventually(t, "a reload to reach the wrong gateway", func() bool { return b.pages.Load() >= 2 })
		b.otherPages.Store(false)
		p.Until(current + ` && !location.search.includes("build") && ` + myDot)
		if got := seatOf(p); got != seat || p.Loads() != 2 {
			t.Errorf("the player went from %s to %s in %d loads, want 2", seat, got, p.Loads())
		}
	})

	t.Run("stops reloading when a cache keeps giving it the old page", func(t *testing.T) {
		b := newBalancer(t, dev, files)
		b.otherBuilds.Store(false)
		b.dropsQuery.Store(true)
		p := chromium.Open(t, "", browser.Small)
		p.Do(`await page.goto(args[0], { waitUntil: "commit" })`, b.url+"/play/dots")
		p.Shows("This page is from another version")
		p.Live()
		if n := b.pages.Load(); n != 3 {
			t.Errorf("%d requests for the page, want the first and two reloads", n)
		}
	})
}
