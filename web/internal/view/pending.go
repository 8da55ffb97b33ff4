package view

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Pending says why a Pod has no node, and what would help.
type Pending struct {
	Lead    words.Sentence
	Actions []Action
	// Message is that of the last attempt, and Parts each of its counts with the nodes behind it.
	Message string
	Parts   []MessagePart
	// Obstacles and Remedies are of the cluster as it is now.
	Requests  []Finding
	Obstacles []Obstacles
	Remedies  []Remedy
}

// MessagePart is one count of a FailedScheduling message.
type MessagePart struct {
	Text, Nodes string
	Preemption  bool
}

// Obstacles is every rule that fails on some nodes, alike on each.
type Obstacles struct {
	Nodes string
	Lines []Finding
}

// Remedy is a set of changes that is known to make the Pod fit.
type Remedy struct {
	Changes []Change
	Result  words.Sentence
}

// Change is one of them. Command is empty if no button can make it.
type Change struct {
	Sentence words.Sentence
	Command  string
}

// lastAttempt is the latest scheduling cycle for a Pod, or nil.
func (s *Scene) lastAttempt(pod *v1.Pod) *model.Step {
	ref := model.RefOf(pod)
	created := func(change model.Change) bool { return change.Before == nil && change.Ref == ref }
	for _, step := range slices.Backward(s.History.Steps()) {
		if step.Decision != nil && step.Subject == ref {
			return step
		} else if slices.ContainsFunc(step.Changes, created) {
			break
		}
	}
	return nil
}

// pending is nil for a Pod that has a node, or that only waits for its first turn.
func (s *Scene) pending(pod *v1.Pod, last *model.Step) *Pending {
	at := slices.IndexFunc(s.queue, func(q model.QueuedPod) bool { return q.Pod == model.RefOf(pod) })
	switch {
	case pod.Spec.NodeName != "":
		return nil
	case pod.Spec.SchedulerName != v1.DefaultSchedulerName:
		return &Pending{Lead: s.words.Rich("pending.otherScheduler", "name", pod.Spec.SchedulerName)}
	case at < 0:
		return nil
	case s.queue[at].State == model.Gated:
		return s.gated(pod)
	case s.queue[at].State == model.AtPermit:
		return &Pending{Lead: s.words.Rich("pending.permit", "node", s.queue[at].Node)}
	case last == nil || s.queue[at].State == model.Binding || s.Phase != model.WholeStep && last == s.step:
		return nil
	}
	now := s.cluster.Attempt(pod)
	p := diagnose(s.words, now)
	p.Message, p.Parts = last.Decision.Message, messageParts(s.words, last.Decision)
	if slices.Contains(s.queue[at].RefusedBy, "Gang") {
		p.Lead = s.words.Rich("pending.gang")
	} else if node := s.queue[at].Node; node != "" && now.Chosen < 0 {
		p.Lead = s.words.Rich("pending.nominated", "node", node)
	}
	return p
}

func (s *Scene) gated(pod *v1.Pod) *Pending {
	p := &Pending{Lead: s.words.Rich("pending.gated")}
	for _, gate := range pod.Spec.SchedulingGates {
		p.Actions = append(p.Actions, Action{
			Label:   s.words.Say("pending.ungate", "name", gate.Name),
			Command: patchCommand(pod, tree{"spec": tree{"schedulingGates": []tree{{"name": gate.Name, "$patch": "delete"}}}}),
		})
	}
	return p
}

// diagnose lists what stands in the way of an attempt, and the ways round it.
func diagnose(w words.Words, d *model.Decision) *Pending {
	switch {
	case d.Chosen >= 0:
		return &Pending{Lead: w.Rich("pending.wouldFit", "node", d.Nodes[d.Chosen])}
	case len(d.Nodes) == 0:
		return &Pending{Lead: w.Rich("pending.noNodes")}
	}
	p := &Pending{Lead: w.Rich("pending.lead")}
	p.Requests = findings(w, slices.DeleteFunc(d.Working.Requests(), func(f model.Finding) bool { return f.Key == "math.request" || f.Key == "math.request.none" }), "")
	var order []string
	nodes, lines, obstacles := map[string][]string{}, map[string][]Finding{}, d.Working.Obstacles()
	for _, name := range slices.SortedFunc(slices.Values(d.Nodes), byNodeName) {
		node, _ := slices.BinarySearch(d.Nodes, name)
		alike := asJSON(obstacles[node])
		if nodes[alike] = append(nodes[alike], name); len(nodes[alike]) == 1 {
			order, lines[alike] = append(order, alike), findings(w, obstacles[node], "")
		}
	}
	for _, alike := range order {
		p.Obstacles = append(p.Obstacles, Obstacles{listNodes(w, nodes[alike]), lines[alike]})
	}
	for _, found := range d.Working.Remedies() {
		remedy := Remedy{Result: w.Rich("pending.confirmed", "node", found.Node)}
		for _, fix := range found.Changes {
			change := Change{Sentence: w.Reason(fix.Reason)}
			if fix.Command != nil {
				change.Command = asJSON(fix.Command)
			}
			remedy.Changes = append(remedy.Changes, change)
		}
		p.Remedies = append(p.Remedies, remedy)
	}
	return p
}

func listNodes(w words.Words, names []string) string {
	const most = 8
	slices.SortFunc(names, byNodeName)
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " " + moreThings(w, len(names)-most)
	}
	return strings.Join(names, ", ")
}

// messageParts takes a FailedScheduling message apart, in its own order.
func messageParts(w words.Words, d *model.Decision) (parts []MessagePart) {
	add := func(preemption bool, reasonsOf func(node int) []string) {
		nodes, first := map[string][]string{}, len(parts)
		for node, name := range d.Nodes {
			for _, reason := range reasonsOf(node) {
				nodes[reason] = append(nodes[reason], name)
			}
		}
		for reason := range nodes {
			parts = append(parts, MessagePart{number(len(nodes[reason])) + " " + reason, listNodes(w, nodes[reason]), preemption})
		}
		slices.SortFunc(parts[first:], func(a, b MessagePart) int { return cmp.Compare(a.Text, b.Text) })
	}
	if d.Chosen >= 0 {
		return nil
	}
	add(false, func(node int) []string { return d.Refusals[node].Reasons })
	if p := d.Preemption; p != nil && p.Options != nil && p.Chosen < 0 {
		add(true, func(node int) []string { return p.Options[node].Reasons })
	}
	return parts
}
