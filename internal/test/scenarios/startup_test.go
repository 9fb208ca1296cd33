package scenarios

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/internal/tool/bots"
	"github.com/roomtide/roomtide/proto"
)

func TestServicesWaitForNATSAndRedis(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{Cold: true, Workers: 2})
	services := f.services()
	for _, s := range services {
		f.Eventually(s.Name+" to be alive, and to say what it waits for", func() bool {
			status, _ := s.Get("/healthz")
			return status == http.StatusOK && (strings.Contains(s.Log(), f.NATS[0].Addr) || strings.Contains(s.Log(), f.Redis.Addr))
		})
		if s.Ready() {
			t.Fatalf("%s is ready without NATS and Redis", s.Name)
		}
	}
	f.Running(worker)[0].Stop() // waiting does not make it deaf to SIGTERM
	services = f.services()
	f.Redis.Start()
	f.NATS[0].Start()
	for _, s := range services {
		s.WaitReady()
	}
	f.Playing(f.Join(client.Config{}))
}

func TestAWrongSettingIsExplainedInOneLine(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{Secure: true, NATSNodes: 2})
	f.Playing(f.Join(client.Config{}))
	wrong := func(url string) string { return strings.Replace(url, cluster.Password, "hunter2", 1) }
	for _, c := range []struct {
		kind       cluster.Kind
		flag, want string
	}{
		{gateway, "ROOMTIDE_SECRET=", "ROOMTIDE_SECRET"},
		{gateway, "ROOMTIDE_SECRET=hunter2", "32 bytes"},
		{gateway, "--listen=" + f.Running(gateway)[0].Addr, "in use"},
		{worker, "--nats=http://user:hunter2@" + f.NATS[0].Addr, "--nats"},
		{worker, "--redis=postgres://user:hunter2@" + f.Redis.Addr, "--redis"},
		{worker, "--games=chess", "chess"},
		{matchmaker, "--nats=" + wrong(f.NATS[0].URL()), "NATS"},
		{matchmaker, "--redis=" + wrong(f.Redis.URL()), "Redis"},
		{matchmaker, "--redis-ca=" + f.Certs.CA + ".missing", "no such file"},
	} {
		s := f.Launch(c.kind, c.flag)
		code, log := s.Wait(), strings.TrimSpace(s.Log())
		if code <= 0 || strings.Contains(log, "\n") || !strings.Contains(log, c.want) || strings.Contains(log, "hunter2") {
			t.Errorf("%s %s exited with status %d, want one line with %q and no password:\n%s", c.kind, c.flag, code, c.want, log)
		}
	}
	for _, s := range f.services() {
		if strings.Contains(s.Log(), cluster.Password) {
			t.Errorf("%s logs a password", s.Name)
		}
	}
}

func TestEachRefusalHasItsOwnErrorInDevAndInACluster(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{worker: {"--rooms=1"}}})
	var answers [2]string
	for i, url := range []string{f.URLs()[0], f.Start(cluster.Dev, "--rooms=1").URL} {
		f.Join(client.Config{URLs: []string{url}, Options: probe.Options(1, 0)})
		for _, c := range []struct {
			config client.Config
			want   proto.Code
		}{
			{client.Config{Options: probe.Options(1, 0)}, proto.CodeFleetFull},
			{client.Config{Game: "chess"}, proto.CodeUnknownGame},
			{client.Config{Room: "k3v9x2m7q4ab"}, proto.CodeUnknownRoom},
			{client.Config{Room: "k3v9x2m7q4ab", Spectate: true}, proto.CodeUnknownRoom},
			{client.Config{Options: probe.Options(101, 0)}, proto.CodeBadRequest},
		} {
			c.config.URLs = []string{url}
			reason := f.Refusal(c.config)
			if reason.Code != c.want || reason.Retry != (c.want == proto.CodeFleetFull) {
				t.Errorf("%s answered %+v, want %s", url, *reason, c.want)
			}
			answers[i] += reason.Error() + "\n"
		}
	}
	if answers[0] != answers[1] {
		t.Errorf("a cluster says\n%sand dev says\n%s", answers[0], answers[1])
	}
}

func TestBotsPlayWatchFailOverAndLeave(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2})
	cmd := exec.CommandContext(f.Patient(), f.Binary, "bots", "--url", f.URLs()[0], "--url", f.URLs()[1],
		"--game", "dots", "--players", "20", "--spectators", "4", "--duration", "0", "--json")
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(t, cmd.Start())
	inRooms := func(players, spectators float64) func() bool {
		return func() bool {
			return f.Metric(worker, "roomtide_players") == players && f.Metric(worker, "roomtide_spectators") == spectators
		}
	}
	f.Eventually("the bots to join", inRooms(20, 4))
	f.Running(gateway)[0].Stop()
	time.Sleep(2 * time.Second)
	must(t, cmd.Process.Signal(os.Interrupt))
	must(t, cmd.Wait())
	f.Eventually("the bots to have left", inRooms(0, 0))

	var got bots.Summary
	must(t, json.Unmarshal(stdout.Bytes(), &got))
	if got.PlayersJoined != 20 || got.SpectatorsJoined != 4 || got.Rooms != 2 || got.Disconnects != 12 || got.SnapshotHz < 10 || got.SnapshotBytesMean < 5 ||
		got.JoinErrors+got.SeatsLost+got.DecodeErrors+got.MaxRollbackTicks > 0 || stderr.Len() > 0 {
		t.Errorf("the bots printed %s%s", &stdout, &stderr)
	}
}
