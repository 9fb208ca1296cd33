package bus

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/tool/embedded"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func connectPair(t *testing.T) (worker, gateway *Conn) {
	url, stop, err := embedded.StartNATS()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	connect := func(self Peer) *Conn {
		c, err := Connect(t.Context(), Config{URL: url, Prefix: "test"}, self, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(c.Close)
		return c
	}
	return connect(Worker("w")), connect(Gateway("g"))
}

func run(t *testing.T, loop func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { loop(t.Context()) })
	t.Cleanup(running.Wait)
}

func deadline(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	return ctx
}

type delivery struct {
	room Room
	Item
}

func readAll(b *Batch) (all []delivery) {
	for r, ok := b.Next(); ok; r, ok = b.Next() {
		r.Data = bytes.Clone(r.Data)
		all = append(all, delivery{Room{string(b.RoomID), b.Fence, b.Position}, r})
	}
	return all
}

func TestItemsArriveWholeAndInOrderPastThePayloadLimit(t *testing.T) {
	worker, gateway := connectPair(t)
	inbox, err := gateway.Listen()
	if err != nil || gateway.Ping(deadline(t)) != nil {
		t.Fatal(err)
	}
	got := make(chan delivery, 1000)
	run(t, func(ctx context.Context) {
		inbox.Run(ctx, func(b *Batch) {
			for _, d := range readAll(b) {
				got <- d
			}
		})
	})
	outbox := worker.NewOutbox(time.Millisecond)
	run(t, outbox.Run)

	random := rand.NewChaCha8([32]byte{1})
	var sent []delivery
	for i := range 300 {
		data := make([]byte, i%50)
		if i%100 == 7 {
			data = make([]byte, 3<<20)
		}
		_, _ = random.Read(data)
		room := Room{[]string{"a", "b", ""}[i/2%3], ident.Fence{Epoch: uint64(i / 4), Nonce: 9}, uint64(i/3%2) << 33}
		sent = append(sent, delivery{room, Item{Kind: Delta, Stream: uint64(i), Number: uint64(i) << 40, Data: data}})
		outbox.Send(Gateway("g"), room, sent[i].Item)
	}
	timeout := deadline(t)
	for i, want := range sent {
		select {
		case d := <-got:
			if d.room != want.room || d.Stream != want.Stream || d.Number != want.Number || !bytes.Equal(d.Data, want.Data) {
				t.Fatalf("item %d is stream %d of %v with %d bytes", i, d.Stream, d.room, len(d.Data))
			}
		case <-timeout.Done():
			t.Fatalf("item %d never came", i)
		}
	}
}

type overheard struct {
	Transport
	subjects []string
}

func (o *overheard) Publish(subject string, data []byte) error {
	o.subjects = append(o.subjects, subject)
	return o.Transport.Publish(subject, data)
}

func TestATicksJournalLeavesBeforeItsFrames(t *testing.T) {
	worker, _ := connectPair(t)
	heard := &overheard{Transport: worker.nats}
	worker.nats = heard
	outbox, room := worker.NewOutbox(time.Hour), Room{ID: "r"}
	outbox.Send(Gateway("a"), room, Item{Kind: Keyframe}) // as another room's tick may have
	outbox.Send(Witnesses, room, Item{Kind: Recall})
	outbox.Send(Gateway("b"), room, Item{Kind: Keyframe})
	outbox.publish()
	if want := []string{"test.matchmakers.witness", "test.gateway.a", "test.gateway.b"}; !slices.Equal(heard.subjects, want) {
		t.Errorf("published to %v, want %v", heard.subjects, want)
	}
}

