package kubelet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// nodeCondition is a state that a kubelet reports, with the event that tells of it.
type nodeCondition struct {
	status                 v1.ConditionStatus
	reason, message, event string
}

// nodeConditions are the kubelet's own, each when all is well and when it is not.
var nodeConditions = []struct {
	name      v1.NodeConditionType
	well, ill nodeCondition
}{
	{
		v1.NodeMemoryPressure,
		nodeCondition{v1.ConditionFalse, "KubeletHasSufficientMemory", "kubelet has sufficient memory available", "NodeHasSufficientMemory"},
		nodeCondition{v1.ConditionTrue, "KubeletHasInsufficientMemory", "kubelet has insufficient memory available", "NodeHasInsufficientMemory"},
	},
	{
		v1.NodeDiskPressure,
		nodeCondition{v1.ConditionFalse, "KubeletHasNoDiskPressure", "kubelet has no disk pressure", "NodeHasNoDiskPressure"},
		nodeCondition{v1.ConditionTrue, "KubeletHasDiskPressure", "kubelet has disk pressure", "NodeHasDiskPressure"},
	},
	{
		name: v1.NodePIDPressure,
		well: nodeCondition{v1.ConditionFalse, "KubeletHasSufficientPID", "kubelet has sufficient PID available", "NodeHasSufficientPID"},
	},
	{
		v1.NodeReady,
		nodeCondition{v1.ConditionTrue, "KubeletReady", "kubelet is posting ready status", "NodeReady"},
		nodeCondition{v1.ConditionFalse, "KubeletNotReady", noNetwork, "NodeNotReady"},
	},
}

// toReview holds the Nodes that may be out of date since their kubelet last looked, and whether others made them anew.
var toReview = sim.NewTable[bool]()

// statesOf has the present state of each of nodeConditions.
func statesOf(w *sim.World, host string) []nodeCondition {
	pressure := pressureOn(w, host)
	states := make([]nodeCondition, len(nodeConditions))
	for i, ill := range []bool{pressure.Memory, pressure.Disk, false, Has(w, host, CNIMissing)} {
		if states[i] = nodeConditions[i].well; ill {
			states[i] = nodeConditions[i].ill
		}
	}
	return states
}

func conditionIn(conditions []v1.NodeCondition, name v1.NodeConditionType) v1.NodeCondition {
	if at := slices.IndexFunc(conditions, func(c v1.NodeCondition) bool { return c.Type == name }); at >= 0 {
		return conditions[at]
	}
	return v1.NodeCondition{}
}

func watchNode(w *sim.World, before, after *v1.Node) {
	if before == nil {
		provision(w, after)
	}
	// A step with no actor sets the cluster up.
	if writer := w.Acting().Name; writer != model.Kubelet && writer != "" {
		toReview.Set(w, after.Name, before == nil || toReview.At(w, after.Name))
	}
}

// reviewSoon has the next heartbeat bring the Node's status up to date.
func reviewSoon(w *sim.World, host string) { toReview.Set(w, host, toReview.At(w, host)) }

// review reports on a Node that is new, or whose status someone else has changed.
func review(w *sim.World, node *v1.Node) {
	isNew, written := toReview.Get(w, node.Name)
	toReview.Delete(w, node.Name)
	if !written {
		return
	}
	status := statusOf(w, node)
	weight, key := model.Major, "kubelet.nodeStatus"
	images := status.Images
	switch status.Images = node.Status.Images; {
	case isNew:
		key = "kubelet.joined"
	case api.Readiness(node) != v1.ConditionFalse && runsInto(w, node.Name, CNIMissing):
		key = "kubelet.networkDown"
	case conditionIn(node.Status.Conditions, v1.NodeReady).Message == noNetwork && !Has(w, node.Name, CNIMissing):
		key = "kubelet.networkUp"
		blameMending(w, node.Name, CNIMissing)
	case !equality.Semantic.DeepEqual(status, node.Status):
	case equality.Semantic.DeepEqual(images, node.Status.Images):
		return
	default:
		weight, key = model.Minor, "kubelet.images"
	}
	w.Tell(weight, model.RefOf(node), key, "node", node.Name)
	report(w, node)
}

func report(w *sim.World, node *v1.Node) {
	for i, state := range statesOf(w, node.Name) {
		if conditionIn(node.Status.Conditions, nodeConditions[i].name).Status != state.status {
			eventsOn(w, node.Name, node).normal(state.event, fmt.Sprintf("Node %s status is now: %s", node.Name, state.event))
		}
	}
	postStatus(w, node)
}

func postStatus(w *sim.World, node *v1.Node) *v1.Node {
	status := statusOf(w, node)
	for i := len(status.Conditions) - len(nodeConditions); i < len(status.Conditions); i++ {
		status.Conditions[i].LastHeartbeatTime = api.Now(w)
	}
	return api.Nodes.Update(w, node, func(next *v1.Node) {
		next.Labels = map[string]string{v1.LabelHostname: node.Name, v1.LabelOSStable: "linux", v1.LabelArchStable: "amd64"}
		maps.Copy(next.Labels, node.Labels)
		next.Spec.PodCIDR = cmp.Or(next.Spec.PodCIDR, machine.HostNamed(w, node.Name).PodCIDR())
		next.Status = status
	})
}

// statusOf is what the kubelet has to say of its Node. Its own conditions come after any that others have set.
func statusOf(w *sim.World, node *v1.Node) v1.NodeStatus {
	conditions := slices.Clone(node.Status.Conditions)
	for i, state := range statesOf(w, node.Name) {
		c := v1.NodeCondition{Type: nodeConditions[i].name, Status: state.status, Reason: state.reason, Message: state.message, LastTransitionTime: api.Now(w)}
		if old := conditionIn(conditions, c.Type); old.Status == c.Status {
			c.LastHeartbeatTime, c.LastTransitionTime = old.LastHeartbeatTime, old.LastTransitionTime
		}
		conditions = append(slices.DeleteFunc(conditions, func(old v1.NodeCondition) bool { return old.Type == c.Type }), c)
	}
	host := machine.HostNamed(w, node.Name)
	return v1.NodeStatus{
		Capacity: withExtended(host.Capacity, node), Allocatable: withExtended(host.Allocatable, node), Conditions: conditions,
		VolumesAttached: node.Status.VolumesAttached, VolumesInUse: devicesInUse(w, node.Name),
		Images:    machine.Images(w, node.Name),
		Addresses: []v1.NodeAddress{{Type: v1.NodeInternalIP, Address: host.IP()}, {Type: v1.NodeHostName, Address: node.Name}},
		NodeInfo: v1.NodeSystemInfo{
			BootID: bootID(w, node.Name), KubeletVersion: model.KubernetesVersion, OperatingSystem: "linux", Architecture: "amd64",
		},
	}
}

// withExtended adds to a machine's resources the extended ones that were advertised in its Node's capacity.
func withExtended(own v1.ResourceList, node *v1.Node) v1.ResourceList {
	all := maps.Clone(own)
	for name, quantity := range node.Status.Capacity {
		if _, has := own[name]; !has && strings.Contains(string(name), "/") {
			all[name] = quantity
		}
	}
	return all
}
