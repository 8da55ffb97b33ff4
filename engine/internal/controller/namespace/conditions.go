package namespace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// remains counts what is still in a namespace, by kind and by finalizer.
type remains struct{ kinds, finalizers map[string]int }

func remainsOf(w *sim.World, namespace string, kinds []api.Kind) remains {
	left := remains{kinds: map[string]int{}, finalizers: map[string]int{}}
	for _, kind := range kinds {
		for _, object := range kind.Objects(w, namespace) {
			left.kinds[kind.Resource().Plural+"."+kind.Resource().Group]++
			for _, finalizer := range object.GetFinalizers() {
				left.finalizers[finalizer]++
			}
		}
	}
	return left
}

func (r remains) conditions() []v1.NamespaceCondition {
	fine := func(kind v1.NamespaceConditionType, reason, message string) v1.NamespaceCondition {
		return v1.NamespaceCondition{Type: kind, Status: v1.ConditionFalse, Reason: reason, Message: message}
	}
	content := fine(v1.NamespaceContentRemaining, "ContentRemoved", "All content successfully removed")
	if len(r.kinds) > 0 {
		content.Status, content.Reason = v1.ConditionTrue, "SomeResourcesRemain"
		content.Message = "Some resources are remaining: " + instances(r.kinds, "has")
	}
	finalizers := fine(v1.NamespaceFinalizersRemaining, "ContentHasNoFinalizers", "All content-preserving finalizers finished")
	if len(r.finalizers) > 0 {
		finalizers.Status, finalizers.Reason = v1.ConditionTrue, "SomeFinalizersRemain"
		finalizers.Message = "Some content in the namespace has finalizers remaining: " + instances(r.finalizers, "in")
	}
	return []v1.NamespaceCondition{
		fine(v1.NamespaceDeletionDiscoveryFailure, "ResourcesDiscovered", "All resources successfully discovered"),
		fine(v1.NamespaceDeletionGVParsingFailure, "ParsedGroupVersions", "All legacy kube types successfully parsed"),
		fine(v1.NamespaceDeletionContentFailure, "ContentDeleted", "All content successfully deleted, may be waiting on finalization"),
		content, finalizers,
	}
}

func instances(counts map[string]int, word string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %s %d resource instances", name, word, counts[name]))
	}
	return strings.Join(parts, ", ")
}

// report writes what remains into the namespace's conditions, and returns the namespace as stored.
func report(w *sim.World, namespace *v1.Namespace, left remains) *v1.Namespace {
	conditions, old := left.conditions(), namespace.Status.Conditions
	for i := range conditions {
		if conditions[i].LastTransitionTime = api.Now(w); i < len(old) && old[i].Status == conditions[i].Status {
			conditions[i].LastTransitionTime = old[i].LastTransitionTime
		}
	}
	if slices.Equal(conditions, old) {
		return namespace
	}
	tell(w, model.Minor, namespace, "status")
	return api.Namespaces.Update(w, namespace, func(next *v1.Namespace) { next.Status.Conditions = conditions })
}
