package ident

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// CodeLength is the number of characters in the code of a private room or a party.
const CodeLength = 6

// NewCode returns a code of 30 random bits. Its alphabet has no I, L, O or U.
func NewCode() string { return strings.ToUpper(New()[:CodeLength]) }

// lookAlikes are letters that the alphabet lacks, and Cyrillic and Greek capitals
// that a keyboard in another layout gives for what is on the screen.
var lookAlikes = strings.NewReplacer(strings.Split(
	"O 0 I 1 L 1 | 1 U V "+
		"А A В B С C Е E Н H К K М M О 0 Р P Т T У Y Х X З 3 І 1 "+
		"Α A Β B Ε E Ζ Z Η H Ι 1 Κ K Μ M Ν N Ο 0 Ρ P Τ T Υ Y Χ X", " ")...)

// ParseCode reads a code as people type it: in any case or width, with spaces,
// dashes and dots, with look-alike characters, and after its label. It reports whether it is one.
func ParseCode(typed string) (string, bool) {
	if len(typed) > 256 {
		return "", false
	}
	code, ok := parseBareCode(typed)
	if ok {
		return code, true
	}
	if found := labelled.FindStringSubmatch(norm.NFKC.String(typed)); found != nil {
		return parseBareCode(found[1])
	}
	return code, false
}

// labelled finds a code as pages show it and people pass it on: "Code A34PKZ", "my party is a34-pkz".
var labelled = regexp.MustCompile(`(?i)\b(?:party code|code|party)(?: is)?[^\pL\pN]+((?:[\pL\pN][^\pL\pN]*){5}[\pL\pN])(?:$|[^\pL\pN])`)

func parseBareCode(typed string) (string, bool) {
	code := lookAlikes.Replace(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.P, unicode.Cf) || r == '−' || r == 'ー' {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKC.String(typed)))
	return code, len(code) == CodeLength && strings.Trim(code, strings.ToUpper(alphabet)) == ""
}
