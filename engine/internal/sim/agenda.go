package sim

import (
	"iter"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// Hop is how long news of a write takes to reach a watcher.
const Hop = 5 * model.Millisecond

const maxCauses = 4

// Work identifies something for an actor to do. The agenda holds each at most once.
type Work struct {
	Actor model.Actor
	Key   string
	// Purpose tells an actor's timers for one key apart. It is empty for a queued key.
	Purpose string
}

// Task is work on the agenda. It is never changed once queued.
type Task struct {
	Work
	From model.Time
	Due  model.Time
	// Subject and Shown say where and as what a learner sees this timer, if at all.
	Subject model.Ref
	Shown   string

	// row is the id of its work.
	row      string
	sequence uint64
	causes   []int
}

var (
	// queued has the agenda's tasks by their work. During a step, the row of its own task is nil.
	queued    = NewTable[*Task]()
	suspended = NewTable[struct{}]()
)

func (k Work) id() string {
	return k.Actor.Node + "\x00" + k.Actor.Name + "\x00" + k.Key + "\x00" + k.Purpose
}

// rowOf is the id of work, which is at hand for a timer that sets itself again.
func (w *World) rowOf(work Work) string {
	if w.taken != nil && work == w.taken.Work {
		return w.taken.row
	}
	return work.id()
}

// slot is a task's place on the agenda. It repeats what orders them, so that a search need not visit the tasks.
type slot struct {
	due      model.Time
	sequence uint64
	task     *Task
}

func (t *Task) slot() slot { return slot{t.Due, t.sequence, t} }

func dueBefore(a, b slot) bool { return a.due < b.due || a.due == b.due && a.sequence < b.sequence }

// Wake queues a key for an actor, one hop from now.
func (w *World) Wake(actor model.Actor, key string) { w.WakeIn(actor, key, Hop) }

// WakeIn queues a key for an actor. A key that is queued already keeps its turn, unless this one is sooner.
func (w *World) WakeIn(actor model.Actor, key string, delay model.Time) {
	if suspended.Has(w, actor.Name) {
		return
	}
	if w.step != nil && actor != w.step.Actor && !slices.Contains(w.step.Woke, actor) {
		w.step.Woke = append(w.step.Woke, actor)
	}
	task := Task{Work: Work{Actor: actor, Key: key}, From: w.Now(), Due: w.Now() + delay, causes: w.handOn()}
	task.row = task.id()
	if earlier := queued.At(w, task.row); earlier != nil {
		merged := mergeCauses(earlier.causes, task.causes)
		if earlier.Due <= task.Due {
			if len(merged) == len(earlier.causes) {
				return
			}
			task = *earlier
		}
		task.causes = merged
	}
	w.put(new(task))
}

// Arm sets a timer, replacing any for the same work.
func (w *World) Arm(work Work, due model.Time) { w.ArmShown(work, due, model.Ref{}, "") }

// ArmShown sets a timer that a learner sees on subject.
func (w *World) ArmShown(work Work, due model.Time, subject model.Ref, shown string) {
	if suspended.Has(w, work.Actor.Name) {
		return
	}
	w.put(&Task{Work: work, From: w.Now(), Due: max(due, w.Now()), Subject: subject, Shown: shown, row: w.rowOf(work), causes: w.handOn()})
}

// Armed returns the task that is on the agenda for work, or nil.
func (w *World) Armed(work Work) *Task { return queued.At(w, w.rowOf(work)) }

// Cancel takes work off the agenda.
func (w *World) Cancel(work Work) { w.remove(w.rowOf(work)) }

// CancelKey takes everything that an actor has for key off the agenda.
func (w *World) CancelKey(actor model.Actor, key string) {
	for _, id := range queued.Keys(w, Work{Actor: actor, Key: key}.id()) {
		w.remove(id)
	}
}

// CancelActor takes everything that an actor has off the agenda.
func (w *World) CancelActor(actor model.Actor) {
	for _, id := range queued.Keys(w, actor.Node+"\x00"+actor.Name+"\x00") {
		w.remove(id)
	}
}

// Suspend stops an actor of the control plane: it loses its queue and timers, and is given no more.
func (w *World) Suspend(actor model.Actor) {
	w.CancelActor(actor)
	suspended.Set(w, actor.Name, struct{}{})
}

// Resume lets a suspended actor be given work again.
func (w *World) Resume(actor model.Actor) { suspended.Delete(w, actor.Name) }

// Next is the task that is due first, or nil.
func (w *World) Next() *Task {
	first, _ := w.agenda.Min()
	return first.task
}

// Agenda visits the tasks in the order that they are due.
func (w *World) Agenda() iter.Seq[*Task] {
	return func(yield func(*Task) bool) { w.agenda.Scan(func(s slot) bool { return yield(s.task) }) }
}

func (w *World) put(task *Task) {
	if task.sequence == 0 {
		w.sequence++
		task.sequence = w.sequence
	}
	if replaced := queued.At(w, task.row); replaced != nil {
		w.agenda.Delete(replaced.slot())
	}
	queued.Set(w, task.row, task)
	w.agenda.Set(task.slot())
}

func (w *World) remove(id string) {
	if task := queued.At(w, id); task != nil {
		queued.Delete(w, id)
		w.agenda.Delete(task.slot())
	}
}

func mergeCauses(first, second []int) []int {
	merged := slices.Clip(first)
	for _, cause := range second {
		if len(merged) < maxCauses && !slices.Contains(merged, cause) {
			merged = append(merged, cause)
		}
	}
	return merged
}

// NextTick is when a loop that has run every period since time 0 next runs.
func (w *World) NextTick(period model.Time) model.Time { return w.Now() + period - w.Now()%period }

// ForgetQueuedKeys takes everything but the timers off the agenda.
func (w *World) ForgetQueuedKeys() {
	for _, task := range slices.Collect(w.Agenda()) {
		if task.Purpose == "" {
			w.Cancel(task.Work)
		}
	}
}
