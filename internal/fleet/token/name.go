package token

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// A name is cut to both limits, between characters as a reader sees them.
const (
	maxNameCharacters = 24
	maxNameBytes      = 96
)

// CleanName returns a name that is safe to show beside others: composed, on one
// line, with nothing that reverses the text around it. It is empty if nothing
// visible is left.
func CleanName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\u200b', r == '\ufeff', r == unicode.ReplacementChar:
			return -1
		}
		return r
	}, name)
	name = norm.NFC.String(strings.Join(strings.Fields(name), " "))

	end := 0
	characters := uniseg.NewGraphemes(name)
	for n := 0; n < maxNameCharacters && characters.Next(); n++ {
		if _, to := characters.Positions(); to <= maxNameBytes {
			end = to
		}
	}
	name = strings.TrimSpace(name[:end])
	if !strings.ContainsFunc(name, visible) {
		return ""
	}
	return name
}

func visible(r rune) bool {
	const blankBraille = '\u2800'
	return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S, unicode.Co) &&
		!unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) && r != blankBraille
}

var (
	moods   = strings.Fields("Amber Bold Brisk Calm Coral Deft Eager Fleet Jolly Keen Lucky Merry Nimble Plucky Quiet Rapid Salty Sly Sunny Witty")
	animals = strings.Fields("Auk Crab Eel Egret Gull Heron Krill Marlin Newt Orca Otter Pike Puffin Ray Seal Shark Squid Tern Tuna Walrus")
)

// nameOrAny cleans a name, and makes one up if nothing is left.
func nameOrAny(name string) string {
	if clean := CleanName(name); clean != "" {
		return clean
	}
	return moods[ident.Rand.IntN(len(moods))] + " " + animals[ident.Rand.IntN(len(animals))]
}
