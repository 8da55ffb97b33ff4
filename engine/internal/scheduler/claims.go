package scheduler

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// claimInfo is one of a Pod's claims, with what the volume plugins need to know of it.
type claimInfo struct {
	name      string
	ephemeral bool
	// claim is nil if there is none, and volume unless it is bound.
	claim  *v1.PersistentVolumeClaim
	volume *v1.PersistentVolume
	class  *storagev1.StorageClass
	// selected is the node for which its volume is being made, and open the volumes that it might be bound to instead.
	selected string
	open     []*v1.PersistentVolume
}

func claimsOf(w *sim.World, pod *v1.Pod) (claims []claimInfo) {
	for i, source := range pod.Spec.Volumes {
		info := claimInfo{name: api.ClaimName(pod, &pod.Spec.Volumes[i]), ephemeral: source.Ephemeral != nil}
		if info.name == "" || slices.ContainsFunc(claims, func(other claimInfo) bool { return other.name == info.name }) {
			continue
		}
		if info.claim = api.Claims.Get(w, api.JoinKey(pod.Namespace, info.name)); info.claim != nil {
			info.class = api.ClassOf(w, info.claim)
			if isBound(info.claim) {
				info.volume = api.PersistentVolumes.Get(w, info.claim.Spec.VolumeName)
			} else {
				info.selected, info.open = info.claim.Annotations[volume.AnnSelectedNode], api.VolumesOpenTo(w, info.claim)
				info.assume(w)
			}
		}
		claims = append(claims, info)
	}
	return claims
}

// assume takes the choices made for reserved Pods as written already.
func (c *claimInfo) assume(w *sim.World) {
	for _, p := range unwritten.Scan(w, "") {
		for _, choice := range p.choices {
			if choice.claim == api.Key(c.claim) && choice.volume == "" {
				c.selected = p.node
			}
			at := slices.IndexFunc(c.open, func(pv *v1.PersistentVolume) bool { return pv.Name == choice.volume })
			if at >= 0 && choice.claim != api.Key(c.claim) {
				c.open = slices.Delete(c.open, at, at+1)
			} else if at >= 0 {
				promised := *c.open[at]
				api.Promise(&promised, c.claim)
				c.open[at] = &promised
			}
		}
	}
}

func isBound(claim *v1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName != "" && metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted)
}

// defect says, as a key of the working and in Kubernetes' words, why a claim is of no use to a Pod on any node.
func (c claimInfo) defect(pod *v1.Pod) (key, message string) {
	switch {
	case c.claim == nil && c.ephemeral:
		return "missing", fmt.Sprintf("waiting for ephemeral volume controller to create the persistentvolumeclaim %q", c.name)
	case c.claim == nil:
		return "missing", fmt.Sprintf("persistentvolumeclaim %q not found", c.name)
	case c.claim.Status.Phase == v1.ClaimLost:
		return "lost", fmt.Sprintf("persistentvolumeclaim %q bound to non-existent persistentvolume %q", c.name, c.claim.Spec.VolumeName)
	case c.claim.DeletionTimestamp != nil:
		return "deleted", fmt.Sprintf("persistentvolumeclaim %q is being deleted", c.name)
	case c.ephemeral && ephemeral.VolumeIsForPod(pod, c.claim) != nil:
		return "foreign", ephemeral.VolumeIsForPod(pod, c.claim).Error()
	case isBound(c.claim) && c.volume == nil:
		return "lost", fmt.Sprintf("persistentvolume %q not found", c.claim.Spec.VolumeName)
	}
	return "", ""
}

// halting is the check of a plugin that turns a Pod away at PreFilter, because of one claim.
func halting(plugin string, claim claimInfo, key, message string) *check {
	halt := &model.Refusal{Filter: plugin, Reasons: []string{message}, Early: true}
	return &check{
		halt:    halt,
		refuse:  func(*nodeInfo) *model.Refusal { return halt },
		explain: func(*nodeInfo) []finding { return []finding{rule("rule.claim."+key, false, "claim", claim.name)} },
	}
}

// watchStorage hears of claims, volumes and classes.
func watchStorage(w *sim.World, change model.Change) {
	_, pv, _ := api.PersistentVolumes.Changed(change)
	n := news{anyClaim: true}
	if change.Ref.Kind == "PersistentVolumeClaim" {
		n = news{claim: api.KeyOf(change.Ref)}
	} else if pv != nil && pv.Spec.ClaimRef != nil {
		n = news{claim: api.JoinKey(pv.Spec.ClaimRef.Namespace, pv.Spec.ClaimRef.Name)}
	}
	announce(w, n)
	if n.anyClaim {
		pollAll(w)
		return
	}
	for _, pod := range api.PodsUsing(w, n.claim) {
		poll(w, api.Key(pod))
	}
}

func storageChanged(c *cycle, n news) bool {
	return n.anyClaim || n.relabelled() || slices.Contains(c.claimKeys, n.claim)
}
