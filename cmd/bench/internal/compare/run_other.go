//go:build !linux

package compare

import (
	"context"
	"errors"
	"io"
)

// Run needs Linux.
func Run(context.Context, Config, io.Writer, io.Writer) error {
	return errors.New("the load generator runs only on Linux")
}
