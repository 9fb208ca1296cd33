package cli

import (
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/games/dots"
	"github.com/roomtide/roomtide/roomd/game"
)

// setVariables makes these Roomtide's only variables, until the test ends.
func setVariables(t *testing.T, variables ...string) {
	clearAll := func(each func(name string)) {
		for _, variable := range os.Environ() {
			if name, _, _ := strings.Cut(variable, "="); strings.Contains(name, variablePrefix) {
				each(name)
				os.Unsetenv(name)
			}
		}
	}
	clearAll(func(name string) { t.Setenv(name, "") })
	t.Cleanup(func() { clearAll(func(string) {}) })
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func devSettings(t *testing.T, variables ...string) (settings devCommand, unknown []string, err error) {
	setVariables(t, variables...)
	parser := newParser("roomtide", io.Discard, io.Discard)
	if unknown, err = tidyEnvironment(parser.Model); err != nil {
		return settings, nil, err
	}
	command, err := parser.Parse([]string{"dev"})
	if err == nil {
		settings = command.Selected().Target.Interface().(devCommand)
	}
	return settings, unknown, err
}

func TestVariablesMeanTheSameHoweverTheyWereSaved(t *testing.T) {
	clean := []string{"ROOMTIDE_ROOMS=20", "ROOMTIDE_GRACE=5s", "ROOMTIDE_GUESTS=false", "ROOMTIDE_LOG_FORMAT=json", "ROOMTIDE_GAMES=a,b", "ROOMTIDE_PREFIX=p"}
	want, _, err := devSettings(t, clean...)
	if err != nil || want.Rooms != 20 || want.Guests {
		t.Fatalf("%+v, %v", want, err)
	}
	for _, form := range []string{"N=V\r", "N=V\n", `N="V"`, "N='V'\r", "N = V ", "\ufeffN=V"} {
		var saved []string
		for _, variable := range clean {
			name, value, _ := strings.Cut(variable, "=")
			saved = append(saved, strings.NewReplacer("N", name, "V", value).Replace(form))
		}
		if got, unknown, err := devSettings(t, saved...); err != nil || unknown != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("saved as %q: %+v, unknown %q, %v", form, got, unknown, err)
		}
	}
}

func TestAnEmptyVariableLeavesTheDefault(t *testing.T) {
	want, _, _ := devSettings(t)
	var empty []string
	for _, flag := range newParser("roomtide", io.Discard, io.Discard).Model.Children[0].Flags {
		if !slices.Contains(mayBeEmpty, flag.Name) {
			empty = append(empty, flag.Envs[0]+"=\r")
		}
	}
	if got, _, err := devSettings(t, empty...); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
	if got, _, _ := devSettings(t, "ROOMTIDE_RATING_CLAIM="); got.RatingClaim != "" {
		t.Errorf("ratings cannot be turned off: the claim is %q", got.RatingClaim)
	}
}

func TestASigningSecretKeepsEveryByte(t *testing.T) {
	if got, _, _ := devSettings(t, "ROOMTIDE_SECRET=s\n"); got.Secret != "s\n" {
		t.Errorf("it is %q, which would not verify the tokens that it has signed", got.Secret)
	}
}

func TestANegatedVariableTurnsItsFlagOff(t *testing.T) {
	for variables, want := range map[string]string{
		"ROOMTIDE_NO_GUESTS=true": "off", "ROOMTIDE_NO_GUESTS=1 ROOMTIDE_GUESTS=no": "off", "ROOMTIDE_NO_GUESTS=False": "on", "ROOMTIDE_NO_GUESTS=": "on",
		"ROOMTIDE_NO_GUESTS=maybe": "must be true or false", "ROOMTIDE_NO_GUESTS=true ROOMTIDE_GUESTS=true": "disagree",
	} {
		settings, _, err := devSettings(t, strings.Fields(variables)...)
		got := map[bool]string{true: "on", false: "off"}[settings.Guests]
		if got != want && err == nil || err != nil && (len(want) <= 3 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: guests are %s, %v; want %s", variables, got, err, want)
		}
	}
}

func TestAMisspeltVariableIsNamedButNotThoseOfKubernetes(t *testing.T) {
	setVariables(t, "ROOMTIDE_OPS_LISTEN=127.0.0.1:0", "ROOMTIDE_SECERT=hidden", "ROOMTIDE_SERVICE_HOST=10.0.0.1",
		"ROOMTIDE_PORT=tcp://10.0.0.1:80", "ROOMTIDE_GATEWAY_PORT_80_TCP_ADDR=10.0.0.1", "ROOMTIDE_SERVICE_PORT_HTTP=80")
	var log strings.Builder
	run(t.Context(), "roomtide", []string{"roomd", "--games=chess"}, []game.Definition{dots.Game}, io.Discard, &log)
	if got := log.String(); strings.Count(got, "is ignored") != 1 || !strings.Contains(got, "ROOMTIDE_SECERT") || strings.Contains(got, "hidden") {
		t.Errorf("the log is %q", got)
	}
}
