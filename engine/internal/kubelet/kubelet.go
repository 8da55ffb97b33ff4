// Package kubelet runs the Pods that are bound to its machine, and reports on them and on the machine.
// It is the only actor that turns what runs into a status, and it probes through the network.
package kubelet

import (
	"cmp"
	"maps"
	"reflect"
	"strconv"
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
	pressureDue   = "pressure"
	reliefDue     = "relief"
	mountDue      = "mount"
	resyncDue     = "resync"
	deadlineDue   = "deadline"
	operationDone = "operation"
	retryDue      = "retry"
	graceOver     = "grace"
	// countdown only shows when a retry will succeed in starting something; it does nothing itself.
	countdown = "countdown"
	probeDue  = "probe/"
	hookDone  = "hook/"
)

// Actor is the kubelet of every machine.
var Actor = sim.Actor{Name: model.Kubelet, Watch: watch, Act: act}

func watch(w *sim.World, change model.Change) {
	miss(w, change)
	if before, after, ok := api.Nodes.Changed(change); ok && after != nil {
		watchNode(w, before, after)
		watchAttached(w, before, after)
	}
	if kind := change.Ref.Kind; kind == configMapKind || kind == secretKind {
		watchSource(w, change.Ref)
	}
	if before, after, ok := api.Pods.Changed(change); ok {
		watchPod(w, before, after)
	}
}

func watchPod(w *sim.World, before, after *v1.Pod) {
	pod := cmp.Or(after, before)
	if pod.Spec.NodeName == "" || !InTouch(w, pod.Spec.NodeName) {
		return
	}
	key := machine.PodKey(pod.Spec.NodeName, pod.UID)
	known, found := workers.Get(w, key)
	switch {
	case !found:
		enlist(w, pod)
		return
	case after == nil:
	case w.Acting().Name == model.Kubelet:
		return
	case !maps.Equal(after.Labels, known.pod.Labels) || !maps.Equal(after.Annotations, known.pod.Annotations):
		markStale(w, key)
	case !known.differsFrom(after):
		return
	}
	w.Wake(machine.KubeletOf(pod.Spec.NodeName), key)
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
	switch host := work.Actor.Node; {
	case strings.HasPrefix(work.Purpose, probeDue):
		probe(w, work)
	case work.Purpose == machine.Booted:
		boot(w, host)
	case work.Purpose == reconnectDue:
		reconnect(w, host)
	case work.Purpose == devicesDue:
		reportDevices(w, host)
	case work.Purpose == heartbeatDue:
		heartbeat(w, host)
	case work.Purpose == pressureDue || work.Purpose == reliefDue:
		checkPressure(w, host)
	case work.Purpose != countdown:
		// News of a Pod that was on its way when the link went has not arrived. Work that has begun goes on.
		if p := load(w, host, work.Key); p != nil && (p.admitted || p.stopping || p.inTouch()) {
			p.act(work.Purpose)
			p.save()
		}
	}
}

func (p *podWork) act(purpose string) {
	switch number, isHook := strings.CutPrefix(purpose, hookDone); {
	case isHook:
		i, _ := strconv.Atoi(number) // hookPurpose wrote it
		p.hookEnded(i)
	case purpose == operationDone:
		p.finishOperation()
	case purpose == graceOver:
		p.signal()
	default:
		p.sync()
	}
}

// newsIf is the weight of a step that is worth saying aloud only the first time, or in some cases.
func newsIf(news bool) model.Weight {
	if news {
		return model.Major
	}
	return model.Minor
}
