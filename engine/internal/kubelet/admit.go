package kubelet

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/model"
)

// admit checks that a new Pod fits here, and fails it if not. It matters for Pods that bypass the scheduler.
func (p *podWork) admit() bool {
	p.since = p.w.Now()
	if p.pod.Status.StartTime != nil {
		return true
	}
	reason, message := p.objection()
	if reason == "" {
		return true
	}
	p.tell(model.Major, "rejected", "reason", reason)
	recorderOf(p.host).Warn(p.w, p.pod, reason, message)
	p.pod = api.Pods.Update(p.w, p.pod, func(next *v1.Pod) {
		next.Status = v1.PodStatus{
			ObservedGeneration: next.Generation, Phase: v1.PodFailed, Reason: reason, Message: "Pod was rejected: " + message,
			StartTime: new(api.Now(p.w)), QOSClass: next.Status.QOSClass,
		}
	})
	p.final = &p.pod.Status
	return false
}

func (p *podWork) objection() (reason, message string) {
	wanted := requestsOf(p.pod)
	used := map[v1.ResourceName]int64{}
	var ports []v1.ContainerPort
	for _, other := range api.UnfinishedPodsOn(p.w, p.host) {
		if other.Status.StartTime != nil {
			ports = append(ports, api.HostPorts(other)...)
			for name, amount := range requestsOf(other) {
				used[name] += amount
			}
		}
	}
	node, allocatable := api.Nodes.Get(p.w, p.host), machine.HostNamed(p.w, p.host).Allocatable
	if node != nil {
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
