package lab

import (
	"cmp"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/kubestep/kubestep/server/internal/limit"
)

// pressure is how many quarters of the memory for labs are in use.
type pressure int64

const (
	// When memory is tight, labs that nobody watches leave it. They come back by replay.
	tight pressure = 2
	// When it is short, heavy work is refused.
	short pressure = 3
	// When it is full, no lab enters it, and the one that has worked most leaves, watched or not.
	full pressure = 4
)

// liveHeap is what the last collection has left. No estimate would do: a step may hold ten bytes or a megabyte.
func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func (h *Hub) pressure() pressure { return pressure(4 * h.heap() / h.limits.Bytes(limit.Memory)) }

// tend keeps the labs within their memory until the hub closes.
func (h *Hub) tend() {
	for {
		select {
		case <-h.closing:
			return
		case <-time.After(time.Second):
		}
		if h.relieve() {
			runtime.GC() // for the next look to see what that has freed
		}
	}
}

// relieve reports whether it has sent any lab out of memory.
func (h *Hub) relieve() bool {
	level := h.pressure()
	if level < tight {
		return false
	}
	h.mutex.Lock()
	leaving := h.unwatched()
	if len(leaving) == 0 && level >= full && len(h.hosts) > 0 {
		byWork := func(a, b *host) int { return cmp.Compare(a.worked.Load(), b.worked.Load()) }
		leaving = append(leaving, slices.MaxFunc(slices.Collect(maps.Values(h.hosts)), byWork))
	}
	h.mutex.Unlock()
	leaving = leaving[:(len(leaving)+1)/2]
	for _, host := range leaving {
		host.leave()
	}
	patience := time.After(time.Second)
	for _, host := range leaving {
		select {
		case <-host.done:
		case <-patience:
			return true
		}
	}
	return len(leaving) > 0
}

// unwatched lists the labs that have no viewer and no request under way, the longest unused first.
func (h *Hub) unwatched() []*host {
	usedAt := map[*host]int64{}
	for _, host := range h.hosts {
		if host.resting.Load() {
			usedAt[host] = host.usedAt.Load()
		}
	}
	return slices.SortedFunc(maps.Keys(usedAt), func(a, b *host) int { return cmp.Compare(usedAt[a], usedAt[b]) })
}

// makeRoom is for one more lab. The hub must be locked.
func (h *Hub) makeRoom() error {
	if h.pressure() >= full {
		return h.limits.Refuse(limit.Memory)
	}
	if len(h.hosts) < h.limits.Of(limit.OpenLabs) {
		return nil
	}
	for _, host := range h.unwatched() {
		if host.resting.CompareAndSwap(true, false) {
			host.leave()
			return nil
		}
	}
	return h.limits.Refuse(limit.OpenLabs)
}
