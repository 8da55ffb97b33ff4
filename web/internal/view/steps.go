package view

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Line is a step in a list.
type Line struct {
	At       model.Moment
	Clock    string
	Who      string
	Sentence words.Sentence
	Minor    bool
	Own      bool
	// Ahead is set if it lies after the present, and Now if it is the step being told of.
	Ahead, Now bool
	// Panel opens its story, and Writes counts the objects that it wrote.
	Panel  string
	Writes int
	// Times says how many steps it stands for. With a Gap it stands for steps that are left out.
	Times, Gap string
}

func (s *Scene) line(step *model.Step) Line {
	reason := step.Why
	if step == s.step {
		reason = s.reason()
	}
	return Line{
		At: step.At, Clock: Clock(step.At.Time), Who: Who(s.words, step.Actor), Sentence: s.words.Reason(reason),
		Minor: step.Weight == model.Minor, Own: step.Command != nil, Ahead: s.cluster.Now().Before(step.At), Now: step == s.step,
		Panel: storyPanel(step), Writes: len(writesOf(step)),
	}
}

const longestList = 200

// StepList is the dock's list of steps, newest first.
type StepList struct {
	Filter StepFilter
	Actors []ActorChoice
	Lines  []Line
	Empty  string
}

// StepFilter keeps the steps of an Actor, if it names one, whose sentences or objects have all of the words in Search.
type StepFilter struct {
	Search, Actor string
	Minor         bool
}

// ActorChoice is an actor that has taken a step.
type ActorChoice struct{ Name, Label string }

// Steps lists the latest steps that pass a filter, which is a query with "search", "actor" and "minor".
// A few that lie ahead stay listed, so that going to a step does not take its followers away.
func (s *Scene) Steps(query string) StepList {
	const mostAhead = 50
	values, _ := url.ParseQuery(query) // what can be read of it counts
	list := StepList{Filter: StepFilter{values.Get("search"), values.Get("actor"), values.Has("minor")}, Empty: s.words.Say("dock.noSteps")}
	found, actors := s.searcher(list.Filter.Search), map[string]bool{}
	var passed []*model.Step
	done := 0
	for _, step := range s.History.Reached() {
		if actors[step.Actor.Name] = true; len(passed)-done == mostAhead {
			continue
		}
		if (list.Filter.Minor || step.Weight == model.Major) && (list.Filter.Actor == "" || list.Filter.Actor == step.Actor.Name) && found(step) {
			if passed = append(passed, step); !s.cluster.Now().Before(step.At) {
				done++
			}
		}
	}
	for _, step := range slices.Backward(passed[max(len(passed)-longestList, 0):]) {
		list.Lines = append(list.Lines, s.line(step))
	}
	if list.Actors = s.actorChoices(slices.Collect(maps.Keys(actors))); len(actors) > 0 {
		list.Empty = s.words.Say("steps.noneFound")
	}
	return list
}

func (s *Scene) actorChoices(names []string) (choices []ActorChoice) {
	for _, name := range names {
		choices = append(choices, ActorChoice{name, s.actorLabel(name)})
	}
	slices.SortFunc(choices, func(a, b ActorChoice) int { return strings.Compare(a.Label+a.Name, b.Label+b.Name) })
	return choices
}

// actorLabel is the name of an actor such as "scheduler", "kubelet/node-1", or "kubelet" for that of any node.
func (s *Scene) actorLabel(actor string) string {
	name, node, _ := strings.Cut(actor, "/")
	if general := s.words.Say("actor." + name + ".any"); node == "" && general != "" {
		return general
	}
	return Who(s.words, model.Actor{Name: name, Node: node})
}

// searcher looks in a step's message and in its values apart, since putting every step into words would take too long.
func (s *Scene) searcher(search string) func(*model.Step) bool {
	wanted, messages := strings.Fields(strings.ToLower(search)), map[string]string{}
	return func(step *model.Step) bool {
		if len(wanted) == 0 {
			return true
		}
		key := step.Actor.Name + step.Why.Key
		if messages[key] == "" {
			messages[key] = strings.ToLower(s.actorLabel(step.Actor.Name) + " " + s.words.Say(step.Why.Key))
		}
		texts := slices.AppendSeq([]string{step.Actor.Node, step.Subject.Name, step.Subject.Kind}, maps.Values(step.Why.Values))
		for _, change := range step.Changes {
			texts = append(texts, change.Ref.Name)
		}
		text := strings.ToLower(strings.Join(texts, " "))
		return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) && !strings.Contains(messages[key], word) })
	}
}
