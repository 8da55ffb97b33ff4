package scheduler

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// The search is over the nodes that come closest, and gives up on one that needs many changes.
const (
	nodesSearched = 6
	mostChanges   = 6
	mostRemedies  = 4
)

// side is what a fix changes.
type side int

const (
	thePod side = iota
	theNode
	otherPods
)

// fix is a change that might remove an obstacle.
type fix struct {
	model.Fix
	side side
	// size orders like fixes, such as asking for a little less or a lot less.
	size float64
	// apply makes the change to a copy of a cycle that has its own list of nodes.
	apply func(c *cycle)
}

type object = map[string]any

func patching(ref model.Ref, patch object) *model.Command {
	encoded, _ := json.Marshal(patch) // plain data
	return &model.Command{Target: ref.String(), Patch: encoded}
}

// editPod changes a deep copy of the Pod's spec, apart from its requests.
func editPod(says model.Reason, edit func(*v1.PodSpec)) fix {
	return fix{Fix: model.Fix{Reason: says}, side: thePod, apply: func(c *cycle) {
		pod, asks := c.pod.DeepCopy(), c.demand
		edit(&pod.Spec)
		c.podInfo = infoOf(pod, "")
		c.demand = asks
	}}
}

// editNode changes a shallow copy of a node. patch, if there is one, does the same to the real one.
func editNode(n *nodeInfo, says model.Reason, patch object, edit func(*v1.Node)) fix {
	says.Values["node"] = n.node.Name
	f := fix{Fix: model.Fix{Reason: says}, side: theNode, apply: func(c *cycle) {
		at := c.indexOf(n.node.Name)
		node := *c.nodes[at].node
		edit(&node)
		c.nodes[at] = c.nodes[at].describing(&node)
	}}
	if patch != nil {
		f.Command = patching(model.RefOf(n.node), patch)
	}
	return f
}

func removePod(p *podInfo) fix {
	f := fix{Fix: model.Fix{Reason: reason("fix.waitFor", "pod", p.pod.Name, "node", p.node)}, side: otherPods, apply: func(c *cycle) {
		if at := c.indexOf(p.node); slices.Contains(c.nodes[at].pods, p) {
			c.nodes[at] = c.nodes[at].with(nil, []*podInfo{p})
		} else if at := slices.Index(c.rivals[p.node], p); at >= 0 {
			c.rivals[p.node] = slices.Delete(slices.Clone(c.rivals[p.node]), at, at+1)
		}
	}}
	if !p.terminating {
		f.Key, f.Command = "fix.remove", &model.Command{Delete: p.ref().String()}
	}
	return f
}

// after is the cycle as it would be with some changes made.
func (c *cycle) after(fixes []fix) *cycle {
	changed := *c
	changed.nodes, changed.rivals = slices.Clone(c.nodes), maps.Clone(c.rivals)
	for _, f := range fixes {
		f.apply(&changed)
	}
	return &changed
}

func (c *cycle) fitsOn(node int) bool { return c.verdict(c.prepare(), c.nodes[node]) == nil }

// plan clears a node's obstacles one by one, from one side where it can. It returns nil if that fails.
func (c *cycle) plan(node int, preferred side) (fixes []fix) {
	for changed := c; !changed.fitsOn(node); changed = c.after(fixes) {
		obstacles := changed.obstacles(changed.prepare(), changed.nodes[node])
		if len(obstacles) == 0 || len(obstacles[0].fixes) == 0 || len(fixes) == mostChanges {
			return nil
		}
		offered := obstacles[0].fixes
		fixes = append(fixes, offered[max(slices.IndexFunc(offered, func(f fix) bool { return f.side == preferred }), 0)])
	}
	// A later change may have made an earlier one needless.
	for i := len(fixes) - 2; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(fixes), i, i+1); c.after(fewer).fitsOn(node) {
			fixes = fewer
		}
	}
	return fixes
}

type plan struct {
	node  int
	fixes []fix
}

func smaller(a, b plan) int {
	size := func(p plan) (sum float64) {
		for _, f := range p.fixes {
			sum += f.size
		}
		return sum
	}
	return cmp.Or(cmp.Compare(len(a.fixes), len(b.fixes)), cmp.Compare(size(a), size(b)))
}

// closest ranks the nodes by a first guess at what they need.
func (c *cycle) closest() []plan {
	checks, guesses := c.prepare(), make([]plan, len(c.nodes))
	for i, n := range c.nodes {
		guesses[i].node = i
		for _, obstacle := range c.obstacles(checks, n) {
			if len(obstacle.fixes) == 0 { // nothing helps here, so the node comes last
				guesses[i].fixes = append(guesses[i].fixes, make([]fix, mostChanges)...)
			} else {
				guesses[i].fixes = append(guesses[i].fixes, obstacle.fixes[0])
			}
		}
	}
	slices.SortStableFunc(guesses, smaller)
	return guesses[:min(len(guesses), nodesSearched)]
}

// Remedies keeps the smallest plan of each sort, and adds a new node if one would do.
func (k working) Remedies() (remedies []model.Remedy) {
	if k.decision.Chosen >= 0 {
		return nil
	}
	var plans []plan
	closest := k.closest()
	for _, guess := range closest {
		for _, preferred := range []side{thePod, theNode, otherPods} {
			if fixes := k.plan(guess.node, preferred); fixes != nil {
				plans = append(plans, plan{guess.node, fixes})
			}
		}
	}
	slices.SortStableFunc(plans, smaller)
	seen := map[string]bool{}
	for _, p := range plans {
		remedy, sort := model.Remedy{Node: k.nodes[p.node].node.Name}, ""
		for _, f := range p.fixes {
			remedy.Changes, sort = append(remedy.Changes, f.Fix), sort+f.Key
		}
		if !seen[sort] && len(p.fixes) <= len(plans[0].fixes)+1 && len(remedies) < mostRemedies {
			seen[sort], remedies = true, append(remedies, remedy)
		}
	}
	for _, guess := range closest {
		if remedy, works := k.nodeLike(k.nodes[guess.node].node); works {
			return append(remedies, remedy)
		}
	}
	return remedies
}

// nodeLike tries an empty, untainted node with the size and labels of another.
func (c *cycle) nodeLike(other *v1.Node) (remedy model.Remedy, works bool) {
	// Not "node-", where the first free name may be that of a deleted Node, whose machine is still there with its troubles.
	for i := 1; remedy.Node == "" || c.indexOf(remedy.Node) >= 0; i++ {
		remedy.Node = "extra-" + sim.Number(i)
	}
	meta := metav1.ObjectMeta{Name: remedy.Node, Labels: labels.Merge(other.Labels, labels.Set{v1.LabelHostname: remedy.Node})}
	node := &v1.Node{TypeMeta: other.TypeMeta, ObjectMeta: meta, Status: v1.NodeStatus{Allocatable: other.Status.Allocatable}}
	grown := c.after(nil)
	grown.nodes = append(grown.nodes, nodeInfo{}.describing(node))
	manifest, _ := json.Marshal(object{ // plain data
		"apiVersion": "v1", "kind": "Node", "metadata": object{"name": meta.Name, "labels": meta.Labels}, "status": object{"capacity": other.Status.Allocatable},
	})
	remedy.Changes = []model.Fix{{Reason: reason("fix.addNode", "node", other.Name), Command: &model.Command{Apply: []json.RawMessage{manifest}}}}
	return remedy, grown.fitsOn(len(c.nodes))
}
