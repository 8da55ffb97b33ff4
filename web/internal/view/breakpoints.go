package view

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Debugger is the buttons at the end of the timeline.
type Debugger struct {
	// Lanes is set unless they would give a challenge away.
	Lanes       bool
	Breakpoints int
	Hit         bool
	Following   *Toggle
	// Branch is empty while there is only one.
	Branch string
}

// Breakpoints is their panel.
type Breakpoints struct {
	Set              []SetBreakpoint
	Statuses, Events []Toggle
	Actors           []ActorChoice
}

// SetBreakpoint is one that the lab has.
type SetBreakpoint struct {
	Sentence words.Sentence
	Remove   string
	Hit      bool
}

// Debugger works out the buttons.
func (s *Scene) Debugger() Debugger {
	d := Debugger{Lanes: !s.concealed, Breakpoints: len(s.Scenario.Breakpoints), Hit: s.Hit != nil}
	if s.Scenario.Follow != (model.Breakpoint{}) {
		d.Following = &Toggle{Label: s.words.Say("follow.on", "name", s.followed()), Tip: s.words.Say("follow.off"), Send: `{"do":"follow"}`}
	}
	if len(s.History.Branches()) > 1 {
		d.Branch = s.branchName(s.History.Bookmark().Branch)
	}
	return d
}

func (s *Scene) followed() string {
	if s.Scenario.Follow.Object == "" && s.Scenario.Follow.Actor != "" {
		return s.actorLabel(s.Scenario.Follow.Actor)
	}
	return shortTarget(s.Scenario.Follow.Object) + s.Scenario.Follow.Event + s.Scenario.Follow.Status
}

func shortTarget(target string) string {
	return shortName(target[strings.LastIndexByte(target, '/')+1:])
}

func breakpointMessage(do string, breakpoint model.Breakpoint) string {
	return asJSON(map[string]any{"do": do, "breakpoint": breakpoint})
}

func (s *Scene) breakpointToggle(label, tip string, breakpoint model.Breakpoint) Toggle {
	if slices.Contains(s.Scenario.Breakpoints, breakpoint) {
		return Toggle{label, s.words.Say("breakpoint.remove"), breakpointMessage("unbreak", breakpoint), true}
	}
	return Toggle{label, tip, breakpointMessage("break", breakpoint), false}
}

// watchToggles offer to pause at, and to follow, an object or an actor.
func (s *Scene) watchToggles(ref model.Ref) []Toggle {
	what, label := model.Breakpoint{Object: ref.String()}, "breakpoint.onChange"
	switch {
	case ref.Kind == model.ComponentKind && ref.Name == model.APIServer:
		return nil
	case ref.Kind == model.ComponentKind:
		what, label = model.Breakpoint{Actor: ref.Name}, "breakpoint.onAct"
	}
	follow := Toggle{s.words.Say("follow.this"), s.words.Say("follow.this.tip"), breakpointMessage("follow", what), false}
	if s.Scenario.Follow == what {
		follow.Tip, follow.Send, follow.On = s.words.Say("follow.off"), `{"do":"follow"}`, true
	}
	toggles := []Toggle{s.breakpointToggle(s.words.Say(label), s.words.Say(label+".tip"), what), follow}
	if ref.Kind == "Node" {
		kubelet := model.Breakpoint{Actor: model.Kubelet + "/" + ref.Name}
		toggles = append(toggles, s.breakpointToggle(s.words.Say("breakpoint.onKubelet"), s.words.Say("breakpoint.onAct.tip"), kubelet))
	}
	return toggles
}

// condition says what a breakpoint waits for.
func (s *Scene) condition(b model.Breakpoint) (sentence words.Sentence) {
	add := func(key string, values ...string) {
		if len(sentence) > 0 {
			sentence = append(sentence, words.Piece{Text: s.words.Say("breakpoint.and")})
		}
		sentence = append(sentence, s.words.Rich("breakpoint.when."+key, append(values, "name", shortTarget(b.Object))...)...)
	}
	of := map[bool]string{true: "", false: "Of"}[b.Object == ""]
	if b.Actor != "" {
		add("actor", "actor", s.actorLabel(b.Actor))
	}
	if b.Event != "" {
		add("event"+of, "event", b.Event)
	}
	if b.Status != "" {
		add("status"+of, "status", b.Status)
	}
	if b.Object != "" && b.Event+b.Status == "" {
		add("object")
	}
	return sentence
}

// Breakpoints works out the panel. It offers the usual statuses and events, and the warnings that this cluster has had.
func (s *Scene) Breakpoints() Breakpoints {
	const mostEvents = 10
	var panel Breakpoints
	for _, b := range s.Scenario.Breakpoints {
		panel.Set = append(panel.Set, SetBreakpoint{s.condition(b), breakpointMessage("unbreak", b), s.Hit != nil && *s.Hit == b})
	}
	for _, status := range strings.Fields("Ready NotReady Pending Terminating CrashLoopBackOff ImagePullBackOff OOMKilled Completed") {
		panel.Statuses = append(panel.Statuses, s.breakpointToggle(status, "", model.Breakpoint{Status: status}))
	}
	events := strings.Fields("FailedScheduling Preempted Unhealthy Killing Evicted ScalingReplicaSet")
	for _, object := range s.cluster.List("Event", "") {
		if event := object.(*v1.Event); event.Type == v1.EventTypeWarning && len(events) < mostEvents && !slices.Contains(events, event.Reason) {
			events = append(events, event.Reason)
		}
	}
	for _, reason := range events {
		panel.Events = append(panel.Events, s.breakpointToggle(reason, "", model.Breakpoint{Event: reason}))
	}
	actors := map[string]bool{model.Scheduler: true, model.Kubelet: true, model.ReplicaSetController: true, model.NodeLifecycle: true, model.TaintEviction: true}
	for _, step := range s.History.Reached() {
		actors[step.Actor.Name] = true
	}
	delete(actors, model.User)
	panel.Actors = s.actorChoices(slices.Collect(maps.Keys(actors)))
	return panel
}
