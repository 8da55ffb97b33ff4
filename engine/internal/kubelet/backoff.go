package kubelet

import "github.com/kubestep/kubestep/engine/model"

const (
	firstBackoff   = 10 * model.Second
	longestBackoff = 5 * model.Minute
	// backoffMemory is how long a container must do well for its back-off to start over.
	backoffMemory = 2 * longestBackoff
)

// backoff is a wait that doubles with each failure. The zero value does not wait.
type backoff struct {
	delay   model.Time
	updated model.Time
}

// until is when the wait after a failure at the given time ends.
func (b backoff) until(failure model.Time) model.Time {
	if failure-b.updated > backoffMemory {
		return failure
	}
	return failure + b.delay
}

func (b *backoff) lengthen(failure, now model.Time) {
	if failure-b.updated > backoffMemory {
		b.delay = 0
	}
	b.delay, b.updated = min(max(2*b.delay, firstBackoff), longestBackoff), now
}
