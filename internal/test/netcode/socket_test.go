package netcode_test

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/need"
)

// The script must also end by itself: after leave, the SDK holds no timer or socket.
func TestYawNeverReversesOverARealSocketFromNode(t *testing.T) {
	node := need.Program(t, "node")
	script := filepath.Join(t.TempDir(), "turn.mjs")
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{"testdata/turn.ts"}, Outfile: script, Bundle: true, Write: true, Format: api.FormatESModule,
	})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors)
	}
	dev := cluster.New(t, cluster.Config{}).Start(cluster.Dev)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, node, "--experimental-websocket", script, dev.URL)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("node: %v\n%s", err, &stderr)
	}
	var yaws []float64
	if err := json.Unmarshal(out, &yaws); err != nil {
		t.Fatal(err)
	}
	var turned float64
	for i := 1; i < len(yaws); i++ {
		turn := math.Remainder(yaws[i]-yaws[i-1], 2*math.Pi)
		if turn < 0 {
			t.Errorf("the yaw went back by %.4f in snapshot %d", -turn, i)
		}
		turned += turn
	}
	if turned < 0.5 {
		t.Errorf("the yaw turned by only %.2f over %d snapshots", turned, len(yaws))
	}
}
