package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/roomtide/roomtide/internal/tool/translate"
)

func TestRandomProgramsGiveTheSameBitsInNode(t *testing.T) { programsTrial(t).inNode(t) }

var madePrograms struct {
	sync.Once
	trial
}

// programsTrial builds the programs once, for Node and the browsers.
func programsTrial(t *testing.T) trial {
	madePrograms.Do(func() { madePrograms.trial = makePrograms(t) })
	if madePrograms.check == nil {
		t.Fatal("the programs could not be made")
	}
	return madePrograms.trial
}

func programInputs(r *rand.Rand) (inputs [][3]any) {
	edges := []float64{0, math.Copysign(0, -1), 0.5, -0.5, 2.5, -1.5, 0.49999999999999994, 1, -1, 5e-324, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	number := func() string {
		x := r.NormFloat64() * math.Pow(10, float64(r.IntN(7)-2))
		if r.IntN(3) == 0 {
			x = edges[r.IntN(len(edges))]
		}
		return fmt.Sprintf("%x", math.Float64bits(x))
	}
	for _, n := range []int32{0, -1, math.MinInt32, math.MaxInt32} {
		inputs = append(inputs, [3]any{number(), number(), n})
	}
	for range 20 {
		inputs = append(inputs, [3]any{number(), number(), int32(r.Uint32())})
	}
	return inputs
}

func makePrograms(t *testing.T) trial {
	r, dir := rand.New(rand.NewPCG(*seed, 0)), t.TempDir()
	source := must(format.Source([]byte((&generator{Rand: r}).source(*programs))))
	version := "go " + strings.TrimPrefix(strings.Fields(runtime.Version())[0], "go") + "\n"
	for name, text := range map[string][]byte{
		"main.go": must(os.ReadFile("testdata/programs/main.go")), "corners.go": must(os.ReadFile("testdata/programs/corners.go")),
		"programs.go": source,
		"go.mod":      []byte("module programs\n" + version), "go.work": fmt.Appendf(nil, "%suse .\nuse %q\n", version, must(filepath.Abs("../../.."))),
	} {
		must(0, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	rules, err := translate.Rules(t.Context(), translate.Source{Dir: dir, Package: ".", World: "world"})
	if err != nil {
		t.Fatal(err)
	}
	must(0, os.WriteFile(filepath.Join(dir, translate.File), rules, 0o600))

	inputs := programInputs(r)
	job := map[string]any{"programs": *programs, "inputs": inputs}
	run := exec.Command("go", "run", ".")
	run.Dir, run.Stdin, run.Stderr = dir, bytes.NewReader(must(json.Marshal(job))), t.Output()
	want := strings.Split(strings.TrimSpace(string(must(run.Output()))), "\n")

	return trial{script("programs.ts", filepath.Join(dir, translate.File), job), func(t *testing.T, got []string) {
		ends, values := map[string]int{}, 0
		for i := range want {
			// A page declines to go past 2^53 or take the sign of NaN, and must be right until then.
			before, declined := strings.CutSuffix(got[i], "declined")
			if got[i] != want[i] && (!declined || !strings.HasPrefix(want[i], before)) {
				name := fmt.Sprintf(`program%d(`, i/len(inputs))
				t.Fatalf("with %v\n  Go: %s\npage: %s\n%s\n%s", inputs[i%len(inputs)], want[i], got[i], function(source, "*row) "+name), function(rules, "function "+name))
			}
			ends[got[i][strings.LastIndex(got[i], " ")+1:]]++
			values += strings.Count(got[i], " ")
		}
		if t.Logf("%d numbers agree, in runs that ended so: %v", values, ends); ends["done"] < len(want)*2/3 || ends["panic"] == 0 {
			t.Error("too few runs ended, or none panicked")
		}
	}}
}

// function cuts a function out of Go or TypeScript.
func function(source []byte, head string) string {
	_, rest, _ := strings.Cut(string(source), head)
	body, _, _ := strings.Cut(rest, "\n}\n")
	return head + body
}
