package main

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// delays gathers how long something took each time. Any goroutine may use it.
type delays struct {
	mutex sync.Mutex
	all   []time.Duration
}

func (d *delays) add(delay time.Duration) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.all = append(d.all, delay)
}

// drain sums them up, and begins anew.
func (d *delays) drain() string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	all := slices.Sorted(slices.Values(d.all))
	if d.all = nil; len(all) == 0 {
		return "nothing measured"
	}
	at := func(percent int) float64 { return all[(len(all)*percent+99)/100-1].Seconds() * 1000 }
	return fmt.Sprintf("p50 %.1f ms, p99 %.1f ms, most %.1f ms of %d", at(50), at(99), at(100), len(all))
}
