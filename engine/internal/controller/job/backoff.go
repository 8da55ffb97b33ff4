package job

import (
	"maps"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	firstBackoff   = 10 * model.Second
	longestBackoff = 10 * model.Minute
)

// streak is the failures since the last success.
type streak struct {
	// ignored are those that the Pod failure policy does not count. They lengthen the wait all the same.
	counted, ignored int
	last             model.Time
}

// backoff is what the controller remembers of a Job's failures: as a whole, or by index if each has its own limit.
type backoff struct {
	whole   streak
	byIndex map[int]streak
}

// backoffs is keyed by a Job's UID.
var backoffs = sim.NewTable[backoff]()

func (s streak) after(failed *v1.Pod, ignored bool) streak {
	if s.last = endOf(failed); ignored {
		s.ignored++
	} else {
		s.counted++
	}
	return s
}

// delay is the wait between the last failure and the next Pod.
func (s streak) delay() model.Time {
	const enoughDoublings = 6
	if failures := s.counted + s.ignored; failures > 0 {
		return min(firstBackoff<<min(failures-1, enoughDoublings), longestBackoff)
	}
	return 0
}

// noteIndex takes in a failure, and returns how many count against its index.
func (b *backoff) noteIndex(index int, failed *v1.Pod, ignored bool) int {
	byIndex := map[int]streak{}
	maps.Copy(byIndex, b.byIndex)
	byIndex[index] = byIndex[index].after(failed, ignored)
	b.byIndex = byIndex
	return byIndex[index].counted
}

// endOf is when a Pod's last container ended, or else when it was deleted or created.
func endOf(pod *v1.Pod) model.Time {
	end := model.TimeOf(pod.CreationTimestamp.Time)
	if pod.DeletionTimestamp != nil && !api.IsTerminal(pod) {
		return model.TimeOf(pod.DeletionTimestamp.Time) - api.Seconds(ptr.Deref(pod.DeletionGracePeriodSeconds, 0))
	}
	for _, container := range containersOf(pod) {
		if ended := container.State.Terminated; ended != nil {
			end = max(end, model.TimeOf(ended.FinishedAt.Time))
		}
	}
	return end
}
