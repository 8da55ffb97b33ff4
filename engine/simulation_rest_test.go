package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

// restCheck is something that comes true by itself, given time.
type restCheck struct {
	promise string
	check   func(*simulation) error
}

var (
	onceCured = []restCheck{
		{"nodes recover", each("Node", nodeHasRecovered)},
		{"every Pod runs that can", each("Pod", podHasSettled)},
		{"kubelets let go of Pods that are gone", kubeletsHaveLetGo},
		{"EndpointSlices list the Pods that their Services select", each("Service", endpointsAreTrue)},
		{"a disk is attached only where it is wanted", each("VolumeAttachment", attachmentIsWanted)},
		{"budgets count their Pods", each("PodDisruptionBudget", budgetIsTrue)},
		{"quotas count their Pods", each("ResourceQuota", quotaIsTrue)},
		{"ReplicaSets count their Pods", each("ReplicaSet", replicaSetIsTrue)},
	}
	onceRepaired = append([]restCheck{
		{"ReplicaSets have their Pods", each("ReplicaSet", replicaSetIsWhole)},
		{"Deployments complete", each("Deployment", deploymentIsComplete)},
		{"StatefulSets complete", each("StatefulSet", statefulSetIsComplete)},
		{"DaemonSets complete", each("DaemonSet", daemonSetIsComplete)},
		{"Jobs finish", each("Job", func(_ *simulation, job *batchv1.Job) error { return unless(hasFinished(job), "it has not") })},
		{"CronJobs see their Jobs finish", each("CronJob", func(_ *simulation, cron *batchv1.CronJob) error {
			return unless(len(cron.Status.Active) == 0, "%v are active", cron.Status.Active)
		})},
		{"a StatefulSet's Pod keeps its data", each("Pod", ledgerIsWhole)},
	}, onceCured...)
	onceEmptied = append([]restCheck{{"nothing is left behind", nothingIsLeft}}, onceCured...)
)

