package roster

import (
	"testing"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
)

type screeningCore struct{ *fakeCore }

func (screeningCore) Screens() bool { return true }

func TestAGatewayThatCannotScreenGetsNoSpectatorsStream(t *testing.T) {
	for attachment, want := range map[string]Kind{`{}`: Close, `{"screens":true}`: Welcome} {
		core := screeningCore{&fakeCore{viewers: map[engine.ViewerID]string{}}}
		r := New(start, core, Config{}, nil, nil, Memory{})
		if err := r.Receive(start, Message{From: "g", Item: bus.Item{Kind: bus.Attach, Stream: 1, Data: []byte(attachment)}}); err != nil {
			t.Fatal(err)
		}
		if effects := r.TakeEffects(); len(effects) != 1 || effects[0].Kind != want || (len(core.viewers) == 1) != (want == Welcome) {
			t.Errorf("%s led to %+v, and the viewers %v", attachment, effects, core.viewers)
		}
	}
}
