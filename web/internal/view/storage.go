package view

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/kubectl/pkg/util/storage"

	"github.com/kubestep/kubestep/engine/model"
)

// Claim is drawn as a disk on each Pod that names it.
type Claim struct {
	Target, Tip string
	Tone        Tone
	Lit         bool
}

func claimRefs(pod *v1.Pod) (refs []model.Ref) {
	for i, source := range pod.Spec.Volumes {
		ref := model.Ref{Kind: "PersistentVolumeClaim", Namespace: pod.Namespace}
		if source.PersistentVolumeClaim != nil {
			ref.Name = source.PersistentVolumeClaim.ClaimName
		} else if source.Ephemeral != nil {
			ref.Name = ephemeral.VolumeClaimName(pod, &pod.Spec.Volumes[i])
		}
		if ref.Name != "" && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func volumeRef(name string) model.Ref { return model.Ref{Kind: "PersistentVolume", Name: name} }

// claimAt returns a claim and its volume, either of which may be nil.
func (s *Scene) claimAt(ref model.Ref) (claim *v1.PersistentVolumeClaim, pv *v1.PersistentVolume) {
	object, _ := s.cluster.Get(ref)
	if claim, _ = object.(*v1.PersistentVolumeClaim); claim != nil {
		object, _ = s.cluster.Get(volumeRef(claim.Spec.VolumeName))
		pv, _ = object.(*v1.PersistentVolume)
	}
	return claim, pv
}

// claimSummary is a claim in one line, such as "data: Bound, 1Gi, zone-a".
func (s *Scene) claimSummary(ref model.Ref) (string, Tone) {
	claim, pv := s.claimAt(ref)
	if claim == nil {
		return s.words.Say("claim.missing", "name", ref.Name), Bad
	}
	status := storageStatus(claim, string(claim.Status.Phase))
	parts := []string{status.Text}
	if pv != nil && claim.Status.Phase == v1.ClaimBound {
		parts = append(append(parts, claim.Status.Capacity.Storage().String()), placesOf(pv)...)
	}
	return ref.Name + ": " + strings.Join(parts, ", "), status.Tone
}

func storageStatus(object model.Object, phase string) Badge {
	if object.GetDeletionTimestamp() != nil {
		phase = "Terminating"
	}
	tones := map[string]Tone{"Bound": Good, "Available": Good, "Pending": Waiting, "Released": Leaving, "Terminating": Leaving}
	return Badge{Text: phase, Tone: cmp.Or(tones[phase], Bad)}
}

// placesOf lists the zones or hosts to which a volume is tied.
func placesOf(pv *v1.PersistentVolume) (places []string) {
	if affinity := pv.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		for _, term := range affinity.Required.NodeSelectorTerms {
			for _, rule := range term.MatchExpressions {
				if rule.Operator == v1.NodeSelectorOpIn {
					places = append(places, rule.Values...)
				}
			}
		}
	}
	return places
}

func (s *Scene) disks(pod *v1.Pod) (disks []Claim) {
	const most = 3
	refs := claimRefs(pod)
	for _, ref := range refs[:min(len(refs), most)] {
		summary, tone := s.claimSummary(ref)
		disks = append(disks, Claim{Target: ref.String(), Tip: s.words.Say("claim.tip", "summary", summary), Tone: tone, Lit: s.attention[ref] == Lit})
	}
	return disks
}

// idleClaims are the cards of the claims that nothing else draws, such as those that a deleted StatefulSet has left.
func (s *Scene) idleClaims() (cards []ServiceCard) {
	const most = 8
	claims := shown(s, byArrival[*v1.PersistentVolumeClaim](s.cluster, "PersistentVolumeClaim"))
	if len(claims) == 0 {
		return nil
	}
	wanted := s.wantedClaims()
	claims = slices.DeleteFunc(claims, func(claim *v1.PersistentVolumeClaim) bool { return wanted(model.RefOf(claim)) })
	for i, claim := range claims[:min(len(claims), most)] {
		card := s.serviceCard(claim)
		card.Switch, card.Ready, card.ReadyTip = nil, new(storageStatus(claim, string(claim.Status.Phase))), s.words.Say("claim.idle")
		if i == most-1 && len(claims) > most {
			card.Name += " " + moreThings(s.words, len(claims)-most)
		}
		cards = append(cards, card)
	}
	return cards
}

// wantedClaims tells the claims of Pods, and those of workloads, which may be between two Pods.
func (s *Scene) wantedClaims() func(model.Ref) bool {
	named := map[model.Ref]bool{}
	note := func(pod *v1.Pod) {
		for _, ref := range claimRefs(pod) {
			named[ref] = true
		}
	}
	for _, pod := range s.cluster.List("Pod", "") {
		note(pod.(*v1.Pod))
	}
	for _, set := range s.sets {
		if *set.Spec.Replicas > 0 {
			note(&v1.Pod{ObjectMeta: set.ObjectMeta, Spec: set.Spec.Template.Spec})
		}
	}
	sets := byArrival[*appsv1.StatefulSet](s.cluster, "StatefulSet")
	return func(ref model.Ref) bool {
		return named[ref] || slices.ContainsFunc(sets, func(set *appsv1.StatefulSet) bool {
			return set.Namespace == ref.Namespace && slices.ContainsFunc(set.Spec.VolumeClaimTemplates, func(template v1.PersistentVolumeClaim) bool {
				_, isOrdinal := numberAfter(ref.Name, template.Name+"-"+set.Name+"-")
				return isOrdinal
			})
		})
	}
}

// diskTimer is what a Pod that has not started waits for in the way of storage, or nil.
func (s *Scene) diskTimer(pod *v1.Pod) *Timer {
	if pod.Status.Phase != v1.PodPending {
		return nil
	}
	for _, ref := range claimRefs(pod) {
		waitsOn := []model.Ref{ref}
		if _, pv := s.claimAt(ref); pv != nil {
			for _, attachment := range s.attachmentsOf(pv) {
				waitsOn = append(waitsOn, model.RefOf(attachment))
			}
		}
		for _, subject := range waitsOn {
			if timer := s.timer(subject); timer != nil {
				return timer
			}
		}
	}
	return nil
}

func (s *Scene) attachmentsOf(pv *v1.PersistentVolume) (attachments []*storagev1.VolumeAttachment) {
	for _, object := range s.cluster.List("VolumeAttachment", "") {
		attachment := object.(*storagev1.VolumeAttachment)
		if name := attachment.Spec.Source.PersistentVolumeName; name != nil && *name == pv.Name {
			attachments = append(attachments, attachment)
		}
	}
	return attachments
}

func (s *Scene) claimFacts(d *Details, pod *v1.Pod) {
	for _, ref := range claimRefs(pod) {
		summary, _ := s.claimSummary(ref)
		s.link(d, "claim", summary, ref)
	}
}

func (s *Scene) claimDetails(d *Details, claim *v1.PersistentVolumeClaim) {
	ref := model.RefOf(claim)
	d.Status = new(storageStatus(claim, string(claim.Status.Phase)))
	s.fact(d, "request", claim.Spec.Resources.Requests.Storage().String())
	s.fact(d, "accessModes", storage.GetAccessModesAsString(claim.Spec.AccessModes))
	s.link(d, "class", "", model.Ref{Kind: "StorageClass", Name: volume.GetPersistentVolumeClaimClass(claim)})
	s.link(d, "volume", "", volumeRef(claim.Spec.VolumeName))
	if _, pv := s.claimAt(ref); pv != nil && claim.Status.Phase == v1.ClaimBound {
		s.diskFacts(d, pv)
	}
	for _, object := range s.cluster.List("Pod", claim.Namespace) {
		if slices.Contains(claimRefs(object.(*v1.Pod)), ref) {
			s.link(d, "usedBy", "", model.RefOf(object))
		}
	}
}

func (s *Scene) volumeDetails(d *Details, pv *v1.PersistentVolume) {
	d.Status = new(storageStatus(pv, string(pv.Status.Phase)))
	if claim := pv.Spec.ClaimRef; claim != nil {
		s.link(d, "claim", "", model.Ref{Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name})
	}
	s.fact(d, "accessModes", storage.GetAccessModesAsString(pv.Spec.AccessModes))
	s.link(d, "class", "", model.Ref{Kind: "StorageClass", Name: volume.GetPersistentVolumeClass(pv)})
	s.diskFacts(d, pv)
}

func (s *Scene) diskFacts(d *Details, pv *v1.PersistentVolume) {
	s.fact(d, "capacity", pv.Spec.Capacity.Storage().String())
	s.fact(d, "place", strings.Join(placesOf(pv), ", "))
	s.fact(d, "reclaimPolicy", string(pv.Spec.PersistentVolumeReclaimPolicy))
	for _, attachment := range s.attachmentsOf(pv) {
		if attachment.Status.Attached {
			s.link(d, "attachedTo", "", nodeRef(attachment.Spec.NodeName))
		}
	}
}

func (s *Scene) classDetails(d *Details, class *storagev1.StorageClass) {
	s.fact(d, "provisioner", class.Provisioner)
	s.fact(d, "bindingMode", string(*class.VolumeBindingMode))
	s.fact(d, "reclaimPolicy", string(*class.ReclaimPolicy))
}