// comeToRest cures the faults, then takes away what else stands in the workloads' way, and at last deletes them.
func (s *simulation) comeToRest() {
	s.hold("no Pod sleeps through a change that lets it fit", s.wakesTheQueue())
	s.give(model.Command{Chaos: &model.ChaosSettings{Off: true}})
	s.give(model.Command{Cure: model.CureAll})
	s.give(model.Command{Scheduler: &model.SchedulerSettings{}})
	s.run(second)
	// On a real cluster too, a Pod that preempts for its own or a victim's anti-affinity can lose the place to each victim's replacement.
	if slices.ContainsFunc(listOf[*appsv1.ReplicaSet](s.Cluster(), "ReplicaSet"), func(set *appsv1.ReplicaSet) bool {
		return set.Spec.Template.Spec.PriorityClassName != ""
	}) {
		s.recreateTheAverse()
	}
	s.await(onceCured)
	s.restartControllers()
	s.tryRemedies()

	s.repair()
	s.await(onceRepaired)
	s.restartControllers()
	for _, r := range onceRepaired {
		s.hold("once at rest, "+r.promise, r.check(s))
	}

	s.deleteAll("CronJob", "Job", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ControllerRevision", "PersistentVolumeClaim")
	s.await(onceEmptied)
}

func (s *simulation) await(checks []restCheck) {
	// A controller that was refused may back off for 1,000 s, and its Pods have still to start then.
	const patience = 25 * minute
	for waited, pause := model.Time(0), 3*second; ; pause = min(2*pause, 37*second) {
		s.untieClaims()
		s.run(pause)
		waited += pause
		unmet := slices.IndexFunc(checks, func(r restCheck) bool { return r.check(s) != nil })
		if unmet < 0 {
			return
		} else if waited > patience {
			s.hold(checks[unmet].promise, checks[unmet].check(s))
		}
	}
}

// untieClaims frees each Pod that is deleted in the foreground and owns its claim, as the two wait for each other for ever.
func (s *simulation) untieClaims() {
	for _, claim := range listOf[*v1.PersistentVolumeClaim](s.Cluster(), "PersistentVolumeClaim") {
		pod, owned := controllerOf(s.Cluster(), claim).(*v1.Pod)
		if owned && hasEnded(pod) && slices.Contains(pod.Finalizers, metav1.FinalizerDeleteDependents) &&
			slices.ContainsFunc(pod.Spec.Volumes, func(v v1.Volume) bool {
				return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
			}) {
			s.give(patching(model.RefOf(pod).String(), "{metadata: {finalizers: null}}"))
		}
	}
}

// restartControllers has each look at everything anew. In a quiet cluster it must find nothing to do, or it had missed some news.
func (s *simulation) restartControllers() {
	firstWriteWithin := func(length model.Time) *model.Step {
		from := len(s.Steps())
		s.run(length)
		for _, step := range s.Steps()[from:] {
			for _, change := range step.Changes {
				// A real DaemonSet's status too lags behind a change to a node that calls for no Pod to come or go.
				if !slices.Contains([]string{"Event", "Lease", "DaemonSet", webScaler.Kind}, change.Ref.Kind) {
					return step
				}
			}
		}
		return nil
	}
	if firstWriteWithin(20*second) != nil || len(s.Cluster().Waits()) > 0 {
		return
	}
	for _, name := range engine.ComponentNames() {
		if name != model.Autoscaler && name != model.MetricsServer {
			s.give(model.Command{Fault: "stop", Target: "component/" + name})
		}
	}
	s.give(model.Command{Cure: model.CureAll})
	// What follows a kubelet's report, as of a task that ends just now, is news.
	if step := firstWriteWithin(second); step != nil && step.Actor.Name != model.Kubelet {
		s.hold("no controller has missed anything", fmt.Errorf("%s wrote %s for %s", step.Actor.Name, step.Subject, step.Why.Key))
	}
}

func each[T model.Object](kind string, check func(*simulation, T) error) func(*simulation) error {
	return func(s *simulation) error {
		for _, object := range listOf[T](s.Cluster(), kind) {
			if err := check(s, object); err != nil {
				return fmt.Errorf("%s: %w", model.RefOf(object), err)
			}
		}
		return nil
	}
}

func (s *simulation) deleteAll(kinds ...string) {
	for _, kind := range kinds {
		for _, object := range s.Cluster().List(kind, "") {
			if kind == "PersistentVolumeClaim" || metav1.GetControllerOf(object) == nil {
				s.give(model.Command{Delete: model.RefOf(object).String()})
			}
		}
	}
}

// stuckPods are those that the scheduler has found no node for, if nothing else is in its queue but those with a gate.
func stuckPods(c *engine.Cluster) (stuck []*v1.Pod) {
	for _, queued := range c.SchedulerQueue() {
		if queued.State != model.Unschedulable && queued.State != model.Gated || slices.Contains(queued.RefusedBy, "Gang") {
			return nil
		} else if pod, _ := c.Get(queued.Pod); queued.State == model.Unschedulable {
			stuck = append(stuck, pod.(*v1.Pod))
		}
	}
	return stuck
}

// wakesTheQueue looks before the five minutes are up after which the scheduler tries a Pod again anyway.
func (s *simulation) wakesTheQueue() error {
	c := s.Cluster()
	if slices.ContainsFunc(c.ActiveFaults(), func(f model.ActiveFault) bool { return f.Target.Name == model.Scheduler || c.APIStopped() }) {
		return nil
	}
	for _, pod := range stuckPods(c) {
		if c.Attempt(pod).Chosen >= 0 {
			return fmt.Errorf("%s fits", pod.Name)
		}
	}
	return nil
}

// tryRemedies holds that a remedy which buttons can make does let a Pod fit. Each is tried on a branch of its own.
func (s *simulation) tryRemedies() {
	stuck, moment := stuckPods(s.Cluster()), s.Cluster().Now()
	// Where a controller has Pods, another may take the room that a remedy makes.
	if len(stuck) != 1 || len(podsWhere(s.Cluster(), func(pod *v1.Pod) bool { return len(pod.OwnerReferences) > 0 })) > 0 {
		return
	}
	for _, remedy := range s.Cluster().Attempt(stuck[0]).Working.Remedies() {
		if slices.ContainsFunc(remedy.Changes, func(fix model.Fix) bool { return fix.Command == nil }) {
			continue
		}
		for _, fix := range remedy.Changes {
			s.give(*fix.Command)
		}
		placed := func() bool {
			pod, found := s.Cluster().Get(model.RefOf(stuck[0]))
			return found && pod.(*v1.Pod).Spec.NodeName != ""
		}
		for until := model.EndOf(moment.Time + minute); !placed() && s.step(until); {
			continue
		}
		s.hold("a remedy lets its Pod fit", unless(placed(), "%s has no node after %+v", stuck[0].Name, remedy))
		s.Seek(moment)
	}
}

// repair does what a person has to before every workload can have what it asks for.
func (s *simulation) repair() {
	s.deleteAll(webScaler.Kind, "ResourceQuota")
	for _, node := range listOf[*v1.Node](s.Cluster(), "Node") {
		if len(node.Spec.Taints) > 0 {
			s.give(patching("node/"+node.Name, "{spec: {unschedulable: null, taints: null}}"))
		}
	}
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"} {
		for _, workload := range s.Cluster().List(kind, "") {
			if patch := repairOf(workload); patch != "" {
				s.give(patching(model.RefOf(workload).String(), "{spec: {"+patch+"}}"))
			}
		}
	}
	// In a rolling update, the old Pods' anti-affinity can keep every new one out, on a real cluster too.
	s.recreateTheAverse()
	for _, pod := range listOf[*v1.Pod](s.Cluster(), "Pod") {
		if isInTheWay(s.Cluster(), pod) {
			s.give(model.Command{Delete: model.RefOf(pod).String()})
		}
	}
	// A disk stays in its zone, so where there are disks each zone gets a node with room.
	for i, zone := range zones {
		if i == 0 || len(s.Cluster().List("PersistentVolume", "")) > 0 {
			s.give(applying(nodeIn("spare-"+zone, zone, 64)))
		}
	}
}

