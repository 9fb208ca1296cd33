// Package scenarios tests the whole system, as separate processes on a real Redis
// and NATS, against the faults that it promises to survive.
//
// Long outages and large counts are scaled down unless ROOMTIDE_FULL_SIZE=1. The
// build tag soak adds a long run of random faults.
package scenarios
