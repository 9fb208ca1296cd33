package client

import (
	"iter"

	"github.com/roomtide/roomtide/proto"
)

// Snapshot is all that a viewer sees at one tick.
type Snapshot struct {
	proto.Header
	// Size is the length in bytes of the message that brought it.
	Size   int
	Schema *proto.Schema
	Frame  *proto.Frame
}

// Values returns the room-wide values.
func (s *Snapshot) Values() Fields { return Fields{&s.Schema.Values, s.Frame.Values} }

// Rows yields the visible rows of a table, in order of id. An unknown table has none.
func (s *Snapshot) Rows(table string) iter.Seq2[proto.Row, Fields] {
	return func(yield func(proto.Row, Fields) bool) {
		for t := range s.Schema.Tables {
			layout, rows := &s.Schema.Tables[t].Layout, &s.Frame.Tables[t]
			if layout.Name != table {
				continue
			}
			for i := range rows.Len() {
				if !yield(rows.Row(i), Fields{layout, rows.Record(i)}) {
					return
				}
			}
		}
	}
}

// Event is a reliable message from the room. Layout.Name says which.
type Event struct {
	// Tick is when it happened.
	Tick proto.Tick
	Fields
}

// Fields is a record whose values are reached by their lowerCamelCase names. A
// deploy can change the schema under a client, so a name that the layout lacks
// reads as zero, and setting it does nothing.
type Fields struct {
	Layout *proto.Layout
	Record proto.Record
}

// Float returns a linear, angle or integer field.
func (f Fields) Float(name string) float64 { return get(f, name, (*proto.Field).Float) }

// Int returns an integer, bool, enum or id field.
func (f Fields) Int(name string) int64 { return get(f, name, (*proto.Field).Int) }

// Text returns a string field.
func (f Fields) Text(name string) string { return get(f, name, (*proto.Field).Text) }

// Vector returns a vector field.
func (f Fields) Vector(name string) [3]float64 { return get(f, name, (*proto.Field).Vector) }

// SetFloat sets a linear, angle or integer field.
func (f Fields) SetFloat(name string, x float64) { set(f, name, (*proto.Field).SetFloat, x) }

// SetInt sets an integer, bool, enum or id field.
func (f Fields) SetInt(name string, n int64) { set(f, name, (*proto.Field).SetInt, n) }

// SetText sets a string field.
func (f Fields) SetText(name, s string) { set(f, name, (*proto.Field).SetText, s) }

// SetVector sets a vector field.
func (f Fields) SetVector(name string, v [3]float64) { set(f, name, (*proto.Field).SetVector, v) }

func get[T any](f Fields, name string, read func(*proto.Field, proto.Record) T) (value T) {
	if field := f.Layout.Field(name); field != nil {
		value = read(field, f.Record)
	}
	return value
}

func set[T any](f Fields, name string, write func(*proto.Field, proto.Record, T), value T) {
	if field := f.Layout.Field(name); field != nil {
		write(field, f.Record, value)
	}
}