// recreateTheAverse ends the rolling updates of Deployments that have a template with anti-affinity.
func (s *simulation) recreateTheAverse() {
	for _, set := range listOf[*appsv1.ReplicaSet](s.Cluster(), "ReplicaSet") {
		spec := &set.Spec.Template.Spec
		if d := controllerOf(s.Cluster(), set); d != nil && spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil {
			s.give(patching(model.RefOf(d).String(), "{spec: {strategy: {type: Recreate, rollingUpdate: null}}}"))
		}
	}
}

func cannotRun(spec *v1.PodSpec) bool {
	first := spec.Containers[0]
	return first.Image == missingImage || first.Image == endingImage && first.Command == nil
}

func hasRules(spec *v1.PodSpec) bool {
	return spec.NodeSelector != nil || spec.TopologySpreadConstraints != nil || spec.Affinity != nil && spec.Affinity.NodeAffinity == nil
}

func repairOf(workload model.Object) string {
	template := func(spec *v1.PodSpec) string {
		if !cannotRun(spec) && !hasRules(spec) {
			return ""
		}
		return fmt.Sprintf("template: {spec: {nodeSelector: null, affinity: null, topologySpreadConstraints: null, containers: [{name: web, image: %q}]}},", soundImage)
	}
	switch w := workload.(type) {
	case *appsv1.Deployment:
		if w.Spec.Paused {
			return template(&w.Spec.Template.Spec) + "paused: false"
		}
		return template(&w.Spec.Template.Spec)
	case *appsv1.ReplicaSet:
		if len(w.OwnerReferences) == 0 {
			return template(&w.Spec.Template.Spec)
		}
	case *appsv1.StatefulSet:
		return template(&w.Spec.Template.Spec) + "updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}"
	case *appsv1.DaemonSet:
		return template(&w.Spec.Template.Spec)
	case *batchv1.Job:
		if *w.Spec.Suspend || *w.Spec.Parallelism == 0 {
			return "suspend: false, parallelism: 2"
		}
	case *batchv1.CronJob:
		return "suspend: true"
	}
	return ""
}

