// Package limit has the table of a server's limits, and counts against them. It knows nothing of what it counts.
package limit

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Limit is one row of the table.
type Limit struct {
	Name  string
	Usual int
	// Counts follows the number in a sentence.
	Counts string
	// status is 429 where waiting helps.
	status int
}

// All is every limit, in the order of the manual.
var All []*Limit

func define(name string, usual, status int, counts string) *Limit {
	All = append(All, &Limit{name, usual, counts, status})
	return All[len(All)-1]
}

const (
	forNow   = http.StatusTooManyRequests
	forGood  = http.StatusForbidden
	tooLarge = http.StatusRequestEntityTooLarge
)

// The limits. Each is well above what a class of 300 needs.
var (
	Labs        = define("labs", 200_000, forGood, "stored labs")
	OpenLabs    = define("open-labs", 2000, forNow, "labs in use at once")
	Links       = define("links", 200_000, forGood, "stored short links")
	Disk        = define("disk", 10_240, forGood, "MiB in the database")
	Memory      = define("memory", 2048, forNow, "MiB of memory for all labs")
	Connections = define("connections", 10_000, forNow, "open connections")
	Kubectls    = define("kubectls", 320, forNow, "kubectl commands running at once")

	Viewers   = define("viewers", 1200, forNow, "pages open on one lab or class")
	Terminals = define("terminals", 12, forNow, "terminals open on one lab")
	Objects   = define("objects", 3000, forGood, "objects in one cluster, apart from Events")
	Nodes     = define("nodes", 200, forGood, "nodes in one cluster")
	Steps     = define("steps", 2_000_000, forGood, "steps in one history, heartbeats and probes included")
	KeptSteps = define("kept-steps", 100_000, forGood, "recorded steps in one history")
	Commands  = define("commands", 20_000, forGood, "commands in one lab")
	History   = define("history", 16, forGood, "MiB of commands in one lab")
	Files     = define("files", 64, forGood, "files in one lab")
	FileSize  = define("file-size", 4, forGood, "MiB of files in one lab")
	Work      = define("work", 30, forGood, "seconds of work for one request")

	RequestSize = define("request-size", 8, tooLarge, "MiB in one request")
	RequestRate = define("request-rate", 200, forNow, "requests a second for one lab or learner")
	MakingRate  = define("making-rate", 300, forNow, "new labs, links and classes a minute from one address")
)

// Settings has the limits that are not as usual, by name.
type Settings map[string]int

// Validate refuses a limit that there is not, and one that would allow nothing.
func (s Settings) Validate() error {
	const highest = 1_000_000_000
	for name, most := range s {
		if !slices.ContainsFunc(All, func(l *Limit) bool { return l.Name == name }) {
			return fmt.Errorf("there is no limit named %q", name)
		} else if most < 1 || most > highest {
			return fmt.Errorf("--max-%s is %d, and must be from 1 to %d", name, most, highest)
		}
	}
	return nil
}

// Of is the most that a limit allows.
func (s Settings) Of(l *Limit) int { return cmp.Or(s[l.Name], l.Usual) }

// Bytes is Of for a limit in MiB.
func (s Settings) Bytes(l *Limit) int64 { return int64(s.Of(l)) << 20 }

// Check refuses a count above a limit.
func (s Settings) Check(l *Limit, count int) error {
	if count > s.Of(l) {
		return s.Refuse(l)
	}
	return nil
}

// CheckBytes is Check for a limit in MiB.
func (s Settings) CheckBytes(l *Limit, size int) error {
	if int64(size) > s.Bytes(l) {
		return s.Refuse(l)
	}
	return nil
}

// Refuse is the answer to what a limit does not allow.
func (s Settings) Refuse(l *Limit) error {
	note(l)
	return &Exceeded{l, s.Of(l)}
}

// Exceeded is a refusal for a limit's sake.
type Exceeded struct {
	Limit *Limit
	Most  int
}

func (e *Exceeded) Error() string {
	text := fmt.Sprintf("this server allows at most %d %s (--max-%s)", e.Most, e.Limit.Counts, e.Limit.Name)
	if e.Limit.status == forNow {
		text += "; try again in a moment"
	}
	return text
}

// Status is the refusal as the Kubernetes API gives it.
func (e *Exceeded) Status() metav1.Status {
	reason := map[int]metav1.StatusReason{
		forNow: metav1.StatusReasonTooManyRequests, forGood: metav1.StatusReasonForbidden, tooLarge: metav1.StatusReasonRequestEntityTooLarge,
	}[e.Limit.status]
	return metav1.Status{Status: metav1.StatusFailure, Code: int32(e.Limit.status), Reason: reason, Message: e.Error()}
}
