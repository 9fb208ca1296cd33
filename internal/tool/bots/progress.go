package bots

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// showProgress redraws one line until ctx ends, and then erases it.
func showProgress(ctx context.Context, w io.Writer, s *swarm) {
	const erase = "\r\x1b[K"
	defer fmt.Fprint(w, erase)
	for before := (&Summary{}); clock.System().Sleep(ctx, 500*time.Millisecond); {
		now := s.summarize()
		viewers := now.PlayersJoined + now.SpectatorsJoined
		rate := mean(float64(now.snapshots-before.snapshots)/(now.elapsed-before.elapsed).Seconds(), viewers)
		fmt.Fprintf(w, "%s%v  %d/%d joined  %d rooms  %.0f Hz  %.0f B  gap %d ms  %d drops", erase,
			now.elapsed.Truncate(time.Second), viewers, len(s.bots), now.Rooms, rate, now.SnapshotBytesMean, now.MaxGapMS, now.Disconnects)
		before = now
	}
}
