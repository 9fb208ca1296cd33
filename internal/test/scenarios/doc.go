// Package scenarios tests what only separate processes on a real Redis and NATS can
// show: signals and exit statuses, sockets, those servers' own behaviour, and leaks.
// Its time limits are generous deadlines. Package sim holds the exact bounds.
//
// Long outages and large counts are scaled down unless ROOMTIDE_FULL_SIZE=1. The
// build tag soak adds a long run of random faults.
package scenarios
