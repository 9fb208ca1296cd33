package bus

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// version starts every message. Two releases run side by side during a rollout,
// so it changes only with a layout that an older release cannot skip over.
const version = 1

// Peer is where messages go: a subject without the prefix.
type Peer string

// Gateways reaches every gateway.
const Gateways Peer = "gateways"

// Witnesses reaches every matchmaker. An outbox sends to it before it sends to any other peer.
const Witnesses Peer = "matchmakers.witness"

// WitnessGroup is the same for the matchmakers that have a label. Without one it is all of them.
func WitnessGroup(label string) Peer {
	if label == "" {
		return Witnesses
	}
	return Witnesses + Peer("-"+label)
}

func (p Peer) isWitnesses() bool { return strings.HasPrefix(string(p), string(Witnesses)) }
func (p Peer) isGateway() bool   { return strings.HasPrefix(string(p), "gateway.") }

// Worker returns the peer of the worker with that id.
func Worker(id string) Peer { return Peer("worker." + id) }

// Gateway returns the peer of the gateway with that id.
func Gateway(id string) Peer { return Peer("gateway." + id) }

// Matchmaker returns the peer of the matchmaker with that id.
func Matchmaker(id string) Peer { return Peer("matchmaker." + id) }

// ID returns the id of the process behind p.
func (p Peer) ID() string {
	_, id, _ := strings.Cut(string(p), ".")
	return id
}

// IsWorker reports whether p is a worker.
func (p Peer) IsWorker() bool { return strings.HasPrefix(string(p), "worker.") }

func (p Peer) valid() bool {
	role, id, _ := strings.Cut(string(p), ".")
	return ident.Valid(role) && ident.Valid(id)
}

// A packet is one NATS message: a batch, or a part of one that is too large.
//
//	version  byte
//	sender   length byte, then the peer
//	batch    uint32, the same for all parts of a batch
//	offset   uint32, of this part within the batch
//	total    uint32, the batch's length
//	body     items
type packet struct {
	sender               []byte
	batch, offset, total uint32
	body                 []byte
}

const maxPacketHeader = 2 + 255 + 12

func (p packet) appendTo(dst []byte) []byte {
	dst = append(dst, version, byte(len(p.sender)))
	dst = append(dst, p.sender...)
	for _, n := range [...]uint32{p.batch, p.offset, p.total} {
		dst = binary.LittleEndian.AppendUint32(dst, n)
	}
	return append(dst, p.body...)
}

func parsePacket(data []byte) (packet, error) {
	if len(data) < 2 || len(data) < 2+int(data[1])+12 {
		return packet{}, errors.New("truncated header")
	}
	if data[0] != version {
		return packet{}, fmt.Errorf("version %d, and this release speaks %d", data[0], version)
	}
	end := 2 + int(data[1])
	p := packet{
		sender: data[2:end],
		batch:  binary.LittleEndian.Uint32(data[end:]),
		offset: binary.LittleEndian.Uint32(data[end+4:]),
		total:  binary.LittleEndian.Uint32(data[end+8:]),
		body:   data[end+12:],
	}
	if p.total > maxBatch || uint64(p.offset)+uint64(len(p.body)) > uint64(p.total) {
		return packet{}, errors.New("part does not fit its batch")
	}
	return p, nil
}

// assembler turns packets back into batches. NATS keeps one sender's messages
// in order, so a part that does not follow on means that one was lost, and the
// whole batch goes with it.
type assembler struct {
	senders map[string]*sender
	batch   Batch
}

type sender struct {
	peer    Peer
	batch   uint32
	partial []byte
}

// maxSenders bounds the memory of processes that have come and gone.
const maxSenders = 1 << 14

var errLostPart = errors.New("an earlier part of the batch was lost")

// add returns the batch that the packet completes, or nil.
func (a *assembler) add(data []byte) (*Batch, error) {
	p, err := parsePacket(data)
	if err != nil {
		return nil, err
	}
	from := a.senders[string(p.sender)]
	if from == nil {
		if from = (&sender{peer: Peer(p.sender)}); !from.peer.valid() {
			return nil, errors.New("malformed sender")
		}
		if a.senders == nil || len(a.senders) >= maxSenders {
			a.senders = map[string]*sender{}
		}
		a.senders[string(from.peer)] = from
	}
	body := p.body
	if len(body) != int(p.total) {
		if p.offset == 0 {
			from.batch, from.partial = p.batch, nil
		}
		if p.batch != from.batch || int(p.offset) != len(from.partial) {
			from.partial = nil
			return nil, errLostPart
		}
		if from.partial = append(from.partial, body...); len(from.partial) < int(p.total) {
			return nil, nil
		}
		body, from.partial = from.partial, nil
	}
	a.batch = Batch{From: from.peer, rest: body}
	return &a.batch, nil
}