func TestABatchThatLostAPartIsDroppedWhole(t *testing.T) {
	body := Item{Kind: Keyframe, Data: bytes.Repeat([]byte{7}, 26)}.appendTo(nil)
	part := func(batch uint32, i int) []byte {
		return packet{[]byte("worker.w"), batch, uint32(i * 10), 30, body[i*10:][:10]}.appendTo(nil)
	}
	var a assembler
	for _, p := range [][]byte{part(1, 0), part(1, 2), part(2, 0), part(3, 1), part(3, 2)} {
		if b, _ := a.add(p); b != nil {
			t.Fatal("parts of different batches were joined")
		}
	}
	_, _ = a.add(part(4, 0))
	_, _ = a.add(part(4, 1))
	if b, err := a.add(part(4, 2)); err != nil || len(readAll(b)) != 1 {
		t.Fatalf("the next whole batch did not come through: %v", err)
	}
}

// Another release must read these bytes, so they never change.
const golden = "0108776f726b65722e77070000000000000015000000" + "0009ac0202616201050302feff" + "c8000000" + "10050400"

func TestTheLayoutIsFixedAndUnknownKindsPassThrough(t *testing.T) {
	room := Room{"ab", ident.Fence{Epoch: 300, Nonce: 9}, 0}
	body := room.appendTo(nil)
	for _, r := range []Item{{Delta, 5, 3, []byte{0xfe, 0xff}}, {Kind: 200}, {KeepAlive, 5, 4, nil}} {
		body = r.appendTo(body)
	}
	data := packet{sender: []byte("worker.w"), batch: 7, total: uint32(len(body)), body: body}.appendTo(nil)
	if hex.EncodeToString(data) != golden {
		t.Fatalf("wrote %x", data)
	}
	b, err := new(assembler).add(data)
	if got := readAll(b); err != nil || len(got) != 3 || got[2].Kind != KeepAlive || got[2].room != room || b.From.ID() != "w" {
		t.Fatalf("read %v, %v", got, err)
	}
	data[0] = 2
	if _, err := new(assembler).add(data); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Fatalf("another version gave %v", err)
	}
}

func FuzzPacket(f *testing.F) {
	seed, _ := hex.DecodeString(golden)
	f.Add(seed, seed[:30])
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var a assembler
		for _, data := range [][]byte{first, second} {
			b, _ := a.add(data)
			if b == nil {
				continue
			}
			if strings.ContainsAny(string(b.From), "*> \t\r\n") {
				t.Fatalf("sender %q would not be one subject", b.From)
			}
			size := 0
			for _, d := range readAll(b) {
				size += len(d.Data)
			}
			if size > len(first)+len(second) {
				t.Fatal("more came out than went in")
			}
		}
	})
}

func TestAWarmOutboxAllocatesNothing(t *testing.T) {
	worker, _ := connectPair(t)
	outbox, to, item := worker.NewOutbox(time.Hour), Gateway("nobody"), Item{Kind: Delta, Data: make([]byte, 40)}
	fill := func() {
		for range 100 {
			outbox.Send(to, Room{ID: "room"}, item)
		}
		outbox.queues[to].data, outbox.filled = outbox.queues[to].data[:0], outbox.filled[:0]
	}
	if n := testing.AllocsPerRun(20, fill); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func TestARequestCarriesItsRefusalAndNobodyListeningIsRetryable(t *testing.T) {
	worker, gateway := connectPair(t)
	stop, err := MoveRoom.Serve(worker, Worker("w"), func(_ context.Context, o RoomOrder) (string, *proto.Error) {
		if o.Room == "full" {
			return "", wire.Errorf(proto.CodeRoomFull, "no")
		}
		return "to " + o.Room, nil
	})
	if err = errors.Join(err, worker.Ping(deadline(t))); err != nil {
		t.Fatal(err)
	}
	call := func(room string) (string, *proto.Error) {
		return MoveRoom.Request(deadline(t), gateway, Worker("w"), RoomOrder{Room: room})
	}
	if got, refusal := call("r"); got != "to r" || refusal != nil {
		t.Fatalf("got %q, %v", got, refusal)
	}
	if _, refusal := call("full"); refusal == nil || refusal.Code != proto.CodeRoomFull {
		t.Fatalf("got %v", refusal)
	}
	stop()
	if _, refusal := call("r"); refusal == nil || !refusal.Retry {
		t.Fatalf("after stopping, got %v", refusal)
	}
}
