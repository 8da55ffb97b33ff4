// Package class keeps live classes: who has joined, what is shown and asked, and how far each learner is. It touches no lab.
package class

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

const (
	mostMembers  = 1000
	mostWorks    = 100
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
	ErrLocked   = &Refusal{"class-locked", "the teacher has locked this class"}
	ErrName     = &Refusal{"class-name", fmt.Sprintf("a nickname has from 1 to %d characters", longestName)}
	ErrTaken    = &Refusal{"class-taken", "someone in the class has that nickname"}
	ErrVoted    = &Refusal{"class-voted", "you have answered already, or the question is closed"}
	ErrAsking   = &Refusal{"class-asking", "copies wait until the answer is revealed"}
	ErrSecret   = &Refusal{"class-secret", "this lab holds answers or a hidden fault of a class, and cannot be shared until it is finished"}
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
	// Tasks are what has been handed out. While HandsOn is set, everyone is to have a copy of the last.
	Tasks   []Task `json:"tasks,omitempty"`
	HandsOn bool   `json:"handsOn,omitempty"`
	// Projected is a learner's lab that the projector shows in place of the stage.
	Projected string `json:"projected,omitempty"`
	Locked    bool   `json:"locked,omitempty"`
	Ended     bool   `json:"ended,omitempty"`

	// Pointing is the target whose details the teacher has open.
	Pointing string `json:"-"`
}

// Item is an entry of a plan: a scenario by its name, a saved moment as a link's fragment, or with neither a break.
type Item struct {
	Title    scenarios.Text `json:"title,omitempty"`
	Minutes  int            `json:"minutes"`
	Scenario string         `json:"scenario,omitempty"`
	Packed   string         `json:"packed,omitempty"`
	// Lab is the teacher's, once the item has been shown.
	Lab string `json:"lab,omitempty"`
}

// Task is something of which learners get copies.
type Task struct {
	Item
	// Hidden are the faults that each copy gets, and Revealed is set once they are no secret.
	Hidden   []model.Command `json:"hidden,omitempty"`
	Revealed bool            `json:"revealed,omitempty"`
}

// Member is a learner.
type Member struct {
	Number  int    `json:"number"`
	Browser string `json:"browser"`
	Name    string `json:"name"`
	Works   []Work `json:"works,omitempty"`
	// Lab is the one of Works that they are in, or "" while they follow.
	Lab string `json:"lab,omitempty"`
	// Handed is the number of the last task of which they got a copy.
	Handed  int  `json:"handed,omitempty"`
	Hand    bool `json:"hand,omitempty"`
	Removed bool `json:"removed,omitempty"`

	Active    time.Time `json:"active"`
	LastError string    `json:"-"`
	Sockets   int       `json:"-"`
}

// Work is a learner's own lab.
type Work struct {
	Lab   string         `json:"lab"`
	Title scenarios.Text `json:"title,omitempty"`
	// Task counts the class's tasks from 1, and is 0 for a copy that the learner took alone.
	Task  int `json:"task,omitempty"`
	Beat  int `json:"beat,omitempty"`
	Beats int `json:"beats,omitempty"`
	Hints int `json:"hints,omitempty"`
	// Outcome is "finished", "solved" or "given-up", once it has one.
	Outcome string `json:"outcome,omitempty"`
}

// The stages of a question.
const (
	Open = iota
	Tallied
	Answered
)

