package view

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Controllers is the controller manager's card: the workloads, and the loops that look after them.
type Controllers struct {
	Lit       bool
	Workloads []Workload
	// Scalers are the autoscalers of no workload that is drawn.
	Scalers []Scaler
	Actors  []Actor
}

// Workload is a Deployment with its ReplicaSets, a ReplicaSet that stands alone, or a kind that has a Picture.
type Workload struct {
	ID, Target string
	Kind, Name string
	// Namespace is set while the picture mixes several, and Selects for whatever has a selector.
	Namespace, Selects string
	Badge              *Badge
	Attention          Attention
	Wants              words.Sentence
	Ready              words.Sentence
	Settled            bool
	Stuck              bool
	Timer              *Timer
	Fewer, More        string
	Scalers            []Scaler
	Sets               []Set
	Picture            *Picture
	// Planned is set for one that the script is about to create.
	Planned string
}

// FoldedColour is the colour of a workload whose one ReplicaSet has no news, and whose rows may so become one. Any other has 0.
func (w Workload) FoldedColour() int {
	if len(w.Sets) != 1 || w.Badge != nil || w.Stuck || w.Timer != nil {
		return 0
	}
	return w.Sets[0].Colour
}

// Set is a ReplicaSet's row.
type Set struct {
	Target    string
	Name      string
	Image     string
	Colour    int
	Attention Attention
	// Pips has one of "ready", "present" and "missing" for each Pod, unless there are so many that Count stands in.
	Pips  []string
	Count string
}

var (
	controllers = []string{model.NodeLifecycle, model.TaintEviction, model.GarbageCollector}
	// These have work so rarely that they show only then.
	occasionalControllers = []string{
		model.VolumeController, model.EphemeralVolumes, model.AttachDetach, model.DiskDriver, model.EndpointSlices,
		model.TTLController, model.PodCollector, model.DisruptionController, model.NamespaceController, model.StorageProtection, model.QuotaController,
		model.MetricsServer,
	}
)

// Controllers works out the controller manager's card.
func (s *Scene) Controllers() Controllers {
	var card Controllers
	all, needed := s.workloadControllers()
	for _, name := range slices.Concat(all, controllers, occasionalControllers) {
		chip := s.actor(model.Actor{Name: name})
		card.Lit = card.Lit || chip.Acting
		if needed[name] || slices.Contains(controllers, name) || chip.Acting || chip.Stopped {
			card.Actors = append(card.Actors, chip)
		}
	}
	card.Actors = oneLineOf(card.Actors)
	drawn := map[*appsv1.ReplicaSet]bool{}
	for _, d := range shown(s, byArrival[*appsv1.Deployment](s.cluster, "Deployment")) {
		owned := slices.DeleteFunc(slices.Clone(s.sets), func(set *appsv1.ReplicaSet) bool { return controllerOf(set) != d.UID })
		workload := s.workload(d, *d.Spec.Replicas, owned)
		workload.Stuck = slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
			return c.Type == appsv1.DeploymentProgressing && c.Status == v1.ConditionFalse
		})
		card.Workloads = append(card.Workloads, workload)
		for _, set := range owned {
			drawn[set] = true
		}
	}
	for _, set := range shown(s, s.sets) {
		if !drawn[set] {
			card.Workloads = append(card.Workloads, s.workload(set, *set.Spec.Replicas, []*appsv1.ReplicaSet{set}))
		}
	}
	for _, object := range shown(s, slices.Concat(s.pictured, byArrival[model.Object](s.cluster, "PodDisruptionBudget"))) {
		card.Workloads = append(card.Workloads, s.picturedWorkload(object, cardTiles))
	}
	card.Scalers = s.attachScalers(card.Workloads)
	if planned := s.upcomingDeployment(); planned != nil {
		card.Workloads = append(card.Workloads, Workload{
			ID: "planned", Kind: "Deployment", Name: planned.name, Planned: s.words.Say("plane.upcoming"),
			Wants: s.words.Rich("plane.wants", "wanted", number(planned.replicas)),
			Sets:  []Set{{Image: planned.image, Colour: 1, Pips: pips(int(planned.replicas), 0, 0)}},
		})
	}
	return card
}

// oneLineOf drops idle chips from the end until the rest fit on a line, so that the card keeps its height as controllers take turns.
func oneLineOf(chips []Actor) []Actor {
	const room, padding = 54, 3                                                                                  // in letters
	lengthOf := func(chip Actor) int { return padding + (len(chip.Label)+utf8.RuneCountInString(chip.Label))/2 } // a Chinese character is two
	length := 0
	for _, chip := range chips {
		length += lengthOf(chip)
	}
	for i := len(chips) - 1; i >= 0 && length > room; i-- {
		if !chips[i].Acting && !chips[i].Stopped {
			length -= lengthOf(chips[i])
			chips = slices.Delete(chips, i, i+1)
		}
	}
	return chips
}

