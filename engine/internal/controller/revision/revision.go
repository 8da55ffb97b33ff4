// Package revision names Pod templates, and keeps those of StatefulSets and DaemonSets as ControllerRevisions.
// It is no actor, and writes no other kind.
package revision

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// History is the ControllerRevisions of one owner.
type History struct {
	// Latest has the owner's present template. It is nil if that could not be recorded.
	Latest *appsv1.ControllerRevision
	// Collisions counts the names that were found taken.
	Collisions int32

	owner model.Object
	// all are in the order of their numbers.
	all []*appsv1.ControllerRevision
}

// Read finds, and if need be adopts, an owner's revisions. collisions is from its status.
func Read(w *sim.World, owner model.Object, selector *metav1.LabelSelector, collisions *int32) *History {
	all := ownership.Claim(w, api.ControllerRevisions, owner, selector)
	slices.SortStableFunc(all, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	return &History{owner: owner, all: all, Collisions: *cmp.Or(collisions, new(int32))}
}

// Record makes template the latest revision: a new one, or an earlier one renumbered. hashLabel is where it carries its hash.
func (h *History) Record(w *sim.World, template *v1.PodTemplateSpec, hashLabel string) error {
	data, next := patchFor(template), int64(1)
	if len(h.all) > 0 {
		next = h.all[len(h.all)-1].Revision + 1
	}
	for i, known := range slices.Backward(h.all) {
		if !bytes.Equal(known.Data.Raw, data) {
			continue
		}
		if h.Latest = known; i < len(h.all)-1 {
			h.tell(w, model.Major, "reuse", next)
			h.Latest = api.ControllerRevisions.Update(w, known, func(r *appsv1.ControllerRevision) { r.Revision = next })
			h.all = append(slices.Delete(h.all, i, i+1), h.Latest)
		}
		return nil
	}
	if h.owner.GetDeletionTimestamp() != nil {
		return nil
	}
	return h.create(w, template, hashLabel, data, next)
}

func (h *History) create(w *sim.World, template *v1.PodTemplateSpec, hashLabel string, data []byte, number int64) error {
	const longestPrefix = 223
	for name := h.owner.GetName(); ; h.Collisions++ {
		hash := Hash(template, h.Collisions)
		created := &appsv1.ControllerRevision{Revision: number, Data: runtime.RawExtension{Raw: data}, ObjectMeta: metav1.ObjectMeta{
			Name: name[:min(len(name), longestPrefix)] + "-" + hash, Namespace: h.owner.GetNamespace(),
			Labels: labels.Merge(template.Labels, labels.Set{hashLabel: hash}), Annotations: maps.Clone(h.owner.GetAnnotations()),
			OwnerReferences: []metav1.OwnerReference{ownership.Reference(h.owner)},
		}}
		err := api.ControllerRevisions.Create(w, created)
		if err == nil {
			h.tell(w, model.Minor, "new", number)
			h.Latest, h.all = created, append(h.all, created)
		}
		if !apierrors.IsAlreadyExists(err) {
			return err
		}
		// One that a deleted namesake has left behind will do until it is collected.
		if existing := api.ControllerRevisions.Get(w, api.Key(created)); bytes.Equal(existing.Data.Raw, data) {
			h.Latest = existing
			return nil
		}
	}
}

func (h *History) tell(w *sim.World, weight model.Weight, key string, number int64) {
	w.Tell(weight, model.RefOf(h.owner), "revision."+key, "name", h.owner.GetName(), "revision", sim.Number(number))
}

// Template is the template of the revision of that name, or nil if there is none that can be read.
func (h *History) Template(name string) *v1.PodTemplateSpec {
	var owner struct {
		Spec struct{ Template *v1.PodTemplateSpec }
	}
	for _, known := range h.all {
		if known.Name == name && json.Unmarshal(known.Data.Raw, &owner) == nil {
			return owner.Spec.Template
		}
	}
	return nil
}

// Prune deletes the oldest revisions that are not in use, until at most limit of those are left. A negative limit keeps all.
func (h *History) Prune(w *sim.World, limit int32, inUse func(*appsv1.ControllerRevision) bool) {
	if limit < 0 || len(h.all) <= int(limit) {
		return
	}
	idle := slices.DeleteFunc(slices.Clone(h.all), func(r *appsv1.ControllerRevision) bool {
		return r == h.Latest || r.DeletionTimestamp != nil || inUse(r)
	})
	for _, old := range idle[:max(len(idle)-int(limit), 0)] {
		h.tell(w, model.Minor, "prune", old.Revision)
		_ = api.ControllerRevisions.Delete(w, api.Key(old), api.Deletion{}) // it was listed in this step
	}
}

// patchFor is the patch that puts a template back. kubectl rollout undo compares it byte for byte with one of its own, whose keys are sorted.
func patchFor(template *v1.PodTemplateSpec) []byte {
	var tree map[string]any
	encoded, _ := json.Marshal(template) // API types always encode
	_ = json.Unmarshal(encoded, &tree)
	tree["$patch"] = "replace"
	patch, _ := json.Marshal(map[string]any{"spec": map[string]any{"template": tree}})
	return patch
}
