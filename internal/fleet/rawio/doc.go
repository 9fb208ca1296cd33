// Package rawio makes socket calls that cannot block without telling Go's scheduler.
// An ordinary call from a process that was idle wakes the runtime's monitor thread,
// which then polls every 20 µs: for a service that works in short bursts, 240 times
// a second, that is a twentieth of its CPU time.
package rawio
