package class

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/kubestep/kubestep/scenarios"
)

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
		return errVoted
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