// isInTheWay is true of a Pod that no controller has made, and of a broken one that its controller will wait for for ever.
func isInTheWay(c *engine.Cluster, pod *v1.Pod) bool {
	owner := controllerOf(c, pod)
	if owner == nil || !strings.HasPrefix(pod.Name, owner.GetName()+"-") {
		return true
	}
	// A real kubelet too never mounts a claim that is being deleted, which the Pod then holds up.
	if claim, found := c.Get(ledgerOf(pod)); found && claim.GetDeletionTimestamp() != nil && !isReady(pod) {
		return true
	}
	if isPartedFromItsDisk(c, pod) {
		return true
	}
	_, replacesIt := owner.(*appsv1.DaemonSet)
	return !replacesIt && controllerOf(c, owner) == nil && (cannotRun(&pod.Spec) || hasRules(&pod.Spec))
}

// isPartedFromItsDisk is true of a Pod whose node was labelled with another zone. A real kubelet too then refuses to mount.
func isPartedFromItsDisk(c *engine.Cluster, pod *v1.Pod) bool {
	node, bound := c.Get(model.Ref{Kind: "Node", Name: pod.Spec.NodeName})
	return bound && slices.ContainsFunc(listOf[*v1.PersistentVolume](c, "PersistentVolume"), func(disk *v1.PersistentVolume) bool {
		return disk.Spec.ClaimRef != nil && usesClaim(pod, disk.Spec.ClaimRef) && volume.CheckNodeAffinity(disk, node.GetLabels()) != nil
	})
}

func usesClaim(pod *v1.Pod, claim *v1.ObjectReference) bool {
	return claim.Namespace == pod.Namespace && slices.ContainsFunc(pod.Spec.Volumes, func(v v1.Volume) bool { return api.ClaimName(pod, &v) == claim.Name })
}

func nodeHasRecovered(_ *simulation, node *v1.Node) error {
	for _, taint := range node.Spec.Taints {
		if taint.Key != "team" && (taint.Key != v1.TaintNodeUnschedulable || !node.Spec.Unschedulable) {
			return errors.New("it has the taint " + taint.Key)
		}
	}
	return unless(nodeIsReady(node), "it is not ready")
}

