package main

import (
	"context"
	"io"
	"os"

	"github.com/roomtide/roomtide/cmd/bench/internal/overload"
)

type overloadCommand struct {
	overload.Config `embed:""`
}

func (c *overloadCommand) Run(ctx context.Context, out io.Writer) error {
	return overload.Run(ctx, c.Config, out, os.Stderr)
}
