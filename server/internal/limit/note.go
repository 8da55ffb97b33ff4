package limit

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// tallies has a *tally for each limit that has refused something in this process.
var tallies sync.Map

type tally struct {
	refusals atomic.Int64
	logging  rate.Sometimes
}

// note counts a refusal. A flood of them is one line a minute in the log.
func note(l *Limit) {
	found, _ := tallies.LoadOrStore(l, &tally{logging: rate.Sometimes{Interval: time.Minute}})
	t := found.(*tally)
	count := t.refusals.Add(1)
	t.logging.Do(func() { slog.Warn("a limit was reached", "limit", l.Name, "refusals", count) })
}

// Refusals counts how often the limit has refused something in this process.
func (l *Limit) Refusals() int64 {
	if found, ok := tallies.Load(l); ok {
		return found.(*tally).refusals.Load()
	}
	return 0
}
