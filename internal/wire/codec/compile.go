package codec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"regexp"
	"slices"

	"github.com/roomtide/roomtide/internal/wire"
)

// The limits of a schema, which bound what any decoder allocates.
const (
	maxSchemaBytes = 1 << 20
	maxParts       = 256 // tables, grids, tile maps, commands or events
	maxFields      = 256 // in a layout or a struct
	maxDepth       = 8   // of structs and lists within each other
	maxRecordWords = 1 << 18
	maxRows        = 1 << 20
	maxTableWords  = 1 << 24
	maxGridSide    = 256
	maxGridBlock   = 64
)

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

// ParseSchema reads and compiles the schema in a Welcome.
func ParseSchema(data []byte) (*Schema, error) {
	if len(data) > maxSchemaBytes {
		return nil, fmt.Errorf("schema has %d bytes, over the limit of %d", len(data), maxSchemaBytes)
	}
	s := new(Schema)
	if err := json.Unmarshal(data, s); err != nil {
		return nil, fmt.Errorf("read schema: %w", err)
	}
	if s.Version < flatVersion || s.Version > shapesVersion {
		return nil, fmt.Errorf("schema has version %d, and this build reads versions %d to %d", s.Version, flatVersion, shapesVersion)
	}
	if err := s.Compile(); err != nil {
		return nil, fmt.Errorf("read schema: %w", err)
	}
	return s, nil
}

// Compile checks s, fills in its defaults and lays out its records. An error
// names the field at fault.
func (s *Schema) Compile() error {
	s.Version = s.leastVersion()
	if max(len(s.Tables), len(s.Grids), len(s.Tilemaps), len(s.Commands), len(s.Events)) > maxParts {
		return fmt.Errorf("a schema has at most %d each of tables, grids, tile maps, commands and events", maxParts)
	}
	if err := s.Values.compile(place{}); err != nil {
		return fmt.Errorf("values: %w", err)
	}
	// A client may show values, tables and grids as one object.
	world := names{}
	for i := range s.Values.Fields {
		world[s.Values.Fields[i].Name] = true
	}
	for i := range s.Tables {
		t := &s.Tables[i]
		if err := errors.Join(world.claim(t.Name), t.compile()); err != nil {
			return fmt.Errorf("table %.64s: %w", t.Name, err)
		}
	}
	for i := range s.Grids {
		g := &s.Grids[i]
		if err := errors.Join(world.claim(g.Name), g.compile()); err != nil {
			return fmt.Errorf("grid %.64s: %w", g.Name, err)
		}
	}
	for i := range s.Tilemaps {
		m := &s.Tilemaps[i]
		if err := errors.Join(world.claim(m.Name), m.compile()); err != nil {
			return fmt.Errorf("grid %.64s: %w", m.Name, err)
		}
	}
	if err := s.Input.compileMessage(wire.MaxClientMessage); err != nil {
		return fmt.Errorf("input: %w", err)
	}
	if err := compileMessages("command", s.Commands, wire.MaxClientMessage); err != nil {
		return err
	}
	return compileMessages("event", s.Events, maxEventBytes)
}

func (s *Schema) leastVersion() int {
	layouts := slices.Concat([]Layout{s.Values, s.Input}, s.Commands, s.Events)
	for i := range s.Tables {
		layouts = append(layouts, s.Tables[i].Layout)
	}
	if len(s.Tilemaps) > 0 || slices.ContainsFunc(layouts, func(l Layout) bool { return l.Request || slices.ContainsFunc(l.Fields, isShape) }) {
		return shapesVersion
	}
	return flatVersion
}

// isShape reports whether a field needs shapesVersion.
func isShape(f Field) bool {
	return f.Lines || f.Kind == KindInt64 || f.Kind.IsNested()
}

type names map[string]bool

func (n names) claim(name string) error {
	if !validName.MatchString(name) {
		return errors.New("a name is an ASCII letter and up to 63 more letters, digits or underscores")
	}
	if n[name] {
		return errors.New("the name is taken")
	}
	n[name] = true
	return nil
}

// place is where a field is used, which decides what it may be.
type place struct {
	row, still, message, list bool
	depth                     int
}

func (l *Layout) compile(p place) error {
	taken := names{}
	if p.row {
		taken = names{"id": true, "owner": true, "cuts": true} // every row has these
	}
	words, err := compileFields(l.Fields, taken, p, 0)
	if err != nil {
		return err
	}
	l.public, l.owner, l.zero = block{}, block{}, make(Record, words)
	for _, f := range l.Leaves() {
		f.setZero(l.zero)
		if f.Owner {
			l.owner.add(f)
		} else if f.Kind != KindTrail {
			l.public.add(f)
		}
	}
	return nil
}

