package main

import (
	"os"
	"runtime/debug"
)

// tuneHeap suits the heap to a run on so many nodes, unless the user has set GOGC. It returns what undoes that.
func tuneHeap(nodes int) (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	const perNode, least, most = 700 << 10, 256 << 20, 1 << 30
	if expected := min(int64(nodes)*perNode, most); expected >= least {
		preferHugePages(int(expected))
	}
	// Nearly all that a run keeps stays to its end, so collecting half as often costs little memory.
	before := debug.SetGCPercent(200)
	return func() { debug.SetGCPercent(before) }
}
