package api

// workloadKinds are Pods, what makes them, and what their admission reads.
var workloadKinds = []Kind{
	Pods, ReplicaSets, Deployments, replicationControllers, podTemplates, StatefulSets, DaemonSets, ControllerRevisions, Jobs, CronJobs,
	PriorityClasses, RuntimeClasses, limitRanges, ResourceQuotas,
}
