package engine_test

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// invariant holds after every step. It remembers nothing, and so needs no rewinding.
type invariant struct {
	promise string
	check   func(takenStep) error
}

var invariants = []invariant{
	{"versions only rise", versionsRise},
	{"causes are earlier steps", causesAreEarlier},
	{"a write is narrated", writesAreNarrated},
	{"nothing is written without a way to the API server", writersAreInTouch},
	{"a bound Pod never moves", boundPodsStay},
	{"a Pod that has ended stays so", endedPodsStay},
	{"nothing runs in a Pod that its kubelet has ended", nothingRunsOnceEnded},
	{"the queue holds each Pod that waits for the scheduler", queueIsWhole},
	{"the scheduler never overcommits a node", nodesAreNotOvercommitted},
	{"only a Pod of lower priority is preempted", victimsAreLower},
	{"no IP is held twice", addressesDiffer},
	{"the counts of requests add up", requestsAddUp},
	{"a disk is attached to one node at most", disksAreOnOneNode},
	{"no two claims are bound to one volume", volumesHaveOneClaim},
	{"a ReplicaSet or Job creates no Pod too many", noPodTooMany},
	{"a rollout stays within its surge", rolloutsKeepTheCeiling},
	{"a rollout stays within its unavailability", rolloutsKeepTheFloor},
	{"a DaemonSet's update stays within its unavailability", daemonUpdatesKeepTheFloor},
	{"one Pod runs for each identity of a StatefulSet, unless forced", identitiesAreSingle},
	{"an ordered StatefulSet creates a Pod only when those below are ready", ordinalsComeInTurn},
	{"a Job's counts never fall, and its end is final", jobsOnlyAdvance},
	{"an eviction never breaks a budget", evictionsKeepBudgets},
	{"no Pod is admitted past a quota", quotasAreKept},
	{"an autoscaler stays within its bounds", autoscalersKeepBounds},
	{"only what has lost its owner is collected", onlyGarbageIsCollected},
}

// takenStep is a step, with the cluster just after it.
type takenStep struct {
	*model.Step
	c *engine.Cluster
	// past holds the kept steps so far.
	past          []*model.Step
	versionBefore uint64
}

func (t takenStep) by(actor string) bool { return t.Actor.Name == actor }

// changesOf yields a step's writes to one kind, as before and after.
func changesOf[T model.Object](step *model.Step) iter.Seq2[T, T] {
	return func(yield func(T, T) bool) {
		for i := range step.Changes {
			before, had := step.Changes[i].Before.(T)
			after, has := step.Changes[i].After.(T)
			if (had || has) && !yield(before, after) {
				return
			}
		}
	}
}

func (t takenStep) touches(kind string) bool {
	return slices.ContainsFunc(t.Changes, func(change model.Change) bool { return change.Ref.Kind == kind })
}

// since yields the earlier steps, from the latest back to the one that began something, which is left out.
func (t takenStep) since(began func(*model.Step) bool) iter.Seq[*model.Step] {
	return func(yield func(*model.Step) bool) {
		for _, step := range slices.Backward(t.past) {
			if step != t.Step && (began(step) || !yield(step)) {
				return
			}
		}
	}
}

// unless is nil if all is well, and otherwise an error.
func unless(well bool, format string, values ...any) error {
	if well {
		return nil
	}
	return fmt.Errorf(format, values...)
}

func noRepeats(values []string) error {
	slices.Sort(values)
	for i := 1; i < len(values); i++ {
		if values[i] != "" && values[i] == values[i-1] {
			return fmt.Errorf("%s is taken twice", values[i])
		}
	}
	return nil
}

func versionsRise(t takenStep) error {
	last := t.versionBefore
	for _, change := range t.Changes {
		version := change.Version
		if change.After != nil {
			version, _ = strconv.ParseUint(change.After.GetResourceVersion(), 10, 64)
		}
		if version <= last {
			return fmt.Errorf("%s has version %d after %d", change.Ref, version, last)
		}
		last = version
	}
	return unless(last <= t.c.Version(), "the cluster's version has fallen")
}

func causesAreEarlier(t takenStep) error {
	return unless(t.ID == 0 || !slices.ContainsFunc(t.Causes, func(cause int) bool { return cause < 1 || cause >= t.ID }), "one is not")
}

