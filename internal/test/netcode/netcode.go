// Package netcode runs real room cores for tests of what players see. A TypeScript
// test starts a program that calls Serve, and drives it and the real SDK on one
// simulated clock. See simulate.testkit.ts.
package netcode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// request is one thing for the room to do. Op says which other fields count.
type request struct {
	Op      string          `json:"op"`
	Game    string          `json:"game"`
	Seed    uint64          `json:"seed"`
	Options json.RawMessage `json:"options"`
	Viewer  engine.ViewerID `json:"viewer"`
	Player  proto.PlayerID  `json:"player"`
	Join    proto.Join      `json:"join"`
	Message []byte          `json:"message"`
	// Millis is the simulated time, or for "roundTrip" the measurement.
	Millis float64 `json:"ms"`
}

func (r request) duration() time.Duration { return time.Duration(r.Millis * float64(time.Millisecond)) }

// output is a text message, or a frame, for one viewer.
type output struct {
	Viewer  engine.ViewerID     `json:"viewer"`
	Text    *wire.ServerMessage `json:"text,omitempty"`
	Kind    wire.FrameKind      `json:"kind,omitempty"`
	Number  uint32              `json:"number"`
	Message []byte              `json:"message,omitempty"`
}

// reply answers one batch of requests.
type reply struct {
	Outputs       []output   `json:"outputs,omitempty"`
	Tick          proto.Tick `json:"tick"`
	TickRate      int        `json:"tickRate"`
	InputsApplied int        `json:"inputsApplied"`
	InputsDropped int        `json:"inputsDropped"`
}

// Serve is a main function. It answers each JSON array of requests on standard
// input with a line on standard output, until the input ends.
func Serve(games ...engine.Definition) {
	if err := serve(os.Stdin, os.Stdout, games); err != nil {
		fmt.Fprintln(os.Stderr, "netcode:", err)
		os.Exit(1)
	}
}

func serve(in io.Reader, out io.Writer, games []engine.Definition) error {
	decoder, encoder := json.NewDecoder(in), json.NewEncoder(out)
	var h *host
	for {
		var batch []request
		if err := decoder.Decode(&batch); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read requests: %w", err)
		}
		for _, r := range batch {
			var err error
			if r.Op == "new" || h == nil {
				h, err = newHost(games, r)
			} else {
				err = h.do(r)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", r.Op, err)
			}
		}
		if h == nil {
			return errors.New(`the first request must be "new"`)
		}
		if err := encoder.Encode(h.takeReply()); err != nil {
			return fmt.Errorf("write reply: %w", err)
		}
	}
}
