package codec

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The codes as docs/snapshots.md words them, in strings of ones and zeros.

func slowBits(v uint64, n uint) string { return fmt.Sprintf("%064b", v)[64-n:] }

func slowGolomb(u uint32, k uint) string {
	digits := strconv.FormatUint(uint64(u)+1<<k, 2)
	return strings.Repeat("0", len(digits)-1-int(k)) + digits
}

func slowRice(u uint32, m int32) string {
	k := uint(0)
	for m>>3>>k > 0 {
		k++
	}
	if u>>k < 4 {
		return strings.Repeat("1", int(u>>k)) + "0" + slowBits(uint64(u), k)
	}
	return "1111" + slowGolomb(u-4<<k, k+1)
}

func TestCodesMatchTheirSlowDefinitionAndReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var shared arena
		var w writer
		var want string
		var reads []func(*reader) bool
		for range rapid.IntRange(0, 40).Draw(t, "codes") {
			u := rapid.OneOf(rapid.Uint32(), rapid.Just[uint32](math.MaxUint32)).Draw(t, "u")
			switch rapid.IntRange(0, 2).Draw(t, "code") {
			case 0:
				n := rapid.UintRange(0, 32).Draw(t, "n")
				shared.put(u&mask(n), n)
				want += slowBits(uint64(u), n)
				reads = append(reads, func(r *reader) bool { return r.get(n) == u&mask(n) })
			case 1:
				k := rapid.UintRange(0, 25).Draw(t, "k")
				shared.golomb(u, k)
				want += slowGolomb(u, k)
				reads = append(reads, func(r *reader) bool { return r.golomb(k) == u })
			case 2:
				u, m := u&mask(maxRealBits), rapid.Int32Range(0, 4<<maxRealBits).Draw(t, "m")
				shared.rice(u, m)
				want += slowRice(u, m)
				reads = append(reads, func(r *reader) bool { return r.rice(m, maxRealBits) == u })
			}
			if rapid.Bool().Draw(t, "cut") {
				w.copy(&shared, shared.cut())
			}
		}
		w.copy(&shared, shared.cut())
		got, r := "", reader{bytes: w.finish()}
		for _, b := range r.bytes {
			got += slowBits(uint64(b), 8)
		}
		if want += strings.Repeat("0", -len(want)&7); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
		for i, read := range reads {
			if !read(&r) {
				t.Fatalf("code %d reads back differently", i)
			}
		}
		if err := r.finish(); err != nil {
			t.Fatal(err)
		}
	})
}
