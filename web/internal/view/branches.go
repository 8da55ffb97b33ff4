package view

import (
	"reflect"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// BranchCard is a branch in their panel.
type BranchCard struct {
	ID, Name, Span string
	Present        bool
	// Switch and Repeat are messages, and Compare a panel.
	Switch, Compare string
	Repeat          *Toggle
	Commands        []BranchCommand
	More            string
}

// BranchCommand is one that not all branches have. Repeat is set if the present branch lacks it.
type BranchCommand struct {
	Clock, Text string
	Fault       bool
	Repeat      string
}

func (s *Scene) branchName(branch int) string {
	return s.words.Say("branch.name", "number", number(branch))
}

// sharedRecords counts those that two paths begin with.
func sharedRecords(a, b []model.Record) (count int) {
	for count < min(len(a), len(b)) && a[count].ID == b[count].ID {
		count++
	}
	return count
}

// lacking lists the commands of a path that another does not give at the same time.
func lacking(path, other []model.Record) []model.Record {
	shared := sharedRecords(path, other)
	return slices.DeleteFunc(slices.Clone(path[shared:]), func(record model.Record) bool {
		return slices.ContainsFunc(other[shared:], func(twin model.Record) bool {
			return twin.Entry.At.Time == record.Entry.At.Time && reflect.DeepEqual(twin.Entry.Command, record.Entry.Command)
		})
	})
}

func repeatMessage(records ...model.Record) string {
	ids := make([]int, len(records))
	for i, record := range records {
		ids[i] = record.ID
	}
	return asJSON(map[string]any{"do": "repeat", "records": ids})
}

// Branches lists them, the newest first, each with the commands that tell it from the others.
func (s *Scene) Branches() (cards []BranchCard) {
	const mostCommands = 8
	bookmark, branches := s.History.Bookmark(), s.History.Branches()
	own := s.History.Path(bookmark.Tip)
	trunk := len(own)
	for _, branch := range branches {
		trunk = min(trunk, sharedRecords(own, s.History.Path(branch.Tip)))
	}
	for _, branch := range slices.Backward(branches) {
		path := s.History.Path(branch.Tip)
		card := BranchCard{
			ID: "branch-" + number(branch.Number), Name: s.branchName(branch.Number), Present: branch.Number == bookmark.Branch,
			Span: s.words.Say("branch.span", "clock", Clock(branch.End.Time)),
		}
		missing := lacking(path, own)
		if !card.Present {
			card.Switch, card.Compare = asJSON(map[string]any{"do": "branch", "branch": branch.Number}), "compare:"+number(branch.Number)
		}
		if len(missing) > 0 {
			card.Repeat = &Toggle{Label: s.words.Say("branch.repeat", "count", number(len(missing))), Tip: s.words.Say("branch.repeat.tip"), Send: repeatMessage(missing...)}
		}
		listed := path[max(trunk, len(path)-mostCommands):]
		if earlier := len(path) - trunk - len(listed); earlier > 0 {
			card.More = s.words.Say("branch.earlier", "count", number(earlier))
		}
		for _, record := range listed {
			command := s.branchCommand(record)
			if slices.ContainsFunc(missing, func(r model.Record) bool { return r.ID == record.ID }) {
				command.Repeat = repeatMessage(record)
			}
			card.Commands = append(card.Commands, command)
		}
		cards = append(cards, card)
	}
	return cards
}

func (s *Scene) branchCommand(record model.Record) BranchCommand {
	return BranchCommand{Clock: Clock(record.Entry.At.Time), Text: describeCommand(s.words, record.Entry.Command), Fault: record.Entry.Fault != ""}
}

// forkedFrom is the card of the branch that the command being told of has just left behind, or nil.
func (s *Scene) forkedFrom() *BranchCard {
	bookmark := s.History.Bookmark()
	done, _ := s.History.Entries()
	if s.step.Command == nil || len(done) == 0 || s.step.At != s.cluster.Now() || len(bookmark.Others) == 0 {
		return nil
	}
	own, cards := s.History.Path(bookmark.Tip), s.Branches()
	for i, branch := range slices.Backward(s.History.Branches()) {
		if branch.Number < bookmark.Branch && sharedRecords(own, s.History.Path(branch.Tip)) == len(done)-1 && done[len(done)-1].At.Before(branch.End) {
			return &cards[len(cards)-1-i]
		}
	}
	return nil
}
