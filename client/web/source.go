// Package web carries the source of the TypeScript SDK, so that a gateway can
// bundle game pages with nothing but Go.
package web

import "embed"

// Source holds the SDK under src/.
//
//go:embed src
var Source embed.FS
