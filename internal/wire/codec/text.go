package codec

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A string lies in a record as its length, and then four bytes a word.

var errText = errors.New("a string holds a control character or invalid UTF-8")

// SetText stores s in a string field, cut between code points to fit. A line break
// becomes a line feed if the field has Lines, and otherwise a space, as a tab does.
// Other control characters and invalid UTF-8 are left out.
func (f *Field) SetText(r Record, s string) {
	words := r[f.at : f.at+f.words]
	clear(words)
	n := 0
	for len(s) > 0 {
		c, size := utf8.DecodeRuneInString(s)
		kept := s[:size]
		switch s = s[size:]; {
		case printable(c, size):
		case c < '\t' || c > '\r' || c == '\r' && strings.HasPrefix(s, "\n"):
			continue
		case f.Lines && c != '\t':
			kept = "\n"
		default:
			kept = " "
		}
		if n+len(kept) > f.Cap {
			break
		}
		for i := range len(kept) {
			words[1+n/4] |= uint32(kept[i]) << (n % 4 * 8)
			n++
		}
	}
	words[0] = uint32(n)
}

// Text returns the value of a string field.
func (f *Field) Text(r Record) string {
	var buffer [64]byte
	return string(appendText(buffer[:0], r[f.at:]))
}

func appendText(dst []byte, words Record) []byte {
	for i := range int(words[0]) {
		dst = append(dst, byte(words[1+i/4]>>(i%4*8)))
	}
	return dst
}

func printable(c rune, size int) bool {
	return !unicode.IsControl(c) && (c != utf8.RuneError || size > 1)
}

func checkText(in *reader, f *Field, r Record) {
	var buffer [maxStringBytes]byte
	for text := appendText(buffer[:0], r[f.at:]); len(text) > 0; {
		c, size := utf8.DecodeRune(text)
		if !printable(c, size) && (c != '\n' || !f.Lines) {
			in.fail(errText)
			return
		}
		text = text[size:]
	}
}
