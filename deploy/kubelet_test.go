package deploy

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
)

// pod is a rendered container that runs as a process, treated as a kubelet would.
type pod struct {
	*cluster.Program
	container
	owner    string
	template podTemplate
	// ports gives the loopback address that stands for each named port.
	ports map[string]string

	started, ready, signalled bool
	readySince, deleted       time.Time
	probed                    map[*podProbe]time.Time
	failures                  map[*podProbe]int
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func accepts(address string) bool {
	conn, err := net.DialTimeout("tcp", address, cluster.Patience)
	return err == nil && conn.Close() == nil
}

// startPod changes only what having no container forces: addresses become
// loopback's, and /data a temporary folder.
func (k *kubernetes) startPod(o object) *pod {
	p := &pod{
		container: o.container(), owner: o.Metadata.Name, template: o.Spec.Template,
		ports: map[string]string{}, probed: map[*podProbe]time.Time{}, failures: map[*podProbe]int{},
	}
	local := []string{"/data", k.volume}
	for _, port := range p.Ports {
		address := cluster.FreeAddr(k.t)
		p.ports[port.Name] = address
		number := strconv.Itoa(port.ContainerPort)
		local = append(local, ":"+number, address, number, address[strings.LastIndex(address, ":")+1:])
	}
	env, variables := k.environment(p.container)
	command := slices.Clone(k.images[p.Image])
	if command == nil {
		k.t.Fatalf("no program stands for the image %s", p.Image)
	}
	entry := len(command)
	for _, arg := range p.Args {
		command = slices.Insert(command, len(command)-entry+1, variables.Replace(strings.NewReplacer(local...).Replace(arg)))
	}
	p.Program = cluster.StartProgram(k.t, fmt.Sprint(p.owner, "-", len(k.pods)), env, command...)
	return p
}

// environment resolves a container's Secrets, its $(VARIABLES) and its Services' names.
func (k *kubernetes) environment(c container) (env []string, variables *strings.Replacer) {
	var pairs []string
	for _, v := range c.Env {
		value := strings.NewReplacer(slices.Concat(pairs, k.dns)...).Replace(v.Value)
		if v.ValueFrom != nil {
			ref := v.ValueFrom.SecretKeyRef
			encoded, found := k.secrets["Secret/"+ref.Name].Data[ref.Key]
			if !found && ref.Optional {
				continue
			}
			decoded, err := base64.StdEncoding.DecodeString(encoded)
			if !found || err != nil {
				k.t.Fatalf("%s needs the key %s of the Secret %s: %v", v.Name, ref.Key, ref.Name, err)
			}
			value = string(decoded)
		}
		env, pairs = append(env, v.Name+"="+value), append(pairs, "$("+v.Name+")", value)
	}
	return env, strings.NewReplacer(pairs...)
}

// probe runs a probe if it is due, and reports whether it has now passed, or has
// failed as often as it may.
func (p *pod) probe(probe *podProbe) (passed, failed bool) {
	if probe == nil || time.Since(p.probed[probe]) < seconds(probe.PeriodSeconds) {
		return false, false
	}
	p.probed[probe] = time.Now()
	if h := probe.HTTPGet; h != nil {
		status, _ := get(&http.Client{Timeout: seconds(probe.TimeoutSeconds), Transport: direct.Transport}, "http://"+p.ports[h.Port]+h.Path)
		passed = status == http.StatusOK
	} else {
		passed = accepts(p.ports[probe.TCPSocket.Port])
	}
	if p.failures[probe]++; passed {
		p.failures[probe] = 0
	}
	return passed, !passed && p.failures[probe] >= probe.FailureThreshold
}

// sync returns an error for whatever would make a kubelet kill or restart the container.
func (p *pod) sync() error {
	if !p.deleted.IsZero() {
		return p.stop()
	}
	if p.Exited() {
		return fmt.Errorf("%s exited by itself", p.Name)
	}
	if !p.started && p.StartupProbe != nil {
		var failed bool
		if p.started, failed = p.probe(p.StartupProbe); failed {
			return fmt.Errorf("%s failed its startup probe", p.Name)
		}
		return nil
	}
	if _, failed := p.probe(p.LivenessProbe); failed {
		return fmt.Errorf("%s failed its liveness probe", p.Name)
	}
	if passed, failed := p.probe(p.ReadinessProbe); failed {
		p.ready = false
	} else if passed && !p.ready {
		p.ready, p.readySince = true, time.Now()
	}
	return nil
}

func (p *pod) stop() error {
	since := time.Since(p.deleted)
	switch {
	case p.Exited():
		if status := p.Wait(); status != 0 {
			return fmt.Errorf("%s exited with status %d", p.Name, status)
		}
	case since > seconds(p.template.Spec.TerminationGracePeriodSeconds):
		return fmt.Errorf("%s outlived its grace period", p.Name)
	case !p.signalled && since >= seconds(p.Lifecycle.PreStop.Sleep.Seconds):
		p.signalled = true
		p.Terminate()
	}
	return nil
}
