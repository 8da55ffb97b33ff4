package kubelet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/model"
)

// admit checks that a new Pod fits here, and fails it if not. It matters for Pods that bypass the scheduler.
func (p *podWork) admit() bool {
	p.since = p.w.Now()
	p.podEvents().log("SyncLoop", "ADD: the Pod is bound to this node")
	reason, message := p.objection()
	if reason == "" {
		p.admitted, p.startTime = true, cmp.Or(p.pod.Status.StartTime, new(api.Now(p.w)))
		p.adopt()
		return true
	}
	key := "rejected"
	if reason == evicted {
		key = "rejectedUnderPressure"
	}
	p.tell(model.Major, key, "reason", reason)
	p.podEvents().warn(reason, message)
	p.pod = api.Pods.Update(p.w, p.pod, func(next *v1.Pod) {
		next.Status = v1.PodStatus{
			ObservedGeneration: next.Generation, Phase: v1.PodFailed, Reason: reason, Message: "Pod was rejected: " + message,
			StartTime: new(api.Now(p.w)), QOSClass: next.Status.QOSClass,
		}
	})
	p.final = &p.pod.Status
	return false
}

// adopt takes over the containers that an earlier kubelet has left running.
func (p *podWork) adopt() {
	for i := range p.containers {
		run, _ := p.run(i)
		if !run.Running {
			continue
		}
		c := &p.containers[i]
		if image, err := machine.ParseImage(p.w, p.spec(i).Image); err == nil && image.Name == run.Image.Name {
			c.running = p.spec(i).Image
		}
		if reported := p.statusIn(&p.pod.Status, i); reported != nil && ptr.Deref(reported.Started, false) {
			c.adopted = reported.ContainerID
		}
	}
}

func (p *podWork) objection() (reason, message string) {
	switch system, pressure := p.pod.Spec.OS, p.pressureObjection(); {
	case p.pod.Status.StartTime != nil:
		return "", ""
	case pressure != "":
		return evicted, pressure
	case system != nil && system.Name != v1.Linux:
		return "PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS"
	}
	return p.misfit()
}

func (p *podWork) misfit() (reason, message string) {
	wanted := requestsOf(p.pod)
	used := map[v1.ResourceName]int64{}
	var ports []v1.ContainerPort
	for _, other := range api.UnfinishedPodsOn(p.w, p.host) {
		if other.Status.StartTime != nil {
			ports = append(ports, api.HostPorts(other)...)
			if len(wanted) == 1 {
				used[v1.ResourcePods]++ // a place is all that this one asks for
				continue
			}
			for name, amount := range requestsOf(other) {
				used[name] += amount
			}
		}
	}
	node, allocatable := api.Nodes.Get(p.w, p.host), machine.HostNamed(p.w, p.host).Allocatable
	if node != nil && len(wanted) > 1 {
		allocatable = withExtended(allocatable, node)
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if capacity := api.Amount(name, allocatable[name]); wanted[name] > 0 && wanted[name] > capacity-used[name] {
			return "OutOf" + string(name), fmt.Sprintf("Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d",
				name, wanted[name], used[name], capacity)
		}
	}
	if node != nil {
		if matches, _ := nodeaffinity.GetRequiredNodeAffinity(p.pod).Match(node); !matches {
			return "NodeAffinity", "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
		}
	}
	if api.PortsClash(api.HostPorts(p.pod), ports) {
		return "NodePorts", "Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports"
	}
	return "", ""
}

func requestsOf(pod *v1.Pod) map[v1.ResourceName]int64 {
	amounts := map[v1.ResourceName]int64{v1.ResourcePods: 1}
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		amounts[name] = api.Amount(name, quantity)
	}
	return amounts
}
