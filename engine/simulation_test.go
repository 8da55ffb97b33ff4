package engine_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// The simulation test plays seeded random histories. It grows with the engine: a new kind adds to themes, invariants
// and the checks of rest. Faults and components come from their tables by themselves.

var (
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first simulation")
	seedCount = flag.Int("seeds", usualSeeds, "how many simulations to run")
	seedsFor  = flag.Duration("seeds-for", 0, "run simulations for this long, instead of counting them")
)

const usualSeeds = 200

func TestSimulation(t *testing.T) {
	goesOn := func(done int) bool { return done < *seedCount }
	if deadline := time.Now().Add(*seedsFor); *seedsFor > 0 {
		goesOn = func(int) bool { return time.Now().Before(deadline) }
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	var seeds, steps int
	broken, samples, given := map[string]int{}, map[string]*model.Step{}, map[string]bool{}
	for ; goesOn(seeds); seeds++ {
		// A second run costs half as much again, so the usual test makes do with one for every fourth seed.
		s := simulate(*firstSeed+uint64(seeds), seeds%4 == 0 || *seedsFor > 0)
		steps += s.steps
		if s.failure != nil {
			if broken[s.failure.promise]++; broken[s.failure.promise] <= 3 {
				t.Error(report(shrink(s)))
			} else {
				t.Errorf("seed %d: %s", s.setup.Seed, s.failure)
			}
			continue
		}
		for _, step := range s.Steps() {
			samples[step.Why.Key], given[step.Actor.Name] = step, true
			if step.Command != nil {
				given[step.Command.Fault] = true
			}
		}
	}
	t.Logf("%d seeds from %d, %d steps checked, %d different reasons", seeds, *firstSeed, steps, len(samples))
	requireWords(t, slices.Collect(maps.Values(samples)))
	if seeds >= usualSeeds {
		for _, fault := range engine.Faults() {
			assert.True(t, given[fault.Name], "no seed gave the fault %s", fault.Name)
		}
		for _, name := range engine.ComponentNames() {
			assert.True(t, given[name] || name == model.MetricsServer, "no seed gave %s anything to do", name)
		}
	}
}

// action is one thing that a person does: go to a moment, and there give a command, change the branch or take note of the state.
type action struct {
	at      model.Moment
	command *model.Command
	branch  int
	note    bool
}

// failure is a promise that was broken.
type failure struct {
	promise, detail string
	at              model.Moment
}

func (f *failure) String() string {
	return fmt.Sprintf("at %s it is not so that %s: %s", f.at, f.promise, f.detail)
}

// simulation is a history whose every step is checked.
type simulation struct {
	*engine.History
	setup      model.Setup
	invariants []invariant
	// twice has the history run again at the end, and compared.
	twice bool
	// actions leave out those of the ending, which follow from the state.
	actions []action
	records []model.Record
	// notes are snapshots of moments of the present branch.
	notes   map[model.Moment]string
	steps   int
	failure *failure
}

func newSimulation(setup model.Setup) *simulation {
	history, err := engine.NewHistory(setup)
	if err != nil {
		panic(err)
	}
	return &simulation{History: history, setup: setup, invariants: invariants, twice: true, notes: map[model.Moment]string{}}
}

// simulate plays the history of a seed to its end, or to its first failure.
func simulate(seed uint64, twice bool) *simulation {
	d := diceOf(seed)
	s := newSimulation(randomSetup(d, seed))
	s.twice = twice
	s.try(func() {
		s.improvise(d, randomThemes(d))
		s.end()
	})
	return s
}

// reenact is simulate for actions that are known, in a new cluster with the same setup and invariants.
func (s *simulation) reenact(actions []action) *simulation {
	first := s
	s = newSimulation(s.setup)
	s.invariants, s.twice = first.invariants, first.twice
	s.try(func() {
		for _, a := range actions {
			s.act(a)
		}
		s.end()
	})
	return s
}

func (s *simulation) try(play func()) {
	defer func() {
		if cause := recover(); cause != nil && s.failure == nil {
			s.failure = &failure{"nothing panics", fmt.Sprintf("%v\n%s", cause, debug.Stack()), s.Cluster().Now()}
		}
	}()
	play()
}

// hold ends the simulation unless err is nil.
func (s *simulation) hold(promise string, err error) {
	if err != nil {
		s.failure = &failure{promise, err.Error(), s.Cluster().Now()}
		panic(s.failure)
	}
}

type dice struct{ *rand.Rand }

func diceOf(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// rarely is one of the choices once in four times, and otherwise nothing.
func (d dice) rarely(choices ...string) string {
	if d.oneIn(4) {
		return pick(d, choices...)
	}
	return ""
}

func pick[V any](d dice, choices ...V) V { return choices[d.IntN(len(choices))] }

func (s *simulation) improvise(d dice, chosen []theme) {
	give := func(command model.Command) { s.act(action{at: s.Cluster().Now(), command: &command}) }
	for _, t := range chosen {
		give(t[0](d, s.Cluster()))
	}
	for range 8 + d.IntN(24) {
		s.wait(d)
		switch now := s.Cluster().Now(); d.IntN(30) {
		case 0, 1:
			s.act(action{at: now, note: true})
		case 2:
			s.act(action{at: model.Moment{Time: model.Time(d.Int64N(int64(now.Time) + 1)), Steps: d.IntN(3)}})
			s.wait(d)
		case 3:
			if steps := s.Steps(); len(steps) > 0 {
				s.act(action{at: pick(d, steps...).At})
			}
		case 4:
			s.act(action{at: now, branch: pick(d, s.Branches()...).Number})
		}
		give(pick(d, pick(d, chosen...)...)(d, s.Cluster()))
	}
}

// wait lets time pass, or a few steps, so that the next command falls into the middle of something.
func (s *simulation) wait(d dice) {
	now := s.Cluster().Now()
	until := model.EndOf(now.Time + pick(d, 0, 7, 60, second, second, 4*second, 4*second, 20*second, 20*second, 70*second))
	steps := -1
	if d.oneIn(4) {
		steps = d.IntN(12)
	} else if d.oneIn(25) {
		until.Time += 6 * minute
	}
	// The action is listed before it is done, in case it fails.
	s.actions = append(s.actions, action{at: until})
	for ; steps != 0 && s.step(until); steps-- {
		continue
	}
	s.actions[len(s.actions)-1].at = s.Cluster().Now()
}

func (s *simulation) act(a action) {
	s.actions = append(s.actions, a)
	s.goTo(a.at)
	switch {
	case a.command != nil:
		s.give(*a.command)
	case a.note && s.twice:
		s.notes[s.Cluster().Now()] = snapshot(s.Cluster())
	case a.branch != 0 && s.Switch(a.branch) == nil:
		clear(s.notes)
	}
}

func (s *simulation) goTo(moment model.Moment) {
	if moment.Before(s.Cluster().Now()) {
		s.Seek(moment)
	}
	for s.step(moment) {
		continue
	}
}

func (s *simulation) run(length model.Time) { s.goTo(model.EndOf(s.Cluster().Now().Time + length)) }

func (s *simulation) step(until model.Moment) bool {
	version := s.Cluster().Version()
	step := s.Step(until)
	if step == nil {
		s.hold("the cluster stays within its limits", s.Cluster().Halted())
		return false
	}
	s.check(step, version)
	return true
}

// give takes a refusal as a move like any other. Should one leave a trace, the second run differs, as that lacks it.
func (s *simulation) give(command model.Command) {
	now, version := s.Cluster().Now(), s.Cluster().Version()
	_, err := s.Apply(command, func(record model.Record, _ model.Bookmark) error {
		s.records = append(s.records, record)
		return nil
	})
	if err == nil {
		maps.DeleteFunc(s.notes, func(noted model.Moment, _ string) bool { return now.Before(noted) })
		s.check(s.Steps()[len(s.Steps())-1], version)
	}
}

func (s *simulation) check(step *model.Step, versionBefore uint64) {
	s.steps++
	taken := takenStep{step, s.Cluster(), s.Steps(), versionBefore}
	for _, i := range s.invariants {
		if err := i.check(taken); err != nil {
			s.hold(i.promise, fmt.Errorf("%w, after %s of %s", err, step.Why.Key, step.Actor.Name))
		}
	}
}

func (s *simulation) end() {
	s.comeToRest()
	if !s.twice {
		return
	}
	again, err := engine.RestoreHistory(s.setup, s.records, s.Bookmark())
	s.hold("a history can be restored", err)
	const same = "a second run gives the same bytes"
	s.hold(same, firstDifference(fmt.Sprint(transcript(s.Steps())), fmt.Sprint(transcript(again.Steps()))))
	s.hold(same, firstDifference(snapshot(s.Cluster()), snapshot(again.Cluster())))
	for _, moment := range slices.SortedFunc(maps.Keys(s.notes), model.Moment.Compare) {
		again.Seek(moment)
		s.hold("going back finds the cluster as it was", firstDifference(s.notes[moment], snapshot(again.Cluster())))
	}
}

func firstDifference(a, b string) error {
	if a == b {
		return nil
	}
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	around := func(text string) string { return text[max(at-200, 0):min(at+200, len(text))] }
	return fmt.Errorf("byte %d differs:\n%s\n%s", at, around(a), around(b))
}
