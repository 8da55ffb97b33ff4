// Package drain does what kubectl drain --ignore-daemonsets does. It is a client of the API, and no part of the cluster.
package drain

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	retryPeriod = 5 * model.Second
	// pollPeriod is how often kubectl asks whether an evicted Pod is gone.
	pollPeriod = model.Second
)

// Options are the flags that let a drain take Pods that it would otherwise refuse to.
type Options struct{ Force, DeleteEmptyDirData bool }

// drain is one that is under way.
type drain struct {
	Options
	begun bool
	// left holds the Pods that it has yet to see gone.
	left []*v1.Pod
	// failure is the first error that is not worth a retry. The drain ends with it, once the other Pods are gone.
	failure string
}

var (
	// Actor works on the name of a node. The timer for one eviction has the Pod's key as its purpose.
	Actor = sim.Actor{Name: model.Drain, Watch: watch, Act: act}

	self   = model.Actor{Name: model.Drain}
	drains = sim.NewTable[drain]()
	// refusals holds, by node and Pod, the reason why its last eviction was refused.
	refusals = sim.NewTable[string]()
)

// Begin cordons a node, and sets about evicting its Pods.
func Begin(w *sim.World, name string, options Options) error {
	node := api.Nodes.Get(w, name)
	switch {
	case node == nil:
		return apierrors.NewNotFound(v1.Resource("nodes"), name)
	case drains.Has(w, name) && node.Spec.Unschedulable:
		return fmt.Errorf("node/%s is being drained already; uncordon it to give that up", name)
	case node.Spec.Unschedulable:
		w.Tell(model.Major, model.RefOf(node), "user.drainCordoned", "name", name)
	default:
		w.Tell(model.Major, model.RefOf(node), "user.drain", "name", name)
		api.Nodes.Update(w, node, func(next *v1.Node) { next.Spec.Unschedulable = true })
	}
	end(w, name)
	drains.Set(w, name, drain{Options: options})
	w.WakeIn(self, name, 2*sim.Hop)
	return nil
}

// Left counts the Pods that a node's drain still waits for, and reports whether there is one.
func Left(w *sim.World, node string) (int, bool) {
	d, found := drains.Get(w, node)
	if found && !d.begun {
		return len(sortOut(w, node, d.Options).evictable), true
	}
	return len(d.left), found
}

// Interrupt has each drain find out, at its next request, that the API server is gone.
func Interrupt(w *sim.World) {
	for _, node := range drains.Keys(w, "") {
		w.WakeIn(self, node, pollPeriod)
	}
}

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.Pods.Changed(change); ok && after == nil && drains.Has(w, before.Spec.NodeName) {
		w.Wake(self, before.Spec.NodeName)
	}
	if _, after, ok := api.Nodes.Changed(change); ok && (after == nil || !after.Spec.Unschedulable) && drains.Has(w, change.Ref.Name) {
		w.Wake(self, change.Ref.Name)
	}
}

func act(w *sim.World, work sim.Work) {
	name, d := work.Key, drains.At(w, work.Key)
	switch node := api.Nodes.Get(w, name); {
	case machine.APIStopped(w):
		finish(w, name, "failed", "error", model.ErrAPIStopped.Error())
	case node == nil || !node.Spec.Unschedulable:
		finish(w, name, "givenUp")
	case !d.begun:
		list(w, name, d)
	case work.Purpose != "":
		evict(w, name, d, work.Purpose)
	default:
		review(w, name, d)
	}
}

// list looks once at what is on the node. One Pod that it may not take stops it before it has taken any.
func list(w *sim.World, node string, d drain) {
	pods := sortOut(w, node, d.Options)
	switch {
	case len(pods.unowned) > 0:
		finish(w, node, "unowned", "pod", blame(w, pods.unowned))
	case len(pods.withLocalData) > 0:
		finish(w, node, "localData", "pod", blame(w, pods.withLocalData))
	case len(pods.evictable) == 0:
		finish(w, node, "empty")
	default:
		key := "drain.list"
		if len(pods.daemons) > 0 {
			key = "drain.listWithDaemons"
		}
		w.Tell(model.Major, nodeRef(node), key, "node", node, "count", sim.Number(len(pods.evictable)))
		d.begun, d.left = true, pods.evictable
		drains.Set(w, node, d)
		for _, pod := range d.left {
			w.Saw(model.RefOf(pod))
			w.Arm(evictionOf(pod), w.Now()+sim.Hop)
		}
	}
}

