package scheduler

import (
	"errors"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// PreBind looks at a Pod's claims once a second, for ten minutes.
const (
	pollPeriod     = model.Second
	volumePatience = 10 * model.Minute
	volumesDue     = "volumes"
)

// choice gives a claim a volume that exists, or with none has one made for the node.
type choice struct{ claim, volume string }

// preparation is what must be so before a reserved Pod is bound.
type preparation struct {
	node    string
	choices []choice
	since   model.Time
}

// A Pod's preparation is unwritten from Reserve until PreBind, and awaited from then on.
var (
	unwritten = sim.NewTable[preparation]()
	awaited   = sim.NewTable[preparation]()
)

// reserveVolumes sets volumes aside for the Pod's unbound claims, in the scheduler's memory.
func (c *cycle) reserveVolumes(w *sim.World, node string) {
	if !c.enabled(volumeBinding) || len(c.claims) == 0 {
		return
	}
	p := preparation{node: node}
	for _, s := range c.supplies(c.nodes[c.indexOf(node)]) {
		p.choices = append(p.choices, choice{claim: api.Key(s.claim)})
		if s.match != nil {
			p.choices[len(p.choices)-1].volume = s.match.Name
		}
	}
	if p.choices != nil {
		unwritten.Set(w, api.Key(c.pod), p)
	}
}

func forgetVolumes(w *sim.World, key string) {
	if unwritten.Delete(w, key) {
		announce(w, news{anyClaim: true})
	}
	awaited.Delete(w, key)
}

func (p preparation) claimNames() string {
	names := make([]string, len(p.choices))
	for i, c := range p.choices {
		_, names[i] = api.SplitKey(c.claim)
	}
	return strings.Join(names, ", ")
}

// preBind reports whether the Pod's volumes are ready, and otherwise sees to them.
func preBind(w *sim.World, pod *v1.Pod) bool {
	key := api.Key(pod)
	if p, found := unwritten.Get(w, key); found {
		writeChoices(w, pod, p)
		return false
	}
	p, ready := awaited.At(w, key), true
	for _, c := range p.choices {
		done, err := c.progress(w, p.node)
		if err != nil {
			abandon(w, pod, err)
			return false
		}
		ready = ready && done
	}
	return ready
}

func writeChoices(w *sim.World, pod *v1.Pod, p preparation) {
	key, told := api.Key(pod), "scheduler.choseVolume"
	for _, c := range p.choices {
		claim, pv := api.Claims.Get(w, c.claim), api.PersistentVolumes.Get(w, c.volume)
		switch {
		case claim == nil || isBound(claim):
		case c.volume == "":
			if told = "scheduler.selectedNode"; claim.Annotations[volume.AnnSelectedNode] == "" {
				api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) { api.Annotate(next, volume.AnnSelectedNode, p.node) })
			}
		case pv != nil && pv.Spec.ClaimRef == nil:
			api.PersistentVolumes.Update(w, pv, func(next *v1.PersistentVolume) { api.Promise(next, claim) })
		}
	}
	w.Tell(model.Major, model.RefOf(pod), told, "pod", pod.Name, "node", p.node, "claims", p.claimNames())
	p.since = w.Now()
	unwritten.Delete(w, key)
	awaited.Set(w, key, p)
	w.ArmShown(sim.Work{Actor: self, Key: key, Purpose: volumesDue}, w.Now()+volumePatience, model.RefOf(pod), "volumes")
	poll(w, key)
}

// poll has a Pod that waits at PreBind looked at when its next second is up. The looks at which nothing can have changed are left out.
func poll(w *sim.World, key string) {
	if p, waits := awaited.Get(w, key); waits {
		w.Arm(sim.Work{Actor: self, Key: key, Purpose: bindDue}, w.Now()+pollPeriod-(w.Now()-p.since)%pollPeriod)
	}
}

func pollAll(w *sim.World) {
	for _, key := range awaited.Keys(w, "") {
		poll(w, key)
	}
}

// progress reports whether a claim is bound by now, or why it is no use waiting.
func (c choice) progress(w *sim.World, nodeName string) (bool, error) {
	claim, node := api.Claims.Get(w, c.claim), api.Nodes.Get(w, nodeName)
	switch {
	case node == nil:
		return false, fmt.Errorf("failed to get node %q: node %[1]q not found", nodeName)
	case claim == nil:
		return false, fmt.Errorf("failed to check provisioning pvc: could not find v1.PersistentVolumeClaim %q", c.claim)
	case isBound(claim):
		if pv := api.PersistentVolumes.Get(w, claim.Spec.VolumeName); pv != nil {
			if err := volume.CheckNodeAffinity(pv, node.Labels); err != nil {
				return false, fmt.Errorf("pv %q node affinity doesn't match node %q: %w", pv.Name, nodeName, err)
			}
		}
		return true, nil
	case c.volume == "" && claim.Annotations[volume.AnnSelectedNode] != nodeName:
		return false, fmt.Errorf("provisioning failed for PVC %q", claim.Name)
	case c.volume == "":
		return false, nil
	}
	switch pv := api.PersistentVolumes.Get(w, c.volume); {
	case pv == nil:
		return false, fmt.Errorf("failed to check binding: could not find v1.PersistentVolume %q", c.volume)
	case !volume.IsVolumeBoundToClaim(pv, claim):
		return false, fmt.Errorf("ClaimRef got reset for pv %q", pv.Name)
	}
	return false, nil
}

var errVolumesLate = errors.New("context deadline exceeded")

// abandon gives up a Pod's reservation. This is an error and no verdict, so the Pod only backs off.
func abandon(w *sim.World, pod *v1.Pod, cause error) {
	key := api.Key(pod)
	w.Tell(model.Major, model.RefOf(pod), "scheduler.preBindFailed", "pod", pod.Name, "node", awaited.At(w, key).node, "error", cause.Error())
	forgetVolumes(w, key)
	w.CancelKey(self, key)
	p := release(w, key)
	announce(w, news{oldPod: p})
	recordFailure(w, key, v1.PodReasonSchedulerError, fmt.Sprintf("running PreBind plugin %q: binding volumes: %v", volumeBinding, cause), "")
	park(w, p, nil)
	leaveQueues(w, key)
	setState(w, key, model.BackingOff)
	w.ArmShown(sim.Work{Actor: self, Key: key, Purpose: retryDue}, tickets.At(w, key).backoffEnd, p.ref(), "backoff")
}
