package scenarios

import (
	"maps"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// Lesson is a scenario's teaching: a few beats, each of which says something and waits for something.
type Lesson struct {
	// Minutes is about how long it takes.
	Minutes int `json:"minutes,omitempty"`
	// Challenge hides faults, reasons and causes until the last beat is done or given up.
	Challenge bool `json:"challenge,omitempty"`
	// Shows has the numbers of the course's topics that it shows.
	Shows []int  `json:"shows,omitempty"`
	Beats []Beat `json:"beats"`
}

// Beat is one turn of a lesson. Its texts are Markdown.
type Beat struct {
	Say Text `json:"say"`
	// Point has targets to point at in the picture.
	Point []string `json:"point,omitempty"`
	// Predict has the answers to the question that Say asks. The rest of the beat waits until one is chosen.
	Predict []Choice `json:"predict,omitempty"`
	// Do has the commands that the lesson gives by itself.
	Do []model.Command `json:"do,omitempty"`
	// Actions are offered to the learner. Solution and Hints are shown only on request.
	Actions  []Move `json:"actions,omitempty"`
	Solution []Move `json:"solution,omitempty"`
	Hints    []Text `json:"hints,omitempty"`
	// Until ends the beat once all of it holds, however that came about.
	Until []Condition `json:"until,omitempty"`
	// Speed is that at which the clock is let run, or 0 for the pace of a story.
	Speed float64 `json:"speed,omitempty"`
	// Within is how long a test waits for Until, by default 10m.
	Within string `json:"within,omitempty"`
	// Explain and Evidence are shown when the beat is done.
	Explain  Text   `json:"explain,omitempty"`
	Evidence []Move `json:"evidence,omitempty"`
}

// Choice is an answer to a question.
type Choice struct {
	Text  Text `json:"text"`
	Right bool `json:"right,omitempty"`
	// When holds at the beat's end, and Prints matches what the beat's commands print, if and only if the answer is right.
	When   []Condition `json:"when,omitempty"`
	Prints string      `json:"prints,omitempty"`
}

// Move is something that a learner does: a line in the terminal, a wait, or a command such as a fault.
type Move struct {
	Run string `json:"run,omitempty"`
	// Prints is a regular expression for what the line prints. Fails is set if it is meant to fail.
	Prints string `json:"prints,omitempty"`
	Fails  bool   `json:"fails,omitempty"`
	// Wait is a length of simulated time.
	Wait string `json:"wait,omitempty"`
	model.Command
}

// Condition is something about the cluster. Exactly one of Objects, Happened, Requests, Fault and Elapsed is set.
type Condition struct {
	// Label, if given, lists the condition for the learner to tick off.
	Label Text `json:"label,omitempty"`
	// Objects is a target, such as "deployment/web", or a query, such as "pod?app=web".
	Objects string `json:"objects,omitempty"`
	// Happened counts the steps since the beat began that this picks.
	Happened *model.Breakpoint `json:"happened,omitempty"`
	// Requests is the target of some traffic. Its results count since the beat began, or over the Last length of time.
	Requests string `json:"requests,omitempty"`
	Last     string `json:"last,omitempty"`
	// Fault counts the active faults of a name.
	Fault string `json:"fault,omitempty"`
	// Elapsed holds once the beat has lasted so long.
	Elapsed string `json:"elapsed,omitempty"`

	// Where tests fields of the objects or of the requests. A test is a value, or a text such as ">= 3", "!= Pending" or "~ regexp".
	Where map[string]any `json:"where,omitempty"`
	// Count tests how many there are, by default "> 0".
	Count any `json:"count,omitempty"`
}

// Variant is one cause of a challenge. The seed picks one, which adds to the scenario and to its last beat.
type Variant struct {
	Files    map[string]string `json:"files,omitempty"`
	Commands []model.Entry     `json:"commands,omitempty"`
	Hints    []Text            `json:"hints,omitempty"`
	Solution []Move            `json:"solution,omitempty"`
	Explain  Text              `json:"explain,omitempty"`
}

// Progress is how far a learner has come in one beat.
type Progress struct {
	Began model.Moment `json:"began"`
	// Answer counts the beat's choices from 1, and is 0 until one is chosen.
	Answer int `json:"answer,omitempty"`
	// Hints counts those that have been asked for, and Revealed is set once the solution has been.
	Hints    int  `json:"hints,omitempty"`
	Revealed bool `json:"revealed,omitempty"`
	Done     bool `json:"done,omitempty"`
}

// Varied is the scenario with the variant that its seed picks, and no others.
func (s Scenario) Varied() Scenario {
	if len(s.Variants) == 0 {
		return s
	}
	variant, files := s.Variants[s.Seed%uint64(len(s.Variants))], map[string]string{}
	maps.Copy(files, s.Files)
	maps.Copy(files, variant.Files)
	s.Files, s.Commands, s.Variants = files, slices.Concat(s.Commands, variant.Commands), nil
	if s.Lesson != nil && len(s.Lesson.Beats) > 0 {
		lesson := *s.Lesson
		lesson.Beats = slices.Clone(lesson.Beats)
		last := &lesson.Beats[len(lesson.Beats)-1]
		last.Hints, last.Solution = slices.Concat(last.Hints, variant.Hints), slices.Concat(variant.Solution, last.Solution)
		if variant.Explain != nil {
			last.Explain = variant.Explain
		}
		s.Lesson = &lesson
	}
	return s
}

// Concealed reports whether the scenario is hidden, or a challenge that is neither solved nor given up.
func (s Scenario) Concealed() bool {
	if s.Hidden || s.Lesson == nil || !s.Lesson.Challenge {
		return s.Hidden
	}
	last := len(s.Lesson.Beats) - 1
	return len(s.Progress) <= last || !s.Progress[last].Done && !s.Progress[last].Revealed
}
