package scheduler

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

var portTaken = curable(nodePorts, "node(s) didn't have free ports for the requested pod ports")

// filterPorts keeps Pods that need the same port of the host apart.
func filterPorts(c *cycle) *check {
	if len(c.ports) == 0 {
		return nil
	}
	holder := func(n *nodeInfo, ports ...v1.ContainerPort) int {
		return slices.IndexFunc(n.pods, func(p *podInfo) bool { return api.PortsClash(p.ports, ports) })
	}
	return &check{
		refuse: func(n *nodeInfo) *model.Refusal { return refuseIf(holder(n, c.ports...) >= 0, portTaken) },
		explain: func(n *nodeInfo) (findings []finding) {
			for _, port := range c.ports {
				shown := strings.TrimPrefix(fmt.Sprintf("%s:%d/%s", port.HostIP, port.HostPort, port.Protocol), ":")
				if at := holder(n, port); at < 0 {
					findings = append(findings, rule("rule.port", true, "port", shown))
				} else {
					findings = append(findings, rule("rule.port", false, "port", shown, "pod", n.pods[at].pod.Name).
						fixedBy(dropPort(port, shown), removePod(n.pods[at])))
				}
			}
			return findings
		},
	}
}

func dropPort(port v1.ContainerPort, shown string) fix {
	return editPod(reason("fix.dropPort", "port", shown), func(spec *v1.PodSpec) {
		for _, list := range [][]v1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				list[i].Ports = slices.DeleteFunc(list[i].Ports, func(p v1.ContainerPort) bool { return p == port })
			}
		}
	})
}

func portFreed(c *cycle, n news) bool {
	return n.nodeAdded() || n.podLeft() && api.PortsClash(n.oldPod.ports, c.ports)
}