func writesAreNarrated(t takenStep) error {
	for _, change := range t.Changes {
		if t.Why.Key == "" && change.Ref.Kind != "Event" && change.Ref.Kind != "Lease" {
			return fmt.Errorf("%s was written without a reason", change.Ref)
		}
	}
	return nil
}

func writersAreInTouch(t takenStep) error {
	if len(t.Changes) > 0 && (t.c.APIStopped() || t.by(model.Kubelet) && t.c.Machine(t.Actor.Node).CutOff) {
		return fmt.Errorf("%s was written", t.Changes[0].Ref)
	}
	return nil
}

func boundPodsStay(t takenStep) error {
	for before, after := range changesOf[*v1.Pod](t.Step) {
		if before != nil && after != nil && before.Spec.NodeName != "" && before.Spec.NodeName != after.Spec.NodeName {
			return fmt.Errorf("%s went from %s to %q", after.Name, before.Spec.NodeName, after.Spec.NodeName)
		}
	}
	return nil
}

func endedPodsStay(t takenStep) error {
	for before, after := range changesOf[*v1.Pod](t.Step) {
		if before != nil && after != nil && hasEnded(before) && before.Status.Phase != after.Status.Phase {
			return fmt.Errorf("%s went from %s to %s", after.Name, before.Status.Phase, after.Status.Phase)
		}
	}
	return nil
}

func runsIn(c *engine.Cluster, pod *v1.Pod) bool {
	return slices.ContainsFunc(c.Sandbox(pod).Containers, func(container model.Container) bool { return container.Running })
}

func nothingRunsOnceEnded(t takenStep) error {
	for before, after := range changesOf[*v1.Pod](t.Step) {
		if t.by(model.Kubelet) && before != nil && after != nil && !hasEnded(before) && hasEnded(after) && runsIn(t.c, after) {
			return fmt.Errorf("%s still runs", after.Name)
		}
	}
	return nil
}

func isActive(pod *v1.Pod) bool { return pod.DeletionTimestamp == nil && !hasEnded(pod) }

func podsWhere(c *engine.Cluster, suits func(*v1.Pod) bool) []*v1.Pod {
	return slices.DeleteFunc(listOf[*v1.Pod](c, "Pod"), func(pod *v1.Pod) bool { return !suits(pod) })
}

