package view

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubestep/kubestep/engine/model"
)

// Nodes is the area of the node cards, each of which is a part of its own.
type Nodes struct {
	IDs     []string
	Density Density
	// Add and AddControlPlane are the commands that add one.
	Add, AddControlPlane string
}

// Node is a node's card.
type Node struct {
	ID      string
	Target  string
	Name    string
	Zone    string
	Status  Badge
	Faults  string
	Lit     bool
	Off     bool
	PowerOn Action
	// Cut is set while it runs with no link to the control plane.
	Cut     bool
	Bars    []Bar
	Taints  []string
	Verdict *Verdict
	Drain   *Drain

	Density  Density
	Pods     []Pod
	Promises []Promise
	Invite   bool

	Kubelet Actor
	Stages  []Stage
	Silence string
	Timer   *Timer
}

// Bar shows how much of a resource is requested and how much is used, in percent.
type Bar struct {
	Label           string
	Text            string
	Tip             string
	Requested, Used int
}

// Stage is one of the things that the kubelet does to start a Pod, or the scheduler to place one.
type Stage struct {
	Label string
	Done  bool
	Now   bool
}

// Nodes lays out the nodes, and any that Pods name and that do not exist.
func (s *Scene) Nodes() (Nodes, []Node) {
	byName := map[string]*v1.Node{}
	for name := range s.podsByNode {
		if name != "" {
			byName[name] = nil
		}
	}
	for _, object := range s.cluster.List("Node", "") {
		byName[object.GetName()] = object.(*v1.Node)
	}
	area := Nodes{Density: s.density(), Add: s.addNodeCommand(), AddControlPlane: s.addControlPlaneCommand()}
	names := slices.SortedFunc(maps.Keys(byName), byNodeName)
	var cards []Node
	for i, name := range names {
		card := s.node(name, byName[name], area.Density)
		card.Invite = i == len(names)-1 && !s.concealed && s.step == nil && len(card.Pods) == 0 && len(names) <= 4
		area.IDs, cards = append(area.IDs, card.ID), append(cards, card)
	}
	return area, cards
}

// density is the most room that the Pods on nodes can have. The browser, which knows its window, may give them less.
func (s *Scene) density() Density {
	nodes, crowd := len(s.cluster.List("Node", "")), 0
	for name, pods := range s.podsByNode {
		if name != "" {
			crowd = max(crowd, len(shown(s, pods)))
		}
	}
	switch {
	case crowd > 8 || nodes > 9 || crowd > 4 && nodes > 5:
		return Dots
	case crowd > 4 || crowd > 2 && nodes > 4:
		return Rows
	case crowd > 3 || nodes > 4:
		return Cards
	}
	return Roomy
}

