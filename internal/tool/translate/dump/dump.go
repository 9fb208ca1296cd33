// Package dump prints a game's package variables for the translator. The translator
// compiles this file into the game for that purpose, so it imports only the standard library.
package dump

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
)

// MaxValues is the most numbers, strings, structs and lists in a game's static data.
const MaxValues = 200_000

// Graph is some values and all that they lead to. Each is named by its index in Nodes,
// where 0 is nil. A pointer is the index of its target, so shared memory stays shared.
type Graph struct {
	Roots []int
	Nodes []Node
}

// Node is a value.
type Node struct {
	// Text is a number, a flag or a string.
	Text   []byte         `json:",omitempty"`
	Fields map[string]int `json:",omitempty"`
	// Items are a list's elements, or a map's keys and values in turn.
	Items []int `json:",omitempty"`
}

type address struct {
	at  uintptr
	typ reflect.Type
}

type walker struct {
	Graph
	fields []string
	seen   map[address]int
}

// Exit writes the values that roots point to in the file that the program's argument names,
// and ends the program. It leaves out the fields whose names are not listed.
func Exit(fields []string, roots ...any) {
	w := walker{Graph{Nodes: []Node{{}}}, fields, map[address]int{}}
	for _, root := range roots {
		w.Roots = append(w.Roots, w.add(reflect.ValueOf(root)))
	}
	text, err := json.Marshal(w.Graph)
	if err == nil {
		err = os.WriteFile(os.Args[1], text, 0o600)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (w *walker) add(v reflect.Value) int {
	if v.Kind() == reflect.Pointer {
		return w.add(v.Elem())
	}
	if !v.IsValid() || len(w.Nodes) > MaxValues {
		return 0
	}
	id := len(w.Nodes)
	if v.CanAddr() && (v.Kind() == reflect.Struct || v.Kind() == reflect.Array) {
		at := address{v.UnsafeAddr(), v.Type()}
		if known, ok := w.seen[at]; ok {
			return known
		}
		w.seen[at] = id
	}
	w.Nodes = append(w.Nodes, Node{})
	node := w.describe(v)
	w.Nodes[id] = node
	return id
}

func (w *walker) describe(v reflect.Value) (n Node) {
	switch v.Kind() {
	case reflect.Struct:
		n.Fields = map[string]int{}
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.Anonymous || slices.Contains(w.fields, f.Name) {
				n.Fields[f.Name] = w.add(v.Field(i))
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			n.Items = append(n.Items, w.add(v.Index(i)))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return slices.Compare(text(a), text(b)) })
		for _, key := range keys {
			n.Items = append(n.Items, w.add(key), w.add(v.MapIndex(key)))
		}
	default:
		n.Text = text(v)
	}
	return n
}

func text(v reflect.Value) []byte {
	switch {
	case v.CanFloat():
		return strconv.AppendFloat(nil, v.Float(), 'g', -1, 64)
	case v.CanInt():
		return strconv.AppendInt(nil, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(nil, v.Uint(), 10)
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(nil, v.Bool())
	case v.Kind() == reflect.String:
		return []byte(v.String())
	}
	return nil
}
