// Package model is the plain data that the engine, the server and the page share.
// It holds no state, and imports nothing else of the project.
package model

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Time is simulated time in milliseconds, since the cluster began or between two instants.
type Time int64

// Lengths of simulated time.
const (
	Millisecond Time = 1
	Second           = 1000 * Millisecond
	Minute           = 60 * Second
	Hour             = 60 * Minute
)

// epoch is what every cluster's clock reads at time 0.
var epoch = time.Date(2026, time.January, 1, 9, 0, 0, 0, time.UTC)

// TimeOf turns a timestamp of an API object into simulated time.
func TimeOf(stamp time.Time) Time { return Time(stamp.Sub(epoch).Milliseconds()) }

// ParseTime reads a length such as "90s" or "1h5m".
func ParseTime(text string) (Time, error) {
	length, err := time.ParseDuration(text)
	if err != nil || length < 0 {
		return 0, fmt.Errorf("%q is not a length of time; write it like 90s, 5m or 1h30m", text)
	}
	return Time(length.Milliseconds()), nil
}

// Duration is t as a length.
func (t Time) Duration() time.Duration { return time.Duration(t) * time.Millisecond }

// Stamp is what the cluster's clock reads at t.
func (t Time) Stamp() time.Time { return epoch.Add(t.Duration()) }

func (t Time) String() string { return t.Duration().String() }

// endOfInstant sorts after any real count of steps.
const endOfInstant = math.MaxInt32

// Moment is a simulated time and how many steps are done at that time.
// Its text is "45s/2", or "45s" for the end of that instant.
type Moment struct {
	Time  Time
	Steps int
}

// EndOf is the moment at which everything due at t is done.
func EndOf(t Time) Moment { return Moment{Time: t, Steps: endOfInstant} }

// IsEnd reports whether m is the end of its instant, whatever number of steps that takes.
func (m Moment) IsEnd() bool { return m.Steps == endOfInstant }

// Compare orders moments as cmp.Compare orders numbers.
func (m Moment) Compare(other Moment) int {
	return cmp.Or(cmp.Compare(m.Time, other.Time), cmp.Compare(m.Steps, other.Steps))
}

// Before reports whether m comes before other.
func (m Moment) Before(other Moment) bool { return m.Compare(other) < 0 }

func (m Moment) String() string {
	if m.IsEnd() {
		return m.Time.String()
	}
	return m.Time.String() + "/" + strconv.Itoa(m.Steps)
}

// MarshalText implements encoding.TextMarshaler.
func (m Moment) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Moment) UnmarshalText(text []byte) error {
	length, count, counted := strings.Cut(string(text), "/")
	at, err := ParseTime(length)
	if err != nil {
		return err
	}
	steps := endOfInstant
	if counted {
		if steps, err = strconv.Atoi(count); err != nil || steps < 0 || steps >= endOfInstant {
			return fmt.Errorf("%q is not a moment; write it like 45s or 45s/2", text)
		}
	}
	*m = Moment{Time: at, Steps: steps}
	return nil
}
