package sim

import (
	"slices"
	"strconv"

	"github.com/kubestep/kubestep/engine/model"
)

// Actor is the behaviour of one kind of loop. It has no state: that is in the world's tables.
type Actor struct {
	Name string
	// Watch hears of every write, and queues the keys that it concerns.
	Watch func(w *World, change model.Change)
	// WatchesEvents is set if Watch is to hear of the writes of Events too, which are about half of all.
	WatchesEvents bool
	// Act does one piece of work.
	Act func(w *World, work Work)
	// Start queues whatever the actor must look at when it starts, having seen nothing before.
	Start func(w *World)
	// Stop, if there is one, is told when the actor has been stopped.
	Stop func(w *World)
}

// Cause identifies the steps that led to something. It can be passed on, but not read,
// so that no decision can depend on it.
type Cause struct{ steps []int }

// ForReport is the ID of the main step, or 0. It is for what people are shown, and never for a decision.
func (c Cause) ForReport() int {
	if len(c.steps) == 0 {
		return 0
	}
	return c.steps[0]
}

// Begin opens a step for a task, which leaves the agenda. Its row stays until the end, as most timers set themselves again.
func (w *World) Begin(task *Task) *model.Step {
	if w.taken = task; task == w.Next() {
		w.agenda.PopMin()
	} else {
		w.agenda.Delete(task.slot())
	}
	queued.Set(w, task.row, nil)
	w.Advance(task.Due)
	w.step = &model.Step{Actor: task.Actor, Causes: task.causes}
	return w.step
}

// BeginCommand opens a step for something from outside.
func (w *World) BeginCommand() *model.Step {
	w.step = &model.Step{Actor: model.Actor{Name: model.User}, Weight: model.Major}
	return w.step
}

// Prepare runs build, which sets up what exists before the first step.
func (w *World) Prepare(build func(*model.Step) error) error {
	w.step = &model.Step{}
	defer func() { w.step = nil }()
	return build(w.step)
}

// End closes the step.
func (w *World) End() {
	if w.taken != nil && queued.At(w, w.taken.row) == nil {
		queued.Delete(w, w.taken.row)
	}
	w.steps++
	w.now.Steps++
	w.step.At = w.now
	if w.step.Weight > model.Routine {
		w.kept++
		w.step.ID = w.kept
	}
	w.step, w.taken = nil, nil
}

// Tell gives the step its reason; values are pairs of name and text. Of several reasons the first
// of the greatest weight stands. An actor tells before it arms timers, since only a kept step can be their cause.
func (w *World) Tell(weight model.Weight, subject model.Ref, key string, values ...string) {
	if !w.WouldTell(weight) {
		return
	}
	why := model.Reason{Key: key, Values: make(map[string]string, len(values)/2)}
	for pair := range slices.Chunk(values, 2) {
		why.Values[pair[0]] = pair[1]
	}
	w.step.Weight, w.step.Subject, w.step.Why = weight, subject, why
}

// WouldTell reports whether a reason of some weight would become the step's.
func (w *World) WouldTell(weight model.Weight) bool {
	return w.step != nil && w.step.Actor.Name != "" && (weight > w.step.Weight || w.step.Why.Key == "")
}

// Number is an integer as a value of a reason.
func Number[N ~int | ~int8 | ~int32 | ~int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// MostSeen is how many objects a step records that it saw.
const MostSeen = 12

// Saw notes an object that the step's decision rests on.
func (w *World) Saw(ref model.Ref) {
	if w.step != nil && len(w.step.Saw) < MostSeen {
		w.step.Saw = append(w.step.Saw, ref)
	}
}

// Acting is who takes the present step, so that a watcher can tell its own writes from those of others.
func (w *World) Acting() model.Actor { return w.step.Actor }

// Wrote notes a write, for the step's record and for the watchers.
func (w *World) Wrote(change model.Change) { w.step.Changes = append(w.step.Changes, change) }

// Decided attaches a scheduling cycle to the step.
func (w *World) Decided(decision *model.Decision) { w.step.Decision = decision }

// Autoscaled attaches an autoscaler's arithmetic to the step.
func (w *World) Autoscaled(sum *model.Autoscaling) { w.step.Autoscaling = sum }

// Cause stands for the present step, to be blamed by a later one.
func (w *World) Cause() Cause { return Cause{steps: w.handOn()} }

// Blame makes cause the main cause of the present step.
func (w *World) Blame(cause Cause) { w.step.Causes = mergeCauses(cause.steps, w.step.Causes) }

// handOn is what later work inherits: this step if it is kept, or else its own causes.
func (w *World) handOn() []int {
	switch {
	case w.step == nil:
		return nil
	case w.step.Weight == model.Routine:
		return w.step.Causes
	default:
		return []int{w.kept + 1}
	}
}

// silences holds, for something that should have happened and did not, the fault that suppressed it.
var silences = NewTable[Cause]()

// NoteSilence records that the present step keeps what is named from happening.
func (w *World) NoteSilence(what string) { silences.Set(w, what, w.Cause()) }

// EndSilence forgets a note.
func (w *World) EndSilence(what string) { silences.Delete(w, what) }

// Silence is whatever suppressed the named thing.
func (w *World) Silence(what string) Cause { return silences.At(w, what) }

// BlameSilence makes whatever suppressed the named thing the main cause of the present step.
func (w *World) BlameSilence(what string) { w.Blame(silences.At(w, what)) }

// Heartbeat names a node's heartbeat, for NoteSilence.
func Heartbeat(node string) string { return "heartbeat/" + node }
