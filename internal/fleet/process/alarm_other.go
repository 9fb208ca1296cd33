//go:build !linux

package process

import (
	"context"
	"time"
)

// Alarm wakes one goroutine on time, which Go's own timers do here.
type Alarm struct{ ctx context.Context }

// NewAlarm returns an alarm that works until ctx ends.
func NewAlarm(ctx context.Context) *Alarm { return &Alarm{ctx} }

// SleepUntil returns at a time on Now, or when the context ends.
func (a *Alarm) SleepUntil(at time.Duration) { Sleep(a.ctx, at-Now()) }
