package main

import (
	"reflect"
	"testing"
)

func TestBenchmarkOutputIsReadAsMedians(t *testing.T) {
	got := parseBenchmarks(`goos: linux
BenchmarkTick/size=1   4000   9 ns/op   7.5 tick_us
BenchmarkTick/size=1   4000   1 ns/op   1e3 tick_us
BenchmarkTick/size=1   4000   4 ns/op   2 tick_us
ok  	example	1.5s	2 3
`)
	if want := map[string]map[string]float64{"Tick/size=1": {"ns/op": 4, "tick_us": 7.5}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
