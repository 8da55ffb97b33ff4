package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/kubestep/kubestep/cmd/internal/startup"
)

// This package is the last to initialise.
func init() { startup.End() }

// tuneRuntime suits Go's runtime to a run on so many nodes, unless the user has set GOGC or GOMAXPROCS. It returns what undoes that.
func tuneRuntime(nodes int) (restore func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMAXPROCS") != "" {
		return func() {}
	}
	// The engine is one goroutine. A second core would only collect garbage, and waking it costs about what it saves.
	cores := runtime.GOMAXPROCS(1)
	// Nearly all that a run keeps stays to its end, so collecting half as often costs little memory.
	percent := debug.SetGCPercent(200)
	const perNode, least, most = 700 << 10, 32 << 20, 1 << 30
	if expected := min(int64(nodes)*perNode, most); expected >= least {
		preferHugePages(int(expected))
	}
	return func() {
		debug.SetGCPercent(percent)
		runtime.GOMAXPROCS(cores)
	}
}