// byNodeName has shorter names first, which puts node-2 before node-10.
func byNodeName(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

func (s *Scene) node(name string, node *v1.Node, density Density) Node {
	ref, machine := nodeRef(name), s.machine(name)
	poweredOff := slices.IndexFunc(s.faults[ref], func(fault model.ActiveFault) bool { return fault.Name == "power-off" || fault.Nodes != nil })
	card := Node{
		ID: "node-" + name, Target: ref.String(), Name: name, Density: density, Timer: s.timer(ref),
		Lit: s.attention[ref] == Lit || s.step != nil && s.step.Actor.Node == name, Off: poweredOff >= 0,
		Kubelet: s.actor(model.Actor{Name: model.Kubelet, Node: name}), Stages: s.kubeletStages(name),
		Status: Badge{Text: s.words.Say("node.missing"), Tone: Leaving}, Faults: s.faultsOf(ref),
	}
	pods := s.podsByNode[name]
	for _, pod := range shown(s, pods) {
		card.Pods = append(card.Pods, s.pod(pod, density))
	}
	for _, pod := range shown(s, s.strays[name]) {
		card.Pods = append(card.Pods, s.stray(pod, density))
	}
	switch card.Cut = machine.CutOff && !card.Off; {
	case card.Off:
		fault := s.activeFault(s.faults[ref][poweredOff])
		card.PowerOn, card.Silence = Action{Label: fault.Cure, Command: fault.Command}, s.words.Say("node.silentNow")
	case card.Kubelet.Stopped:
		card.Silence = s.words.Say("node.kubeletStopped")
	case card.Cut:
		card.Silence = s.words.Say("node.cutOff")
	case machine.Powered && s.cluster.APIStopped():
		card.Silence = s.words.Say("node.noAPI")
	case machine.Powered && !machine.KubeletUp:
		card.Silence = s.words.Say("node.booting")
	}
	if node == nil {
		return card
	}
	card.Zone, card.Status, card.Verdict = node.Labels[v1.LabelTopologyZone], s.nodeStatus(node), s.verdict(name)
	reserved, promises := s.promises(name)
	pods, card.Promises = slices.Concat(pods, reserved), promises
	card.Bars = s.bars(node, pods, machine)
	card.Taints, card.Drain = taintsOf(node), s.drain(node)
	return card
}

var ownTaintPrefix = regexp.MustCompile(`^node(-role)?\.kubernetes\.io/`)

// taintsOf lists a node's taints in short, with those that differ only in their effect as one.
func taintsOf(node *v1.Node) []string {
	var taints []string
	for _, taint := range node.Spec.Taints {
		name, effect, _ := strings.Cut(ownTaintPrefix.ReplaceAllString(taint.ToString(), ""), ":")
		if at := slices.IndexFunc(taints, func(listed string) bool { return strings.HasPrefix(listed, name+":") }); at >= 0 {
			taints[at] += "+" + effect
		} else {
			taints = append(taints, name+":"+effect)
		}
	}
	return taints
}

func (s *Scene) nodeStatus(node *v1.Node) Badge {
	if slices.ContainsFunc(node.Status.Conditions, func(c v1.NodeCondition) bool { return c.Type == v1.NodeReady && c.Status == v1.ConditionTrue }) {
		if node.Spec.Unschedulable {
			return Badge{Text: "SchedulingDisabled", Tone: Waiting, Tip: s.words.Say("status.SchedulingDisabled")}
		}
		return Badge{Text: "Ready", Tone: Good, Tip: s.words.Say("status.Ready")}
	}
	return Badge{Text: "NotReady", Tone: Bad, Tip: s.words.Say("status.NotReady")}
}

func (s *Scene) bars(node *v1.Node, pods []*v1.Pod, machine model.Machine) []Bar {
	var cpu, memory float64
	for _, pod := range pods {
		if !hasEnded(pod) {
			requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
			cpu, memory = cpu+requests.Cpu().AsApproximateFloat64(), memory+requests.Memory().AsApproximateFloat64()
		}
	}
	const milli, mebi = 1e-3, 1 << 20
	allocatable := node.Status.Allocatable
	return []Bar{
		s.bar("node.cpu", "m", cpu/milli, float64(machine.CPU), allocatable.Cpu().AsApproximateFloat64()/milli),
		s.bar("node.memory", "Mi", memory/mebi, float64(machine.Memory)/mebi, allocatable.Memory().AsApproximateFloat64()/mebi),
	}
}

func (s *Scene) bar(label, unit string, requested, used, allocatable float64) Bar {
	percent := func(amount float64) int { return int(min(100*amount/max(allocatable, 1), 999)) }
	text := func(amount float64) string { return fmt.Sprintf("%.0f%s", amount, unit) }
	bar := Bar{
		Label: s.words.Say(label), Text: s.words.Say("node.requested", "percent", number(percent(requested))),
		Tip:       s.words.Say("node.bar.tip", "requested", text(requested), "allocatable", text(allocatable), "used", text(used)),
		Requested: min(percent(requested), 100), Used: min(percent(used), 100),
	}
	if used > 0 {
		bar.Used = max(bar.Used, 1)
	}
	return bar
}

var startStages = []string{"sandbox", "pull", "start", "probe"}

// kubeletStages shows how far a kubelet has come with the Pod being told of, or else with the first that it is starting.
func (s *Scene) kubeletStages(node string) []Stage {
	current := -1
	for _, pod := range s.podsByNode[node] {
		for _, wait := range s.waits[model.RefOf(pod)] {
			if at := slices.Index(startStages, wait.For); at >= 0 && (current < 0 || s.attention[model.RefOf(pod)] == Lit) {
				current = at
			}
		}
	}
	if current < 0 {
		return nil
	}
	stages := make([]Stage, len(startStages))
	for i, name := range startStages {
		stages[i] = Stage{Label: s.words.Say("stage." + name), Done: i < current, Now: i == current}
	}
	return stages
}
