package translate

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The names that JavaScript, TypeScript or the output's own code has a use for.
var (
	reservedValues = strings.Fields(`arguments await break case catch class const continue debugger default delete do else enum eval
		export extends false finally for function go if implements import in instanceof interface let new null of package
		private protected public return static super switch this throw true try typeof undefined var void while with yield
		Array ArrayBuffer DataView Error Infinity Map Math NaN Number Object RangeError WeakMap rules sent`)
	reservedTypes = strings.Fields(`Array Grid Map Pick Readonly ReadonlyMap Record Row RuleStep Rules Step Types WeakMap`)
)

// namespace gives out the output's top-level names. A thing keeps its Go name unless
// another wants it too, so the names are right only once every thing has asked for one.
type namespace struct {
	reserved []string
	// keys lists the things in the order in which they asked.
	keys   []string
	wishes map[string]wish
	names  map[string]string
	taken  map[string]bool
}

// wish is a name, and a longer one for when that is not free.
type wish struct{ short, long string }

func newNamespace(reserved []string) *namespace {
	return &namespace{reserved: reserved, wishes: map[string]wish{}}
}

// name returns the name of the thing that key stands for.
func (n *namespace) name(key string, w wish) string {
	if _, known := n.wishes[key]; !known {
		n.keys, n.wishes[key] = append(n.keys, key), w
	}
	if name, ok := n.names[key]; ok {
		return name
	}
	return w.short
}

// settle gives out the names anew, and reports whether they were all given already.
func (n *namespace) settle() (complete bool) {
	complete = n.names != nil && len(n.names) == len(n.keys)
	wanted := map[string]int{}
	for _, w := range n.wishes {
		wanted[w.short]++
	}
	n.names, n.taken = map[string]string{}, map[string]bool{}
	for _, key := range n.keys {
		name := n.wishes[key].short
		if wanted[name] > 1 || slices.Contains(n.reserved, name) {
			name = n.wishes[key].long
		}
		n.names[key] = n.claim(name)
	}
	return complete
}

func (n *namespace) has(name string) bool { return n.taken[name] || slices.Contains(n.reserved, name) }

// claim takes a name that is free.
func (n *namespace) claim(name string) string {
	name = numbered(name, n.has)
	n.taken[name] = true
	return name
}

// numbered returns name, or the first of name2, name3… that is not taken.
func numbered(name string, taken func(string) bool) string {
	free := name
	for i := 2; taken(free); i++ {
		free = name + strconv.Itoa(i)
	}
	return free
}

func title(name string) string {
	runes := []rune(name)
	runes[0] = unicode.ToUpper(runes[0])
	return string(runes)
}
