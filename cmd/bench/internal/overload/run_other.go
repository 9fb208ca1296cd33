//go:build !linux

package overload

import (
	"context"
	"errors"
	"io"
)

// Run needs Linux.
func Run(context.Context, Config, io.Writer, io.Writer) error {
	return errors.New("these benchmarks run only on Linux")
}