// Question is put to the whole class.
type Question struct {
	Text    scenarios.Text   `json:"text"`
	Choices []scenarios.Text `json:"choices"`
	// Right counts the choices from 1, and is 0 if none is marked. Beat is that of the stage's lesson which asks it, or 0.
	Right int `json:"right,omitempty"`
	Beat  int `json:"beat,omitempty"`
	Stage int `json:"stage,omitempty"`
	// Votes has each member's choice, by their number.
	Votes map[int]int `json:"votes,omitempty"`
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

// Member finds a browser's learner, unless they have been removed.
func (c *Class) Member(browser string) *Member {
	if at := slices.IndexFunc(c.Members, func(m Member) bool { return m.Browser == browser && !m.Removed }); at >= 0 {
		return &c.Members[at]
	}
	return nil
}

// Numbered finds a learner by the number that the roster gives.
func (c *Class) Numbered(number int) (*Member, error) {
	if number < 1 || number > len(c.Members) {
		return nil, fmt.Errorf("this class has no learner %d", number)
	}
	return &c.Members[number-1], nil
}

// WorkIn finds whose a lab is.
func (c *Class) WorkIn(lab string) (*Member, Work) {
	for i, member := range c.Members {
		if at := slices.IndexFunc(member.Works, func(work Work) bool { return work.Lab == lab }); at >= 0 {
			return &c.Members[i], member.Works[at]
		}
	}
	return nil, Work{}
}

// Join adds a learner. One who is in already stays as they are.
func (c *Class) Join(browser, name string) error {
	name = strings.Join(strings.Fields(name), " ")
	isOdd := func(letter rune) bool { return unicode.IsControl(letter) || unicode.Is(unicode.Bidi_Control, letter) }
	switch {
	case c.Member(browser) != nil:
		return nil
	case c.Locked, len(c.Members) >= mostMembers:
		return ErrLocked
	case browser == "", slices.ContainsFunc(c.Members, func(m Member) bool { return m.Browser == browser }):
		return ErrOutsider
	case name == "" || utf8.RuneCountInString(name) > longestName || strings.ContainsFunc(name, isOdd):
		return ErrName
	case slices.ContainsFunc(c.Members, func(m Member) bool { return strings.EqualFold(m.Name, name) && !m.Removed }):
		return ErrTaken
	}
	c.Members = append(c.Members, Member{Number: len(c.Members) + 1, Browser: browser, Name: name, Active: time.Now()})
	return nil
}

// Ask puts a question to all.
func (c *Class) Ask(question Question) error {
	isBad := func(text scenarios.Text) bool {
		return text.In("en") == "" || utf8.RuneCountInString(text.In("en")) > longestText
	}
	if question.Beat == 0 && (isBad(question.Text) || len(question.Choices) < 2 || len(question.Choices) > mostChoices || slices.ContainsFunc(question.Choices, isBad)) {
		return &Refusal{"class-question", fmt.Sprintf("a question needs its text and from 2 to %d answers, of up to %d characters each", mostChoices, longestText)}
	}
	question.Votes = map[int]int{}
	c.Question = &question
	return nil
}

// Asking reports whether a question's answer is still a secret.
func (c *Class) Asking() bool { return c.Question != nil && c.Question.Stage < Answered }

// Vote takes a learner's one answer.
func (c *Class) Vote(member *Member, choice int) error {
	q := c.Question
	if q == nil || q.Stage != Open || q.Votes[member.Number] != 0 {
		return ErrVoted
	} else if choice < 1 || choice > len(q.Choices) {
		return fmt.Errorf("the answers are numbered from 1 to %d", len(q.Choices))
	}
	if q.Votes == nil {
		q.Votes = map[int]int{}
	}
	q.Votes[member.Number] = choice
	return nil
}

// Tally counts the votes for each choice, without those of learners who have been removed.
func (c *Class) Tally() (counts []int) {
	counts = make([]int, len(c.Question.Choices))
	for number, choice := range c.Question.Votes {
		if !c.Members[number-1].Removed {
			counts[choice-1]++
		}
	}
	return counts
}

// HasRoom refuses one more lab for a learner who has very many.
func (m *Member) HasRoom() error {
	if len(m.Works) >= mostWorks {
		return fmt.Errorf("a learner has at most %d labs in one class", mostWorks)
	}
	return nil
}

// Begin has a learner go into a new lab of their own.
func (m *Member) Begin(work Work) {
	m.Works, m.Lab, m.Handed = append(slices.Clip(m.Works), work), work.Lab, max(m.Handed, work.Task)
	m.Active, m.LastError = time.Now(), ""
}

// Note records how far a lesson in one of a learner's labs has come.
func (m *Member) Note(lab string, scenario scenarios.Scenario) {
	m.Works = slices.Clone(m.Works)
	for i := range m.Works {
		if m.Works[i].Lab == lab {
			m.Works[i].Read(scenario)
		}
	}
}

// Read takes the work's progress from its scenario. An outcome, once reached, stays.
func (w *Work) Read(scenario scenarios.Scenario) {
	if scenario.Lesson == nil {
		return
	}
	w.Beat, w.Beats = max(len(scenario.Progress), 1), len(scenario.Lesson.Beats)
	hints := 0
	for _, progress := range scenario.Progress {
		hints += progress.Hints
	}
	if w.Hints = max(w.Hints, hints); w.Outcome != "" || len(scenario.Progress) < w.Beats {
		return
	}
	switch last := scenario.Progress[w.Beats-1]; {
	case scenario.Lesson.Challenge && last.Revealed:
		w.Outcome = "given-up"
	case scenario.Lesson.Challenge && last.Done:
		w.Outcome = "solved"
	case last.Done:
		w.Outcome = "finished"
	}
}

// Stir notes that a learner has done something, and what went wrong with it, if anything did.
func (m *Member) Stir(problem string) {
	line, _, _ := strings.Cut(strings.TrimSpace(problem), "\n")
	letters := []rune(line)
	m.Active, m.LastError = time.Now(), string(letters[:min(len(letters), longestError)])
}

// Insert adds an item to the end of the plan.
func (c *Class) Insert(item Item) error {
	if len(c.Plan) >= mostPlanned {
		return fmt.Errorf("a plan has at most %d items", mostPlanned)
	}
	c.Plan = append(c.Plan, item)
	return nil
}

var errNoItem = errors.New("the plan has no such item")

// Item finds one of the plan by its number.
func (c *Class) Item(number int) (*Item, error) {
	if number < 1 || number > len(c.Plan) {
		return nil, errNoItem
	}
	return &c.Plan[number-1], nil
}

// Raise swaps an item with the one before it.
func (c *Class) Raise(number int) error {
	if number < 2 || number > len(c.Plan) {
		return errNoItem
	}
	c.Plan[number-2], c.Plan[number-1] = c.Plan[number-1], c.Plan[number-2]
	if c.At == number || c.At == number-1 {
		c.At = 2*number - 1 - c.At
	}
	return nil
}

// Drop takes an item out of the plan.
func (c *Class) Drop(number int) error {
	if _, err := c.Item(number); err != nil {
		return err
	}
	if c.Plan = slices.Delete(c.Plan, number-1, number); c.At >= number {
		c.At--
	}
	return nil
}
