package api

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	versionTotal = "version"
	objectTotal  = "objects"
)

var totals = sim.NewTable[uint64]()

// Version is the resource version of the latest write.
func Version(w *sim.World) uint64 { return totals.At(w, versionTotal) }

// skippedVersions holds, for each gap, the versions on either side of it.
var skippedVersions = sim.NewTable[[2]uint64]()

// SkipVersions moves the resource version on to floor, past those that an abandoned future used.
func SkipVersions(w *sim.World, floor uint64) {
	if last := Version(w); last < floor {
		skippedVersions.Set(w, strconv.FormatUint(last, 10), [2]uint64{last, floor})
		totals.Set(w, versionTotal, floor)
	}
}

// CheckVersion refuses, with 410, a resource version that is not in this cluster's past.
func CheckVersion(w *sim.World, version uint64) error {
	abandoned := version > Version(w)
	for _, gap := range skippedVersions.Scan(w, "") {
		abandoned = abandoned || gap[0] < version && version < gap[1]
	}
	if abandoned {
		return apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", version, Version(w)))
	}
	return nil
}

// objectCount counts the stored objects, apart from Events.
func objectCount(w *sim.World) int { return int(totals.At(w, objectTotal)) }

// Now is the present as API objects give it, in whole seconds.
func Now(w *sim.World) metav1.Time { return Stamp(w.Now()) }

// Stamp is t as API objects give it, in whole seconds.
func Stamp(t model.Time) metav1.Time { return metav1.NewTime(t.Stamp().Truncate(time.Second)) }

// identify fills in the metadata that the server owns.
func (k *Of[T]) identify(w *sim.World, object T) {
	object.GetObjectKind().SetGroupVersionKind(k.resource.GroupVersionKind)
	identity := k.resource.Kind + "/" + Key(object)
	generated := object.GetName() == "" && object.GetGenerateName() != ""
	if generated {
		identity += "*" + object.GetGenerateName()
	}
	count := sim.Number(w.Count(identity))
	if generated {
		const longestPrefix = 58
		prefix := object.GetGenerateName()[:min(len(object.GetGenerateName()), longestPrefix)]
		object.SetName(prefix + w.Suffix("name", identity, count))
		for k.rows.Has(w, Key(object)) {
			count = sim.Number(w.Count(identity))
			object.SetName(prefix + w.Suffix("name", identity, count))
		}
	}
	object.SetUID(types.UID(w.UUID("uid", identity, count)))
	object.SetCreationTimestamp(Now(w))
	object.SetDeletionTimestamp(nil)
	object.SetDeletionGracePeriodSeconds(nil)
}

// Update stores a shallow copy of object that change has altered, and returns it.
// It is for actors, which are trusted: nothing is validated. change must replace, not edit, maps and slices.
func (k *Of[T]) Update(w *sim.World, object T, change func(T)) T {
	next := k.shallowCopy(object)
	change(next)
	k.put(w, next)
	return next
}

// Edit is Update for callers that do not know the kind.
func (k *Of[T]) Edit(w *sim.World, object model.Object, change func(model.Object)) {
	k.Update(w, object.(T), func(next T) { change(next) })
}

// put stores object under a new version, or removes it if nothing holds up its deletion any more.
func (k *Of[T]) put(w *sim.World, object T) {
	key := Key(object)
	due := object.GetDeletionTimestamp() != nil && ptr.Deref(object.GetDeletionGracePeriodSeconds(), 0) == 0
	if due && len(object.GetFinalizers()) == 0 && (k.rules.held == nil || !k.rules.held(object)) {
		k.remove(w, key)
		return
	}
	object.SetResourceVersion(nextVersion(w))
	change := model.Change{Ref: model.RefOf(object), After: object}
	if before, found := k.rows.Get(w, key); found {
		change.Before = before
	}
	k.rows.Set(w, key, object)
	record(w, change)
}

