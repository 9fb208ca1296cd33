package translate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var comments = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(?:[^"\\]|\\.)*"`)

var private = regexp.MustCompile(`^(?:const|function) (\S+?)[ (]`)

// dropUnused removes the lists of names and the helpers that were made for code which a shorter form replaced.
func dropUnused(table string, written *[sections][]string) {
	all := table + strings.Join(slices.Concat(written[:]...), "\n")
	for _, in := range []section{constantSection, helperSection} {
		written[in] = slices.DeleteFunc(written[in], func(declaration string) bool {
			name := private.FindStringSubmatch(declaration)
			return name != nil && strings.Count(all, name[1]) == 1
		})
	}
}

// assemble puts the declarations together as one module, with the imports that they need.
func assemble(table string, written [sections][]string, data []string) []byte {
	dropUnused(table, &written)
	parts := slices.Concat([]string{table, strings.Join(written[constantSection], "\n")},
		written[functionSection], written[typeSection], written[helperSection])
	parts = append(parts, runtimeFor(strings.Join(parts, "\n")), strings.Join(data, "\n"))
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	bare := comments.ReplaceAllString(text, "")
	imports := slices.DeleteFunc([]string{"Grid", "Row", "RuleStep", "Rules"}, func(name string) bool {
		return !regexp.MustCompile(`(: |\(|extends )` + name + `\b[^(.]`).MatchString(bare)
	})
	return fmt.Appendf(nil, header+`

import type { %s } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

%s
`, strings.Join(imports, ", "), text)
}