func hasClaim(pod *v1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(v v1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
}

func podHasSettled(s *simulation, pod *v1.Pod) error {
	c := s.Cluster()
	_, hasNode := c.Get(model.Ref{Kind: "Node", Name: pod.Spec.NodeName})
	switch {
	case pod.Spec.NodeName != "" && !hasNode:
		return errors.New("its node is gone")
	case pod.DeletionTimestamp != nil:
		return errors.New("it is still terminating")
	case metav1.GetControllerOf(pod) != nil && controllerOf(c, pod) == nil:
		return errors.New("it has lost its owner")
	case hasEnded(pod):
		return unless(len(pod.Finalizers) == 0 && !runsIn(c, pod), "it has ended, and still runs or has a finalizer")
	case pod.Spec.NodeName == "":
		return unless(len(pod.Spec.SchedulingGates) > 0 || c.Attempt(pod).Chosen < 0 || waitsForItsClaim(c, pod), "it fits, and has no node")
	case cannotRun(&pod.Spec), hasClaim(pod) && pod.Status.Phase == v1.PodPending, isPartedFromItsDisk(c, pod):
		return nil
	case pod.Spec.Containers[0].Name == "task" && controllerOf(c, pod) == nil:
		return nil // with no Job to give up on it, a task that fails is restarted for ever
	}
	return unless(isReady(pod) && runsIn(c, pod), "it is %s", row(pod))
}

func waitsForItsClaim(c *engine.Cluster, pod *v1.Pod) bool {
	return hasClaim(pod) && slices.ContainsFunc(c.SchedulerQueue(), func(q model.QueuedPod) bool { return q.Pod == model.RefOf(pod) && q.State == model.Binding })
}

func kubeletsHaveLetGo(s *simulation) error {
	for _, node := range s.Cluster().MachineNames() {
		for _, known := range s.Cluster().KnownPods(node) {
			if pod, found := s.Cluster().Get(model.RefOf(known)); !found || pod.GetUID() != known.UID {
				return fmt.Errorf("%s still has %s", node, known.Name)
			}
		}
	}
	return nil
}

func endpointsAreTrue(s *simulation, service *v1.Service) error {
	if service.Spec.Selector == nil {
		return nil
	}
	wanted, listed := map[string]bool{}, map[string]bool{}
	for _, pod := range listOf[*v1.Pod](s.Cluster(), "Pod") {
		if pod.Status.PodIP != "" && !hasEnded(pod) && selects(service.Spec.Selector, service, pod) {
			wanted[pod.Name+" "+pod.Status.PodIP] = isReady(pod)
		}
	}
	for _, slice := range listOf[*discoveryv1.EndpointSlice](s.Cluster(), "EndpointSlice") {
		for _, endpoint := range slice.Endpoints {
			if metav1.IsControlledBy(slice, service) {
				listed[endpoint.TargetRef.Name+" "+endpoint.Addresses[0]] = *endpoint.Conditions.Ready
			}
		}
	}
	return unless(maps.Equal(wanted, listed), "%v are listed, and not %v", listed, wanted)
}

func attachmentIsWanted(s *simulation, a *storagev1.VolumeAttachment) error {
	users := podsWhere(s.Cluster(), func(pod *v1.Pod) bool { return pod.Spec.NodeName == a.Spec.NodeName && hasClaim(pod) && !hasEnded(pod) })
	return cmp.Or(unless(len(users) > 0, "no Pod there has a claim"), unless(a.Status.Attached || a.Status.AttachError != nil, "it is not attached"))
}

func budgetIsTrue(s *simulation, budget *policyv1.PodDisruptionBudget) error {
	if slices.ContainsFunc(budget.Status.Conditions, func(c metav1.Condition) bool { return c.Reason == policyv1.SyncFailedReason }) {
		return unless(budget.Status.DisruptionsAllowed == 0, "it cannot count, and allows disruptions")
	}
	healthy := podsWhere(s.Cluster(), func(pod *v1.Pod) bool {
		return isHealthy(pod) && selects(budget.Spec.Selector.MatchLabels, budget, pod)
	})
	return unless(len(healthy) == int(budget.Status.CurrentHealthy), "it counts %d of %d", budget.Status.CurrentHealthy, len(healthy))
}

func quotaIsTrue(s *simulation, quota *v1.ResourceQuota) error {
	count := len(podsWhere(s.Cluster(), func(pod *v1.Pod) bool { return pod.Namespace == quota.Namespace && !hasEnded(pod) }))
	return unless(quota.Status.Used.Pods().Value() == int64(count), "it counts %s of %d", quota.Status.Used.Pods(), count)
}

// allAre wants each of the counts to be the same.
func allAre(want int32, counts ...int32) error {
	return unless(slices.Min(counts) == want && slices.Max(counts) == want, "it counts %v and not %d", counts, want)
}

func (s *simulation) count(owner model.Object, suits func(*v1.Pod) bool) int32 {
	return int32(len(podsOf(s.Cluster(), owner, suits)))
}

func replicaSetIsTrue(s *simulation, set *appsv1.ReplicaSet) error {
	return cmp.Or(allAre(s.count(set, isActive), set.Status.Replicas), allAre(s.count(set, isHealthy), set.Status.ReadyReplicas, set.Status.AvailableReplicas))
}

func replicaSetIsWhole(s *simulation, set *appsv1.ReplicaSet) error {
	return allAre(*set.Spec.Replicas, s.count(set, isActive), s.count(set, isHealthy))
}

func deploymentIsComplete(_ *simulation, d *appsv1.Deployment) error {
	complete := slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "NewReplicaSetAvailable" })
	return cmp.Or(allAre(*d.Spec.Replicas, d.Status.Replicas, d.Status.UpdatedReplicas, d.Status.AvailableReplicas),
		unless(complete && d.Status.ObservedGeneration == d.Generation, "its status is %s", &d.Status))
}

