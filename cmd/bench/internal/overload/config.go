// Package overload measures a fleet of real processes at and past its capacity. It runs only on Linux.
package overload

// Config is the command's flags.
type Config struct {
	Rows []string `default:"workers,fairness,gateway,spread,rest,large" enum:"workers,fairness,gateway,spread,rest,large,sizing,sizing-cluster" help:"Which of ${enum} to run."`
}
