package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	maxScore  = 100
	maxWeight = 100

	nodeUnschedulable  = "NodeUnschedulable"
	taintToleration    = "TaintToleration"
	nodeAffinity       = "NodeAffinity"
	nodePorts          = "NodePorts"
	nodeResourcesFit   = "NodeResourcesFit"
	volumeRestrictions = "VolumeRestrictions"
	volumeBinding      = "VolumeBinding"
	volumeZone         = "VolumeZone"
	podTopologySpread  = "PodTopologySpread"
	interPodAffinity   = "InterPodAffinity"
	defaultPreemption  = "DefaultPreemption"
	gangPlugin         = "Gang"
)

// plugins is the default profile, in its order and with its weights.
var plugins = []plugin{
	{name: nodeUnschedulable, filter: filterUnschedulable, helps: uncordoned},
	{name: "NodeName", filter: filterNodeName},
	{name: taintToleration, filter: filterTaints, helps: taintsLifted, weight: 3, score: scoreTaints},
	{name: nodeAffinity, filter: filterNodeAffinity, helps: nodeNowMatches, weight: 2, score: scoreNodeAffinity},
	{name: nodePorts, filter: filterPorts, helps: portFreed},
	{name: nodeResourcesFit, filter: filterResources, helps: roomMade, weight: 1, score: scoreAllocation},
	{name: volumeRestrictions, filter: filterVolumeRestrictions, helps: claimFreed},
	{name: volumeBinding, filter: filterVolumeBinding, helps: storageChanged},
	{name: volumeZone, filter: filterVolumeZone, helps: storageChanged},
	{name: podTopologySpread, filter: filterSpread, helps: spreadChanged, weight: 2, score: scoreSpread},
	{name: interPodAffinity, filter: filterPodAffinity, helps: neighboursChanged, weight: 2, score: scorePodAffinity},
	{name: defaultPreemption},
	{name: "NodeResourcesBalancedAllocation", weight: 1, score: scoreBalance},
	{name: "ImageLocality", weight: 1, score: scoreImages},
}

type plugin struct {
	name string
	// filter is PreFilter: it returns the check for each node, or nil if the Pod gives the plugin nothing to check.
	filter func(c *cycle) *check
	// helps reports whether news could change the plugin's mind about a Pod that it refused.
	helps  func(c *cycle, n news) bool
	weight int
	// score rates the nodes that fit, or returns nil to pass over the Pod.
	score func(c *cycle, fitting []*nodeInfo) *rating
}

// check is a filter that is ready for one Pod.
type check struct {
	plugin string
	// halt, if set, turns the Pod away at PreFilter, whatever the node.
	halt *model.Refusal
	// early, if set, rules nodes out before any filter runs.
	early  func(node *nodeInfo) *model.Refusal
	refuse func(node *nodeInfo) *model.Refusal
	// explain has a finding that fails if, and only if, the node is refused.
	explain func(node *nodeInfo) []finding
}

// rating gives each node that fits 0 to maxScore.
type rating struct {
	scores  []int8
	explain func(i int) []finding
}

func refusal(plugin, reason string) *model.Refusal {
	return &model.Refusal{Filter: plugin, Reasons: []string{reason}}
}

func curable(plugin, reason string) *model.Refusal {
	return &model.Refusal{Filter: plugin, Reasons: []string{reason}, Curable: true}
}

func refuseIf(refused bool, with *model.Refusal) *model.Refusal {
	if refused {
		return with
	}
	return nil
}

func pluginNamed(name string) plugin {
	if at := slices.IndexFunc(plugins, func(p plugin) bool { return p.name == name }); at >= 0 {
		return plugins[at]
	}
	return plugin{}
}

// Plugins lists the default profile.
func Plugins() []model.SchedulerPlugin {
	listed := make([]model.SchedulerPlugin, len(plugins))
	for i, p := range plugins {
		listed[i] = model.SchedulerPlugin{Name: p.name, Filters: p.filter != nil, Weight: p.weight}
	}
	return listed
}

// settings has one row.
var settings = sim.NewTable[model.SchedulerSettings]()

// Settings are those that the scheduler runs with.
func Settings(w *sim.World) model.SchedulerSettings { return settings.At(w, "") }

// Configure replaces the settings. As with a real scheduler, that takes a restart.
func Configure(w *sim.World, next model.SchedulerSettings) error {
	if err := checkSettings(next); err != nil {
		return fmt.Errorf("scheduler: %w", err)
	}
	w.Tell(model.Major, model.Ref{Kind: model.ComponentKind, Name: model.Scheduler}, "user.configured")
	next.Weights, next.Disabled = maps.Clone(next.Weights), slices.Clone(next.Disabled)
	settings.Set(w, "", next)
	w.CancelActor(self)
	start(w)
	return nil
}

func checkSettings(s model.SchedulerSettings) error {
	var all, scoring []string
	for _, p := range plugins {
		if all = append(all, p.name); p.score != nil {
			scoring = append(scoring, p.name)
		}
	}
	for _, name := range s.Disabled {
		if !slices.Contains(all, name) {
			return fmt.Errorf("there is no plugin %q to disable; the plugins are %s", name, strings.Join(all, ", "))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Weights)) {
		if !slices.Contains(scoring, name) {
			return fmt.Errorf("%q has no weight; the plugins that score are %s", name, strings.Join(scoring, ", "))
		}
		if weight := s.Weights[name]; weight < 1 || weight > maxWeight {
			return fmt.Errorf("the weight of %s is %d, and must be from 1 to %d", name, weight, maxWeight)
		}
	}
	if s.Strategy != "" && s.Strategy != model.LeastAllocated && s.Strategy != model.MostAllocated {
		return fmt.Errorf("the strategy is %q, and must be %s or %s", s.Strategy, model.LeastAllocated, model.MostAllocated)
	}
	return nil
}
