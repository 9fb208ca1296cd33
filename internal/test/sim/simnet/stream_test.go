package simnet

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// onNet runs a test on a new network with two hosts.
func onNet(t *testing.T, test func(t *testing.T, n *Net, a, b *Host)) {
	synctest.Test(t, func(t *testing.T) {
		n := New(1)
		defer n.Close()
		test(t, n, n.Host("a", Machine{}), n.Host("b", Machine{}))
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stream returns the two ends of a connection from a to b.
func stream(t *testing.T, a, b *Host) (near, far net.Conn) {
	t.Helper()
	listener, err := b.Listen("tcp", b.Name+":1")
	must(t, err)
	near, err = a.Dial(t.Context(), "tcp", b.Name+":1")
	must(t, err)
	far, err = listener.Accept()
	must(t, err)
	return near, far
}

func write(t *testing.T, c net.Conn, text string) {
	t.Helper()
	_, err := io.WriteString(c, text)
	must(t, err)
}

// reads checks all that arrives within a second, and whether the stream then ends.
func reads(t *testing.T, c net.Conn, want string, ends bool) {
	t.Helper()
	must(t, c.SetReadDeadline(time.Now().Add(time.Second)))
	got, err := io.ReadAll(c)
	if string(got) != want || ends != (err == nil) || !ends && !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("read %q and then %v, want %q, and an end: %v", got, err, want, ends)
	}
}

func TestAStreamKeepsItsOrderWhileItsLatencyChanges(t *testing.T) {
	onNet(t, func(t *testing.T, n *Net, a, b *Host) {
		near, far := stream(t, a, b)
		heal := n.Delay(a, b, 1500*time.Millisecond)
		write(t, near, "slow ")
		heal()
		for _, r := range "and then fast" {
			write(t, near, string(r))
		}
		must(t, near.Close())
		reads(t, far, "", false)
		reads(t, far, "slow and then fast", true)
	})
}

func TestAStreamKeepsItsBytesUntilEveryPartitionHasHealed(t *testing.T) {
	onNet(t, func(t *testing.T, n *Net, a, b *Host) {
		near, far := stream(t, a, b)
		healPartition, healIsolation := n.Partition(b, a), a.Isolate()
		write(t, near, "there")
		write(t, far, "back")
		reads(t, near, "", false)
		healIsolation()
		reads(t, far, "", false)
		healPartition()
		reads(t, far, "there", false)
		reads(t, near, "back", false)
	})
}

func TestAFrozenHostNeitherHearsNorSpeaksNorWakes(t *testing.T) {
	onNet(t, func(t *testing.T, n *Net, a, b *Host) {
		near, far := stream(t, a, b)
		woke := make(chan bool, 1)
		go func() { woke <- a.Sleep(t.Context(), time.Millisecond) }()
		thaw := a.Freeze()
		write(t, near, "out")
		write(t, far, "in")
		reads(t, near, "", false)
		reads(t, far, "", false)
		if len(woke) > 0 {
			t.Fatal("a sleep ended during the freeze")
		}
		thaw()
		reads(t, near, "in", false)
		reads(t, far, "out", false)
		if len(woke) == 0 {
			t.Fatal("the sleep did not end at the thaw")
		}
	})
}

func TestWhatAKilledHostSentArrivesUnlessItWasFrozen(t *testing.T) {
	onNet(t, func(t *testing.T, _ *Net, a, b *Host) {
		near, far := stream(t, a, b)
		write(t, near, "sent")
		a.Freeze()
		write(t, near, " and unsent")
		a.Kill()
		reads(t, far, "sent", true)
	})
}

func TestADialIsRefusedUnlessSomethingListens(t *testing.T) {
	onNet(t, func(t *testing.T, _ *Net, a, b *Host) {
		refused := func(address string) {
			t.Helper()
			if _, err := a.Dial(t.Context(), "tcp", address); !errors.Is(err, syscall.ECONNREFUSED) {
				t.Errorf("dialling %s gave %v", address, err)
			}
		}
		stream(t, a, b)
		refused("b:2")
		refused("c:1")
		b.Kill()
		refused("b:1")
	})
}

func TestAWriterWaitsForAReaderThatIsAWindowBehind(t *testing.T) {
	onNet(t, func(t *testing.T, _ *Net, a, b *Host) {
		near, far := stream(t, a, b)
		full := strings.Repeat("x", window)
		write(t, near, full)
		must(t, near.SetWriteDeadline(time.Now().Add(time.Second)))
		if _, err := near.Write([]byte("y")); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("a write past the window gave %v", err)
		}
		reads(t, far, full, false)
		write(t, near, "y")
	})
}

func TestASeedFixesEveryInstant(t *testing.T) {
	digest := func(seed uint64) (digest uint64) {
		synctest.Test(t, func(t *testing.T) {
			n := New(seed)
			defer n.Close()
			near, far := stream(t, n.Host("a", Machine{}), n.Host("b", Machine{}))
			write(t, near, "hello")
			reads(t, far, "hello", false)
			digest = n.Digest()
		})
		return digest
	}
	if first, again, other := digest(1), digest(1), digest(2); first != again || first == other {
		t.Errorf("seed 1 gave %x and %x, and seed 2 gave %x", first, again, other)
	}
}
