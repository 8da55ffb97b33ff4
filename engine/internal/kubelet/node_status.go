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

var (
	healthy = []v1.NodeCondition{
		{Type: v1.NodeMemoryPressure, Status: v1.ConditionFalse, Reason: "KubeletHasSufficientMemory", Message: "kubelet has sufficient memory available"},
		{Type: v1.NodeDiskPressure, Status: v1.ConditionFalse, Reason: "KubeletHasNoDiskPressure", Message: "kubelet has no disk pressure"},
		{Type: v1.NodePIDPressure, Status: v1.ConditionFalse, Reason: "KubeletHasSufficientPID", Message: "kubelet has sufficient PID available"},
		{Type: v1.NodeReady, Status: v1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status"},
	}

	// toReview holds the Nodes that others have written since their kubelet last looked, and whether they made them anew.
	toReview = sim.NewTable[bool]()
)

func watchNode(w *sim.World, before, after *v1.Node) {
	if before == nil {
		provision(w, after)
	}
	// A step with no actor sets the cluster up.
	if writer := w.Acting().Name; writer != model.Kubelet && writer != "" {
		toReview.Set(w, after.Name, before == nil || toReview.At(w, after.Name))
	}
}

// reportImages has the next heartbeat bring the Node's list of images up to date.
func reportImages(w *sim.World, host string) { toReview.Set(w, host, toReview.At(w, host)) }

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
	if api.Readiness(node) != v1.ConditionTrue {
		for _, state := range []string{"NodeHasSufficientMemory", "NodeHasNoDiskPressure", "NodeHasSufficientPID", "NodeReady"} {
			recorderOf(node.Name).Normal(w, node, state, fmt.Sprintf("Node %s status is now: %s", node.Name, state))
		}
	}
	postStatus(w, node)
}

func postStatus(w *sim.World, node *v1.Node) *v1.Node {
	status := statusOf(w, node)
	for i := len(status.Conditions) - len(healthy); i < len(status.Conditions); i++ {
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
	conditions := slices.DeleteFunc(slices.Clone(node.Status.Conditions), func(c v1.NodeCondition) bool {
		return slices.ContainsFunc(healthy, func(own v1.NodeCondition) bool { return own.Type == c.Type })
	})
	for _, c := range healthy {
		c.LastTransitionTime = api.Now(w)
		for _, old := range node.Status.Conditions {
			if old.Type == c.Type && old.Status == c.Status {
				c.LastHeartbeatTime, c.LastTransitionTime = old.LastHeartbeatTime, old.LastTransitionTime
			}
		}
		conditions = append(conditions, c)
	}
	host := machine.HostNamed(w, node.Name)
	return v1.NodeStatus{
		Capacity: withExtended(host.Capacity, node), Allocatable: withExtended(host.Allocatable, node), Conditions: conditions,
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
