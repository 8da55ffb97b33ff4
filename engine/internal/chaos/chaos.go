// Package chaos gives faults from the catalogue and cures them again. Every pick is a keyed choice, so it replays.
// It breaks things only through package fault.
package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/fault"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	shortest    = 5 * model.Second
	longest     = 24 * model.Hour
	mostStrikes = 100
	// curing is the purpose of a cure's timer, whose key is the fault's name, its target and when it began.
	curing = "cure"
)

var (
	self       = model.Actor{Name: model.ChaosMode}
	nextStrike = sim.Work{Actor: self, Purpose: "strike"}

	// states holds the one state, under the empty key.
	states = sim.NewTable[state]()
)

type state struct {
	model.Chaos
	every, lasts model.Time
	faults       []model.Fault
	seed         string
	// round counts the turns so far, and keys their choices.
	round int
	// switchedOn is the cause of every strike: one does not lead to the next.
	switchedOn sim.Cause
}

// State is how the chaos mode stands.
func State(w *sim.World) model.Chaos { return states.At(w, "").Chaos }

// Configure switches chaos on or off. The faults that it has given are still cured when their time comes.
func Configure(w *sim.World, settings model.ChaosSettings) error {
	s := states.At(w, "")
	if settings.Off {
		if !s.On {
			return errors.New("chaos is off already")
		}
		s.On = false
		states.Set(w, "", s)
		w.Tell(model.Major, model.Ref{}, "user.chaosOff")
		w.Cancel(nextStrike)
		return nil
	}
	var every, lasts, faults error
	s.every, every = parseLength("every", cmp.Or(settings.Every, "1m"))
	s.lasts, lasts = parseLength("lasts", cmp.Or(settings.Lasts, "45s"))
	s.faults, faults = faultsNamed(settings.Faults)
	if err := errors.Join(every, lasts, faults); err != nil {
		return err
	}
	s.On, s.Settings, s.seed = true, settings, strconv.FormatUint(settings.Seed, 10)
	s.switchedOn = w.Cause()
	states.Set(w, "", s)
	w.Tell(model.Major, model.Ref{}, "user.chaosOn", "every", sim.Number(s.every))
	s.armStrike(w)
	return nil
}

func parseLength(name, text string) (model.Time, error) {
	length, err := model.ParseTime(text)
	if err != nil || length < shortest || length > longest {
		return 0, fmt.Errorf("chaos has %s: %q, which must be a length of time from 5s to 24h", name, text)
	}
	return length, nil
}

func faultsNamed(names []string) ([]model.Fault, error) {
	var faults []model.Fault
	var known []string
	for _, f := range fault.Catalogue() {
		if known = append(known, f.Name); slices.Contains(names, f.Name) || len(names) == 0 && (f.Target == "Pod" || f.Target == "Node") {
			faults = append(faults, f)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no fault %q; the faults are %s", name, strings.Join(known, ", "))
		}
	}
	return faults, nil
}

// about chooses a length of whole seconds, evenly between half and one and a half times mean.
func (s state) about(w *sim.World, mean model.Time, purpose string) model.Time {
	return (mean/2 + w.Jitter(mean, "chaos", s.seed, sim.Number(s.round), purpose) + model.Second/2) / model.Second * model.Second
}

func (s state) armStrike(w *sim.World) {
	w.ArmShown(nextStrike, w.Now()+s.about(w, s.every, "wait"), model.Ref{Kind: model.ComponentKind, Name: model.ChaosMode}, "chaos")
}

// Actor is the chaos mode of a cluster with these components, which are what the fault stop can be given to.
func Actor(components []*sim.Actor) *sim.Actor {
	return &sim.Actor{Name: model.ChaosMode, Act: func(w *sim.World, work sim.Work) {
		s := states.At(w, "")
		if work.Purpose == curing {
			s.cure(w, work.Key)
		} else {
			w.Blame(s.switchedOn)
			s.strike(w, components)
			s.round++
			s.armStrike(w)
		}
		states.Set(w, "", s)
	}}
}

func (s *state) strike(w *sim.World, components []*sim.Actor) {
	f, target, found := s.pick(w, components)
	if !found {
		return
	}
	command, lasts := model.Command{Fault: f.Name, Target: target.String()}, s.about(w, s.lasts, "lasts")
	if f.Lasts {
		w.Tell(model.Major, target, "chaos.afflicts", "fault", f.Name, "name", target.Name, "lasts", sim.Number(lasts))
		w.Arm(sim.Work{Actor: self, Key: cureKey(model.ActiveFault{Name: f.Name, Target: target, Since: w.Now()}), Purpose: curing}, w.Now()+lasts)
	} else {
		w.Tell(model.Major, target, "chaos.strikes", "fault", f.Name, "name", target.Name)
	}
	_ = fault.Inject(w, command, components) // pick has tried it
	s.remember(w, command)
}

func cureKey(f model.ActiveFault) string {
	return f.Name + " " + f.Target.String() + " " + f.Since.String()
}

// cure passes over a fault that has ended by other means.
func (s *state) cure(w *sim.World, key string) {
	for _, f := range fault.Active(w) {
		if cureKey(f) == key {
			command := model.Command{Cure: f.Name, Target: f.Target.String()}
			w.Tell(model.Major, f.Target, "chaos.cures", "fault", f.Name, "name", f.Target.Name)
			_ = fault.Cure(w, command) // it is active
			s.remember(w, command)
		}
	}
}

func (s *state) remember(w *sim.World, command model.Command) {
	s.Strikes = slices.Clip(s.Strikes[max(len(s.Strikes)-mostStrikes+1, 0):])
	s.Strikes = append(s.Strikes, model.Entry{At: w.Moment(), Command: command})
}
