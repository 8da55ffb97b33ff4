package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Classroom is the parts of a page that show a class.
type Classroom struct {
	Class
	Status string
	Poll   *Poll
	// Buttons are the viewer's main choices. The first of a teacher's that is On is what a clicker presses.
	Buttons []Toggle
	Works   []WorkRow

	JoinAt, Link string
	Arrivals     words.Sentence
	Items        []ItemRow
	Total        string
	ReadyPlans   []string
	Addable      []Topic
	Rows         []RosterRow
	Stuck        []RosterRow
	Faults       []FaultChoice
	HiddenNow    []string
}

// Poll is a question with as much as has been revealed.
type Poll struct {
	Text    []Prose
	Choices []PollChoice
	Count   string
	Closed  bool
}

// PollChoice is an answer. Part is its votes in hundredths of all.
type PollChoice struct {
	Choice
	Votes string
	Part  int
}

// WorkRow is a learner's own lab.
type WorkRow struct {
	Lab, Title, Standing, Send string
	Tone                       Tone
	Present                    bool
}

// ItemRow is an entry of the plan.
type ItemRow struct {
	Number                int
	Title, Length, Begins string
	Opens, Present        bool
}

// RosterRow is a learner as the teacher sees them.
type RosterRow struct {
	Learner
	Doing, Quiet string
	Stuck        bool
	Labs         []WorkRow
}

// FaultChoice is a fault, with the targets that it suits.
type FaultChoice struct {
	Target, Label string
	Faults        []ActorChoice
}

// ClassMessage is an action in a class, as a button carries it.
func ClassMessage(do string, number int) string {
	return asJSON(map[string]any{"do": do, "number": number})
}

// ProjectMessage puts a learner's lab on the projector, or with "" the stage.
func ProjectMessage(lab string) string {
	return asJSON(map[string]string{"do": "project", "text": lab})
}

// NewClassroom works out the parts.
func NewClassroom(language string, c Class) Classroom {
	s := &Scene{language: language, words: words.In(language)}
	room := Classroom{Class: c, Poll: s.poll(c), Works: s.workRows(c.Me), Buttons: s.classButtons(c)}
	room.Status = s.words.Say("class.status."+c.Role, "name", c.Me.Name, "count", number(c.Joined))
	if c.Ended && (c.Role == Following || c.Role == Teacher) {
		room.Status = s.words.Say("class.status.ended")
	}
	room.JoinAt, room.Link = strings.TrimPrefix(strings.TrimPrefix(c.Address, "http://"), "https://")+"/join", c.Address+"/c/"+c.Code
	minutes := 0
	for i, item := range c.Plan {
		row := ItemRow{Number: i + 1, Title: cmp.Or(item.Title.In(language), s.words.Say("page.shared")), Length: s.words.Say("class.homework"), Opens: item.Opens, Present: c.At == i+1}
		if item.Minutes > 0 {
			row.Length, row.Begins = s.words.Say("course.minutes", "count", number(item.Minutes)), number(minutes)
		}
		room.Items, minutes = append(room.Items, row), minutes+item.Minutes
	}
	if room.Total = s.words.Say("course.minutes", "count", number(minutes)); c.Role == Teacher {
		s.addDesk(&room)
	}
	return room
}

func (s *Scene) poll(c Class) *Poll {
	q := c.Question
	if q == nil {
		return nil
	}
	read := func(text scenarios.Text) []Prose {
		if q.Markdown {
			return s.prose(text)
		}
		return []Prose{{Kind: "p", Parts: []Prose{{Kind: "text", Text: text.In(s.language)}}}}
	}
	poll, votes := &Poll{Text: read(q.Text), Closed: q.Answered}, c.Role == Following || c.Role == AtWork
	for i, text := range q.Choices {
		choice := PollChoice{Choice: Choice{Text: read(text)}}
		switch {
		case q.Right == i+1:
			choice.State = "right"
		case q.Chosen == i+1 && q.Right > 0:
			choice.State = "wrong"
		case q.Chosen == i+1:
			choice.State = "chosen"
		case votes && q.Chosen == 0 && q.Tally == nil:
			choice.Send = ClassMessage("vote", i+1)
		}
		if q.Tally != nil {
			choice.Votes, choice.Part = number(q.Tally[i]), 100*q.Tally[i]/max(q.Votes, 1)
		}
		poll.Choices = append(poll.Choices, choice)
	}
	if !votes {
		poll.Count = s.words.Say("class.votes", "votes", number(q.Votes), "count", number(c.Joined))
	} else if q.Chosen > 0 && q.Tally == nil {
		poll.Count = s.words.Say("class.voted")
	}
	return poll
}

