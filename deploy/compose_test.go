package deploy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/need"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// There is no container engine, so Compose only reads the file, and its services' commands run as processes.
func TestTheComposeFileIsValidAndItsCommandsStart(t *testing.T) {
	t.Parallel()
	compose := newTool(t, "docker-compose", "--file=compose/compose.yaml", "--env-file="+os.DevNull, "config", "--format=json")
	compose.env = []string{"ROOMTIDE_SECRET="}
	compose.refuses("put ROOMTIDE_SECRET")
	compose.env = []string{"ROOMTIDE_SECRET=" + cluster.Secret}
	var project struct {
		Services map[string]struct {
			Build       *struct{ Context, Dockerfile string }
			Command     []string
			Environment map[string]string
			Volumes     []struct{ Type, Source string }
			Ports       []struct {
				HostIP string `json:"host_ip"`
			}
		}
	}
	check(t, json.Unmarshal([]byte(compose.run()), &project))

	need.Program(t, "redis-server")
	c := cluster.New(t, cluster.Config{Binary: probe.Binary(t)})
	scraped := read(t, "compose/prometheus.yaml")
	for name, s := range project.Services {
		for _, volume := range s.Volumes {
			if _, err := os.Stat(volume.Source); volume.Type == "bind" && err != nil {
				t.Errorf("%s mounts what is not there: %v", name, err)
			}
		}
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s is published beyond this machine", name)
			}
		}
		if s.Build == nil {
			continue
		}
		read(t, filepath.Join(s.Build.Context, s.Build.Dockerfile))
		if !strings.Contains(scraped, `"`+name+`:8081"`) {
			t.Errorf("Prometheus does not scrape %s", name)
		}
		flags := s.Command[1:]
		for variable, value := range s.Environment {
			if variable != "ROOMTIDE_NATS" && variable != "ROOMTIDE_REDIS" {
				flags = append(flags, variable+"="+value)
			}
		}
		c.Start(cluster.Kind(s.Command[0]), flags...)
	}
	if gateways, workers := len(c.Running(cluster.Gateway)), len(c.Running(cluster.Worker)); gateways != 2 || workers != 2 {
		t.Errorf("there are %d gateways and %d workers, want two of each", gateways, workers)
	}

	dir := t.TempDir()
	write(t, dir, "alerts.yaml", read(t, "chart/alerts.yaml"))
	newTool(t, "promtool").run("check", "config", write(t, dir, "prometheus.yml", scraped))
}
