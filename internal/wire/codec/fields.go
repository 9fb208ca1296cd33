package codec

// Fields is a record with its layout. client.Fields is defined as this type, so
// that code in this module can convert between the two and a user cannot.
type Fields struct {
	layout *Layout
	record Record
}

// Bind pairs a record with its layout.
func Bind(l *Layout, r Record) Fields { return Fields{l, r} }

// Parts returns what Bind was given.
func (f Fields) Parts() (*Layout, Record) { return f.layout, f.record }
