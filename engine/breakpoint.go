package engine

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var statusWord = regexp.MustCompile(`^[\w:/]{0,64}$`)

// breakpoint is one whose names have been read.
type breakpoint struct {
	model.Breakpoint
	object model.Ref
	actor  model.Actor
}

// Matcher returns the test that tells a breakpoint's steps from the others.
func Matcher(wanted model.Breakpoint) (func(*model.Step) bool, error) {
	const longestName = 600
	b := breakpoint{Breakpoint: wanted}
	b.actor.Name, b.actor.Node, _ = strings.Cut(wanted.Actor, "/")
	isActor := func(actor *sim.Actor) bool { return actor.Name == b.actor.Name }
	switch {
	case wanted == model.Breakpoint{}:
		return nil, errors.New("a breakpoint needs an object, an actor, an event or a status")
	case len(wanted.Object)+len(wanted.Actor) > longestName:
		return nil, errors.New("the breakpoint's names are longer than any in a cluster")
	case wanted.Actor != "" && (b.actor.Name == "" || b.actor.Name != model.User && !slices.ContainsFunc(actors, isActor)):
		return nil, fmt.Errorf("there is no actor %q; try one such as scheduler, replicaset, kubelet or kubelet/node-1", wanted.Actor)
	case !statusWord.MatchString(wanted.Event):
		return nil, fmt.Errorf("%.80q is not the reason of an event, which is one word such as FailedScheduling", wanted.Event)
	case !statusWord.MatchString(wanted.Status):
		return nil, fmt.Errorf("%.80q is not a status, which is one word such as CrashLoopBackOff", wanted.Status)
	case wanted.Object == "":
		return b.matches, nil
	}
	var err error
	if b.object, err = api.ParseTarget(wanted.Object); err != nil {
		return nil, err
	}
	return b.matches, nil
}

func (b breakpoint) matches(step *model.Step) bool {
	switch {
	case b.Actor != "" && (step.Actor.Name != b.actor.Name || b.actor.Node != "" && step.Actor.Node != b.actor.Node):
		return false
	case b.Event != "" || b.Status != "":
		return (b.Event == "" || slices.ContainsFunc(step.Changes, b.isEvent)) && (b.Status == "" || slices.ContainsFunc(step.Changes, b.bringsStatus))
	case step.Weight == model.Routine:
		return false
	case b.Object == "":
		// An actor has not acted by keeping its books.
		return step.Weight == model.Major
	}
	return step.Subject == b.object && step.Weight == model.Major || slices.ContainsFunc(step.Changes, func(c model.Change) bool { return c.Ref == b.object })
}

func (b breakpoint) concerns(ref model.Ref) bool { return b.Object == "" || ref == b.object }

func (b breakpoint) isEvent(change model.Change) bool {
	event, _ := change.After.(*v1.Event)
	return event != nil && strings.EqualFold(event.Reason, b.Event) &&
		b.concerns(model.Ref{Kind: event.InvolvedObject.Kind, Namespace: event.InvolvedObject.Namespace, Name: event.InvolvedObject.Name})
}

func (b breakpoint) bringsStatus(change model.Change) bool {
	if !b.concerns(change.Ref) || change.After == nil {
		return false
	}
	wordBefore, readyBefore := statusOf(change.Before)
	word, ready := statusOf(change.After)
	if ready != readyBefore {
		if strings.EqualFold(b.Status, map[bool]string{true: "Ready", false: "NotReady"}[ready]) {
			return true
		}
	}
	return word != wordBefore && strings.EqualFold(strings.TrimPrefix(word, "Init:"), strings.TrimPrefix(b.Status, "Init:"))
}

func statusOf(object model.Object) (word string, ready bool) {
	switch object := object.(type) {
	case *v1.Pod:
		isReady := func(c v1.PodCondition) bool { return c.Type == v1.PodReady && c.Status == v1.ConditionTrue }
		return api.Summarize(object).Status, slices.ContainsFunc(object.Status.Conditions, isReady)
	case *v1.Node:
		return "", api.Readiness(object) == v1.ConditionTrue
	}
	return "", false
}