func (k *Of[T]) remove(w *sim.World, key string) {
	before := k.rows.At(w, key)
	nextVersion(w)
	k.rows.Delete(w, key)
	record(w, model.Change{Ref: model.RefOf(before), Before: before})
}

func nextVersion(w *sim.World) string {
	version := Version(w) + 1
	totals.Set(w, versionTotal, version)
	return strconv.FormatUint(version, 10)
}

func record(w *sim.World, change model.Change) {
	switch {
	case change.Ref.Kind == "Event":
	case change.Before == nil:
		totals.Set(w, objectTotal, totals.At(w, objectTotal)+1)
	case change.After == nil:
		totals.Set(w, objectTotal, totals.At(w, objectTotal)-1)
	}
	change.Version = Version(w)
	reindex(w, change)
	w.Wrote(change)
}

// Deletion holds the options of a delete.
type Deletion struct {
	Grace *int64
	// Cascade says what is to become of the dependents. Without it, the finalizers that the object has decide.
	Cascade metav1.DeletionPropagation
}

var cascadeFinalizers = map[metav1.DeletionPropagation]string{
	metav1.DeletePropagationForeground: metav1.FinalizerDeleteDependents, metav1.DeletePropagationOrphan: metav1.FinalizerOrphanDependents,
}

// finalizersOf are an object's finalizers, with the one that tells the garbage collector of the cascade in place of any other.
func (d Deletion) finalizersOf(object model.Object) []string {
	wanted := cascadeFinalizers[d.Cascade]
	if d.Cascade == "" || slices.Contains(object.GetFinalizers(), wanted) {
		return object.GetFinalizers()
	}
	var finalizers []string
	for _, finalizer := range object.GetFinalizers() {
		if finalizer != metav1.FinalizerDeleteDependents && finalizer != metav1.FinalizerOrphanDependents {
			finalizers = append(finalizers, finalizer)
		}
	}
	if wanted != "" {
		finalizers = append(finalizers, wanted)
	}
	return finalizers
}

// Immediately deletes without a grace period.
var Immediately = Deletion{Grace: new(int64)}

// Delete removes an object, or marks it for deletion if it has a grace period or finalizers.
func (k *Of[T]) Delete(w *sim.World, key string, options Deletion) error {
	object, found := k.rows.Get(w, key)
	if !found {
		return k.notFound(key)
	}
	if k.rules.deleting != nil {
		object = k.shallowCopy(object)
		if err := k.rules.deleting(w, object); err != nil {
			return k.forbidden(object.GetName(), err)
		}
	}
	var grace int64
	if k.rules.grace != nil {
		grace = k.rules.grace(object, options.Grace)
	}
	start := w.Now()
	finalizers := options.finalizersOf(object)
	if earlier := ptr.Deref(object.GetDeletionGracePeriodSeconds(), 0); object.GetDeletionTimestamp() != nil {
		// A second delete can only bring the deadline nearer, or change the cascade.
		if grace >= earlier && slices.Equal(finalizers, object.GetFinalizers()) {
			return nil
		}
		grace = min(grace, earlier)
		start = model.TimeOf(object.GetDeletionTimestamp().Time) - model.Time(earlier)*model.Second
	}
	k.Update(w, object, func(next T) {
		next.SetFinalizers(finalizers)
		if next.GetDeletionTimestamp() == nil && next.GetGeneration() > 0 {
			next.SetGeneration(next.GetGeneration() + 1)
		}
		next.SetDeletionTimestamp(new(Stamp(start + model.Time(grace)*model.Second)))
		// A Namespace is held by its spec, and has no grace period.
		if k.rules.held == nil {
			next.SetDeletionGracePeriodSeconds(&grace)
		}
	})
	return nil
}

func (k *Of[T]) notFound(key string) error {
	_, name := SplitKey(key)
	return apierrors.NewNotFound(k.groupResource(), name)
}
