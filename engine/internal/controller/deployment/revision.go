package deployment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/controller/revision"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	historyAnnotation  = "deployment.kubernetes.io/revision-history"
	hashLabel          = appsv1.DefaultDeploymentUniqueLabelKey
	createRetry        = 30 * model.Second
)

func revisionOf(set *appsv1.ReplicaSet) int {
	number, _ := strconv.Atoi(set.Annotations[revisionAnnotation])
	return number
}

func (r *rollout) hasTemplate(set *appsv1.ReplicaSet) bool {
	asked := comparison{deployment: r.d.UID, generation: r.d.Generation, set: set.UID, setGeneration: set.Generation}
	last := comparisons.At(r.w, api.Key(set))
	if asked.same = last.same; asked != last {
		asked.same = sameTemplate(set.Spec.Template, r.d.Spec.Template)
		comparisons.Set(r.w, api.Key(set), asked)
	}
	return asked.same
}

// comparison is whether a set had a Deployment's template, which holds until either has a new generation.
type comparison struct {
	deployment, set           types.UID
	generation, setGeneration int64
	same                      bool
}

// comparisons holds the latest for each set, as a Deployment syncs again for every Pod that turns ready.
var comparisons = sim.NewTable[comparison]()

func sameTemplate(theirs, ours v1.PodTemplateSpec) bool {
	theirs.Labels, ours.Labels = merged(theirs.Labels, map[string]string{hashLabel: ""}), merged(ours.Labels, map[string]string{hashLabel: ""})
	return equality.Semantic.DeepEqual(theirs, ours)
}

func (r *rollout) nextRevision() int {
	highest := 0
	for i, set := range r.sets {
		if i != r.current {
			highest = max(highest, revisionOf(set))
		}
	}
	return highest + 1
}

// inherited are the Deployment's annotations that its current set carries too.
func (r *rollout) inherited() map[string]string {
	annotations := merged(r.d.Annotations)
	for _, own := range []string{v1.LastAppliedConfigAnnotation, revisionAnnotation, historyAnnotation, desiredAnnotation, ceilingAnnotation} {
		delete(annotations, own)
	}
	return annotations
}

// refreshCurrent makes the set that has the template the newest revision, as after going back to an old template.
func (r *rollout) refreshCurrent() {
	if r.current < 0 {
		return
	}
	set := r.sets[r.current]
	annotations := merged(set.Annotations, r.inherited())
	if old, next := revisionOf(set), r.nextRevision(); old < next {
		r.tell(model.Major, "reuse", "set", set.Name, "revision", sim.Number(next))
		if annotations[revisionAnnotation] = sim.Number(next); old > 0 {
			annotations[historyAnnotation] = strings.TrimPrefix(annotations[historyAnnotation]+","+sim.Number(old), ",")
		}
	}
	if retimed := set.Spec.MinReadySeconds != r.d.Spec.MinReadySeconds; retimed || !maps.Equal(annotations, set.Annotations) {
		r.tell(model.Minor, "annotate", "set", set.Name)
		r.sets[r.current] = api.ReplicaSets.Update(r.w, set, func(next *appsv1.ReplicaSet) {
			if next.Annotations = annotations; retimed {
				next.Spec.MinReadySeconds = r.d.Spec.MinReadySeconds
				next.Generation++
			}
		})
	}
	if r.condition(appsv1.DeploymentProgressing) == nil {
		r.setProgress(v1.ConditionTrue, "FoundNewReplicaSet", fmt.Sprintf("Found new replica set %q", set.Name))
	}
}

func (r *rollout) createCurrent(replicas int) {
	set := r.newSet(replicas)
	err := api.ReplicaSets.Create(r.w, set)
	for apierrors.IsAlreadyExists(err) {
		r.status.CollisionCount = new(r.collisions() + 1)
		set = r.newSet(replicas)
		err = api.ReplicaSets.Create(r.w, set)
	}
	if err != nil {
		message := fmt.Sprintf("Failed to create new replica set %q: %v", set.Name, err)
		if r.setProgress(v1.ConditionFalse, "ReplicaSetCreateError", message) {
			r.tell(model.Major, "refused", "error", err.Error())
		}
		events.Warn(r.w, r.d, "ReplicaSetCreateError", message)
		r.w.Arm(sim.Work{Actor: self, Key: api.Key(r.d), Purpose: "retry"}, r.w.Now()+createRetry)
		return
	}
	key := "firstSet"
	if len(r.sets) > 0 {
		key = "newSet"
	}
	r.tell(model.Major, key, "set", set.Name, "to", sim.Number(replicas))
	r.current, r.sets = len(r.sets), append(r.sets, set)
	if replicas > 0 {
		r.announceScale(set.Name, 0, replicas)
	}
	r.setProgress(v1.ConditionTrue, "NewReplicaSetCreated", fmt.Sprintf("Created new replica set %q", set.Name))
}

func (r *rollout) collisions() int32 { return *cmp.Or(r.status.CollisionCount, new(int32)) }

func (r *rollout) newSet(replicas int) *appsv1.ReplicaSet {
	hash := revision.Hash(&r.d.Spec.Template, r.collisions())
	template, selector := r.d.Spec.Template.DeepCopy(), r.d.Spec.Selector.DeepCopy()
	template.Labels = merged(template.Labels, map[string]string{hashLabel: hash})
	selector.MatchLabels = merged(selector.MatchLabels, map[string]string{hashLabel: hash})
	const longestName = 253
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: r.d.Name[:min(len(r.d.Name), longestName-len(hash)-1)] + "-" + hash, Namespace: r.d.Namespace, Labels: template.Labels,
			Annotations:     merged(r.inherited(), r.sizeAnnotations(), map[string]string{revisionAnnotation: sim.Number(r.nextRevision())}),
			OwnerReferences: []metav1.OwnerReference{ownership.Reference(r.d)},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(replicas)), MinReadySeconds: r.d.Spec.MinReadySeconds, Selector: selector, Template: *template},
	}
}

// pruneHistory deletes the oldest empty sets beyond revisionHistoryLimit.
func (r *rollout) pruneHistory() {
	var old []*appsv1.ReplicaSet
	for i, set := range r.sets {
		if i != r.current && set.DeletionTimestamp == nil {
			old = append(old, set)
		}
	}
	slices.SortStableFunc(old, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(revisionOf(a), revisionOf(b)) })
	for _, set := range old[:max(len(old)-int(*r.d.Spec.RevisionHistoryLimit), 0)] {
		if size(set) == 0 && set.Status.Replicas == 0 && set.Status.ObservedGeneration >= set.Generation {
			r.tell(model.Minor, "prune", "set", set.Name)
			_ = api.ReplicaSets.Delete(r.w, api.Key(set), api.Deletion{}) // it was listed in this step
		}
	}
}
