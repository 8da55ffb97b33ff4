package kubelet

import (
	"fmt"
	"maps"

	coordinationv1 "k8s.io/api/coordination/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const heartbeatPeriod = 10 * model.Second

var (
	// firstLabels are those that each machine's Node came with, which stand for its kubelet's configuration.
	firstLabels = sim.NewTable[map[string]string]()

	usualSize = v1.ResourceList{
		v1.ResourceCPU:              resource.MustParse("4"),
		v1.ResourceMemory:           resource.MustParse("8Gi"),
		v1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
		v1.ResourcePods:             resource.MustParse("110"),
	}
)

// provision gives a new Node a machine of the size that its status asks for.
// A real Node object brings no machine with it; here one that is applied should be of use.
func provision(w *sim.World, node *v1.Node) {
	capacity := maps.Clone(usualSize)
	maps.Copy(capacity, node.Status.Allocatable)
	maps.Copy(capacity, node.Status.Capacity)
	allocatable := maps.Clone(capacity)
	maps.Copy(allocatable, node.Status.Allocatable)
	if machine.Provision(w, node.Name, capacity, allocatable) {
		firstLabels.Set(w, node.Name, node.Labels)
		machine.PowerOn(w, node.Name)
	}
}

// Resize gives a machine other allocatable amounts, and keeps what it holds back for itself. Its Pods stay, fit or not.
func Resize(w *sim.World, node *v1.Node, sizes v1.ResourceList) {
	host := machine.HostNamed(w, node.Name)
	capacity, allocatable := maps.Clone(host.Capacity), maps.Clone(host.Allocatable)
	for name, size := range sizes {
		total := size.DeepCopy()
		total.Add(capacity[name])
		total.Sub(allocatable[name])
		capacity[name], allocatable[name] = total, size
	}
	if machine.Provision(w, node.Name, capacity, allocatable); InTouch(w, node.Name) {
		postStatus(w, node)
	}
	if host.KubeletUp {
		w.Arm(pressureWork(node.Name), w.NextTick(pressurePeriod))
	}
}

// Join adds a node that has been up and Ready since before the clock started.
func Join(w *sim.World, node *v1.Node) error {
	if err := api.Nodes.Create(w, node); err != nil {
		return err
	}
	provision(w, node)
	w.Cancel(sim.Work{Actor: machine.KubeletOf(node.Name), Purpose: machine.Booted})
	machine.KubeletStarted(w, node.Name)
	machine.WatchUsage(w, pressureWork(node.Name), pressurePeriod)
	node = postStatus(w, node)
	api.Nodes.Update(w, node, func(next *v1.Node) { next.Spec.Taints = nil })
	renewLease(w, node)
	armHeartbeat(w, node.Name, model.Second+w.Jitter(heartbeatPeriod-model.Second, "heartbeat", node.Name))
	return nil
}

// boot starts a kubelet that remembers nothing: it learns its Pods from the API, and their state from the runtime.
func boot(w *sim.World, host string) {
	if Has(w, host, Disabled) {
		return
	}
	if !machine.HearsAPI(w, host) {
		awaitAPI(w, host)
		return
	}
	endOutage(w, host) // an earlier kubelet's events have gone with it
	key := "joined"
	switch node := api.Nodes.Get(w, host); {
	case node == nil && register(w, host) != nil:
		key = "unregistered"
	case node == nil:
		key = "registered"
	case node.Status.NodeInfo.BootID == bootID(w, host):
		key = "restarted"
	case machine.HostNamed(w, host).Boots > 1:
		key = "rebooted"
	}
	w.Tell(model.Major, nodeRef(host), "kubelet."+key, "node", host)
	machine.KubeletStarted(w, host)
	pressures.Delete(w, host)
	machine.WatchUsage(w, pressureWork(host), pressurePeriod)
	w.Arm(pressureWork(host), w.NextTick(pressurePeriod))
	if node := api.Nodes.Get(w, host); node != nil {
		events := eventsOn(w, host, node)
		events.normal("Starting", "Starting kubelet.")
		events.normal("NodeAllocatableEnforced", "Updated Node Allocatable limit across pods")
		if key == "rebooted" {
			events.warn("Rebooted", fmt.Sprintf("Node %s has been rebooted, boot id: %s", host, bootID(w, host)))
		}
		report(w, node)
	}
	heartbeat(w, host)
	enlistAll(w, host)
}

// enlistAll makes a new worker for each Pod that the API has for a machine, or that still runs there without.
func enlistAll(w *sim.World, host string) {
	earlier := workers.Values(w, host+"/")
	for _, known := range earlier {
		forget(w, machine.PodKey(host, known.pod.UID))
	}
	for _, pod := range api.PodsOn(w, host) {
		enlist(w, pod)
	}
	for _, known := range earlier {
		switch key := machine.PodKey(host, known.pod.UID); {
		case workers.Has(w, key):
		case machine.SandboxOf(w, key).Up:
			enlist(w, known.pod)
		default:
			releaseDevices(w, host, key)
			machine.Forget(w, key)
		}
	}
}

// register makes the Node of a machine again. A kubelet does so only when it starts.
func register(w *sim.World, name string) error {
	host := machine.HostNamed(w, name)
	return api.Nodes.Create(w, &v1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: maps.Clone(firstLabels.At(w, name))},
		Status:     v1.NodeStatus{Capacity: maps.Clone(host.Capacity), Allocatable: maps.Clone(host.Allocatable)},
	})
}

func heartbeat(w *sim.World, host string) {
	if outages.Has(w, host) {
		noticeOutage(w, host)
	} else if node := api.Nodes.Get(w, host); node != nil {
		review(w, node)
		renewLease(w, node)
	}
	armHeartbeat(w, host, heartbeatPeriod)
}

func armHeartbeat(w *sim.World, host string, delay model.Time) {
	w.Arm(sim.Work{Actor: machine.KubeletOf(host), Purpose: heartbeatDue}, w.Now()+delay)
}

func bootID(w *sim.World, host string) string {
	return w.UUID("boot", host, sim.Number(machine.HostNamed(w, host).Boots))
}

func renewLease(w *sim.World, node *v1.Node) {
	now := new(metav1.NewMicroTime(w.Now().Stamp()))
	if lease := api.Leases.Get(w, api.JoinKey(v1.NamespaceNodeLease, node.Name)); lease != nil {
		api.Leases.Update(w, lease, func(next *coordinationv1.Lease) { next.Spec.RenewTime = now })
		return
	}
	// A refusal, in a full cluster, is tried again at the next heartbeat.
	_ = api.Leases.Create(w, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: v1.NamespaceNodeLease, Name: node.Name,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}},
		},
		Spec: coordinationv1.LeaseSpec{HolderIdentity: new(node.Name), LeaseDurationSeconds: new(int32(40)), RenewTime: now},
	})
}
