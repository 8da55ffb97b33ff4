package model

// Names of the actors.
const (
	User                  = "user"
	DeploymentController  = "deployment"
	ReplicaSetController  = "replicaset"
	StatefulSetController = "statefulset"
	DaemonSetController   = "daemonset"
	JobController         = "job"
	CronJobController     = "cronjob"
	TTLController         = "ttl-after-finished"
	NodeLifecycle         = "node-lifecycle"
	TaintEviction         = "taint-eviction"
	GarbageCollector      = "garbage-collector"
	PodCollector          = "pod-gc"
	DisruptionController  = "disruption"
	NamespaceController   = "namespace"
	StorageProtection     = "storage-protection"
	QuotaController       = "resource-quota"
	VolumeController      = "persistent-volume"
	EphemeralVolumes      = "ephemeral-volume"
	AttachDetach          = "attach-detach"
	DiskDriver            = "disk-driver"
	EndpointSlices        = "endpointslice"
	Autoscaler            = "horizontal-pod-autoscaler"
	MetricsServer         = "metrics-server"
	ChaosMode             = "chaos"
	LoadBalancer          = "load-balancer"
	KubeProxy             = "kube-proxy"
	IngressProxy          = "ingress"
	Clients               = "clients"
	Scheduler             = "scheduler"
	APIServer             = "api-server"
	Drain                 = "drain"
	Kubelet               = "kubelet"
	Process               = "process"
)

// Actor is one independent loop.
type Actor struct {
	Name string `json:"name"`
	// Node is set for an actor that runs on a machine.
	Node string `json:"node,omitempty"`
}

// Weight is how much attention a step deserves.
type Weight int

const (
	// Routine steps, such as a heartbeat, are not kept.
	Routine Weight = iota
	// Minor steps are bookkeeping.
	Minor
	// Major steps are what a teacher would say aloud.
	Major
)

// Reason is why an actor decided as it did: a message key and the values that go into its words.
type Reason struct {
	Key    string            `json:"key"`
	Values map[string]string `json:"values,omitempty"`
}

// Change is one write to the API. Before is nil for a creation, After for a removal.
type Change struct {
	Ref    Ref
	Before Object
	After  Object
	// Version is the resource version that the write was given.
	Version uint64
}

// Step is one actor acting once.
type Step struct {
	// ID counts the kept steps from 1. It is 0 for a routine step.
	ID int
	// At is the moment just after the step.
	At      Moment
	Actor   Actor
	Weight  Weight
	Subject Ref
	Why     Reason
	Saw     []Ref
	Changes []Change
	// Woke lists the actors that the step's writes queued work for.
	Woke []Actor
	// Causes are IDs of earlier steps, the main one first.
	Causes []int
	// Decision is set for a scheduling cycle.
	Decision *Decision
	// Autoscaling is set for a pass of an autoscaler.
	Autoscaling *Autoscaling
	// Command is set for a step that came from outside.
	Command *Command
	// Warnings are those of the command.
	Warnings []Warning
}
