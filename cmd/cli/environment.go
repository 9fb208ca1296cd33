package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/roomtide/roomtide/internal/fleet/config"
)

const variablePrefix = "ROOMTIDE_"

var (
	// verbatim are the flags whose every byte may count. Those who use them decide what else to accept.
	verbatim = []string{"secret", "previous-secret", "jwt-secret", "jwt-previous-secret", "admin-token"}
	// mayBeEmpty are the flags that have a default, and for which an empty value means something else.
	mayBeEmpty = []string{"origins", "rating-claim", "ops-listen"}
	// serviceLink matches the names that Kubernetes gives to every pod beside a Service called roomtide.
	serviceLink = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_\w+)?)$`)
)

// tidyEnvironment rewrites Roomtide's variables as the parser needs them, from how
// .env files and charts give them. It returns the names that stand for no flag.
func tidyEnvironment(app *kong.Application) (unknown []string, err error) {
	flags := map[string]*kong.Flag{}
	_ = kong.Visit(app, func(node kong.Visitable, next kong.Next) error { // nothing here fails
		if flag, ok := node.(*kong.Flag); ok && len(flag.Envs) > 0 {
			flags[flag.Envs[0]] = flag
		}
		return next(nil)
	})
	values, negations := map[string]string{}, map[string]string{}
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		given, value, _ := strings.Cut(variable, "=")
		name := config.Unwrap(given)
		negated := strings.Replace(name, variablePrefix+"NO_", variablePrefix, 1)
		switch flag := flags[name]; {
		case !strings.HasPrefix(name, variablePrefix):
		case flag != nil && slices.Contains(verbatim, flag.Name) && config.Unwrap(value) != "":
			values[name] = value
		case flag != nil:
			values[name] = config.Unwrap(value)
		case flags[negated] != nil && flags[negated].Tag.Negatable != "":
			negations[negated] = config.Unwrap(value)
		case !serviceLink.MatchString(name):
			unknown = append(unknown, name)
		}
	}
	for name, value := range negations {
		if values[name], err = negate(name, values[name], value); err != nil {
			return nil, err
		}
	}
	for name, value := range values {
		if value == "" && !slices.Contains(mayBeEmpty, flags[name].Name) {
			err = os.Unsetenv(name)
		} else {
			err = os.Setenv(name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return unknown, nil
}

// negate returns the value of a variable such as ROOMTIDE_GUESTS, given its own and that of ROOMTIDE_NO_GUESTS.
func negate(name, own, negation string) (string, error) {
	opposite := map[string]string{"true": "false", "1": "false", "yes": "false", "false": "true", "0": "true", "no": "true"}
	other := strings.Replace(name, variablePrefix, variablePrefix+"NO_", 1)
	switch value := opposite[strings.ToLower(negation)]; {
	case negation == "":
		return own, nil
	case value == "":
		return "", fmt.Errorf("%s must be true or false, and is %.20q", other, negation)
	case own != "" && opposite[strings.ToLower(own)] != opposite[value]:
		return "", fmt.Errorf("%s and %s disagree: set only one", name, other)
	default:
		return value, nil
	}
}
