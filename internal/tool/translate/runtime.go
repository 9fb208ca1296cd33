package translate

import (
	_ "embed"
	"regexp"
	"strings"
)

//go:embed web/go.ts
var runtimeSource string

var (
	runtimeCall   = regexp.MustCompile(`\bgo\.(\w+)`)
	runtimeMember = regexp.MustCompile(`(?m)^  (\w+)`)
)

// runtimeFor returns the object named go, with the members that code uses and no others.
func runtimeFor(code string) string {
	source := strings.ReplaceAll(runtimeSource, "\r\n", "\n")
	before, all, _ := strings.Cut(strings.TrimSuffix(source, "\n};\n"), "export const go = {\n")
	members, byName := strings.Split(all, "\n\n"), map[string]string{}
	for _, member := range members {
		byName[runtimeMember.FindStringSubmatch(member)[1]] = member
	}
	used := map[string]bool{}
	var use func(code string)
	use = func(code string) {
		for _, call := range runtimeCall.FindAllStringSubmatch(code, -1) {
			if member := byName[call[1]]; !used[member] {
				used[member] = true
				use(member)
			}
		}
	}
	use(code)
	var kept []string
	for _, member := range members {
		if used[member] {
			kept = append(kept, member)
		}
	}
	if len(kept) == 0 {
		return ""
	}
	return before[strings.LastIndex(before, "/**"):] + "const go = {\n" + strings.Join(kept, "\n\n") + "\n};"
}
