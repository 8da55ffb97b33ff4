package api

import (
	"cmp"
	"strings"

	v1 "k8s.io/api/core/v1"
)

var nodeColumns = []column[*v1.Node]{
	nameColumn[*v1.Node](),
	shown("Status", nodeStatusWord),
	shown("Roles", nodeRoles),
	ageColumn[*v1.Node](),
	shown("Version", func(node *v1.Node) any { return node.Status.NodeInfo.KubeletVersion }),
	shownWide("Internal-IP", func(node *v1.Node) any { return nodeAddress(node, v1.NodeInternalIP) }),
	shownWide("External-IP", func(node *v1.Node) any { return nodeAddress(node, v1.NodeExternalIP) }),
	shownWide("OS-Image", func(node *v1.Node) any { return cmp.Or(node.Status.NodeInfo.OSImage, unknownCell) }),
	shownWide("Kernel-Version", func(node *v1.Node) any { return cmp.Or(node.Status.NodeInfo.KernelVersion, unknownCell) }),
	shownWide("Container-Runtime", func(node *v1.Node) any { return cmp.Or(node.Status.NodeInfo.ContainerRuntimeVersion, unknownCell) }),
}

func nodeStatusWord(node *v1.Node) any {
	word := "NotReady"
	switch Readiness(node) {
	case v1.ConditionTrue:
		word = "Ready"
	case "":
		word = "Unknown"
	}
	if node.Spec.Unschedulable {
		word += ",SchedulingDisabled"
	}
	return word
}

func nodeRoles(node *v1.Node) any {
	var names []string
	for key, value := range node.Labels {
		if role, named := strings.CutPrefix(key, "node-role.kubernetes.io/"); named {
			names = append(names, role)
		} else if key == "kubernetes.io/role" && value != "" {
			names = append(names, value)
		}
	}
	return orNone(strings.Join(sortedSet(names), ","))
}

func nodeAddress(node *v1.Node, kind v1.NodeAddressType) string {
	for _, address := range node.Status.Addresses {
		if address.Type == kind {
			return address.Address
		}
	}
	return orNone("")
}
