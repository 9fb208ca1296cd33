package wire

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/roomtide/roomtide/proto"
)

// ResolveOptions checks a JSON object of room options, which may be empty. It
// returns the object with defaults filled in and keys sorted, so that equal
// options are equal bytes, and the number of seats that the room has.
func ResolveOptions(g proto.GameInfo, given json.RawMessage) (resolved json.RawMessage, seats int, err error) {
	var values map[string]any
	if len(given) > 0 && json.Unmarshal(given, &values) != nil {
		return nil, 0, fmt.Errorf("options must be a JSON object")
	}
	for name := range values {
		if !slices.ContainsFunc(g.Options, func(o proto.Option) bool { return o.Name == name }) {
			return nil, 0, fmt.Errorf("%s has no option %.40q", g.Name, name)
		}
	}
	seats = g.Seats
	all := make(map[string]any, len(g.Options))
	for _, o := range g.Options {
		if all[o.Name], err = ResolveOption(o, values[o.Name]); err != nil {
			return nil, 0, err
		}
		if n, ok := all[o.Name].(int); ok && o.Name == "seats" {
			seats = n
		}
	}
	resolved, err = json.Marshal(all)
	return resolved, seats, err
}

// ResolveOption checks one option's value, as JSON decodes it. Nil stands for the default.
func ResolveOption(o proto.Option, given any) (any, error) {
	if len(o.Choices) > 0 {
		if given == nil {
			return o.Choices[0], nil
		}
		if s, ok := given.(string); ok && slices.Contains(o.Choices, s) {
			return s, nil
		}
		return nil, fmt.Errorf("option %s must be one of %q", o.Name, o.Choices)
	}
	if given == nil {
		return o.Default, nil
	}
	if f, ok := given.(float64); ok && f == math.Trunc(f) && f >= float64(o.Min) && f <= float64(o.Max) {
		return int(f), nil
	}
	return nil, fmt.Errorf("option %s must be a whole number from %d to %d", o.Name, o.Min, o.Max)
}
