// Package web carries the source of the TypeScript SDK, so that a gateway can
// bundle game pages with nothing but Go.
package web

import "embed"

// Source holds the SDK under src/. It is here only because Go embeds nothing from
// outside a package's folder, and is no API: any release may change it.
//
//go:embed src
var Source embed.FS