func (s *Scene) classButtons(c Class) (buttons []Toggle) {
	add := func(do string, on bool) {
		buttons = append(buttons, Toggle{s.words.Say("class.do." + do), s.words.Say("class.do." + do + ".tip"), ClassMessage(strings.TrimSuffix(do, "-outcome"), 0), on})
	}
	switch q := c.Question; {
	case c.Role == Following || c.Role == AtWork:
		if c.Role == AtWork {
			add("follow", false)
		}
		if add("fork", false); !c.Ended {
			add("hand", c.Me.Hand)
		}
	case c.Role == Looking, c.Role == Projecting, c.Ended:
	case q != nil && q.Tally == nil:
		add("reveal", true)
	case q != nil && !q.Answered:
		add("reveal-outcome", true)
	case q != nil:
		add("close", true)
	case c.HandsOn:
		add("call-back", false)
	default:
		if c.CanAsk {
			add("ask-lesson", true)
		}
		add("hands-on", false)
	}
	return buttons
}

func (s *Scene) workRows(learner Learner) (rows []WorkRow) {
	for i, work := range slices.Backward(learner.Works) {
		row := WorkRow{Lab: work.Lab, Title: cmp.Or(work.Title.In(s.language), s.words.Say("page.shared")), Send: ClassMessage("return", i+1), Present: work.Lab == learner.Lab}
		switch {
		case work.Outcome != "":
			row.Standing, row.Tone = s.words.Say("client.course."+work.Outcome), map[bool]Tone{true: Leaving, false: Good}[work.Outcome == "given-up"]
		case work.Beats > 1:
			row.Standing, row.Tone = number(work.Beat)+"/"+number(work.Beats), Waiting
		default:
			row.Standing, row.Tone = s.words.Say("client.course.begun"), Waiting
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Scene) addDesk(room *Classroom) {
	const mostStuckShown = 3
	switch {
	case room.Joined > 0:
		room.Arrivals = s.words.Rich("class.arrivals", "count", number(room.Joined))
	case room.OnlyHere:
		room.Arrivals = s.words.Rich("class.onlyHere")
	default:
		room.Arrivals = s.words.Rich("class.nobody")
	}
	for _, title := range room.Plans {
		room.ReadyPlans = append(room.ReadyPlans, title.In(s.language))
	}
	room.Addable = s.addable(room.Local)
	for _, learner := range room.Roster {
		room.Rows = append(room.Rows, s.rosterRow(learner))
	}
	slices.SortStableFunc(room.Rows, func(a, b RosterRow) int { return b.urgency() - a.urgency() })
	for _, row := range room.Rows {
		if row.Stuck && len(room.Stuck) < mostStuckShown {
			room.Stuck = append(room.Stuck, row)
		}
	}
	for _, target := range room.Targets {
		choice := FaultChoice{Target: target.String(), Label: target.Kind + " " + shortTarget(target.Name)}
		for _, fault := range engine.Faults() {
			if fault.Target == target.Kind {
				choice.Faults = append(choice.Faults, ActorChoice{fault.Name, s.words.Say("break." + fault.Name)})
			}
		}
		room.Faults = append(room.Faults, choice)
	}
	for _, fault := range room.Hidden {
		room.HiddenNow = append(room.HiddenNow, s.words.Say("break."+fault.Fault)+": "+shortTarget(fault.Target))
	}
}

func (s *Scene) addable(local []scenarios.Scenario) (topics []Topic) {
	add := func(title string, all []scenarios.Scenario) {
		topic := Topic{Title: title}
		for _, scenario := range all {
			topic.Scenarios = append(topic.Scenarios, ScenarioChoice{Name: scenario.Name, Title: cmp.Or(scenario.Title.In(s.language), scenario.Name)})
		}
		if len(all) > 0 {
			topics = append(topics, topic)
		}
	}
	add(s.words.Say("chapter.local"), local)
	for _, chapter := range scenarios.Course() {
		add(s.words.Say("chapter."+chapter.Name), chapter.Scenarios)
	}
	add(s.words.Say("course.playground"), scenarios.Builtin())
	return topics
}

// longIdle is how long someone with unfinished work does nothing before they count as stuck.
const longIdle = 90 * time.Second

func (s *Scene) rosterRow(learner Learner) RosterRow {
	row := RosterRow{Learner: learner, Labs: s.workRows(learner), Doing: s.words.Say("class.follows"), Stuck: learner.Hand}
	if at := slices.IndexFunc(row.Labs, func(work WorkRow) bool { return work.Present }); at >= 0 {
		row.Doing = row.Labs[at].Standing
		row.Stuck = row.Stuck || row.Labs[at].Tone == Waiting && !learner.Away && (learner.LastError != "" || learner.Idle > longIdle)
		if learner.Idle > 30*time.Second {
			row.Quiet = s.words.Say("class.idle", "count", number(int(learner.Idle.Seconds())/30*30))
		}
	}
	if learner.Away {
		row.Quiet = s.words.Say("class.away")
	}
	return row
}

func (r RosterRow) urgency() int {
	switch {
	case r.Hand:
		return 3
	case r.Stuck && r.LastError != "":
		return 2
	case r.Stuck:
		return 1
	case r.Away:
		return -1
	}
	return 0
}
