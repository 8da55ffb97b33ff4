package api

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
)

// workloadKinds are Pods, what makes them, and what their admission reads.
var workloadKinds = []Kind{
	Pods, ReplicaSets, Deployments, PriorityClasses, RuntimeClasses,
	stored[v1.ResourceQuota](core, "resourcequotas", namespaced, "quota"),
	stored[v1.LimitRange](core, "limitranges", namespaced, "limits"),
	stored[v1.ReplicationController](core, "replicationcontrollers", namespaced, "rc"),
	stored[appsv1.StatefulSet](apps, "statefulsets", namespaced, "sts"),
	stored[appsv1.DaemonSet](apps, "daemonsets", namespaced, "ds"),
	stored[batchv1.Job](batchv1.SchemeGroupVersion, "jobs", namespaced),
	stored[batchv1.CronJob](batchv1.SchemeGroupVersion, "cronjobs", namespaced, "cj"),
}