func blame(w *sim.World, pods []*v1.Pod) (first string) {
	for _, pod := range pods {
		w.Saw(model.RefOf(pod))
	}
	return pods[0].Name
}

func evictionOf(pod *v1.Pod) sim.Work {
	return sim.Work{Actor: self, Key: pod.Spec.NodeName, Purpose: api.Key(pod)}
}

func evict(w *sim.World, node string, d drain, key string) {
	at := slices.IndexFunc(d.left, func(pod *v1.Pod) bool { return api.Key(pod) == key })
	pod := d.left[at]
	if isGone(w, pod) {
		review(w, node, d)
		return
	}
	ref, budgets := model.RefOf(pod), api.BudgetsOf(w, api.Pods.Get(w, key))
	switch err := api.Evict(w, key, api.Deletion{}); {
	case err == nil && len(budgets) == 0:
		w.Tell(model.Major, ref, "drain.evicted", "pod", pod.Name)
	case err == nil:
		w.Tell(model.Major, ref, "drain.evictedWithinBudget", "pod", pod.Name, "budget", budgets[0].Name)
	case apierrors.IsTooManyRequests(err):
		status := budgets[0].Status
		healthy, needed := sim.Number(status.CurrentHealthy), sim.Number(status.DesiredHealthy)
		reason := "drain.refused"
		if status.CurrentHealthy > status.DesiredHealthy {
			reason = "drain.refusedUncounted"
		}
		// A refusal is said aloud once, and again only when the numbers behind it have changed.
		weight, words := model.Minor, reason+healthy+"/"+needed
		if refusals.At(w, node+"/"+key) != words {
			weight = model.Major
			refusals.Set(w, node+"/"+key, words)
		}
		w.Tell(weight, ref, reason, "pod", pod.Name, "budget", budgets[0].Name, "healthy", healthy, "needed", needed)
		w.ArmShown(evictionOf(pod), w.Now()+retryPeriod, ref, "evict-retry")
	default:
		w.Tell(model.Major, ref, "drain.error", "pod", pod.Name, "error", err.Error())
		d.left, d.failure = slices.Delete(slices.Clone(d.left), at, at+1), err.Error()
		drains.Set(w, node, d)
		w.Wake(self, node)
	}
}

// isGone goes by the UID, as a StatefulSet's next Pod has the same name.
func isGone(w *sim.World, pod *v1.Pod) bool {
	current := api.Pods.Get(w, api.Key(pod))
	return current == nil || current.UID != pod.UID
}

func review(w *sim.World, node string, d drain) {
	d.left = slices.DeleteFunc(slices.Clone(d.left), func(pod *v1.Pod) bool {
		gone := isGone(w, pod)
		if gone {
			w.Cancel(evictionOf(pod))
		}
		return gone
	})
	switch {
	case len(d.left) > 0:
		drains.Set(w, node, d)
	case d.failure != "":
		finish(w, node, "failed", "error", d.failure)
	default:
		finish(w, node, "done")
	}
}

func finish(w *sim.World, node, key string, values ...string) {
	w.Tell(model.Major, nodeRef(node), "drain."+key, append(values, "node", node)...)
	end(w, node)
}

func end(w *sim.World, node string) {
	drains.Delete(w, node)
	w.CancelKey(self, node)
	for _, key := range refusals.Keys(w, node+"/") {
		refusals.Delete(w, key)
	}
}

func nodeRef(name string) model.Ref { return model.Ref{Kind: "Node", Name: name} }
