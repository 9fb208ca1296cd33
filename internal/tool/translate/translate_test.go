package translate

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/roomtide/roomtide/internal/test/need"
)

func TestEveryMistakeIsRefusedAtOnceWithItsLineAndAWayRound(t *testing.T) {
	path := filepath.Join("testdata", "refused", "refused.go")
	_, err := Rules(t.Context(), Source{Package: "./testdata/refused", World: "world"})
	var refusals Refusals
	if !errors.As(err, &refusals) {
		t.Fatal(err)
	}
	reasons, inGeom := map[int]string{}, false
	for _, r := range refusals {
		if !strings.Contains(r.Reason, ": ") {
			t.Errorf("%q gives no way round", r.Reason)
		}
		if r.At.Filename == path {
			reasons[r.At.Line] += r.Reason + "\n"
		} else if inGeom = filepath.Base(r.At.Filename) == "vec.go"; !inGeom {
			t.Errorf("%s: %s", r.At, r.Reason)
		}
	}
	if !inGeom {
		t.Error("geom.Direction was not refused")
	}
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		_, want, refused := strings.Cut(strings.TrimSpace(line), "// want: ")
		if got := reasons[i+1]; refused != (got != "") || !strings.Contains(got, want) {
			t.Errorf("line %d: %s\ngot: %s", i+1, line, got)
		}
	}
}

func TestStaticDataKeepsItsPointersAndOnlyWhatIsRead(t *testing.T) {
	source := Source{Package: "./testdata/data", World: "world"}
	rules, err := Rules(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := Rules(t.Context(), source); !bytes.Equal(rules, again) {
		t.Errorf("one run gave\n%s\nand the next\n%s", rules, again)
	}
	if bytes.Contains(rules, []byte("unread")) {
		t.Error("a field that no rule reads reached the page")
	}
	script := api.Transform(string(rules)+"const row = {}; rules.walkers(row); console.log(String(row.cost));", api.TransformOptions{Loader: api.LoaderTS})
	node := exec.Command(need.Program(t, "node"), "--input-type=module")
	node.Stdin = bytes.NewReader(script.Code)
	if out, _ := node.CombinedOutput(); string(out) != "4321\n" {
		t.Errorf("the rule gave %s\n%s", out, rules)
	}
}

func TestTheOutputPassesStrictTypeScript(t *testing.T) {
	node := need.Program(t, "node")
	tsc := filepath.Join("..", "..", "..", "client", "web", "node_modules", "typescript", "bin", "tsc")
	if _, err := os.Stat(tsc); err != nil {
		need.Skip(t, "TypeScript", "npm ci in client/web")
	}
	rules, err := Rules(t.Context(), Source{Package: "./testdata/typed", World: "world"})
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(rules, []byte(") {}")) {
		t.Error("a block is empty, which linters reject")
	}
	// These stand in for the imports, which come before the rules.
	_, body, _ := bytes.Cut(rules, []byte("export const rules"))
	source := "type Types = unknown; type Rules<T> = T; type RuleStep<T> = T;\nexport const rules" + string(body)
	path := filepath.Join(t.TempDir(), File)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(node, tsc, path, "--noEmit", "--strict", "--skipLibCheck", "--target", "es2022", "--lib", "es2022").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s\n%s", err, out, source)
	}
}

func TestANilInterfaceGetsNoAdviceAboutSlices(t *testing.T) {
	if _, err := Rules(t.Context(), Source{Package: "./testdata/refused", World: "world"}); strings.Contains(err.Error(), "nil error") {
		t.Error(err)
	}
}

func TestSourceThatIsMissingOrTooNewIsAnErrorAndNoRefusal(t *testing.T) {
	for want, source := range map[string]Source{
		"read the game's source": {Package: "./testdata/missing", World: "world"},
		"has no type rig":        {Package: "./testdata/data", World: "rig"},
		".go has changed since":  {Package: "./testdata/refused", World: "world", Built: time.Unix(1, 0)},
		"no row of spot":         {Package: "./testdata/data", World: "spot"},
	} {
		if _, err := Rules(t.Context(), source); err == nil || !strings.Contains(err.Error(), want) || errors.As(err, new(Refusals)) {
			t.Errorf("%v gave %v, want %q", source, err, want)
		}
	}
}

func TestTooMuchStaticDataIsRefused(t *testing.T) {
	_, err := Rules(t.Context(), Source{Package: "./testdata/data", World: "vast"})
	if !errors.As(err, new(Refusals)) || !strings.Contains(err.Error(), "over 200000 values") {
		t.Error(err)
	}
}
