package page

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"time"
)

var (
	// Icon is Roomtide's mark, as SVG.
	//go:embed templates/icon.svg
	Icon []byte
	//go:embed templates/frame.html
	frameText string
)

// A Document is a whole page with its script, style and pictures inline. One
// request fetches all of it, so behind a balancer no page can get part of one
// build and part of another.
type Document struct {
	// Revision changes with the script and the style.
	Revision string
	// Warnings are its bundle's.
	Warnings error

	plain, gzipped []byte
	hash           string
	policy         string
}

// Frame is what templates/frame.html needs of every page. Render fills in all after Body.
type Frame struct {
	Title, Description string
	// Body is the data of the page's own template.
	Body any
	// Inline is the style and script elements. They bypass html/template, which
	// would change their bytes and so break the policy's hashes.
	Style, Script template.HTML
	Icon          template.URL
}

// Render makes a document. body is the text of a template that defines "body".
func Render(body string, f Frame, b Bundle) (*Document, error) {
	t, err := template.Must(template.New("frame").Parse(frameText)).Parse(body)
	if err != nil {
		return nil, err
	}
	f.Icon = SVGURL(Icon)
	f.Style = template.HTML("<style>" + b.Style + "</style>")
	if b.Script != "" {
		f.Script = template.HTML(`<script type="module">` + b.Script + "</script>")
	}
	var plain, gzipped bytes.Buffer
	if err := t.Execute(&plain, f); err != nil {
		return nil, err
	}
	zipper, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression)
	_, _ = zipper.Write(plain.Bytes()) // a Buffer takes every write
	_ = zipper.Close()
	sum := sha256.Sum256(plain.Bytes())
	return &Document{
		Revision: b.revision(), Warnings: b.Warnings, plain: plain.Bytes(), gzipped: gzipped.Bytes(), hash: hex.EncodeToString(sum[:12]),
		policy: fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; connect-src 'self' data:; "+
			"img-src 'self' data: blob:; media-src data: blob:; font-src data:; "+
			"base-uri 'none'; form-action 'self'; frame-ancestors 'self'", policyHash(b.Script), policyHash(b.Style)),
	}, nil
}

func policyHash(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// SVGURL makes a picture for an img element, where no script of its own can run.
func SVGURL(svg []byte) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
}

// Serve answers with the document, under a policy that allows only what is in it.
func (d *Document) Serve(w http.ResponseWriter, r *http.Request, status int) {
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Content-Security-Policy", d.policy)
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Permissions-Policy", "camera=(), microphone=(), geolocation=()")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-cache")
	h.Add("Vary", "Accept-Encoding")
	body, tag := d.plain, d.hash
	if acceptsGzip(r) {
		body, tag = d.gzipped, d.hash+"-gzip"
		h.Set("Content-Encoding", "gzip")
	}
	if status != http.StatusOK {
		w.WriteHeader(status)
		_, _ = w.Write(body)
		return
	}
	h.Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

func acceptsGzip(r *http.Request) bool {
	for item := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		coding, weight, weighted := strings.Cut(strings.ToLower(strings.ReplaceAll(item, " ", "")), ";q=")
		if coding == "gzip" {
			q, _ := strconv.ParseFloat(weight, 64)
			return !weighted || q > 0
		}
	}
	return false
}
