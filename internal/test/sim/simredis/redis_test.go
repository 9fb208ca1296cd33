package simredis

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/roomtide/roomtide/internal/test/sim/simnet"
)

// onRedis runs a test on an empty server whose clock is an hour ahead, with a client that never retries.
func onRedis(t *testing.T, test func(t *testing.T, s *Server, c *redis.Client)) {
	synctest.Test(t, func(t *testing.T) {
		n := simnet.New(1)
		defer n.Close()
		s := Start(n, simnet.Machine{Skew: time.Hour})
		defer s.Close()
		c := redis.NewClient(&redis.Options{
			Addr: "redis:6379", Dialer: n.Host("client", simnet.Machine{}).Dial, MaxRetries: -1, DisableIdentity: true,
			// Otherwise the client looks the address up in the real DNS.
			MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		})
		defer c.Close()
		test(t, s, c)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, s *Server, want ...string) {
	t.Helper()
	if keys := s.Keys("*"); !slices.Equal(keys, want) {
		t.Fatalf("Redis holds %q, want %q", keys, want)
	}
}

func TestScriptsAndExpiryGoByTheServersClock(t *testing.T) {
	onRedis(t, func(t *testing.T, s *Server, c *redis.Client) {
		script := redis.NewScript(`redis.call('SET', KEYS[1], ARGV[1], 'PX', 1000) return redis.call('TIME')[1]`)
		seconds, err := script.Run(t.Context(), c, []string{"key"}, "value").Int64()
		must(t, err)
		if ahead := seconds - time.Now().Unix(); ahead != 3600 {
			t.Errorf("its clock is %d s ahead", ahead)
		}
		time.Sleep(time.Second - expireEvery)
		holds(t, s, "key")
		time.Sleep(2 * expireEvery)
		holds(t, s)
	})
}

func TestRewindLeavesAnOlderRedisOrAnEmptyOne(t *testing.T) {
	onRedis(t, func(t *testing.T, s *Server, c *redis.Client) {
		must(t, c.Set(t.Context(), "old", 1, 0).Err())
		time.Sleep(2 * time.Second)
		must(t, c.Eval(t.Context(), `redis.call('DEL', 'old') return redis.call('SET', 'new', 1)`, nil).Err())
		holds(t, s, "new")
		s.Rewind(time.Second)
		holds(t, s, "old")
		s.Rewind(time.Hour)
		holds(t, s)
	})
}

func TestAStoppedRedisAnswersNothingAndKeepsItsData(t *testing.T) {
	onRedis(t, func(t *testing.T, s *Server, c *redis.Client) {
		must(t, c.Set(t.Context(), "before", 1, 0).Err())
		restart := s.Stop()
		for range 2 { // on the old connection, and on a new one
			if c.Set(t.Context(), "during", 1, 0).Err() == nil {
				t.Fatal("a write succeeded")
			}
		}
		restart()
		must(t, c.Ping(t.Context()).Err())
		holds(t, s, "before")
	})
}

func TestAFullRedisRefusesToGrowUnlessAScriptHasWrittenAlready(t *testing.T) {
	onRedis(t, func(t *testing.T, s *Server, c *redis.Client) {
		must(t, c.Set(t.Context(), "a", 1, 0).Err())
		free := s.Fill()
		if err := c.Eval(t.Context(), `return redis.call('SET', 'b', 1)`, nil).Err(); err == nil || !strings.Contains(err.Error(), "OOM") {
			t.Fatalf("a write gave %v", err)
		}
		must(t, c.Eval(t.Context(), `redis.call('DEL', 'a') return redis.call('SET', 'c', 1)`, nil).Err())
		free()
		must(t, c.Set(t.Context(), "d", 1, 0).Err())
		holds(t, s, "c", "d")
	})
}

func TestAScriptThatIsCutHasRunOnlyIfItWasCutAfterwards(t *testing.T) {
	for _, afterRunning := range []bool{false, true} {
		onRedis(t, func(t *testing.T, s *Server, c *redis.Client) {
			const scripts = 30
			s.CutScripts(afterRunning)
			answered := 0
			for range scripts {
				if c.Eval(t.Context(), `return redis.call('INCR', 'runs')`, nil).Err() == nil {
					answered++
				}
			}
			want := answered
			if afterRunning {
				want = scripts
			}
			if runs, err := c.Get(t.Context(), "runs").Int(); runs != want || answered == scripts {
				t.Errorf("cut after running: %v; %d of %d scripts were answered and %d ran (%v)", afterRunning, answered, scripts, runs, err)
			}
		})
	}
}