// compileFields lays fields out side by side from the word at, and returns how many words they take.
func compileFields(fields []Field, taken names, p place, at int) (words int, err error) {
	if len(fields) > maxFields {
		return 0, fmt.Errorf("%d fields are over the limit of %d", len(fields), maxFields)
	}
	for i := range fields {
		f := &fields[i]
		f.at = at + words
		if err := errors.Join(taken.claim(f.Name), f.compile(p)); err != nil {
			return 0, fmt.Errorf("field %.64s: %w", f.Name, err)
		}
		if words += f.words; words > maxRecordWords {
			return 0, fmt.Errorf("field %s: %w", f.Name, errRecordSize)
		}
	}
	return words, nil
}

var errRecordSize = fmt.Errorf("it makes its record hold over %d numbers, where four bytes of text count as one", maxRecordWords)

func (b *block) add(f *Field) {
	b.fields = append(b.fields, f)
	if f.Coding != CodingMoving {
		b.slow = append(b.slow, f)
		return
	}
	b.moving = f.appendLanes(b.moving)
}

func (f *Field) appendLanes(lanes []lane) []lane {
	for i := range f.words {
		lanes = append(lanes, lane{f, f.at + i, uint(f.Bits), f.top})
	}
	return lanes
}

func (t *Table) compile() error {
	if err := t.Layout.compile(place{row: true, still: t.Still}); err != nil {
		return err
	}
	if limit := min(maxRows, maxTableWords/max(len(t.zero), 1)); t.Cap < 1 || t.Cap > limit {
		return fmt.Errorf("cap must be from 1 to %d", limit)
	}
	t.trail = nil
	for i := range t.Fields {
		if f := &t.Fields[i]; f.Kind == KindTrail {
			if t.trail != nil {
				return fmt.Errorf("field %s: a row has at most one trail", f.Name)
			}
			t.trail = f
		}
	}
	t.axes = nil
	for _, name := range t.Position {
		f := t.Field(name)
		if f == nil || f.Owner || !f.isMeasure() {
			return fmt.Errorf("position %.64q must be a public linear, integer or vector field", name)
		}
		t.axes = f.appendLanes(t.axes)
	}
	if len(t.axes) > 3 {
		return errors.New("a position has at most three axes")
	}
	return nil
}

func (f *Field) isMeasure() bool {
	return f.Kind == KindLinear || f.Kind == KindVector || f.Kind == KindInt
}

func (g *Grid) compile() error {
	g.Block = cmp.Or(g.Block, 1)
	if min(g.Width, g.Height) < 1 || max(g.Width, g.Height) > maxGridSide {
		return fmt.Errorf("width and height on the wire must be from 1 to %d", maxGridSide)
	}
	if g.Block < 1 || g.Block > maxGridBlock {
		return fmt.Errorf("block must be from 1 to %d", maxGridBlock)
	}
	if !g.Cell.isMeasure() {
		return errors.New("a cell must be linear, an integer or a vector")
	}
	g.Cell.Coding = CodingDelta
	if err := g.Cell.compile(place{}); err != nil {
		return err
	}
	if g.Cell.Bits > maxRealBits {
		return fmt.Errorf("a cell has at most %d bits", maxRealBits)
	}
	g.zeroLine = slices.Repeat(Record{g.Cell.quantize(0)}, g.lineWords())
	return nil
}

func compileMessages(what string, list []Layout, limit int) error {
	taken := names{}
	for i := range list {
		l := &list[i]
		if err := errors.Join(taken.claim(l.Name), l.compileMessage(limit)); err != nil {
			return fmt.Errorf("%s %.64s: %w", what, l.Name, err)
		}
		if j := slices.IndexFunc(list[:i], func(o Layout) bool { return o.Tag == l.Tag }); j >= 0 {
			return fmt.Errorf("%ss %s and %s hash alike: rename one", what, list[j].Name, l.Name)
		}
	}
	return nil
}

func (l *Layout) compileMessage(limit int) error {
	if err := l.compile(place{message: true}); err != nil {
		return err
	}
	size := 8 * maxMessageHeader
	hash := fnv.New32a()
	fmt.Fprintf(hash, "%s{", l.Name)
	for i := range l.Fields {
		size += l.Fields[i].maxWholeBits()
		describe(hash, &l.Fields[i])
	}
	if size > 8*limit {
		return fmt.Errorf("it can take %d bytes, over the limit of %d", (size+7)/8, limit)
	}
	if l.Tag == 0 { // a parsed schema keeps its sender's tags
		l.Tag = hash.Sum32()%maxTag + 1
	}
	if l.Tag > maxTag {
		return fmt.Errorf("tag %d is wider than 24 bits", l.Tag)
	}
	return nil
}

// describe writes all that decides what a field's bits mean.
func describe(w io.Writer, f *Field) {
	fmt.Fprintf(w, "%s %s %x %x %x %d %d %q;", f.Name, f.Kind, f.Min, f.Max, f.Step, f.Dims, f.Cap, f.Names)
	if !isShape(*f) {
		return
	}
	fmt.Fprintf(w, "%v %v %d;", f.Lines, f.Unsigned, len(f.Fields))
	for i := range f.Fields {
		describe(w, &f.Fields[i])
	}
	if f.List != nil {
		describe(w, f.Elem)
	}
}
