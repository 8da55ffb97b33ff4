package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	firstBackoff   = model.Second
	longestBackoff = 10 * model.Second
	// A sweep every sweepPeriod retries the Pods that have been unschedulable for longestParked.
	longestParked = 5 * model.Minute
	sweepPeriod   = 30 * model.Second
)

// ticket is the scheduler's record of a Pod that it has yet to bind.
type ticket struct {
	state model.QueueState
	// place orders Pods of one priority: it is taken on arrival, and again after each failed attempt.
	place int
	// turn is its key in turns, while it is active or backing off.
	turn       string
	attempts   int
	backoffEnd model.Time
	cause      sim.Cause
	// victims are those of its latest preemption.
	victims []*podInfo
}

// parking is why a Pod is unschedulable.
type parking struct {
	pod       *podInfo
	refusedBy []string
}

var (
	tickets = sim.NewTable[ticket]()
	// turns maps to Pod keys in the order that they are taken: the active queue, and then the back-off queue.
	turns  = sim.NewTable[string]()
	parked = sim.NewTable[parking]()
)

// news is a change to a node, to a Pod that takes up room on one, or to storage. Either side may be nil.
type news struct {
	oldNode, node *v1.Node
	oldPod, pod   *podInfo
	// claim is the key of the claim that it concerns, unless it could concern any.
	claim    string
	anyClaim bool
}

func (n news) nodeAdded() bool { return n.oldNode == nil && n.node != nil }
func (n news) podLeft() bool   { return n.oldPod != nil && n.pod == nil }

// relabelled reports whether a node has come, gone, or changed its labels.
func (n news) relabelled() bool {
	return (n.oldNode == nil) != (n.node == nil) || n.node != nil && !maps.Equal(n.oldNode.Labels, n.node.Labels)
}

// enqueue gives a Pod a turn, unless it is gated or is past the queue.
func enqueue(w *sim.World, pod *v1.Pod) {
	key := api.Key(pod)
	t, known := tickets.Get(w, key)
	if pod.Spec.SchedulerName != v1.DefaultSchedulerName || placed.Has(w, key) {
		return
	}
	if !known {
		t.place = w.Count("scheduler/place")
	}
	if t.turn == "" {
		t.cause = w.Cause()
	}
	leaveQueues(w, key)
	rank := fmt.Sprintf("%010d %010d", math.MaxInt32-int64(*pod.Spec.Priority), t.place)
	switch {
	case len(pod.Spec.SchedulingGates) > 0:
		t.state, t.turn = model.Gated, ""
		tickets.Set(w, key, t)
		return
	case w.Now() < t.backoffEnd:
		t.state, t.turn = model.BackingOff, fmt.Sprintf("backoff %012d %s", t.backoffEnd/model.Second, rank)
		w.ArmShown(sim.Work{Actor: self, Key: key, Purpose: retryDue}, t.backoffEnd, model.RefOf(pod), "backoff")
	default:
		t.state, t.turn = model.Active, "active "+rank
	}
	tickets.Set(w, key, t)
	turns.Set(w, t.turn, key)
	w.Wake(self, "")
}

// leaveQueues takes a Pod out of whichever queue holds it, and stops its timers.
func leaveQueues(w *sim.World, key string) {
	turns.Delete(w, tickets.At(w, key).turn)
	parked.Delete(w, key)
	w.Cancel(sim.Work{Actor: self, Key: key, Purpose: retryDue})
}

// pop takes the Pod whose turn it is, or returns nil. One that is backing off is taken early if none is active.
func pop(w *sim.World) (*v1.Pod, model.Turn) {
	_, key, found := turns.First(w)
	if !found {
		return nil, model.Turn{}
	}
	t, pod := tickets.At(w, key), api.Pods.Get(w, key)
	w.Blame(t.cause)
	leaveQueues(w, key)
	t.turn, t.attempts = "", t.attempts+1
	tickets.Set(w, key, t)
	return pod, model.Turn{Priority: *pod.Spec.Priority, Attempt: t.attempts, Behind: turns.Len(w), Backoff: max(t.backoffEnd-w.Now(), 0)}
}

func setState(w *sim.World, key string, state model.QueueState) {
	t := tickets.At(w, key)
	t.state = state
	tickets.Set(w, key, t)
}

func forget(w *sim.World, key string) {
	if tickets.Has(w, key) {
		leaveQueues(w, key)
		w.CancelKey(self, key)
		tickets.Delete(w, key)
		forgetVolumes(w, key)
	}
}

// park holds a Pod until there is news for one of the plugins that refused it.
func park(w *sim.World, p *podInfo, refusedBy []string) {
	key := api.Key(p.pod)
	t := tickets.At(w, key)
	t.state, t.place = model.Unschedulable, w.Count("scheduler/place")
	t.backoffEnd = w.Now() + min(firstBackoff<<min(t.attempts-1, 4), longestBackoff)
	tickets.Set(w, key, t)
	parked.Set(w, key, parking{p, refusedBy})
	w.ArmShown(sim.Work{Actor: self, Key: key, Purpose: retryDue}, w.NextTick(sweepPeriod)+longestParked, p.ref(), "unschedulable")
}

// announce queues the unschedulable Pods that the news could help.
func announce(w *sim.World, n news) {
	if parked.Len(w) == 0 {
		return
	}
	c := &cycle{namespaces: namespaceLabels.At(w, "")}
	helps := func(name string) bool {
		if name == gangPlugin {
			return n.nodeAdded()
		}
		return pluginNamed(name).helps(c, n)
	}
	wakeParked(w, func(p parking) bool {
		c.podInfo = p.pod
		return slices.ContainsFunc(p.refusedBy, helps) || len(p.refusedBy) == 0 && n.nodeAdded()
	})
}

func wakeParked(w *sim.World, wanted func(parking) bool) {
	var keys []string
	for key, p := range parked.Scan(w, "") {
		if wanted(p) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		// Watchers hear of a step's writes after it, so a Pod may be gone or bound before its own news has come.
		if pod := api.Pods.Get(w, key); pod != nil && pod.Spec.NodeName == "" {
			enqueue(w, pod)
		}
	}
}

var stateOrder = []model.QueueState{model.Binding, model.AtPermit, model.Active, model.BackingOff, model.Unschedulable, model.Gated}

// Queue lists the Pods that the scheduler has yet to bind, those nearest to it first.
func Queue(w *sim.World) []model.QueuedPod {
	keys := tickets.Keys(w, "")
	held := make(map[string]ticket, len(keys))
	for key, t := range tickets.Scan(w, "") {
		held[key] = t
	}
	slices.SortFunc(keys, func(a, b string) int {
		x, y := held[a], held[b]
		return cmp.Or(slices.Index(stateOrder, x.state)-slices.Index(stateOrder, y.state), cmp.Compare(x.turn, y.turn), x.place-y.place)
	})
	queue := make([]model.QueuedPod, len(keys))
	for i, key := range keys {
		queue[i] = model.QueuedPod{Pod: model.RefOf(api.Pods.Get(w, key)), State: held[key].state, RefusedBy: parked.At(w, key).refusedBy}
		if p := cmp.Or(placed.At(w, key), nominees.At(w, key)); p != nil {
			queue[i].Node = p.node
		}
	}
	return queue
}
