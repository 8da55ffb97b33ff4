package main

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// preferHugePages has the next bytes that the heap grows by come in huge pages, where Linux gives those only on request.
// A large cluster is read all over, and runs up to a tenth faster in them.
//
// The block is never touched, so it takes no memory. Once it is collected, the heap reuses its addresses.
func preferHugePages(bytes int) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // it is only advice
	// What outlives this collection sets when the next is due, and a heap that will be large can skip the first few.
	ballast := make([]byte, 16<<20)
	runtime.GC()
	runtime.KeepAlive(ballast)
}
