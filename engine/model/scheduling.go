package model

// SchedulerSettings depart from the default profile. The zero value is that profile.
type SchedulerSettings struct {
	// Weights replaces the weights of score plugins, by name.
	Weights map[string]int `json:"weights,omitempty"`
	// Disabled names the plugins that are switched off.
	Disabled []string `json:"disabled,omitempty"`
	// Strategy is how NodeResourcesFit scores: LeastAllocated (the default) or MostAllocated.
	Strategy string `json:"strategy,omitempty"`
	// Gang turns on the gang plugin, which the default profile does not have.
	Gang bool `json:"gang,omitempty"`
}

// The scoring strategies.
const (
	LeastAllocated = "LeastAllocated"
	MostAllocated  = "MostAllocated"
)

// SchedulerPlugin is a plugin of the default profile that can be switched off.
type SchedulerPlugin struct {
	Name    string
	Filters bool
	// Weight is 0 for one that does not score.
	Weight int
}

// QueuedPod is a Pod that the scheduler has yet to bind.
type QueuedPod struct {
	Pod   Ref
	State QueueState
	// Node is the one that is reserved for it, or else nominated.
	Node string
	// RefusedBy names, for an unschedulable Pod, the plugins whose news would wake it.
	RefusedBy []string
}

// QueueState is where the scheduler holds a Pod.
type QueueState string

// The states, in the order that a queue is listed.
const (
	Binding       QueueState = "binding"
	AtPermit      QueueState = "permit"
	Active        QueueState = "active"
	BackingOff    QueueState = "backoff"
	Unschedulable QueueState = "unschedulable"
	Gated         QueueState = "gated"
)

// Phase is a stage of scheduling. A cycle is one step and a binding another; each is shown phase by phase.
type Phase string

// The phases, in order.
const (
	QueueSortPhase  Phase = "queueSort"
	PreFilterPhase  Phase = "preFilter"
	FilterPhase     Phase = "filter"
	PostFilterPhase Phase = "postFilter"
	PreScorePhase   Phase = "preScore"
	ScorePhase      Phase = "score"
	ReservePhase    Phase = "reserve"
	PermitPhase     Phase = "permit"
	PreBindPhase    Phase = "preBind"
	BindPhase       Phase = "bind"
	// WholeStep hides nothing: it stands for a step's last phase.
	WholeStep Phase = ""
)

// Phases lists the phases that a step of the scheduler went through: all, or only those in which something was decided.
// Any other step has none.
func (s *Step) Phases(all bool) []Phase {
	var phases []Phase
	add := func(phase Phase, shown bool) {
		if shown {
			phases = append(phases, phase)
		}
	}
	d := s.Decision
	if d == nil {
		binds := s.Why.Key == "scheduler.bound"
		add(PreBindPhase, binds && all)
		add(BindPhase, binds)
		return phases
	}
	nominated, _ := d.Nominated()
	fits, scored := d.Chosen >= 0, len(d.Scorers) > 0
	add(QueueSortPhase, all)
	add(PreFilterPhase, all)
	add(FilterPhase, true)
	add(PostFilterPhase, !fits && (all || nominated != ""))
	add(PreScorePhase, scored && all)
	add(ScorePhase, scored)
	add(ReservePhase, fits)
	add(PermitPhase, fits && (all || d.Gang != nil))
	return phases
}
