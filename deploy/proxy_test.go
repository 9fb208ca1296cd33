package deploy

import (
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/test/browser"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/need"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// startNginx runs nginx.conf in front of a new fleet's two gateways, and returns its URL.
func startNginx(t *testing.T, gatewayFlags ...string) (c *cluster.Cluster, url string) {
	nginx := need.Program(t, "nginx")
	need.Program(t, "redis-server")
	c = cluster.New(t, cluster.Config{
		Binary: probe.Binary(t), Secure: true, Gateways: 2, Workers: 1, Matchmakers: 1,
		Flags: map[cluster.Kind][]string{cluster.Gateway: append(gatewayFlags, "--trusted-proxies=127.0.0.1", "--drain-time=0s")},
	})
	dir, address, gateways := t.TempDir(), cluster.FreeAddr(t), c.Running(cluster.Gateway)
	site := strings.NewReplacer(
		"127.0.0.1:8080", gateways[0].Addr, "127.0.0.1:8090", gateways[1].Addr, "listen 443", "listen "+address,
		"/etc/roomtide/tls.crt", c.Certs.Cert, "/etc/roomtide/tls.key", c.Certs.Key,
	).Replace(read(t, "nginx.conf"))
	for _, module := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += fmt.Sprintf("%s_temp_path %s;\n", module, dir)
	}
	config := write(t, dir, "nginx.conf", "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;\n"+site+"}")
	cluster.StartProgram(t, "nginx", nil, nginx, "-p", dir, "-e", "stderr", "-c", config).Await("to listen", func() bool { return accepts(address) })
	return c, "https://" + address
}

func TestChromiumPlaysOverTLSThroughNginxAndOutlivesItsGateway(t *testing.T) {
	t.Parallel()
	page := browser.Launch(t).Open(t, "", browser.Small)
	c, url := startNginx(t)
	// The certificate is from the test's own authority.
	page.Do(`await tab.cdp.send("Security.setIgnoreCertificateErrors", {ignore: true});
		await page.addInitScript("sockets = []; WebSocket = class extends WebSocket { constructor(...a) { super(...a); sockets.push(this) } }")`)
	page.Go(url + "/play/dots")
	page.Live()
	walk := func() {
		t.Helper()
		const x = "roomtide.frame.me.dots.x"
		key, applied := "KeyD", c.Metric(cluster.Worker, "roomtide_inputs_total", "outcome=applied")
		from := page.Number(x)
		if from > 512 {
			key = "KeyA"
		}
		page.KeyDown(key)
		page.Until("Math.abs("+x+" - %s) > 100", from)
		page.KeyUp(key)
		cluster.Eventually(t, "the worker to apply inputs", func() bool {
			return c.Metric(cluster.Worker, "roomtide_inputs_total", "outcome=applied") > applied
		})
	}
	walk()

	page.Allow("WebSocket connection to")
	page.Allow("status of 502")
	for _, gateway := range c.Running(cluster.Gateway) {
		if gateway.Metric("roomtide_connections") > 0 {
			gateway.Stop()
			break
		}
	}
	page.Until(`sockets.length > 1 && sockets.at(-1).readyState === WebSocket.OPEN`)
	page.Live()
	walk()
	if socket := page.Text("sockets.at(-1).url"); socket != "wss"+strings.TrimPrefix(url, "https")+"/v1/ws" {
		t.Errorf("the page played over %s", socket)
	}
	if players, left := c.Metric(cluster.Worker, "roomtide_players"), c.Metric(cluster.Worker, "roomtide_departures_total"); players != 1 || left != 0 {
		t.Errorf("%v players are seated and %v have left, want the one seat kept", players, left)
	}
}

func TestPlayersBehindNginxHaveALimitEach(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		need.Skip(t, "several loopback addresses", "run it on Linux")
	}
	c, url := startNginx(t, "--max-per-address=1")
	limited := func(from string) bool {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
		transport := &http.Transport{DialContext: dialer.DialContext, TLSClientConfig: c.Certs.Config(), DisableKeepAlives: true}
		status, body := get(&http.Client{Transport: transport}, url+"/v1/games")
		if status != http.StatusOK && status != http.StatusTooManyRequests {
			t.Fatalf("GET /v1/games: %d %s", status, body)
		}
		return status == http.StatusTooManyRequests
	}
	cluster.Eventually(t, "one player to be limited", func() bool { return limited("127.0.0.2") })
	for range 10 {
		if limited("127.0.0.3") {
			t.Fatal("another player shares the first one's limit")
		}
	}
}