// workloadControllers lists the controllers of workloads, and says which have any. An empty cluster shows those of a Deployment.
func (s *Scene) workloadControllers() (all []string, needed map[string]bool) {
	usual := len(s.sets) > 0 || len(s.pictured) == 0 || len(s.cluster.List("Deployment", "")) > 0
	all = []string{model.DeploymentController, model.ReplicaSetController}
	needed = map[string]bool{model.DeploymentController: usual, model.ReplicaSetController: usual}
	for _, entry := range pictured {
		all, needed[entry.controller] = append(all, entry.controller), len(s.cluster.List(entry.kind, "")) > 0
	}
	needed[model.JobController] = needed[model.JobController] || needed[model.CronJobController]
	needed[model.Autoscaler] = len(s.cluster.List(autoscalerKind, "")) > 0
	return append(all, model.Autoscaler), needed
}

// heading is what the first row has for every kind.
func (s *Scene) heading(object model.Object) Workload {
	ref := model.RefOf(object)
	w := Workload{
		ID: "workload-" + string(object.GetUID()), Target: ref.String(), Kind: ref.Kind, Name: ref.Name, Attention: s.attention[ref],
		Namespace: s.namespaceTag(object), Badge: cmp.Or(s.terminating(object), s.pausedBadge(object)),
	}
	if selectorOf(object) != nil {
		w.Selects = w.Target
	}
	return w
}

func (s *Scene) workload(object model.Object, wanted int32, sets []*appsv1.ReplicaSet) Workload {
	ref, workload := model.RefOf(object), s.heading(object)
	workload.Wants, workload.More = s.words.Rich("plane.wants", "wanted", number(wanted)), scaleCommand(ref, wanted+1)
	if wanted > 0 {
		workload.Fewer = scaleCommand(ref, wanted-1)
	}
	// The deadline is news only once a rollout is under way; a first one has nothing to fall back on.
	if len(sets) > 1 {
		workload.Timer = s.timer(ref)
	}
	ready, rowsLeft := 0, 2-len(slices.DeleteFunc(slices.Clone(sets), func(set *appsv1.ReplicaSet) bool { return !s.inUse(set) }))
	for _, set := range slices.Backward(sets) {
		row, readyHere := s.set(set, object.GetName())
		if ready += readyHere; !s.inUse(set) {
			if rowsLeft--; rowsLeft < 0 {
				continue
			}
		}
		workload.Sets = slices.Insert(workload.Sets, 0, row)
	}
	workload.Ready, workload.Settled = s.words.Rich("plane.ready", "ready", number(ready)), ready == int(wanted)
	return workload
}

func (s *Scene) inUse(set *appsv1.ReplicaSet) bool {
	return *set.Spec.Replicas > 0 || len(s.podsByOwner[set.UID]) > 0 || s.attention[model.RefOf(set)] == Lit
}

func (s *Scene) set(set *appsv1.ReplicaSet, owner string) (row Set, ready int) {
	present := 0
	for _, pod := range s.podsByOwner[set.UID] {
		if pod.DeletionTimestamp == nil && !hasEnded(pod) {
			if present++; conditionOf(pod, v1.PodReady) == v1.ConditionTrue {
				ready++
			}
		}
	}
	ref, wanted := model.RefOf(set), int(*set.Spec.Replicas)
	row = Set{
		Target: ref.String(), Image: words.ShortImages(imagesOf(&set.Spec.Template.Spec)),
		Colour: s.colours[set.UID], Attention: s.attention[ref], Pips: pips(wanted, present, ready),
	}
	if hash, owned := strings.CutPrefix(set.Name, owner+"-"); owned {
		row.Name = hash
	}
	if row.Pips == nil {
		row.Count = number(ready) + "/" + number(wanted)
	}
	return row, ready
}

func pips(wanted, present, ready int) []string {
	const most = 8
	if max(wanted, present) > most {
		return nil
	}
	var pips []string
	for i := range max(wanted, present) {
		switch {
		case i < ready:
			pips = append(pips, "ready")
		case i < present:
			pips = append(pips, "present")
		default:
			pips = append(pips, "missing")
		}
	}
	return pips
}

func imagesOf(spec *v1.PodSpec) string {
	images := make([]string, len(spec.Containers))
	for i, container := range spec.Containers {
		images[i] = container.Image
	}
	return strings.Join(images, ", ")
}
