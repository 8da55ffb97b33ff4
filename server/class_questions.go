package server

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
)

func (t teaching) ask(question class.Question) error {
	if err := t.room.Change(func(c *class.Class) error { return c.Ask(question) }); err != nil {
		return err
	}
	return t.onStage(func(l *lab.Lab) error { l.Pause(); return nil })
}

func (t teaching) askTyped(text, choices string) error {
	question := class.Question{Text: scenarios.Text{"en": strings.TrimSpace(text)}}
	for line := range strings.Lines(choices) {
		line, right := strings.CutPrefix(strings.TrimSpace(line), "*")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if question.Choices = append(question.Choices, scenarios.Text{"en": line}); right {
			question.Right = len(question.Choices)
		}
	}
	return t.ask(question)
}

func (t teaching) askLesson() error {
	var question class.Question
	err := t.onStage(func(l *lab.Lab) error {
		beat, number := l.OpenQuestion()
		if number == 0 {
			return errors.New("the lesson has no open question")
		}
		question.Text, question.Beat = beat.Say, number
		for i, choice := range beat.Predict {
			if question.Choices = append(question.Choices, choice.Text); choice.Right {
				question.Right = i + 1
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.ask(question)
}

// reveal shows the tally, and then the outcome: the lesson goes on with the answer that most have chosen.
func (t teaching) reveal() error {
	err := t.room.Change(func(c *class.Class) error {
		if !c.Asking() {
			return errors.New("no question is open")
		}
		c.Question.Stage++
		return nil
	})
	c := t.room.Class()
	if err != nil || c.Asking() {
		return err
	}
	return t.onStage(func(l *lab.Lab) error {
		if _, number := l.OpenQuestion(); number == 0 || number != c.Question.Beat {
			return nil
		}
		tally := c.Tally()
		if err := l.Answer(slices.Index(tally, slices.Max(tally)) + 1); err != nil || l.Unmet() == "" {
			return err
		}
		return l.RunBeat()
	})
}
