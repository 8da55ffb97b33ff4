package view

import (
	"time"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// The roles of a page in a class. The teacher's shows the stage, or looks into a learner's lab; so does the projector's.
const (
	Teacher    = "teacher"
	Looking    = "looking"
	Projector  = "projector"
	Projecting = "projecting"
	Following  = "following"
	AtWork     = "working"
)

// Seat is who looks at a page of a class.
type Seat struct {
	Code string `json:"code"`
	Role string `json:"role"`
	// View names what the page shows. When the class's news name another, the page is loaded anew.
	View string `json:"view"`
}

// Watches reports whether the page shows a lab that is another's.
func (s Seat) Watches() bool { return s.Role == Following || s.Role == Looking || s.Role == Projecting }

// Class is as much of one as a viewer may know.
type Class struct {
	Code, Role             string
	HandsOn, Locked, Ended bool
	Joined                 int
	Question               *ClassQuestion
	// Me is the learner whose page or lab it is.
	Me   Learner
	Plan []PlanItem

	// Address is the server's for the room, and QR the link to the class as SVG. CanAsk is set while the stage's lesson has a question.
	Address, QR string
	CanAsk      bool

	// The rest is for the teacher's own screen. OnlyHere is set if no other computer can reach the server.
	At        int
	Plans     []scenarios.Text
	Local     []scenarios.Scenario
	Roster    []Learner
	Projected string
	Targets   []model.Ref
	Hidden    []model.Command
	OnlyHere  bool
}

// ClassQuestion is put to the whole class. Chosen and Right count from 1.
type ClassQuestion struct {
	Text     scenarios.Text
	Choices  []scenarios.Text
	Markdown bool
	Votes    int
	Tally    []int
	Answered bool
	Chosen   int
	Right    int
}

// Learner is someone who has joined. Lab is the one of Works that they are in, or "" while they follow.
type Learner struct {
	Number     int
	Name, Lab  string
	Works      []Work
	Hand, Away bool
	Idle       time.Duration
	LastError  string
}

// Work is a learner's own lab.
type Work struct {
	Lab, Outcome string
	Title        scenarios.Text
	Beat, Beats  int
}

// PlanItem is an entry of the plan. A break Opens nothing, and one of no Minutes is homework.
type PlanItem struct {
	Title   scenarios.Text
	Minutes int
	Opens   bool
}
