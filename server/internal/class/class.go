// Package class keeps live classes: who has joined, what is shown and asked, and how far each learner is. It touches no lab.
package class

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	mostMembers  = 1000
	mostWorks    = 100
	mostTasks    = 1000
	longestName  = 24
	longestText  = 300
	mostChoices  = 6
	mostPlanned  = 60
	longestError = 200
)

// Refusal has a code that names its message in the page's languages.
type Refusal struct{ Code, Message string }

func (r *Refusal) Error() string { return r.Message }

// What a class refuses.
var (
	ErrUnknown  = &Refusal{"class-unknown", "no class has this code"}
	ErrOutsider = &Refusal{"class-outsider", "you are not in this class"}
	ErrTeacher  = &Refusal{"class-teacher", "only the teacher can do that; take a copy of your own to try it"}
	ErrAsking   = &Refusal{"class-asking", "copies wait until the answer is revealed"}
	ErrSecret   = &Refusal{"class-secret", "this lab holds answers or a hidden fault of a class, and cannot be shared until it is finished"}

	errLocked = &Refusal{"class-locked", "the teacher has locked this class"}
	errName   = &Refusal{"class-name", fmt.Sprintf("a nickname has from 1 to %d characters", longestName)}
	errTaken  = &Refusal{"class-taken", "someone in the class has that nickname"}
	errVoted  = &Refusal{"class-voted", "you have answered already, or the question is closed"}
)

// Class is all that is stored of one. Browsers and the key are hashes.
type Class struct {
	Code     string   `json:"code"`
	Key      string   `json:"key"`
	Teachers []string `json:"teachers"`
	// Stage is the teacher's lab, which followers see.
	Stage string `json:"stage"`

	Plan []Item `json:"plan,omitempty"`
	// At counts the plan's items from 1, and is 0 while the stage is none of them.
	At int `json:"at,omitempty"`

	Members  []Member  `json:"members,omitempty"`
	Question *Question `json:"question,omitempty"`
	// Tasks are what has been handed out, of which only the last is filled in. While HandsOn is set, everyone is to have a copy of the last.
	Tasks   []Task `json:"tasks,omitempty"`
	HandsOn bool   `json:"handsOn,omitempty"`
	// Projected is a learner's lab that the projector shows in place of the stage.
	Projected string `json:"projected,omitempty"`
	Locked    bool   `json:"locked,omitempty"`
	Ended     bool   `json:"ended,omitempty"`

	// Pointing is the target whose details the teacher has open.
	Pointing string `json:"-"`
}

// Task is something of which learners get copies.
type Task struct {
	Item
	// Hidden are the faults that each copy gets, and Revealed is set once they are no secret.
	Hidden   []model.Command `json:"hidden,omitempty"`
	Revealed bool            `json:"revealed,omitempty"`
}

// clone copies all that is ever changed in place.
func (c *Class) clone() *Class {
	twin := *c
	twin.Teachers, twin.Plan, twin.Tasks, twin.Members = slices.Clone(c.Teachers), slices.Clone(c.Plan), slices.Clone(c.Tasks), slices.Clone(c.Members)
	if c.Question != nil {
		twin.Question = new(*c.Question)
		twin.Question.Votes = maps.Clone(c.Question.Votes)
	}
	return &twin
}

// Teaches reports whether a browser is the teacher's.
func (c *Class) Teaches(browser string) bool {
	return browser != "" && slices.Contains(c.Teachers, browser)
}

// HandOut begins a task, of which everyone is to get a copy.
func (c *Class) HandOut(item Item) error {
	if c.Asking() {
		return ErrAsking
	} else if len(c.Tasks) >= mostTasks {
		return fmt.Errorf("a class hands out at most %d tasks; start a new one", mostTasks)
	}
	// A task may hold a whole lab, and the class is written out at each vote.
	clear(c.Tasks)
	c.Tasks, c.HandsOn, c.Question = append(c.Tasks, Task{Item: item}), true, nil
	return nil
}

// Vacate sends whoever is in a learner's lab, and the projector, back to the stage.
func (c *Class) Vacate(lab string) {
	if member, _ := c.WorkIn(lab); member != nil && member.Lab == lab {
		member.Lab = ""
	}
	if c.Projected == lab {
		c.Projected = ""
	}
}
