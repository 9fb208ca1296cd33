package room

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/proto"
)

// The options that the runtime reads.
const (
	seatsOption = "seats"
	delayOption = "spectator_delay"
	teamsOption = "teams"
	minOption   = "min_players"
	idleOption  = "idle_after"
)

// options holds a room's value of each of its game's options: an int, or a string for a choice.
type options map[string]any

// readOptions is lenient, because another release may have resolved them: an
// option that is missing or no longer valid takes its default.
func readOptions(declared []proto.Option, text json.RawMessage) (options, error) {
	var given map[string]any
	if len(text) > 0 {
		if err := json.Unmarshal(text, &given); err != nil {
			return nil, fmt.Errorf("read options: %w", err)
		}
	}
	values := options{}
	for _, o := range declared {
		number, isNumber := given[o.Name].(float64)
		choice, _ := given[o.Name].(string)
		switch {
		case len(o.Choices) > 0:
			values[o.Name] = o.Choices[max(slices.Index(o.Choices, choice), 0)]
		case isNumber && number >= float64(o.Min) && number <= float64(o.Max):
			values[o.Name] = int(number)
		default:
			values[o.Name] = o.Default
		}
	}
	return values, nil
}

// seconds returns an option that counts seconds, or fallback if the game does not declare it.
func (o options) seconds(name string, fallback time.Duration) time.Duration {
	if n, ok := o[name].(int); ok {
		return time.Duration(n) * time.Second
	}
	return fallback
}
