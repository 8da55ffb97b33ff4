package server

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/web"
)

// classAsSeen is the one place that decides what of a class each page gets.
func (s *server) classAsSeen(r *http.Request, t seat, c *class.Class) web.Class {
	role, id := t.place(c, r)
	seen := web.Class{Code: c.Code, Role: role, HandsOn: c.HandsOn, Locked: c.Locked, Ended: c.Ended}
	for _, member := range c.Members {
		if !member.Removed {
			seen.Joined++
		}
	}
	if member := t.member(c); member != nil {
		seen.Question, seen.Me = questionAsSeen(c, c.Question != nil && c.Question.Stage > class.Open), learnerAsSeen(*member, false)
		if seen.Question != nil {
			seen.Question.Chosen = c.Question.Votes[member.Number]
		}
		if c.Ended {
			seen.Plan = s.planAsSeen(c)
		}
		// A number that changes with every arrival would be news for the whole hall.
		seen.Joined = 0
		return seen
	}
	seen.Question, seen.Address = questionAsSeen(c, true), s.addressFor(r)
	if owner, _ := c.WorkIn(id); owner != nil {
		seen.Me = web.Learner{Name: owner.Name, Lab: id}
	}
	if role != web.Looking {
		seen.QR, _ = qrCode(seen.Address + "/c/" + c.Code) // the code is there to be typed
	}
	if role != web.Looking && role != web.Projecting {
		s.addStage(r, &seen, c)
	}
	if role == web.Teacher {
		s.addDesk(&seen, c)
	}
	return seen
}

// questionAsSeen has the tally from the first reveal on, and the answer from the second.
func questionAsSeen(c *class.Class, withCount bool) *web.Question {
	q := c.Question
	if q == nil {
		return nil
	}
	seen := &web.Question{Text: q.Text, Choices: q.Choices, Markdown: q.Beat > 0, Answered: q.Stage == class.Answered}
	tally := c.Tally()
	for _, count := range tally {
		if withCount {
			seen.Votes += count
		}
	}
	if q.Stage >= class.Tallied {
		seen.Tally = tally
	}
	if seen.Answered {
		seen.Right = q.Right
	}
	return seen
}

func learnerAsSeen(member class.Member, byTeacher bool) web.Learner {
	seen := web.Learner{Number: member.Number, Name: member.Name, Lab: member.Lab, Hand: member.Hand}
	if byTeacher {
		seen.Away, seen.Idle, seen.LastError = member.Sockets == 0, time.Since(member.Active), member.LastError
	}
	for _, work := range member.Works {
		seen.Works = append(seen.Works, web.Work{Lab: work.Lab, Title: work.Title, Beat: work.Beat, Beats: work.Beats, Outcome: work.Outcome})
	}
	return seen
}

func (s *server) planAsSeen(c *class.Class) (plan []web.PlanItem) {
	for _, item := range c.Plan {
		seen := web.PlanItem{Title: item.Title, Minutes: item.Minutes, Opens: item.Scenario+item.Packed != ""}
		if item.Scenario != "" {
			scenario, _ := s.named(item.Scenario) // one that is gone shows its name
			if seen.Title = scenario.Title; seen.Title == nil {
				seen.Title = scenarios.Text{"en": item.Scenario}
			}
		}
		plan = append(plan, seen)
	}
	return plan
}

func (s *server) addStage(r *http.Request, seen *web.Class, c *class.Class) {
	const mostTargets = 200
	_ = s.hub.Do(r.Context(), c.Stage, func(l *lab.Lab) error { // the lab's own socket tells of any trouble
		_, number := l.OpenQuestion()
		seen.CanAsk = number > 0
		if seen.Role == web.Teacher && c.HandsOn {
			for _, object := range slices.Concat(l.Cluster().List("Node", ""), l.Cluster().List("Pod", "")) {
				seen.Targets = append(seen.Targets, model.RefOf(object))
			}
			seen.Targets = seen.Targets[:min(len(seen.Targets), mostTargets)]
		}
		return nil
	})
}

func (s *server) addDesk(seen *web.Class, c *class.Class) {
	seen.Plan, seen.At, seen.Projected, seen.OnlyHere = s.planAsSeen(c), c.At, c.Projected, s.loopback && s.public == nil
	for _, plan := range class.Plans() {
		seen.Plans = append(seen.Plans, plan.Title)
	}
	seen.Local = s.local
	if len(c.Tasks) > 0 && !c.Tasks[len(c.Tasks)-1].Revealed {
		seen.Hidden = c.Tasks[len(c.Tasks)-1].Hidden
	}
	for _, member := range c.Members {
		if !member.Removed {
			seen.Roster = append(seen.Roster, learnerAsSeen(member, true))
		}
	}
}

// addressFor is the address to hand out. That is never localhost, if the server has any other.
func (s *server) addressFor(r *http.Request) string {
	switch {
	case s.public != nil:
		return s.public.String()
	case isLoopback(r.Host):
		return cmp.Or(s.roomAddress, origin(r))
	}
	return origin(r)
}
