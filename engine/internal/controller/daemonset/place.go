package daemonset

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// place gives each eligible node one Pod, and the others none.
func (f *fleet) place(pods []*v1.Pod) {
	var empty []string
	for _, s := range f.slots {
		if s.wanted() && len(s.pods) == 0 {
			empty = append(empty, s.node)
		}
	}
	f.create(empty, "create")
	for _, s := range f.slots {
		f.tidy(s)
	}
	// The Pods that are bound to a node which is gone are left to the Pod garbage collector.
	for _, pod := range pods {
		if node := nodeOf(pod); isUnbound(pod) && pod.DeletionTimestamp == nil && node != "" && api.Nodes.Get(f.w, node) == nil {
			f.delete(pod, "nodeGone")
		}
	}
}

// tidy deletes the Pods of a node that should not be there, have ended or are one too many.
func (f *fleet) tidy(s slot) {
	kept := map[bool]bool{}
	_, surge := f.limits()
	for _, pod := range s.pods {
		// While it surges, a node may have one Pod that is updated and one that is not.
		switch sort := surge > 0 && f.isUpdated(pod); {
		case pod.DeletionTimestamp != nil:
		case !s.selected:
			f.delete(pod, "unselected")
		case !s.stays:
			f.delete(pod, "tainted", "taint", s.taint)
		case api.IsTerminal(pod):
			f.clear(pod)
		case kept[sort]:
			f.delete(pod, "duplicate")
		default:
			kept[sort] = true
		}
	}
}

func (f *fleet) create(nodes []string, why string) {
	created := 0
	for _, node := range nodes[:min(len(nodes), workload.Burst)] {
		pod := workload.NewPod(f.set, &f.set.Spec.Template)
		pod.Labels = labels.Merge(pod.Labels, labels.Set{
			hashLabel: f.history.Latest.Labels[hashLabel], "pod-template-generation": f.set.Annotations[appsv1.DeprecatedTemplateGeneration],
		})
		pod.Spec.Tolerations = tolerationsOf(&pod.Spec)
		pin(&pod.Spec, node)
		if f.refusal = workload.CreatePod(f.w, events, f.set, pod); f.refusal != nil {
			break
		}
		created++
	}
	if created > 0 {
		f.moved = true
		f.tell(model.Major, why, "count", sim.Number(created), "node", nodes[0])
	}
}

func (f *fleet) delete(pod *v1.Pod, why string, values ...string) {
	f.moved = true
	f.tell(model.Major, why, append(values, "pod", pod.Name, "node", nodeOf(pod))...)
	workload.DeletePod(f.w, events, f.set, pod)
}

// A kubelet may reject a Pod again and again, so the failed ones of a node are cleared ever more slowly.
const (
	firstBackoff   = model.Second
	longestBackoff = 15 * model.Minute
)

type failure struct{ cleared, backoff model.Time }

// failures is keyed by a DaemonSet's UID, its generation and a node.
var failures = sim.NewTable[failure]()

func forgetFailures(w *sim.World, set *appsv1.DaemonSet) {
	for _, key := range failures.Keys(w, string(set.UID)) {
		failures.Delete(w, key)
	}
}

// clear deletes a Pod that has ended, which makes room for the next.
func (f *fleet) clear(pod *v1.Pod) {
	node := nodeOf(pod)
	if pod.Status.Phase == v1.PodSucceeded {
		events.Normal(f.w, f.set, "SucceededDaemonPod", fmt.Sprintf("Found succeeded daemon pod %s on node %s, will try to delete it", api.Key(pod), node))
		f.delete(pod, "ended")
		return
	}
	key := fmt.Sprintf("%s/%d/%s", f.set.UID, f.set.Generation, node)
	last := failures.At(f.w, key)
	if due := last.cleared + last.backoff; f.w.Now() < due {
		f.backoff = workload.Sooner(f.backoff, due)
		return
	}
	if f.w.Now()-last.cleared > 2*longestBackoff {
		last.backoff = 0
	}
	failures.Set(f.w, key, failure{f.w.Now(), min(max(2*last.backoff, firstBackoff), longestBackoff)})
	events.Warn(f.w, f.set, "FailedDaemonPod", fmt.Sprintf("Found failed daemon pod %s on node %s, will try to kill it", api.Key(pod), node))
	f.delete(pod, "ended")
}
