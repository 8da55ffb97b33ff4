package scheduler

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const maxScore = 100

// The plugins, in the order and with the weights of the default profile.
var (
	filters = []filter{
		{"NodeUnschedulable", nodeChanged, filterUnschedulable},
		{"TaintToleration", nodeChanged, filterTaints},
		{"NodeAffinity", nodeChanged, filterNodeAffinity},
		{"NodeResourcesFit", nodeChanged | podLeft, filterResources},
		{"PodTopologySpread", nodeChanged | podsRearranged, filterSpread},
	}
	scorers = []scorer{
		{model.Scorer{Name: "TaintToleration", Weight: 3}, scoreTaints},
		{model.Scorer{Name: "NodeAffinity", Weight: 2}, scoreNodeAffinity},
		{model.Scorer{Name: "NodeResourcesFit", Weight: 1}, scoreLeastAllocated},
		{model.Scorer{Name: "PodTopologySpread", Weight: 2}, scoreSpread},
		{model.Scorer{Name: "NodeResourcesBalancedAllocation", Weight: 1}, scoreBalance},
	}
)

// cycle is one attempt to place a Pod.
type cycle struct {
	w      *sim.World
	pod    *v1.Pod
	demand demand
	nodes  []*nodeInfo
}

type filter struct {
	name     string
	waitsFor news
	// prepare returns the check to run on each node, or nil if the Pod gives the plugin nothing to check.
	prepare func(c *cycle) check
}

type check func(node *nodeInfo) objection

// objection is why a node does not fit. The zero value has none.
type objection struct {
	reasons []string
	// curable is set if removing Pods from the node could help.
	curable bool
}

type scorer struct {
	model.Scorer
	// score gives each node that fits 0 to maxScore, or returns nil to pass over the Pod.
	score func(c *cycle, fitting []*nodeInfo) []int64
}

// decide filters and scores the nodes for a Pod. If none fits, it also says what news is worth another try.
func decide(w *sim.World, pod *v1.Pod) (*model.Decision, news) {
	c := &cycle{w: w, pod: pod, demand: demandOf(pod), nodes: make([]*nodeInfo, 0, nodeInfos.Len(w))}
	decision := &model.Decision{Chosen: -1, Refusals: map[int]model.Refusal{}, Nodes: make([]string, 0, nodeInfos.Len(w))}
	for name, info := range nodeInfos.Scan(w, "") {
		if info.node != nil {
			c.nodes, decision.Nodes = append(c.nodes, info), append(decision.Nodes, name)
		}
	}
	fitting, curable, waitsFor := c.filter(decision)
	if len(fitting) == 0 {
		decision.Message = failureMessage(decision, curable)
		return decision, waitsFor | nodeChanged
	}
	if len(fitting) > 1 {
		c.score(decision, fitting)
	}
	best := decision.Best()
	decision.Chosen = best[w.Choose("tie", string(pod.UID))%uint64(len(best))]
	return decision, 0
}

// filter returns the indexes of the nodes that fit, and counts the others that preemption might clear.
func (c *cycle) filter(decision *model.Decision) (fitting []int, curable int, waitsFor news) {
	fitting = make([]int, len(c.nodes))
	for i := range fitting {
		fitting[i] = i
	}
	for _, plugin := range filters {
		check := plugin.prepare(c)
		if check == nil {
			continue
		}
		decision.Filters = append(decision.Filters, plugin.name)
		fitting = slices.DeleteFunc(fitting, func(i int) bool {
			found := check(c.nodes[i])
			if found.reasons == nil {
				return false
			}
			decision.Refusals[i] = model.Refusal{Filter: plugin.name, Reasons: found.reasons}
			waitsFor |= plugin.waitsFor
			if found.curable {
				curable++
			}
			return true
		})
	}
	return fitting, curable, waitsFor
}

func (c *cycle) score(decision *model.Decision, fitting []int) {
	nodes := make([]*nodeInfo, len(fitting))
	for i, index := range fitting {
		nodes[i] = c.nodes[index]
	}
	var columns [][]int64
	for _, plugin := range scorers {
		if scores := plugin.score(c, nodes); scores != nil {
			decision.Scorers, columns = append(decision.Scorers, plugin.Scorer), append(columns, scores)
		}
	}
	decision.Scores = make([]int16, len(c.nodes)*len(columns))
	for column, scores := range columns {
		for i, index := range fitting {
			decision.Scores[index*len(columns)+column] = int16(scores[i] * int64(decision.Scorers[column].Weight))
		}
	}
}

func scoreEach(nodes []*nodeInfo, score func(*nodeInfo) int64) []int64 {
	scores := make([]int64, len(nodes))
	for i, node := range nodes {
		scores[i] = score(node)
	}
	return scores
}

// scaleToHighest makes the highest score maxScore, unless all are zero.
func scaleToHighest(scores []int64) []int64 {
	if highest := slices.Max(scores); highest > 0 {
		for i := range scores {
			scores[i] = maxScore * scores[i] / highest
		}
	}
	return scores
}

func failureMessage(decision *model.Decision, curable int) string {
	total := len(decision.Nodes)
	if total == 0 {
		return "no nodes available to schedule pods"
	}
	reasons := map[string]int{}
	for _, refusal := range decision.Refusals {
		for _, reason := range refusal.Reasons {
			reasons[reason]++
		}
	}
	preemption := map[string]int{
		"No preemption victims found for incoming pod": curable,
		"Preemption is not helpful for scheduling":     total - curable,
	}
	return unavailable(total, reasons) + " no new claims to deallocate, preemption: " + unavailable(total, preemption)
}

func unavailable(total int, reasons map[string]int) string {
	var counted []string
	for reason, count := range reasons {
		if count > 0 {
			counted = append(counted, fmt.Sprintf("%d %s", count, reason))
		}
	}
	slices.Sort(counted)
	return fmt.Sprintf("0/%d nodes are available: %s.", total, strings.Join(counted, ", "))
}
