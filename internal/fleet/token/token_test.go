package token

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
)

var secret, other = strings.Repeat("s", 32), strings.Repeat("o", 32)

func guest(t *testing.T, secret string, at time.Time) string {
	session, err := New(secret, "", time.Hour).Guest("Ada", at)
	if err != nil {
		t.Fatal(err)
	}
	return session.Token
}

func TestATokenOfThePreviousSecretStillHolds(t *testing.T) {
	profile, refusal := New(other, secret, time.Hour).Check(t.Context(), guest(t, secret, time.Now()))
	if refusal != nil || profile.Name != "Ada" || profile.Session == "" {
		t.Fatalf("got %v, %v", profile, refusal)
	}
}

func TestEachBadTokenIsRefusedWithItsCause(t *testing.T) {
	valid := jwt.MapClaims{"iss": Issuer, "sub": "a", "exp": time.Now().Add(time.Hour).Unix()}
	unsigned, _ := jwt.NewWithClaims(jwt.SigningMethodNone, valid).SignedString(jwt.UnsafeAllowNoneSignatureType)
	valid["sub"] = "a:b *"
	oddSubject, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, valid).SignedString([]byte(secret))
	for token, cause := range map[string]string{
		"": "missing", "abc": "malformed", unsigned: "unsigned", oddSubject: "not a session",
		guest(t, other, time.Now()):                    "signature",
		guest(t, secret, time.Now().Add(-2*time.Hour)): "expired",
	} {
		if _, refusal := New(secret, "", time.Hour).Check(t.Context(), token); refusal == nil || !strings.Contains(refusal.Message, cause) {
			t.Errorf("want %q, got %v", cause, refusal)
		}
	}
}

func TestNamesKeepTheirScriptAndLoseWhatDisturbsOthers(t *testing.T) {
	family := "👨\u200d👩\u200d👧"
	for given, want := range map[string]string{
		"  Ada \t Lovelace\r\n":   "Ada Lovelace",
		"李小龙":                     "李小龙",
		"مي\u200cخواهم":           "مي\u200cخواهم",
		"Zoe\u0308":               "Zoë",
		"<b>&amp;":                "<b>&amp;",
		"\ufeffa\x00b\u202ec\xff": "abc",
		"\u3164\u2800\u200d":      "",
		strings.Repeat("é", 40):   strings.Repeat("é", 24),
		strings.Repeat(family, 9): strings.Repeat(family, 5),
	} {
		if got := CleanName(given); got != want {
			t.Errorf("%q became %q, not %q", given, got, want)
		}
	}
}

func FuzzNameAndToken(f *testing.F) {
	f.Add("Ada\u202e\n")
	f.Add("eyJhbGciOiJIUzI1NiJ9.e30.AAAA")
	signer := New(secret, "", time.Hour)
	f.Fuzz(func(t *testing.T, text string) {
		name := CleanName(text)
		if !utf8.ValidString(name) || len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl) {
			t.Fatalf("%q became %q", text, name)
		}
		if _, refusal := signer.Check(t.Context(), text); refusal == nil {
			t.Fatalf("%q passed for a token", text)
		}
	})
}
