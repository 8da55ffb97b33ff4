package kubelet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// isCritical reports whether a Pod has one of the system's own priorities, which no kubelet evicts.
func isCritical(pod *v1.Pod) bool { return corev1helpers.PodPriority(pod) >= 2_000_000_000 }

// isEvicting reports whether an eviction has yet to free what it will. The kubelet evicts one Pod at a time.
func isEvicting(w *sim.World, host string) bool {
	for _, known := range workers.Scan(w, host+"/") {
		if known.sentence.reason == evicted && !known.settled {
			return true
		}
	}
	return false
}

// evictable loads the workers of a machine's Pods that suit and may be evicted.
func evictable(w *sim.World, host string, suits func(*v1.Pod) bool) []*podWork {
	var found []*podWork
	for key, known := range workers.Scan(w, host+"/") {
		if known.admitted && !known.stopping && !isCritical(known.pod) && suits(known.pod) {
			if p := load(w, host, key); !p.gone {
				found = append(found, p)
			}
		}
	}
	return found
}

func (p *podWork) evict(why sentence) {
	p.sentence = why
	p.podEvents().warn(evicted, why.message)
	p.stop()
	p.save()
}

func (p *podWork) containerUsage(i int, name v1.ResourceName) int64 {
	if run, ran := p.run(i); ran {
		return amountOf(machine.UsageOf(p.w, run), name)
	}
	return 0
}

func (p *podWork) usage(name v1.ResourceName) (used int64) {
	for i := range p.containers {
		used += p.containerUsage(i, name)
	}
	for _, volume := range p.pod.Spec.Volumes {
		if name == v1.ResourceEphemeralStorage && volume.EmptyDir != nil && volume.EmptyDir.Medium == v1.StorageMediumDefault {
			used += machine.VolumeSize(p.w, machine.PodVolume(p.key, volume.Name))
		}
	}
	return used
}

// candidate is a Pod with the bytes that it uses above its request.
type candidate struct {
	*podWork
	excess int64
}

// evictsBefore puts first the Pods above their requests, then those of low priority, then those furthest above.
// The QoS class plays no part, except through the requests.
func evictsBefore(a, b candidate) int {
	within := func(c candidate) int64 { return 1 - min(max(c.excess, 0), 1) }
	return cmp.Or(
		cmp.Compare(within(a), within(b)),
		cmp.Compare(corev1helpers.PodPriority(a.pod), corev1helpers.PodPriority(b.pod)),
		cmp.Compare(b.excess, a.excess),
	)
}

// reclaim evicts the first Pod in order, and reports whether there was one.
func reclaim(w *sim.World, host string, short shortage) bool {
	if node := api.Nodes.Get(w, host); node != nil {
		eventsOn(w, host, node).warn("EvictionThresholdMet", "Attempting to reclaim "+string(short.name))
	}
	var candidates []candidate
	for _, p := range evictable(w, host, func(*v1.Pod) bool { return true }) {
		candidates = append(candidates, candidate{p, p.usage(short.name) - requestsOf(p.pod)[short.name]})
	}
	if len(candidates) == 0 {
		return false
	}
	victim := slices.MinFunc(candidates, evictsBefore)
	key, used := "evictOverRequest", victim.usage(short.name)
	if victim.excess <= 0 {
		key = "evictWithinRequest"
	}
	blameShortage(w, host, short.name)
	victim.tell(model.Major, key, "resource", string(short.name), "used", mebibytes(used), "request", mebibytes(used-victim.excess))
	victim.evict(sentence{reason: evicted, message: victim.evictionMessage(short), disruption: true})
	return true
}

func mebibytes(amount int64) string { return sim.Number((amount+1<<20-1)>>20) + "Mi" }

func binary(amount int64) *resource.Quantity { return resource.NewQuantity(amount, resource.BinarySI) }

// inPages rounds to what a kernel reports.
func inPages(amount int64) *resource.Quantity { return binary((amount + 4095) &^ 4095) }

func (p *podWork) evictionMessage(short shortage) string {
	parts := []string{fmt.Sprintf("The node was low on resource: %s. Threshold quantity: %s, available: %s. ",
		short.name, binary(short.threshold), inPages(short.available))}
	for i := range p.containers {
		request, used := p.spec(i).Resources.Requests[short.name], p.containerUsage(i, short.name)
		if used > api.Amount(short.name, request) {
			parts = append(parts, fmt.Sprintf("Container %s was using %s, request is %s, has larger consumption of %s. ",
				p.spec(i).Name, inPages(used), &request, short.name))
		}
	}
	return strings.Join(parts, "")
}

// evictOverLimit evicts a Pod that has written more than its own limits allow, and reports whether there was one.
func evictOverLimit(w *sim.World, host string) bool {
	for _, p := range evictable(w, host, limitsStorage) {
		if message := p.storageExcess(); message != "" {
			p.tell(model.Major, "evictOverLimit")
			p.evict(sentence{reason: evicted, message: message})
			return true
		}
	}
	return false
}

func limitsStorage(pod *v1.Pod) bool {
	limited := func(c v1.Container) bool { return !c.Resources.Limits.StorageEphemeral().IsZero() }
	return anyContainer(pod, limited) ||
		slices.ContainsFunc(pod.Spec.Volumes, func(v v1.Volume) bool { return v.EmptyDir != nil && v.EmptyDir.SizeLimit != nil })
}

func (p *podWork) storageExcess() string {
	const name = v1.ResourceEphemeralStorage
	exceeds := func(used int64, limit resource.Quantity) bool {
		return limit.Sign() > 0 && used > api.Amount(name, limit)
	}
	for _, volume := range p.pod.Spec.Volumes {
		if dir := volume.EmptyDir; dir != nil && dir.SizeLimit != nil {
			if limit := *dir.SizeLimit; exceeds(machine.VolumeSize(p.w, machine.PodVolume(p.key, volume.Name)), limit) {
				return fmt.Sprintf("Usage of EmptyDir volume %q exceeds the limit %q. ", volume.Name, &limit)
			}
		}
	}
	if limit := resourcehelper.PodLimits(p.pod, resourcehelper.PodResourcesOptions{})[name]; exceeds(p.usage(name), limit) {
		return fmt.Sprintf("Pod ephemeral local storage usage exceeds the total limit of containers %s. ", &limit)
	}
	for i := range p.containers {
		if limit := p.spec(i).Resources.Limits[name]; exceeds(p.containerUsage(i, name), limit) {
			return fmt.Sprintf("Container %s exceeded its local ephemeral storage limit %q. ", p.spec(i).Name, &limit)
		}
	}
	return ""
}
