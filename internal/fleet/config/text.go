package config

import "strings"

// Unwrap returns a value without what an editor or a .env file puts around it:
// spaces, line ends, a byte order mark and a pair of quotes.
func Unwrap(value string) string {
	value = strings.TrimSpace(strings.TrimPrefix(value, "\ufeff"))
	for _, quote := range []string{`"`, `'`} {
		if inner, opens := strings.CutPrefix(value, quote); opens && strings.HasSuffix(inner, quote) {
			return strings.TrimSpace(strings.TrimSuffix(inner, quote))
		}
	}
	return value
}
