package dev

import (
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// audienceCounts are what spectators have asked of a room since it came to this worker.
type audienceCounts struct {
	Commands   int `json:"commands"`
	Refused    int `json:"refused"` // of those commands
	TurnedAway int `json:"turnedAway"`
}

func (r *inspected) Hear(from wire.Profile, message []byte) (proto.PlayerID, *proto.Error) {
	sender, refusal := r.Layer.Hear(from, message)
	r.audience.Commands++
	if refusal != nil {
		r.audience.Refused++
	}
	return sender, refusal
}

func (r *inspected) Screen(who wire.Profile) (refusal *proto.Error, answered bool) {
	refusal, answered = r.Layer.Screen(who)
	if refusal != nil {
		r.audience.TurnedAway++
	}
	return refusal, answered
}
