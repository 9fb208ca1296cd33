package release

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/test/need"
)

var lastOptional = regexp.MustCompile(`(readonly )?\w+\?: \w+; }`)

func TestReleasedTypeScriptExportsKeepTheirMembers(t *testing.T) {
	t.Parallel()
	names := typeScriptNames(t, today)
	for _, name := range names {
		// A caller that expects nothing back can ignore a promise.
		if call, awaitable := strings.CutSuffix(name, "): Promise<void>"); awaitable {
			names = append(names, call+"): void")
		}
		// An object's type may gain optional members at its end.
		for lastOptional.MatchString(name) {
			name = lastOptional.ReplaceAllString(name, "}")
			names = append(names, name)
		}
	}
	checkKept(t, "typescript.txt", sorted(names))
}

// typeScriptNames lists the exports of each of the SDK's entry points, with their members.
func typeScriptNames(t *testing.T, v version) []string {
	node, compiler := need.Program(t, "node"), filepath.Join(today.source(t), "client/web/node_modules/typescript")
	if !exists(compiler) {
		need.Skip(t, "typescript", "run npm ci in client/web")
	}
	return sorted(splitLines(run(t, ".", node, "exports.mjs", compiler, filepath.Join(v.source(t), "client/web"))))
}
