package scheduler

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// filterResources compares requests with what is not yet requested. Usage plays no part.
func filterResources(c *cycle) *check {
	names := c.requested.names()
	var last *model.Refusal
	var reasons []string
	lacks := make([]string, len(names))
	for i, name := range names {
		if lacks[i] = "Too many pods"; name != v1.ResourcePods {
			lacks[i] = "Insufficient " + string(name)
		}
	}
	return &check{
		refuse: func(n *nodeInfo) *model.Refusal {
			if c.requested.other == nil && c.requested.fitsBeside(&n.requested, &n.allocatable) {
				return nil
			}
			canCure := true
			reasons = reasons[:0]
			for i, name := range names {
				if asks, has := c.requested.of(name), n.allocatable.of(name); asks > has-n.requested.of(name) {
					reasons, canCure = append(reasons, lacks[i]), canCure && (asks <= has || name == v1.ResourcePods)
				}
			}
			if len(reasons) == 0 {
				return nil
			}
			// Full nodes are mostly full in the same way, and can share one record.
			if last == nil || last.Curable != canCure || !slices.Equal(last.Reasons, reasons) {
				last = &model.Refusal{Filter: nodeResourcesFit, Reasons: slices.Clone(reasons), Curable: canCure}
			}
			return last
		},
		explain: func(n *nodeInfo) (findings []finding) {
			for _, name := range names {
				findings = append(findings, c.explainFit(n, name))
			}
			return findings
		},
	}
}

func (c *cycle) explainFit(n *nodeInfo, name v1.ResourceName) finding {
	asks, has, asked := c.requested.of(name), n.allocatable.of(name), n.requested.of(name)
	short, key := asks+asked-has, "rule.fit"
	if name == v1.ResourcePods {
		key = "rule.podCount"
	}
	f := rule(key, short <= 0, "resource", string(name), "asks", show(name, asks), "allocatable", show(name, has),
		"asked", show(name, asked), "free", show(name, max(has-asked, 0)))
	if short <= 0 {
		return f
	}
	fixes := []fix{growNode(n, name, asks+asked)}
	if free := (has - asked) / grain(name) * grain(name); free > amountsOf(c.pod.Spec.Overhead).of(name) {
		fixes = append(fixes, askLess(name, asks, free))
	}
	for i := range fixes {
		fixes[i].size = float64(short) / float64(asks)
	}
	if leaver := bestToRemove(n, name, short); leaver != nil && asks <= has {
		remove := removePod(leaver)
		remove.size = float64(leaver.requested.of(name)) / float64(asks)
		fixes = append(fixes, remove)
	}
	return f.fixedBy(fixes...)
}

func askLess(name v1.ResourceName, from, to int64) fix {
	says := reason("fix.askLess", "resource", string(name), "from", show(name, from), "to", show(name, to))
	return fix{Fix: model.Fix{Reason: says}, side: thePod, apply: func(c *cycle) {
		smaller := *c.podInfo
		smaller.requested = smaller.requested.with(name, to)
		c.podInfo = &smaller
	}}
}

func growNode(n *nodeInfo, name v1.ResourceName, needed int64) fix {
	to := show(name, (needed+grain(name)-1)/grain(name)*grain(name))
	says := reason("fix.grow", "resource", string(name), "from", show(name, n.allocatable.of(name)), "to", to)
	grow := editNode(n, says, nil, func(node *v1.Node) {
		node.Status.Allocatable = merged(node.Status.Allocatable, v1.ResourceList{name: resource.MustParse(to)})
	})
	grow.Command = &model.Command{Target: model.RefOf(n.node).String(), Resize: map[string]string{string(name): to}}
	return grow
}

func merged(list, more v1.ResourceList) v1.ResourceList {
	both := v1.ResourceList{}
	maps.Copy(both, list)
	maps.Copy(both, more)
	return both
}

// bestToRemove is the smallest Pod whose going would make up a shortfall, or else the largest. Of equals it is the least important.
func bestToRemove(n *nodeInfo, name v1.ResourceName, short int64) *podInfo {
	holders := slices.DeleteFunc(slices.Clone(n.pods), func(p *podInfo) bool { return p.requested.of(name) == 0 })
	if len(holders) == 0 {
		return nil
	}
	return slices.MinFunc(holders, func(a, b *podInfo) int {
		x, y := a.requested.of(name), b.requested.of(name)
		return cmp.Or(cmp.Compare(max(short-x, 0), max(short-y, 0)), cmp.Compare(x, y), cmp.Compare(a.priority(), b.priority()))
	})
}

