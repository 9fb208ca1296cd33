package ident

import "testing"

func TestCodesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"K01V7X": "K01V7X", " k01-v7x\n": "K01V7X", "koi u7x": "K01V7X", "KOL–V7X.": "K01V7X",
		"ｋ０１ーｖ７ｘ": "K01V7X", "кО1\u200bV7х": "K01V7X",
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
