package web

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	sdk "github.com/roomtide/roomtide/client/web"
)

//go:embed lobby templates
var source embed.FS

const (
	entryFile = "main.ts"

	// Where each tree appears to the bundler, and so in errors and source maps.
	sdkFolder  = "client/web/"
	ownFolder  = "gateway/web/"
	gameFolder = "web/"
)

var packages = map[string]string{
	"roomtide":       sdkFolder + "src/index.ts",
	"roomtide/shell": sdkFolder + "src/shell/index.ts",
}

var loaders = map[string]api.Loader{
	".ts": api.LoaderTS, ".js": api.LoaderJS, ".mjs": api.LoaderJS, ".json": api.LoaderJSON, ".css": api.LoaderCSS,
	".glsl": api.LoaderText, ".txt": api.LoaderText, ".bin": api.LoaderBinary, ".glb": api.LoaderBinary,
	".svg": api.LoaderDataURL, ".png": api.LoaderDataURL, ".jpg": api.LoaderDataURL, ".webp": api.LoaderDataURL,
	".mp3": api.LoaderDataURL, ".ogg": api.LoaderDataURL, ".wav": api.LoaderDataURL, ".woff2": api.LoaderDataURL,
}

// bundle is a page's script and style sheet, safe to put inside their tags.
type bundle struct{ script, style string }

// sources is the file tree that the bundler sees, by folder. It never reads the disk.
type sources map[string]fs.FS

func ownSources() sources { return sources{sdkFolder: sdk.Source, ownFolder: source} }

func gameSources(p Page) sources { return sources{sdkFolder: sdk.Source, gameFolder: p.root()} }

// bundle compiles entry and all that it imports. A dev bundle keeps its names and has a source map.
func (s sources) bundle(entry string, dev bool) (bundle, error) {
	options := api.BuildOptions{
		EntryPoints:       []string{entry},
		Bundle:            true,
		Outdir:            "out",
		Format:            api.FormatESModule,
		Target:            api.ES2022,
		MinifyWhitespace:  !dev,
		MinifyIdentifiers: !dev,
		MinifySyntax:      !dev,
		// An import that is missing or misspelt would otherwise fail only in the browser.
		LogOverride: map[string]api.LogLevel{"import-is-undefined": api.LogLevelError},
		Plugins: []api.Plugin{{Name: "embedded", Setup: func(b api.PluginBuild) {
			b.OnResolve(api.OnResolveOptions{Filter: "."}, s.resolve)
			b.OnLoad(api.OnLoadOptions{Filter: "."}, s.load)
		}}},
	}
	if dev {
		options.Sourcemap = api.SourceMapInline
	}
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return bundle{}, describe(result.Errors)
	}
	var b bundle
	for _, file := range result.OutputFiles {
		if strings.HasSuffix(file.Path, ".css") {
			b.style = string(file.Contents)
		} else {
			// esbuild escapes </script, but after <!-- an HTML parser may miss the real end tag.
			b.script = strings.ReplaceAll(string(file.Contents), "<!--", `\x3C!--`)
		}
	}
	return b, nil
}

const namespace = "source"

func (s sources) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	name, known := packages[args.Path]
	inCSS := args.Kind == api.ResolveCSSURLToken || args.Kind == api.ResolveCSSImportRule
	switch {
	case known:
	case args.Kind == api.ResolveEntryPoint:
		name = path.Clean(args.Path) // esbuild adds "./" if the working directory has such a file
	case inCSS && (strings.HasPrefix(args.Path, "data:") || strings.HasPrefix(args.Path, "#")):
		return api.OnResolveResult{Path: args.Path, External: true}, nil
	case inCSS || strings.HasPrefix(args.Path, "."):
		name = path.Join(path.Dir(args.Importer), args.Path)
	default:
		return api.OnResolveResult{}, fmt.Errorf(
			`cannot import %q: a page imports "roomtide", "roomtide/shell" and files in its own folder`, args.Path)
	}
	for _, candidate := range []string{name, name + ".ts", strings.TrimSuffix(name, ".js") + ".ts", name + ".js", name + "/index.ts"} {
		if files, inner := s.locate(candidate); files != nil && isFile(files, inner) {
			return api.OnResolveResult{Path: candidate, Namespace: namespace}, nil
		}
	}
	return api.OnResolveResult{}, fmt.Errorf("no file %s", name)
}

func (s sources) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	loader, ok := loaders[path.Ext(args.Path)]
	if !ok {
		return api.OnLoadResult{}, fmt.Errorf("cannot import %s: the known kinds of file are %s",
			args.Path, strings.Join(slices.Sorted(maps.Keys(loaders)), " "))
	}
	data, err := fs.ReadFile(s.locate(args.Path))
	return api.OnLoadResult{Contents: new(string(data)), Loader: loader}, err
}

func (s sources) locate(name string) (fs.FS, string) {
	for folder, files := range s {
		if inner, ok := strings.CutPrefix(name, folder); ok {
			return files, inner
		}
	}
	return nil, ""
}

// describe turns esbuild's messages into lines of FILE:LINE:COLUMN: TEXT.
func describe(messages []api.Message) error {
	errs := make([]error, len(messages))
	for i, m := range messages {
		text := strings.ReplaceAll(m.Text, namespace+":", "")
		if at := m.Location; at != nil {
			text = fmt.Sprintf("%s:%d:%d: %s", strings.TrimPrefix(at.File, namespace+":"), at.Line, at.Column+1, text)
		}
		errs[i] = errors.New(text)
	}
	return errors.Join(errs...)
}