// roomMade holds when any Pod has left or shrunk, or a node has come or grown that could hold this one if it were empty.
func roomMade(c *cycle, n news) bool {
	if n.node == nil {
		return n.podLeft() || n.oldPod != nil && (n.pod.requested.cpu < n.oldPod.requested.cpu || n.pod.requested.memory < n.oldPod.requested.memory)
	}
	has, had, grew := amountsOf(n.node.Status.Allocatable), amounts{}, false
	if n.oldNode != nil {
		had = amountsOf(n.oldNode.Status.Allocatable)
	}
	for _, name := range c.requested.names() {
		if has.of(name) < c.requested.of(name) {
			return false
		}
		grew = grew || has.of(name) > had.of(name)
	}
	return grew
}

// explainRequests shows what the Pod asks for, and the sum wherever that is more than its containers' own.
func explainRequests(p *podInfo) (findings []finding) {
	for _, name := range p.requested.names()[1:] {
		var running int64
		for _, container := range p.pod.Spec.Containers {
			running += amountsOf(container.Resources.Requests).of(name)
		}
		own := running
		for i := range p.pod.Spec.InitContainers {
			if container := &p.pod.Spec.InitContainers[i]; api.IsSidecar(container) {
				running += amountsOf(container.Resources.Requests).of(name)
			}
		}
		total, overhead, key := p.requested.of(name), amountsOf(p.pod.Spec.Overhead).of(name), "math.request"
		switch whole := p.pod.Spec.Resources; {
		case whole != nil && amountsOf(whole.Requests).of(name) > 0:
			key = "math.request.pod"
		case total-overhead > running:
			key = "math.request.init"
		case total > own:
			key = "math.request.sum"
		}
		findings = append(findings, note(key, "resource", string(name), "containers", show(name, own), "sidecars", show(name, running-own),
			"running", show(name, running), "peak", show(name, total-overhead), "overhead", show(name, overhead), "total", show(name, total)))
	}
	if findings == nil {
		return []finding{note("math.request.none")}
	}
	return findings
}

var scoredResources = [...]v1.ResourceName{v1.ResourceCPU, v1.ResourceMemory}

// scoreAllocation is the mean share of CPU and of memory that would be free, or with MostAllocated taken.
func scoreAllocation(c *cycle, nodes []*nodeInfo) *rating {
	packs := c.settings.Strategy == model.MostAllocated
	share := func(has, taken int64) int64 {
		if has <= 0 {
			return 0
		} else if taken = min(taken, has); packs {
			return shareOf(taken, has)
		}
		return shareOf(has-taken, has)
	}
	scores := measureEach[int8](nodes, func(n *nodeInfo) int64 {
		sum := share(n.allocatable.cpu, n.assumed.cpu+c.assumed.cpu) + share(n.allocatable.memory, n.assumed.memory+c.assumed.memory)
		if n.allocatable.cpu > 0 && n.allocatable.memory > 0 {
			return sum / 2
		}
		return sum // a resource that the node lacks is left out of the mean
	})
	return &rating{scores, func(i int) (findings []finding) {
		n, padded := nodes[i], false
		for _, name := range scoredResources {
			if n.allocatable.of(name) > 0 {
				findings = append(findings, note("math."+cmp.Or(c.settings.Strategy, model.LeastAllocated), "resource", string(name),
					"allocatable", show(name, n.allocatable.of(name)), "asked", show(name, n.assumed.of(name)),
					"asks", show(name, c.assumed.of(name)), "score", sim.Number(share(n.allocatable.of(name), n.assumed.of(name)+c.assumed.of(name)))))
			}
			padded = padded || n.assumed.of(name)+c.assumed.of(name) > n.requested.of(name)+c.requested.of(name)
		}
		if padded {
			findings = append(findings, note("math.assumed"))
		}
		return append(findings, note("math.mean", "score", sim.Number(scores[i])))
	}}
}