func statefulSetIsComplete(s *simulation, set *appsv1.StatefulSet) error {
	return cmp.Or(allAre(*set.Spec.Replicas, s.count(set, isHealthy), set.Status.Replicas, set.Status.UpdatedReplicas, set.Status.AvailableReplicas),
		unless(set.Status.UpdateRevision == set.Status.CurrentRevision, "it is still being updated"))
}

func daemonSetIsComplete(s *simulation, set *appsv1.DaemonSet) error {
	status, nodes := set.Status, int32(len(s.Cluster().List("Node", "")))
	return allAre(nodes, s.count(set, isHealthy), status.DesiredNumberScheduled, status.UpdatedNumberScheduled, status.NumberAvailable)
}

func ledgerOf(pod *v1.Pod) model.Ref {
	return model.Ref{Kind: "PersistentVolumeClaim", Namespace: pod.Namespace, Name: "data-" + pod.Name}
}

// ledgerIsWhole wants a ledger to have found on its disk every Pod that has been ready with its claim, and no Pod of another name.
func ledgerIsWhole(s *simulation, pod *v1.Pod) error {
	if pod.Spec.Containers[0].Name != "ledger" {
		return nil
	}
	claim, found := s.Cluster().Get(ledgerOf(pod))
	if !found {
		return errors.New("its claim is gone")
	} else if !strings.HasPrefix(claim.(*v1.PersistentVolumeClaim).Spec.VolumeName, "pvc-") {
		return nil // a volume that a person has made may be a folder of whichever node
	}
	log, _ := s.Cluster().Log(pod, "ledger", false, 0)
	written := map[string]bool{}
	for _, line := range log.Lines {
		name, uid, _ := strings.Cut(strings.TrimSpace(line.Text), " ")
		// A fault says in the log what it does.
		if written[uid] = true; name != pod.Name && name != "kubestep:" {
			return fmt.Errorf("its disk has the line %q", line.Text)
		}
	}
	for _, step := range slices.Backward(s.Steps()) {
		for before, after := range changesOf[*v1.PersistentVolumeClaim](step) {
			if before == nil && after.UID == claim.GetUID() {
				return nil
			}
		}
		for _, earlier := range changesOf[*v1.Pod](step) {
			if earlier != nil && model.RefOf(earlier) == model.RefOf(pod) && isReady(earlier) && !written[string(earlier.UID)] {
				return fmt.Errorf("what was written at %s is lost", step.At)
			}
		}
	}
	return nil
}

func nothingIsLeft(s *simulation) error {
	c := s.Cluster()
	for _, kind := range []string{"Deployment", "ReplicaSet", "ControllerRevision", "Job", "Pod", "PersistentVolumeClaim", "VolumeAttachment"} {
		if left := c.List(kind, ""); len(left) > 0 {
			return fmt.Errorf("%s is", model.RefOf(left[0]))
		}
	}
	for _, object := range c.List("", "") {
		if object.GetDeletionTimestamp() != nil {
			return fmt.Errorf("%s is still being deleted", model.RefOf(object))
		}
	}
	return cmp.Or(each("Node", func(_ *simulation, node *v1.Node) error {
		return unless(len(node.Status.VolumesAttached)+len(node.Status.VolumesInUse) == 0, "it still has volumes")
	})(s), each("PersistentVolume", func(_ *simulation, pv *v1.PersistentVolume) error {
		return unless(!strings.HasPrefix(pv.Name, "pvc-") && pv.Status.Phase != v1.VolumePending && pv.Status.Phase != v1.VolumeBound, "it is %s", pv.Status.Phase)
	})(s))
}
