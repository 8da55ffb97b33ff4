package class

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kubestep/kubestep/scenarios"
)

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
		return errLocked
	case browser == "", slices.ContainsFunc(c.Members, func(m Member) bool { return m.Browser == browser }):
		return ErrOutsider
	case name == "" || utf8.RuneCountInString(name) > longestName || strings.ContainsFunc(name, isOdd):
		return errName
	case slices.ContainsFunc(c.Members, func(m Member) bool { return strings.EqualFold(m.Name, name) && !m.Removed }):
		return errTaken
	}
	c.Members = append(c.Members, Member{Number: len(c.Members) + 1, Browser: browser, Name: name, Active: time.Now()})
	return nil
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

// Member finds a browser's learner, unless they have been removed.
func (c *Class) Member(browser string) *Member {
	if at := slices.IndexFunc(c.Members, func(m Member) bool { return m.Browser == browser && !m.Removed }); at >= 0 {
		return &c.Members[at]
	}
	return nil
}
