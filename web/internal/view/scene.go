// Package view works out what the page shows. Its models are finished data in the viewer's language,
// comparable with reflect.DeepEqual, so that only what has changed is rendered again.
// It reads a history and never moves it, and writes no HTML.
package view

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/words"
)

// State is a lab as the page needs to know it.
type State struct {
	History *engine.History
	// Script holds the commands that the scenario gives by itself.
	Script []model.Entry
	// Phase is how much is shown of the latest step.
	Phase model.Phase
	// AllPhases is set when Step stops at every phase of scheduling.
	AllPhases bool
	Playing   bool
	// Speed is simulated time over real time, or 0 for the pace of a story.
	Speed float64
	// Opening is set until the viewer has moved from where the scenario begins.
	Opening bool
	// AtRest is set when Step has found nothing more to show.
	AtRest bool
	// Differs is set for a lab that this engine replays differently.
	Differs bool
	// Namespace is the one that the viewer has chosen to see, or "" for all.
	Namespace string
	// Scenario has the lab's breakpoints and lesson, and Met says which conditions of the present beat hold.
	Scenario scenarios.Scenario
	Met      []bool
	// Hit is the breakpoint that has stopped the lab here, and HitBy the step that met it.
	Hit   *model.Breakpoint
	HitBy *model.Step
}

// Scene is one look at a lab, from which every part of the page is made.
type Scene struct {
	State
	language string
	// concealed is set while a challenge is unsolved.
	concealed bool
	words     words.Words
	cluster   *engine.Cluster
	// step is the one that the page is telling of, or nil.
	step *model.Step

	podsByNode  map[string][]*v1.Pod
	podsByOwner map[types.UID][]*v1.Pod
	sets        []*appsv1.ReplicaSet
	jobs        []*batchv1.Job
	// pictured are the workloads that are drawn as a Picture, apart from the Jobs of CronJobs.
	pictured  []model.Object
	colours   map[types.UID]int
	waits     map[model.Ref][]model.Wait
	faults    map[model.Ref][]model.ActiveFault
	queued    map[model.Actor]int
	attention map[model.Ref]Attention
	// queue is the scheduler's, and promised holds those of its Pods that have room reserved or nominated, by node.
	queue    []model.QueuedPod
	promised map[string][]model.QueuedPod
	// strays run on a node and are not in the API. unreported are Pods as a kubelet has them that cannot tell the API.
	strays     map[string][]*v1.Pod
	unreported map[types.UID]*v1.Pod
	// namespaces are the choices of the filter, and namespace the one that is in force.
	namespaces []string
	namespace  string

	flows []model.Flow
	// endpointSlices has those of each Service, once they are asked for.
	endpointSlices map[model.Ref][]*discoveryv1.EndpointSlice
}

const versionColours = 6

// NewScene looks at a lab.
func NewScene(language string, state State) *Scene {
	cluster := state.History.Cluster()
	s := &Scene{
		State: state, language: language, concealed: state.Scenario.Concealed(), words: words.In(language), cluster: cluster, queued: cluster.Queued(), flows: cluster.Flows(),
		podsByNode: map[string][]*v1.Pod{}, podsByOwner: map[types.UID][]*v1.Pod{}, colours: map[types.UID]int{},
		waits: map[model.Ref][]model.Wait{}, faults: map[model.Ref][]model.ActiveFault{}, attention: map[model.Ref]Attention{},
	}
	if state.HitBy != nil && state.HitBy.Weight != model.Routine {
		s.tellOf(state.HitBy)
	} else if !state.Opening && !state.AtRest {
		s.tellOf(state.History.LastMajor(cluster.Now()))
	}
	for _, pod := range byArrival[*v1.Pod](cluster, "Pod") {
		pod = s.asShown(pod)
		s.podsByNode[pod.Spec.NodeName] = append(s.podsByNode[pod.Spec.NodeName], pod)
		s.podsByOwner[controllerOf(pod)] = append(s.podsByOwner[controllerOf(pod)], pod)
	}
	s.sets = byArrival[*appsv1.ReplicaSet](cluster, "ReplicaSet")
	s.readWorkloads()
	s.readNamespaces()
	for _, wait := range cluster.Waits() {
		s.waits[wait.Subject] = append(s.waits[wait.Subject], wait)
	}
	for _, fault := range cluster.ActiveFaults() {
		s.faults[fault.Target] = append(s.faults[fault.Target], fault)
		for _, node := range fault.Nodes {
			s.faults[nodeRef(node)] = append(s.faults[nodeRef(node)], fault)
		}
	}
	s.readQueue()
	s.readKubelets()
	if s.concealed {
		s.conceal()
	}
	return s
}

func (s *Scene) tellOf(step *model.Step) {
	if s.step = step; step == nil {
		return
	}
	for _, ref := range step.Saw {
		s.attention[ref] = Seen
	}
	s.attention[step.Subject] = Lit
	for _, change := range step.Changes {
		s.attention[change.Ref] = Lit
	}
}

// Attention is what the step being told of had to do with an object.
type Attention string

// An object that the step read is Seen; one that it was about, or wrote, is Lit.
const (
	Seen Attention = "seen"
	Lit  Attention = "lit"
)

// byArrival lists the objects of a kind, the earliest first, so that things keep their places as others come.
func byArrival[T model.Object](cluster *engine.Cluster, kind string) []T {
	var objects []T
	arrivals := map[types.UID]uint64{}
	for _, object := range cluster.List(kind, "") {
		objects, arrivals[object.GetUID()] = append(objects, object.(T)), cluster.Arrival(object)
	}
	slices.SortFunc(objects, func(a, b T) int { return cmp.Compare(arrivals[a.GetUID()], arrivals[b.GetUID()]) })
	return objects
}

func controllerOf(object metav1.Object) types.UID {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return owner.UID
	}
	return ""
}

func nodeRef(name string) model.Ref { return model.Ref{Kind: "Node", Name: name} }

func (s *Scene) isActing(actor model.Actor) bool { return s.step != nil && s.step.Actor == actor }

// decision is the scheduling cycle being told of, or nil.
func (s *Scene) decision() *model.Decision {
	if s.step == nil {
		return nil
	}
	return s.step.Decision
}
