package dev

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/tool/embedded"
)

const (
	stateVersion = 1
	stateSuffix  = ".state.json"
	// keepState is how long a stopped dev's match waits for the next.
	keepState = time.Hour
	// saveEvery bounds what a dev that is killed loses. A large state is saved
	// less often, so that saving takes a hundredth of the time at most.
	saveEvery = 2 * time.Second
)

// State carries the sessions and the embedded Redis from one run of dev to the next.
type State struct {
	path   string // empty if nothing is kept
	redis  string // the embedded server's URL, or empty
	saved  savedState
	loaded bool
}

type savedState struct {
	Version int           `json:"version"`
	Secret  string        `json:"secret"`
	Redis   embedded.Dump `json:"redis"`
}

// StatePath names the file for one project, set of games and listen address in
// dir, which is the user's cache by default. It is empty if dir is "off" or the
// port is left to the system.
func StatePath(dir string, p Project, games []string, listen string) string {
	if _, port, err := net.SplitHostPort(listen); dir == "off" || err != nil || cmp.Or(port, "0") == "0" {
		return ""
	}
	if dir == "" {
		if dir = cacheFolder(); dir == "" {
			return ""
		}
	}
	here, _ := os.Getwd()
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", p.Module, cmp.Or(p.Root, here), games, listen))
	return filepath.Join(dir, fmt.Sprintf("%x%s", sum[:8], stateSuffix))
}

// cacheFolder is empty for a user without a cache.
func cacheFolder() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "roomtide", "dev")
}

// LoadState fills the embedded Redis at redisURL, if that is not empty, with what
// path holds. With fresh, or if the file is old or unusable, it starts anew.
func LoadState(ctx context.Context, path, redisURL string, fresh bool, log *slog.Logger) *State {
	s := &State{path: path, redis: redisURL}
	if path != "" && !fresh {
		forgetOld(filepath.Dir(path), stateSuffix)
		if err := s.load(ctx); err != nil && !errors.Is(err, fs.ErrNotExist) {
			log.Warn("the last run's state is unusable, so this one starts fresh", "file", path, "error", err)
		}
	}
	s.saved.Version, s.saved.Secret = stateVersion, cmp.Or(s.saved.Secret, rand.Text()+rand.Text())
	return s
}

func forgetOld(dir, suffix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), suffix) && time.Since(info.ModTime()) > keepState {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (s *State) load(ctx context.Context) error {
	text, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	var saved savedState
	if err := json.Unmarshal(text, &saved); err != nil {
		return err
	}
	if saved.Version != stateVersion {
		return fmt.Errorf("it has version %d, and this release reads %d", saved.Version, stateVersion)
	}
	if s.redis == "" {
		saved.Redis = nil
	} else if err := saved.Redis.Load(ctx, s.redis); err != nil {
		return err
	}
	s.saved, s.loaded = saved, true
	return nil
}

// Secret signs sessions, and is the last run's if that was loaded.
func (s *State) Secret() string { return s.saved.Secret }

// Rooms counts the rooms that were loaded.
func (s *State) Rooms(prefix string) (n int) {
	for _, command := range s.saved.Redis {
		if len(command) > 1 && string(command[1]) == prefix+":rooms" {
			n++
		}
	}
	return n
}

// Keep saves now and then until ctx ends, and once more after that.
func (s *State) Keep(ctx context.Context, log *slog.Logger) {
	for running, warned := s.path != "", false; running; {
		running = ctx.Err() == nil
		start := time.Now()
		if err := s.save(context.WithoutCancel(ctx)); err != nil && !warned {
			log.Warn("a restart will not keep the match", "error", err)
			warned = true
		}
		clock.Sleep(ctx, max(saveEvery, 100*time.Since(start)))
	}
}

func (s *State) save(ctx context.Context) (err error) {
	now := savedState{Version: stateVersion, Secret: s.saved.Secret}
	if s.redis != "" {
		if now.Redis, err = embedded.DumpRedis(ctx, s.redis); err != nil {
			return err
		}
	}
	return writeJSON(s.path, now)
}

// writeJSON replaces a file whole or not at all.
func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
