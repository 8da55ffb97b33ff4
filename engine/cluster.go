// Package engine simulates a Kubernetes cluster, one step at a time and the same way every time.
// It has no goroutines, locks, wall clock or I/O; nothing in it is safe for concurrent use.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	never            = model.Time(math.MaxInt64)
	longestLife      = 10 * 365 * 24 * model.Hour
	mostStepsAtATime = 100_000
)

var hostedLimits = model.Limits{Objects: 3000, Events: 2000, Steps: 2_000_000, KeptSteps: 100_000}

// Cluster is the whole simulated state.
type Cluster struct {
	world *sim.World
	// script and entries are the commands of the scenario and of the present branch, with how many of each are done.
	script, entries   []model.Entry
	scripted, entered int
	mayStep           func() bool
}

// NewCluster returns a cluster at time 0, with its nodes Ready. As it steps, it replays the records of a branch.
func NewCluster(setup model.Setup, branch ...model.Record) (*Cluster, error) {
	w := sim.NewWorld(setup.Seed, model.Limits{
		Objects:   cmp.Or(setup.Limits.Objects, hostedLimits.Objects),
		Nodes:     setup.Limits.Nodes,
		Events:    cmp.Or(setup.Limits.Events, hostedLimits.Events),
		Steps:     cmp.Or(setup.Limits.Steps, hostedLimits.Steps),
		KeptSteps: cmp.Or(setup.Limits.KeptSteps, hostedLimits.KeptSteps),
	})
	if err := equip(w, setup.Images); err != nil {
		return nil, err
	}
	if err := populate(w, setup.Nodes); err != nil {
		return nil, err
	}
	byTime := func(a, b model.Entry) int { return a.At.Compare(b.At) }
	c := &Cluster{world: w, script: slices.SortedStableFunc(slices.Values(setup.Script), byTime), mayStep: setup.MayStep}
	for _, record := range branch {
		c.entries = append(c.entries, record.Entry)
	}
	return c, nil
}

func (c *Cluster) copy() *Cluster {
	twin := *c
	twin.world = c.world.Copy()
	return &twin
}

// Now is the present moment.
func (c *Cluster) Now() model.Moment { return c.world.Moment() }

// Halted says why the cluster can go no further, or returns nil.
func (c *Cluster) Halted() error {
	all, kept := c.world.Steps()
	switch limits := c.world.Limits; {
	case all >= limits.Steps:
		return fmt.Errorf("the cluster has taken %d steps, the most that one history holds", all)
	case kept >= limits.KeptSteps:
		return fmt.Errorf("the cluster has recorded %d steps, the most that one history holds", kept)
	case c.Now().Steps >= mostStepsAtATime:
		return fmt.Errorf("the cluster has taken %d steps without time passing", c.Now().Steps)
	case c.Now().Time >= longestLife:
		return errors.New("the cluster is ten years old, which is as old as it gets")
	}
	return nil
}

// Step takes the next step, unless that would pass until. It returns nil when there is none to take;
// the clock then stands at until's time, or where the cluster halted.
func (c *Cluster) Step(until model.Moment) *model.Step {
	if !c.Now().Before(until) || c.Halted() != nil || c.mayStep != nil && !c.mayStep() {
		return nil
	}
	due, take := c.next()
	if limit := min(until.Time, longestLife); due > limit || due == until.Time && until.Steps == 0 {
		c.world.Advance(limit)
		return nil
	}
	c.world.Advance(due)
	return take(c)
}

// next picks what happens next: a recorded command at its moment, the agenda, or the script at the end of its instant.
func (c *Cluster) next() (model.Time, func(*Cluster) *model.Step) {
	due, take := never, (*Cluster).takeTask
	if task := c.world.Next(); task != nil {
		due = task.Due
	}
	if c.scripted < len(c.script) && c.script[c.scripted].At.Time < due {
		due, take = c.script[c.scripted].At.Time, (*Cluster).takeScripted
	}
	if c.entered < len(c.entries) {
		if at := c.entries[c.entered].At; !c.Now().Before(at) || at.Time < due || at.Time == due && at.Steps == 0 {
			return max(at.Time, c.Now().Time), (*Cluster).takeEntry
		}
	}
	return due, take
}

func (c *Cluster) takeTask() *model.Step {
	w, task := c.world, c.world.Next()
	step := w.Begin(task)
	actorNamed(task.Actor.Name).Act(w, task.Work)
	notify(w, step)
	w.End()
	return step
}

func (c *Cluster) takeScripted() *model.Step {
	c.scripted++
	return c.replay(c.script[c.scripted-1])
}

func (c *Cluster) takeEntry() *model.Step {
	c.entered++
	return c.replay(c.entries[c.entered-1])
}

// replay takes a command that was accepted once. If it no longer applies, the step says so and nothing is lost.
func (c *Cluster) replay(entry model.Entry) *model.Step {
	w, step, _, err := c.attempt(entry, true)
	if err == nil {
		c.world = w
		return step
	}
	step = c.world.BeginCommand()
	step.Command = &entry.Command
	c.world.Tell(model.Major, model.Ref{}, "user.refused", "error", err.Error())
	c.world.End()
	return step
}

// Apply takes a command now. Its consequences wait for the clock. A refused command changes nothing.
func (c *Cluster) Apply(command model.Command) (*model.Step, model.Outcome, error) {
	w, step, outcome, err := c.attempt(model.Entry{Command: command}, false)
	if err == nil {
		c.world = w
	}
	return step, outcome, err
}

// DryRun says what would come of a command, and changes nothing.
func (c *Cluster) DryRun(command model.Command) (model.Outcome, error) {
	_, _, outcome, err := c.attempt(model.Entry{Command: command}, false)
	// The version that the write would have had belongs to whatever is written next.
	if answer, ok := outcome.Object.(model.Object); ok {
		answer = answer.DeepCopyObject().(model.Object)
		answer.SetResourceVersion("")
		if stored, found := c.Get(outcome.Subject); found {
			answer.SetResourceVersion(stored.GetResourceVersion())
		}
		outcome.Object = answer
	}
	return outcome, err
}

// attempt carries a command out on a copy of the world.
func (c *Cluster) attempt(entry model.Entry, replayed bool) (*sim.World, *model.Step, model.Outcome, error) {
	if err := c.Halted(); err != nil {
		return nil, nil, model.Outcome{}, err
	}
	w := c.world.Copy()
	api.SkipVersions(w, entry.VersionFloor)
	step := w.BeginCommand()
	step.Command = &entry.Command
	outcome, err := execution{w, step, replayed}.run()
	if err != nil {
		return nil, nil, model.Outcome{}, err
	}
	step.Warnings = outcome.Warnings
	notify(w, step)
	w.End()
	return w, step, outcome, nil
}
