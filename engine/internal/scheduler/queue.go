package scheduler

import (
	"fmt"
	"maps"
	"math"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// news is a set of the kinds of change that can make a Pod fit.
type news int

const (
	nodeChanged news = 1 << iota
	podLeft
	podsRearranged
)

const (
	firstBackoff   = model.Second
	longestBackoff = 10 * model.Second
	// longestParked is when an unschedulable Pod is tried again even though nothing has changed.
	longestParked = 5 * model.Minute
)

// ticket is a Pod's record in the queue.
type ticket struct {
	// turn is its key in active, or "" while it is parked or being scheduled.
	turn       string
	attempts   int
	backoffEnd model.Time
	cause      sim.Cause
}

var (
	tickets = sim.NewTable[ticket]()
	// active maps turns to Pod keys: Pods that are backing off come last, and then by priority and arrival.
	active = sim.NewTable[string]()
	// parked holds the unschedulable Pods, with the news that each waits for.
	parked = sim.NewTable[news]()
)

func enqueue(w *sim.World, pod *v1.Pod) {
	key := api.Key(pod)
	t := tickets.At(w, key)
	if pod.Spec.SchedulerName != v1.DefaultSchedulerName || t.turn != "" || placedOn(w, key) != "" {
		return
	}
	unpark(w, key)
	backingOff := 0
	if w.Now() < t.backoffEnd {
		backingOff = 1
	}
	t.turn = fmt.Sprintf("%d %010d %010d", backingOff, math.MaxInt32-int64(*pod.Spec.Priority), w.Count("scheduler/turn"))
	t.cause = w.Cause()
	tickets.Set(w, key, t)
	active.Set(w, t.turn, key)
	w.Wake(self, "")
}

func pop(w *sim.World) *v1.Pod {
	turn, key, found := active.First(w)
	if !found {
		return nil
	}
	t := tickets.At(w, key)
	w.Blame(t.cause)
	t.turn = ""
	tickets.Set(w, key, t)
	active.Delete(w, turn)
	return api.Pods.Get(w, key)
}

func dequeue(w *sim.World, key string) {
	if t, found := tickets.Get(w, key); found {
		active.Delete(w, t.turn)
		tickets.Delete(w, key)
		unpark(w, key)
	}
}

func park(w *sim.World, key string, waitsFor news) {
	t := tickets.At(w, key)
	t.backoffEnd = w.Now() + min(firstBackoff<<min(t.attempts, 4), longestBackoff)
	t.attempts++
	tickets.Set(w, key, t)
	parked.Set(w, key, waitsFor)
	w.Arm(sim.Work{Actor: self, Key: key, Purpose: flushDue}, w.Now()+longestParked)
}

func unpark(w *sim.World, key string) {
	if parked.Delete(w, key) {
		w.Cancel(sim.Work{Actor: self, Key: key, Purpose: flushDue})
	}
}

// retryAfter queues the parked Pods that the news could help.
func retryAfter(w *sim.World, happened news) {
	for _, key := range parked.Keys(w, "") {
		// Watchers hear of a step's writes after it, so a Pod may be gone before its own news has come.
		if pod := api.Pods.Get(w, key); pod != nil && parked.At(w, key)&happened != 0 {
			enqueue(w, pod)
		}
	}
}

func schedulingDiffers(before, after *v1.Node) bool {
	return !maps.Equal(before.Labels, after.Labels) ||
		!equality.Semantic.DeepEqual(before.Spec, after.Spec) ||
		!equality.Semantic.DeepEqual(before.Status.Allocatable, after.Status.Allocatable)
}
