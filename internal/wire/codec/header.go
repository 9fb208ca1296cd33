package codec

import (
	"math"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	maxInterval = 1 << 16
	leadSteps   = 16   // per tick
	restingBit  = 0x40 // in a delta's first byte
)

func quantizeLead(ticks float64) int8 {
	return int8(min(max(math.Round(finite(ticks)*leadSteps), math.MinInt8), math.MaxInt8))
}

func writeKeyframeHeader(h *proto.Header, w *writer, viewer proto.PlayerID) {
	w.put(wire.DownKeyframe, 8)
	w.flag(h.Resting)
	w.count(uint32(viewer))
	w.count(uint32(h.Tick))
	w.count(uint32(h.Interval))
	w.count(h.Input)
	w.put(uint32(uint8(quantizeLead(h.Lead))), 8)
}

func readKeyframeHeader(h *proto.Header, in *reader) (viewer proto.PlayerID) {
	in.get(8)
	h.Keyframe, h.Resting = true, in.flag()
	viewer = proto.PlayerID(in.count())
	h.Tick = proto.Tick(in.count())
	h.Since, h.Interval, h.Input = h.Tick, in.upTo(maxInterval), in.count()
	h.Lead = float64(int8(in.get(8))) / leadSteps
	return viewer
}

// writeDelta leaves the resting bit clear, since it is known only at the end.
func writeDeltaHeader(h *proto.Header, w *writer, last *proto.Header) {
	w.put(0b10, 2)
	step := uint32(h.Tick - h.Since)
	if w.flag(h.Since != last.Tick || step != uint32(last.Interval) || h.Interval != last.Interval) {
		w.count(uint32(h.Since - last.Tick))
		w.count(step)
		w.count(uint32(h.Interval))
	}
	if applied := h.Input - last.Input; w.flag(applied != step) {
		w.count(applied)
	}
	w.count(zigzag(int32(quantizeLead(h.Lead) - quantizeLead(last.Lead))))
}

func readDeltaHeader(h *proto.Header, in *reader) {
	in.get(1)
	h.Keyframe, h.Resting, h.Since = false, in.flag(), h.Tick
	step := uint32(h.Interval)
	if in.flag() {
		h.Since += proto.Tick(in.count())
		step, h.Interval = in.count(), in.upTo(maxInterval)
	}
	h.Tick = h.Since + proto.Tick(step)
	applied := step
	if in.flag() {
		applied = in.count()
	}
	h.Input += applied
	h.Lead = float64(quantizeLead(h.Lead)+int8(unzigzag(uint32(in.upTo(math.MaxUint8))))) / leadSteps
}
