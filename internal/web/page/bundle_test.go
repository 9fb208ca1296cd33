package page

import (
	"os"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

func TestTypeScriptIsToldOfEveryKindOfAsset(t *testing.T) {
	declared, err := os.ReadFile("../../../client/web/assets.d.ts")
	if err != nil {
		t.Fatal(err)
	}
	bodies := map[api.Loader]string{
		api.LoaderCSS: "}", api.LoaderText: "const text: string", api.LoaderBinary: "const bytes: Uint8Array", api.LoaderDataURL: "const url: string",
	}
	for extension, loader := range loaders {
		_, body, _ := strings.Cut(string(declared), `declare module "*`+extension+`" {`)
		if !strings.HasPrefix(strings.TrimSpace(body), bodies[loader]) {
			t.Errorf("assets.d.ts does not declare %s with %q", extension, bodies[loader])
		}
	}
}
