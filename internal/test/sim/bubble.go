// Package sim runs a whole fleet in one process, on simulated time: the real
// gateways, workers, matchmakers and Lua scripts, on the network of package simnet.
// Its tests are scenarios with exact bounds. Package explore throws random faults at it.
package sim

import (
	"runtime"
	"runtime/debug"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
)

// Bubble runs f on simulated time, with all randomness drawn from a seed. Goroutines
// run on one thread and the collector waits, so that a seed nearly always repeats
// exactly. For the same reason the test must not be parallel.
//
// Bubble panics if f leaves a goroutine behind.
func Bubble(t *testing.T, seed uint64, f func(t *testing.T)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	// Libraries keep timers in sync.Pools, and a timer must not outlive its bubble.
	// It takes two collections to empty a pool.
	runtime.GC()
	runtime.GC()
	synctest.Test(t, func(t *testing.T) {
		cryptotest.SetGlobalRandom(t, seed)
		f(t)
	})
}