func queueIsWhole(t takenStep) error {
	if t.Weight == model.Routine || t.by(model.Kubelet) || !t.by(model.Scheduler) && !t.touches("Pod") {
		return nil
	}
	waiting, queued := len(podsWhere(t.c, func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" && isActive(pod) })), len(t.c.SchedulerQueue())
	return unless(waiting == queued, "%d wait and %d are queued", waiting, queued)
}

func nodesAreNotOvercommitted(t takenStep) error {
	if !t.by(model.Scheduler) {
		return nil
	}
	for before, pod := range changesOf[*v1.Pod](t.Step) {
		if before == nil || pod == nil || before.Spec.NodeName != "" || pod.Spec.NodeName == "" {
			continue
		}
		if err := fitsItsNode(t.c, pod); err != nil && !t.changedSinceCycle(pod) {
			return err
		}
	}
	return nil
}

func fitsItsNode(c *engine.Cluster, pod *v1.Pod) error {
	node, found := c.Get(model.Ref{Kind: "Node", Name: pod.Spec.NodeName})
	if !found {
		return nil
	}
	neighbours := podsWhere(c, func(other *v1.Pod) bool { return other.Spec.NodeName == pod.Spec.NodeName && !hasEnded(other) })
	for name := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		free := node.(*v1.Node).Status.Allocatable[name].DeepCopy()
		for _, other := range neighbours {
			free.Sub(resourcehelper.PodRequests(other, resourcehelper.PodResourcesOptions{})[name])
		}
		if free.Sign() < 0 {
			return fmt.Errorf("%s leaves %s with %s of %s", pod.Name, pod.Spec.NodeName, free.String(), name)
		}
	}
	var ports []string
	for _, other := range neighbours {
		for _, port := range other.Spec.Containers[0].Ports {
			ports = append(ports, fmt.Sprint("host port ", port.HostPort))
		}
	}
	return noRepeats(ports)
}

// changedSinceCycle is true if the node has shrunk since it was chosen. A real scheduler does not look again before it binds either.
func (t takenStep) changedSinceCycle(pod *v1.Pod) bool {
	for step := range t.since(func(step *model.Step) bool { return step.Decision != nil && step.Decision.Pod == model.RefOf(pod) }) {
		for before, node := range changesOf[*v1.Node](step) {
			if node != nil && node.Name == pod.Spec.NodeName && (before == nil || node.Status.Allocatable.Cpu().Cmp(*before.Status.Allocatable.Cpu()) < 0) {
				return true
			}
		}
	}
	return false
}

// disrupted is true of a write that marks a Pod as a target of disruption for a reason.
func disrupted(before, after *v1.Pod, reason string) bool {
	has := func(pod *v1.Pod) bool {
		return slices.ContainsFunc(pod.Status.Conditions, func(c v1.PodCondition) bool { return c.Type == v1.DisruptionTarget && c.Reason == reason })
	}
	return before != nil && after != nil && has(after) && !has(before)
}

func victimsAreLower(t takenStep) error {
	for before, victim := range changesOf[*v1.Pod](t.Step) {
		if !disrupted(before, victim, v1.PodReasonPreemptionByScheduler) {
			continue
		}
		// A victim may have only a reservation, while it waits for its disk.
		place := victim.Spec.NodeName
		for _, step := range slices.Backward(t.past) {
			if d := step.Decision; place == "" && d != nil && d.Pod == model.RefOf(victim) && d.Chosen >= 0 {
				place = d.Nodes[d.Chosen]
			}
		}
		if !slices.ContainsFunc(t.past, func(step *model.Step) bool {
			if d := step.Decision; d != nil && d.Turn.Priority > *victim.Spec.Priority {
				node, _ := d.Nominated()
				return node != "" && node == place
			}
			return false
		}) {
			return fmt.Errorf("no Pod above %s was nominated for %s", victim.Name, place)
		}
	}
	return nil
}

// addressesDiffer goes by the sandboxes, as a Pod's status may lag behind them.
func addressesDiffer(t takenStep) error {
	var taken []string
	for before, after := range changesOf[*v1.Pod](t.Step) {
		if before == nil || after == nil || before.Status.PodIP == after.Status.PodIP || taken != nil {
			continue
		}
		for _, name := range t.c.MachineNames() {
			for _, pod := range t.c.KnownPods(name) {
				if sandbox := t.c.Sandbox(pod); sandbox.Up && !pod.Spec.HostNetwork {
					taken = append(taken, sandbox.IP)
				}
			}
		}
	}
	if t.touches("Node") {
		for _, node := range listOf[*v1.Node](t.c, "Node") {
			taken = append(taken, node.Spec.PodCIDR)
			for _, address := range node.Status.Addresses {
				taken = append(taken, address.Address)
			}
		}
	}
	if t.touches("Service") {
		for _, service := range listOf[*v1.Service](t.c, "Service") {
			if service.Spec.ClusterIP != v1.ClusterIPNone {
				taken = append(taken, service.Spec.ClusterIP)
			}
			for _, door := range service.Status.LoadBalancer.Ingress {
				taken = append(taken, door.IP)
			}
		}
	}
	return noRepeats(taken)
}

func requestsAddUp(t takenStep) error {
	if !t.by(model.Clients) {
		return nil
	}
	for _, flow := range t.c.Flows() {
		served := 0
		for _, pod := range flow.Pods {
			if served += pod.Served; min(pod.Served, pod.Failed, pod.InFlight) < 0 {
				return errors.New("a count of " + pod.Pod.Name + " is negative")
			}
		}
		if flow.InFlight < 0 || served > flow.Ended.Served {
			return fmt.Errorf("%d are in flight, and Pods have served %d of %d", flow.InFlight, served, flow.Ended.Served)
		}
	}
	return nil
}

func disksAreOnOneNode(t takenStep) error {
	var attached []string
	if t.touches("VolumeAttachment") {
		for _, attachment := range listOf[*storagev1.VolumeAttachment](t.c, "VolumeAttachment") {
			attached = append(attached, *attachment.Spec.Source.PersistentVolumeName)
		}
	}
	return noRepeats(attached)
}

func volumesHaveOneClaim(t takenStep) error {
	var bound []string
	if t.touches("PersistentVolumeClaim") {
		for _, claim := range listOf[*v1.PersistentVolumeClaim](t.c, "PersistentVolumeClaim") {
			if claim.Status.Phase == v1.ClaimBound {
				bound = append(bound, claim.Spec.VolumeName)
			}
		}
	}
	return noRepeats(bound)
}
