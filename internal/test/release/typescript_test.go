package release

import (
	"path/filepath"
	"testing"

	"github.com/roomtide/roomtide/internal/test/need"
)

func TestReleasedTypeScriptExportsKeepTheirMembers(t *testing.T) {
	t.Parallel()
	checkKept(t, "typescript.txt", typeScriptNames(t, today))
}

// typeScriptNames lists the exports of each of the SDK's entry points, with their members.
func typeScriptNames(t *testing.T, v version) []string {
	node, compiler := need.Program(t, "node"), filepath.Join(today.source(t), "client/web/node_modules/typescript")
	if !exists(compiler) {
		need.Skip(t, "typescript", "run npm ci in client/web")
	}
	return sorted(splitLines(run(t, ".", node, "exports.mjs", compiler, filepath.Join(v.source(t), "client/web"))))
}
