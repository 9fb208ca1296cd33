package config

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// FileOrigin is the pattern for pages that are opened from a file, as in Electron or Cordova.
const FileOrigin = "file://"

var originPattern = regexp.MustCompile(`^([a-z*][a-z0-9+.*-]*://)?[!-~]+$`)

// OriginPatterns returns Origins as browsers spell theirs: in lower case, and without
// a final slash or a default port. It fails for one that no page could match.
func (g Gateway) OriginPatterns() (patterns []string, err error) {
	for _, origin := range g.Origins {
		pattern := strings.ToLower(Unwrap(origin))
		switch pattern {
		case "":
			continue
		case FileOrigin, "file:///", "null":
			patterns = append(patterns, FileOrigin)
			continue
		}
		pattern = strings.TrimSuffix(pattern, "/")
		scheme, host, hasScheme := strings.Cut(pattern, "://")
		if !hasScheme {
			scheme, host = "", pattern
		}
		if _, err := path.Match(pattern, ""); err != nil || !originPattern.MatchString(pattern) || host == "" || strings.ContainsAny(host, "/#@;") {
			return nil, fmt.Errorf("--origins: no page could match %.100q: give hosts like play.example.com, with commas between them, "+
				"in ASCII and without a path", origin)
		}
		patterns = append(patterns, pattern)
		for usual, port := range map[string]string{"http": ":80", "https": ":443"} {
			if bare, has := strings.CutSuffix(host, port); has && (scheme == "" || scheme == usual) {
				patterns = append(patterns, usual+"://"+bare)
			}
		}
	}
	return patterns, nil
}
