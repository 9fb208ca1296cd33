package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/roomtide/roomtide/internal/tool/translate/dump"
)

// data writes the values of package variables. A struct or an array that is reached in
// two ways gets a constant of its own, so that it is one object in the page too.
type data struct {
	*shapes
	graph dump.Graph
	// at is where a rule reads the variable that is being written.
	at ast.Node

	// outer leads from an embedded struct to the one whose object it shares.
	outer   map[int]typedNode
	reached map[int]int
	names   map[int]string
	// open holds the objects that are being written, and cyclic says that one was named just now.
	open   map[int]bool
	cyclic bool

	declarations []string
}

type typedNode struct {
	id  int
	typ types.Type
}

func writeData(s *statics, graph dump.Graph) []string {
	if len(graph.Nodes) > dump.MaxValues {
		s.refuse(s.list[0].at, "the package variables that the rules read hold over %d values: send a large map as a grid", dump.MaxValues)
		return nil
	}
	d := &data{shapes: s.shapes, graph: graph, outer: map[int]typedNode{}, names: map[int]string{}, open: map[int]bool{}}
	for range 2 { // the first time finds the embedded structs
		d.reached = map[int]int{}
		for i, v := range s.list {
			d.count(typedNode{graph.Roots[i], v.typ})
		}
	}
	for i, v := range s.list {
		d.at = v.at
		text := d.write(typedNode{graph.Roots[i], v.typ}, enum{})
		d.declarations = append(d.declarations,
			fmt.Sprintf("%sexport const %s: %s = %s;", d.docOf(v.variable), d.nameOf(v.variable), d.typeOf(v.at, v.typ, enum{}), text))
	}
	return d.declarations
}

// object returns the node whose JavaScript object stands for n.
func (d *data) object(n typedNode) typedNode {
	n.typ = pointee(n.typ)
	if outer, embedded := d.outer[n.id]; embedded {
		return outer
	}
	return n
}

// eachMember visits the members of the object for a struct.
func (d *data) eachMember(object, n typedNode, visit func(field, typedNode)) {
	for _, f := range fieldsOf(n.typ) {
		if inner := (typedNode{d.graph.Nodes[n.id].Fields[f.Name()], f.Type()}); f.flattened() {
			d.outer[inner.id] = object
			d.eachMember(object, inner, visit)
		} else if len(d.membersIn(f)) > 0 {
			visit(f, inner)
		}
	}
}

func (d *data) count(n typedNode) {
	n = d.object(n)
	if d.reached[n.id]++; n.id == 0 || d.reached[n.id] > 1 {
		return
	}
	if isStruct(n.typ) {
		d.eachMember(n, n, func(_ field, member typedNode) { d.count(member) })
	}
	for i, item := range d.graph.Nodes[n.id].Items {
		if isList(n.typ) || is[*types.Map](n.typ) && i%2 == 1 {
			d.count(typedNode{item, elemOf(n.typ)})
		}
	}
}

func (d *data) write(n typedNode, e enum) string {
	if is[*types.Pointer](n.typ) && !isAggregate(elemOf(n.typ)) {
		d.refuse(d.at, "static data cannot hold a %s: hold the value itself", spell(n.typ))
		return ""
	}
	if n = d.object(n); n.id == 0 {
		return null.text
	}
	if d.reached[n.id] < 2 {
		return d.literal(n, e)
	}
	if d.names[n.id] == "" {
		d.names[n.id], d.open[n.id] = d.values.claim(instanceName(n.typ)), true
		text := d.literal(n, e)
		d.declarations = append(d.declarations, fmt.Sprintf("const %s: %s = %s;", d.names[n.id], d.typeOf(d.at, n.typ, e), text))
		d.open[n.id] = false
	}
	d.cyclic = d.cyclic || d.open[n.id]
	return d.names[n.id]
}

func (d *data) literal(n typedNode, e enum) string {
	node := d.graph.Nodes[n.id]
	var parts []string
	switch {
	case isStruct(n.typ):
		cyclic := d.cyclic
		d.eachMember(n, n, func(f field, member typedNode) {
			d.cyclic = false
			if text := d.write(member, f.enum()); d.cyclic {
				parts = append(parts, fmt.Sprintf("get %s() { return %s; }", f.wireName(), text)) // it is declared later
			} else {
				parts = append(parts, f.wireName()+": "+text)
			}
		})
		d.cyclic = cyclic
		return wrapped("{ ", parts, " }")
	case isList(n.typ):
		for _, item := range node.Items {
			parts = append(parts, d.write(typedNode{item, elemOf(n.typ)}, e))
		}
		return wrapped("[", parts, "]")
	case is[*types.Map](n.typ):
		for i := 0; i < len(node.Items); i += 2 {
			key := d.write(typedNode{node.Items[i], n.typ.Underlying().(*types.Map).Key()}, e)
			parts = append(parts, wrapped("[", []string{key, d.write(typedNode{node.Items[i+1], elemOf(n.typ)}, e)}, "]"))
		}
		return "new " + strings.TrimPrefix(d.typeOf(d.at, n.typ, e), "Readonly") + "(" + wrapped("[", parts, "]") + ")"
	case has(n.typ, types.IsBoolean):
		return string(node.Text)
	case has(n.typ, types.IsString):
		if !utf8.Valid(node.Text) {
			d.refuse(d.at, "a rule's strings must be UTF-8: use an array of bytes")
		}
		return quoted(string(node.Text)).text
	}
	x, _ := strconv.ParseFloat(string(node.Text), 64) // package dump wrote it
	if has(n.typ, types.IsInteger) && math.Abs(x) > maxExact {
		d.refuse(d.at, "this holds %s, which is past 2^53, where a page's integers stop being exact: use int32 or uint32", node.Text)
	}
	if e.names == "" {
		return number(x).text
	}
	if x < 0 || int(x) >= len(e.list()) {
		d.refuse(d.at, "this holds %v in a field whose enum has no name for it: add the name to the tag", x)
		return ""
	}
	return quoted(e.list()[int(x)]).text
}
