package ident

import "testing"

func TestCodesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"K01V7X": "K01V7X", " k01-v7x\n": "K01V7X", "koi u7x": "K01V7X", "KOL–V7X.": "K01V7X",
		"ｋ０１ーｖ７ｘ": "K01V7X", "кО1\u200bV7х": "K01V7X",
		"Code A34PKZ": "A34PKZ", "CODE: a34 pkz": "A34PKZ", "Code\nA34PKZ\nTeam 1": "A34PKZ", "Your party A34PKZ": "A34PKZ",
		"the party code is a34-pkz!": "A34PKZ", "CODEXY": "C0DEXY", "Code A34PK": "", "Code A34PKZZ": "",
		"": "", "K01V7": "", "K01V7XX": "", "K0+V7X": "", "K01Ж7": "",
	} {
		if got, ok := ParseCode(typed); ok != (want != "") || ok && got != want {
			t.Errorf("%q was read as %q, %v; want %q", typed, got, ok, want)
		}
	}
	for range 1000 {
		code := NewCode()
		if got, ok := ParseCode(code); !ok || got != code {
			t.Fatalf("the new code %q was read as %q, %v", code, got, ok)
		}
	}
}
