package release

import (
	"regexp"
	"strings"
	"testing"
)

func TestReleasedFlagsKeepTheirVariablesAndDefaults(t *testing.T) {
	t.Parallel()
	checkKept(t, "flags.txt", commandLine(t, today))
}

// These read the output of --help.
var (
	helpWrap     = regexp.MustCompile(`\n {8,}`)
	helpUsage    = regexp.MustCompile(`^Usage: \S+ ?(.*?)( \[flags\])?\n`)
	helpCommand  = regexp.MustCompile(`(?m)^  ([a-z][a-z -]*?)  `)
	helpFlag     = regexp.MustCompile(`(?m)^ +(?:(-\w), )?--(\[no-\])?([\w-]+)(?:=(".*?"|\S+))?(.*)$`)
	helpVariable = regexp.MustCompile(`\$ROOMTIDE_\w+`)
	helpDefault  = regexp.MustCompile(`\(default: +(.*?)\)`)
	placeholder  = regexp.MustCompile(`^[A-Z]+(,\.\.\.)?$|\|`)
)

// commandLine lists each subcommand with its arguments, and each flag with its variable and default.
func commandLine(t *testing.T, v version) []string {
	return sorted(describeCommand(t, v.server(t), ""))
}

func describeCommand(t *testing.T, binary, command string) (lines []string) {
	help := helpWrap.ReplaceAllString(run(t, ".", binary, append(strings.Fields(command), "--help")...), " ")
	if _, subcommands, found := strings.Cut(help, "\nCommands:\n"); found {
		for _, match := range helpCommand.FindAllStringSubmatch(subcommands, -1) {
			lines = append(lines, describeCommand(t, binary, match[1])...)
		}
		return lines
	}
	usage := helpUsage.FindStringSubmatch(help)
	if usage == nil {
		t.Fatalf("the help of %q has no line of usage:\n%s", command, help)
	}
	lines = append(lines, usage[1])
	for _, match := range helpFlag.FindAllStringSubmatch(help, -1) {
		short, negatable, name, value, text := match[1], match[2], match[3], match[4], match[5]
		add := func(fact string) { lines = append(lines, command+" --"+name+" "+fact) }
		switch {
		case value == "":
			add("is a switch")
		case strings.HasSuffix(value, ",..."):
			add("takes a list")
		default:
			add("takes a value")
		}
		if short != "" {
			add("is also " + short)
		}
		if negatable != "" {
			add("is undone by --no-" + name)
		}
		for _, variable := range helpVariable.FindAllString(text, -1) {
			add("reads " + variable)
		}
		if stated := helpDefault.FindStringSubmatch(text); stated != nil {
			add("defaults to " + stated[1])
		} else if value != "" && !placeholder.MatchString(value) {
			add("defaults to " + strings.Trim(value, `"`))
		}
	}
	return lines
}
