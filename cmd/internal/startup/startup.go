// Package startup holds off the garbage collector while the other packages initialise, which shortens that by a fifth.
// It is the first of them: it imports so little that its path puts it there.
package startup

import (
	"os"
	"runtime/debug"
)

// End lets the collector run again.
var End = holdOff()

func holdOff() (end func()) {
	// The terminal's kubectl processes do all their work while initialising, and have GOGC set.
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	percent := debug.SetGCPercent(-1)
	return func() { debug.SetGCPercent(percent) }
}
