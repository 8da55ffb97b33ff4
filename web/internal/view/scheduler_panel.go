package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// SchedulerPanel is the scheduler's details: its queues and its settings.
type SchedulerPanel struct {
	Queues     []Queue
	Stops      Switch
	Strategies []Switch
	Plugins    []PluginSetting
	Gang       Switch
	// Settings is the present ones as JSON, for a form to change one of.
	Settings string
	Reset    string
}

// Queue is the Pods in one state.
type Queue struct {
	Title, About string
	Count        int
	Pods         []QueuedPod
	More         string
}

// QueuedPod is a line of a queue.
type QueuedPod struct {
	Target         string
	Prefix, Suffix string
	Priority       string
	Note           string
	Timer          *Timer
}

// Switch is a button that is on or off. It gives a command, or has the lab do something.
type Switch struct {
	Label, Tip  string
	On          bool
	Command, Do string
}

// PluginSetting is a plugin's switch and, if it scores, its weight.
type PluginSetting struct {
	Switch
	Name, WeightLabel string
	Weight            int
}

func (s *Scene) stopsSwitch() Switch {
	stops := Switch{Label: s.words.Say("settings.allPhases"), Tip: s.words.Say("settings.allPhases.tip"), On: s.AllPhases, Do: "all-phases"}
	if stops.On {
		stops.Do = "main-phases"
	}
	return stops
}

func (s *Scene) schedulerPanel() *SchedulerPanel {
	panel := &SchedulerPanel{Stops: s.stopsSwitch()}
	byState := map[model.QueueState][]model.QueuedPod{}
	for _, queued := range s.queue {
		byState[queued.State] = append(byState[queued.State], queued)
	}
	for _, state := range []model.QueueState{model.Binding, model.AtPermit, model.Active, model.BackingOff, model.Unschedulable, model.Gated} {
		if byState[state] != nil || state == model.Active || state == model.BackingOff || state == model.Unschedulable {
			panel.Queues = append(panel.Queues, s.queueOf(state, byState[state]))
		}
	}
	s.addSettings(panel)
	return panel
}

func (s *Scene) queueOf(state model.QueueState, pods []model.QueuedPod) Queue {
	const most = 12
	queue := Queue{Title: s.words.Say("queue." + string(state)), About: s.words.Say("queue." + string(state) + ".tip"), Count: len(pods)}
	if len(pods) > most {
		pods, queue.More = pods[:most], moreThings(s.words, len(pods)-most)
	}
	for _, queued := range pods {
		line := QueuedPod{Target: queued.Pod.String(), Timer: s.timer(queued.Pod)}
		line.Prefix, line.Suffix = words.SplitName(queued.Pod.Name)
		line.Priority = s.words.Say("queue.priority", "priority", number(*s.podAt(queued.Pod).Spec.Priority))
		if queued.RefusedBy != nil {
			line.Note = s.words.Say("queue.refusedBy", "plugins", strings.Join(queued.RefusedBy, ", "))
		}
		queue.Pods = append(queue.Pods, line)
	}
	return queue
}

func (s *Scene) addSettings(panel *SchedulerPanel) {
	now := s.cluster.SchedulerSettings()
	changing := func(change func(*model.SchedulerSettings)) string {
		next := now
		next.Disabled = slices.Clone(now.Disabled)
		change(&next)
		return asJSON(model.Command{Scheduler: &next})
	}
	for _, strategy := range []string{model.LeastAllocated, model.MostAllocated} {
		panel.Strategies = append(panel.Strategies, Switch{
			Label: strategy, Tip: s.words.Say("settings." + strategy), On: strategy == cmp.Or(now.Strategy, model.LeastAllocated),
			Command: changing(func(next *model.SchedulerSettings) {
				next.Strategy = strings.TrimPrefix(strategy, model.LeastAllocated)
			}),
		})
	}
	for _, plugin := range engine.SchedulerPlugins() {
		off := slices.Index(now.Disabled, plugin.Name)
		flip := changing(func(next *model.SchedulerSettings) {
			if next.Disabled = append(next.Disabled, plugin.Name); off >= 0 {
				next.Disabled = slices.DeleteFunc(next.Disabled, func(name string) bool { return name == plugin.Name })
			}
		})
		panel.Plugins = append(panel.Plugins, PluginSetting{
			Switch: Switch{Label: pluginLabel(plugin.Name), Tip: s.words.Say("plugin." + plugin.Name), On: off < 0, Command: flip},
			Name:   plugin.Name, Weight: cmp.Or(now.Weights[plugin.Name], plugin.Weight), WeightLabel: s.words.Say("settings.weight", "plugin", pluginLabel(plugin.Name)),
		})
	}
	panel.Gang = Switch{
		Label: s.words.Say("settings.gang"), Tip: s.words.Say("plugin.Gang"), On: now.Gang,
		Command: changing(func(next *model.SchedulerSettings) { next.Gang = !now.Gang }),
	}
	if panel.Settings = asJSON(now); panel.Settings != "{}" {
		panel.Reset = asJSON(model.Command{Scheduler: &model.SchedulerSettings{}})
	}
}
