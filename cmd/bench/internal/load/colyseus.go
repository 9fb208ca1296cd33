//go:build linux

package load

import (
	"context"
	"encoding/binary"
	"fmt"
)

// Colyseus is the address of cmd/bench/colyseus/server.js.
type Colyseus string

// The first byte of a Colyseus message.
const (
	colyseusJoin  = 10
	colyseusError = 11
	colyseusState = 14
	colyseusPatch = 15
	colyseusBytes = 17
)

func (address Colyseus) join(ctx context.Context, game string, spectator bool, _ int) (*client, error) {
	var seat struct{ SessionID, RoomID, ProcessID string }
	if err := post(ctx, string(address), "/matchmake/joinOrCreate/"+game, fmt.Sprintf(`{"spectator":%t}`, spectator), &seat); err != nil {
		return nil, err
	}
	return dial(ctx, string(address), "/"+seat.ProcessID+"/"+seat.RoomID+"?sessionId="+seat.SessionID, "", colyseusClient{spectator})
}

type colyseusClient struct{ spectator bool }

func (cc colyseusClient) receive(c *client, _ byte, message []byte) (bool, error) {
	switch message[0] {
	case colyseusJoin:
		return false, c.send(opBinary, []byte{colyseusJoin})
	case colyseusError:
		return false, fmt.Errorf("an error from Colyseus: %q", message[1:])
	case colyseusState:
		c.ready = !cc.spectator
		return true, nil
	case colyseusPatch:
		if c.timed {
			readPatch(c, message[1:])
		}
		return true, nil
	}
	return false, nil
}

// readPatch finds the angles in a patch of bodies: 255 and a body's id, then pairs
// of a field's index and its uint16. It gives up on any other, such as a join's.
func readPatch(c *client, patch []byte) {
	const nextStructure, yawField, pitchField = 255, 3, 4
	var yaw uint16
	for len(patch) >= 3 {
		switch field, value := patch[0]&0x3f, binary.LittleEndian.Uint16(patch[1:]); {
		case patch[0] == nextStructure && patch[1] >= 2 && patch[1] < 0x80:
			patch = patch[2:]
			continue
		case field == yawField:
			yaw = value
		case field == pitchField:
			c.saw(yaw, value)
		case field > pitchField:
			return
		}
		patch = patch[3:]
	}
}

func (colyseusClient) appendInput(dst []byte, _ int, values [4]uint16) []byte {
	dst = append(dst, colyseusBytes, 0)
	for _, value := range values {
		dst = binary.LittleEndian.AppendUint16(dst, value)
	}
	return dst
}
