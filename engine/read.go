package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/nodelifecycle"
	"github.com/kubestep/kubestep/engine/internal/fault"
	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Resources lists the kinds that a cluster stores, in each version that it serves.
func Resources() []model.Resource {
	var resources []model.Resource
	for _, kind := range api.Kinds {
		resources = append(resources, kind.Served()...)
	}
	return resources
}

// Select resolves an address of the Kubernetes API.
func Select(address model.Address) (model.Selection, error) { return api.Select(address) }

// Faults lists everything that can be broken.
func Faults() []model.Fault { return fault.Catalogue() }

// ParseTarget reads a command's target, which is a Ref's String.
func ParseTarget(target string) (model.Ref, error) { return api.ParseTarget(target) }

// Summarize works out a Pod's row in kubectl get.
func Summarize(pod *v1.Pod) model.PodSummary { return api.Summarize(pod) }

// Get returns an object, and whether it exists.
func (c *Cluster) Get(ref model.Ref) (model.Object, bool) { return api.Find(c.world, ref) }

// List returns the objects of a kind, ordered by namespace and name. An empty kind or namespace stands for all.
func (c *Cluster) List(kind, namespace string) []model.Object {
	if stored := api.KindNamed(kind); stored != nil && stored.Resource().Kind == kind {
		return stored.Objects(c.world, namespace)
	} else if kind != "" {
		return nil
	}
	var objects []model.Object
	for _, stored := range api.Kinds {
		objects = append(objects, stored.Objects(c.world, namespace)...)
	}
	return objects
}

// Arrival orders objects, apart from Events, by when they came: a bound Pod to its node, anything else to the cluster.
func (c *Cluster) Arrival(object model.Object) uint64 { return api.Arrival(c.world, object) }

// Seat numbers the ReplicaSets, ControllerRevisions, CronJobs and ownerless Jobs that exist. None changes its number when another goes.
func (c *Cluster) Seat(object model.Object) (int, bool) { return api.Seat(c.world, object) }

// Table lays objects of one kind out as kubectl get does. It returns nil for an unknown kind.
func (c *Cluster) Table(kind string, objects []model.Object) *metav1.Table {
	if stored := api.KindNamed(kind); stored != nil {
		return stored.Table(objects, c.world.Now())
	}
	return nil
}

// Version is the resource version of the latest write.
func (c *Cluster) Version() uint64 { return api.Version(c.world) }

// CheckVersion returns a 410 error for a resource version from a future that was left behind.
func (c *Cluster) CheckVersion(version uint64) error { return api.CheckVersion(c.world, version) }

// Machine says what is true of a node's machine.
func (c *Cluster) Machine(node string) model.Machine {
	facts := machine.Facts(c.world, node)
	facts.InTouch = kubelet.InTouch(c.world, node)
	return facts
}

// KnownPods lists a node's Pods as its kubelet last knew them, those that have left the API too.
func (c *Cluster) KnownPods(node string) []*v1.Pod { return kubelet.KnownPods(c.world, node) }

// APIStopped reports whether the API server is stopped. Get and List still read what it has stored.
func (c *Cluster) APIStopped() bool { return machine.APIStopped(c.world) }

// Sandbox says what really runs for a Pod.
func (c *Cluster) Sandbox(pod *v1.Pod) model.Sandbox {
	return machine.SandboxFacts(c.world, machine.PodKey(pod.Spec.NodeName, pod.UID))
}

// Progress says what a Pod's kubelet knows of its start, its probes and its end.
func (c *Cluster) Progress(pod *v1.Pod) model.PodProgress { return kubelet.Progress(c.world, pod) }

// KubeletLog returns the last 200 lines of a node's kubelet, the oldest first.
func (c *Cluster) KubeletLog(node string) []model.KubeletLine { return kubelet.Log(c.world, node) }

// ActiveFaults lists the faults that have not been cured.
func (c *Cluster) ActiveFaults() []model.ActiveFault { return fault.Active(c.world) }

// Queued counts the keys that each actor has yet to look at.
func (c *Cluster) Queued() map[model.Actor]int {
	counts := map[model.Actor]int{}
	for task := range c.world.Agenda() {
		if task.Purpose == "" {
			counts[task.Actor]++
		}
	}
	return counts
}

// Waits lists the running timers that are worth showing, the soonest first.
func (c *Cluster) Waits() []model.Wait {
	var waits []model.Wait
	for task := range c.world.Agenda() {
		if c.worthShowing(task) {
			waits = append(waits, model.Wait{Subject: task.Subject, For: task.Shown, From: task.From, Due: task.Due})
		}
	}
	return waits
}

// worthShowing passes over the timers that are reset or come to nothing for as long as all is well.
func (c *Cluster) worthShowing(task *sim.Task) bool {
	switch task.Shown {
	case nodelifecycle.Silence:
		return !machine.HearsAPI(c.world, task.Subject.Name) || kubelet.Has(c.world, task.Subject.Name, kubelet.Disabled)
	case kubelet.QuietProbe:
		return fault.Afflicts(c.world, task.Subject)
	}
	return task.Shown != ""
}

// Upcoming lists the scripted commands that are still to come.
func (c *Cluster) Upcoming() []model.Entry { return slices.Clip(c.script[c.scripted:]) }

// Digest is a fingerprint of the workloads and nodes as kubectl get shows them.
// Two clusters with the same digest look the same to a learner.
func (c *Cluster) Digest() string {
	hash := sha256.New()
	for _, pod := range api.Pods.All(c.world) {
		summary := api.Summarize(pod)
		_, _ = fmt.Fprintln(hash, api.Key(pod), pod.Spec.NodeName, summary.Status, summary.Ready, summary.Restarts)
	}
	for key, set := range api.ReplicaSets.All(c.world) {
		_, _ = fmt.Fprintln(hash, key, *set.Spec.Replicas)
	}
	for name, node := range api.Nodes.All(c.world) {
		_, _ = fmt.Fprintln(hash, name, api.Readiness(node))
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
