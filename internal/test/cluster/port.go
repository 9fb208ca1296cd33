package cluster

import (
	"math/rand/v2"
	"net"
	"strconv"
)

// FreeAddr returns a loopback address that nothing listens on, and reserves it
// until t ends, so that a server can stop and come back on it.
//
// The port lies below the range that kernels give to outgoing connections. The
// UDP port of the same number is held as a lock against other clusters.
func FreeAddr(t T) string {
	t.Helper()
	const first, count = 12000, 18000
	for range 1000 {
		addr := "127.0.0.1:" + strconv.Itoa(first+rand.IntN(count))
		lock, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		if !canListen(addr) {
			lock.Close()
			continue
		}
		t.Cleanup(func() { lock.Close() })
		return addr
	}
	t.Fatalf("found no free port on loopback")
	return ""
}

func canListen(addr string) bool {
	// A child that was forked meanwhile would hold the port until its exec.
	forking.Lock()
	defer forking.Unlock()
	l, err := net.Listen("tcp", addr)
	return err == nil && l.Close() == nil
}

func portOf(addr string) int {
	_, port, _ := net.SplitHostPort(addr)
	n, _ := strconv.Atoi(port)
	return n
}

func listening(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	return err == nil && conn.Close() == nil
}
