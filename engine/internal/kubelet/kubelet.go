// Package kubelet runs the Pods that are bound to its machine, and reports on them and on the machine.
package kubelet

import (
	"reflect"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Purposes of the kubelet's timers.
const (
	heartbeatDue  = "heartbeat"
	operationDone = "operation"
	retryDue      = "retry"
	graceOver     = "grace"
	// countdown only shows when a retry will succeed in starting something; it does nothing itself.
	countdown = "countdown"
	probeDue  = "probe/"
)

// Actor is the kubelet of every machine.
var Actor = sim.Actor{Name: model.Kubelet, Watch: watch, Act: act}

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.Nodes.Changed(change); ok && after != nil {
		watchNode(w, before, after)
	}
	before, after, ok := api.Pods.Changed(change)
	if !ok {
		return
	}
	pod := after
	if pod == nil {
		pod = before
	}
	if pod.Spec.NodeName == "" || !machine.HostNamed(w, pod.Spec.NodeName).KubeletUp {
		return
	}
	key := machine.PodKey(pod.Spec.NodeName, pod.UID)
	known, found := workers.Get(w, key)
	if !found {
		enlist(w, pod)
	} else if after == nil || w.Acting().Name != model.Kubelet && known.differsFrom(after) {
		w.Wake(machine.KubeletOf(pod.Spec.NodeName), key)
	}
}

// differsFrom reports whether a write holds news: a new spec, a deletion, or a status to put right.
func (k worker) differsFrom(pod *v1.Pod) bool {
	return pod.Generation != k.pod.Generation || !reflect.DeepEqual(pod.Status, k.pod.Status) ||
		!reflect.DeepEqual(pod.DeletionGracePeriodSeconds, k.pod.DeletionGracePeriodSeconds)
}

// noticeDelay is longer than a controller's hop, as a kubelet is further from the API server.
const noticeDelay = 40 * model.Millisecond

func enlist(w *sim.World, pod *v1.Pod) {
	key := machine.PodKey(pod.Spec.NodeName, pod.UID)
	workers.Set(w, key, worker{pod: pod, containers: make([]tracked, len(pod.Spec.InitContainers)+len(pod.Spec.Containers))})
	w.WakeIn(machine.KubeletOf(pod.Spec.NodeName), key, noticeDelay)
}

func act(w *sim.World, work sim.Work) {
	switch work.Purpose {
	case machine.Booted:
		boot(w, work.Actor.Node)
		return
	case heartbeatDue:
		heartbeat(w, work.Actor.Node)
		return
	case countdown:
		return
	}
	p := load(w, work.Actor.Node, work.Key)
	switch {
	case p == nil:
		return
	case work.Purpose == operationDone:
		p.finishOperation()
	case work.Purpose == graceOver:
		p.kill()
	case strings.HasPrefix(work.Purpose, probeDue):
		p.probe(work.Purpose)
	default:
		p.sync()
	}
	p.save()
}
