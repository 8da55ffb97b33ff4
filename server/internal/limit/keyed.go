package limit

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Rates gives each key an allowance of its own. Any goroutine may use it.
type Rates struct {
	perSecond rate.Limit
	burst     int

	mutex sync.Mutex
	byKey map[string]*rate.Limiter
	// tidyAt is the size at which the allowances that are whole again are forgotten.
	tidyAt int
}

// NewRates allows each key a count in each period, and a burst at once.
func NewRates(count int, period time.Duration, burst int) *Rates {
	return &Rates{perSecond: rate.Limit(float64(count) / period.Seconds()), burst: burst, byKey: map[string]*rate.Limiter{}}
}

// Of is a key's allowance.
func (r *Rates) Of(key string) *rate.Limiter {
	const fewKeys = 100
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.byKey) >= r.tidyAt {
		maps.DeleteFunc(r.byKey, func(_ string, l *rate.Limiter) bool { return l.Tokens() >= float64(r.burst) })
		r.tidyAt = 2*len(r.byKey) + fewKeys
	}
	if r.byKey[key] == nil {
		r.byKey[key] = rate.NewLimiter(r.perSecond, r.burst)
	}
	return r.byKey[key]
}

// Counts counts what each key holds at once. Any goroutine may use it.
type Counts struct {
	mutex sync.Mutex
	byKey map[string]int
	total int
}

// Hold counts one more for a key until release is called, unless the limit refuses it.
func (c *Counts) Hold(key string, settings Settings, l *Limit) (release func(), err error) {
	release = func() { c.add(key, -1) }
	if err := settings.Check(l, c.add(key, 1)); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (c *Counts) add(key string, change int) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.byKey == nil {
		c.byKey = map[string]int{}
	}
	c.total += change
	if c.byKey[key] += change; c.byKey[key] == 0 {
		delete(c.byKey, key)
	}
	return c.byKey[key]
}

// Total is what all keys hold.
func (c *Counts) Total() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.total
}
