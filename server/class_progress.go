package server

import (
	"time"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
)

// learnerIn finds the class of a learner's lab, or returns nil.
func (s *server) learnerIn(id string) *class.Room {
	access, err := s.store.Access(id)
	if err != nil || access.Class == "" || access.Owner == teacherOf(access.Class) {
		return nil
	}
	room, _ := s.school.Room(access.Class) // one that cannot be read is told nothing
	return room
}

// noteProgress tells a learner's class how far they are. It runs on the lab's goroutine.
func (s *server) noteProgress(id string, scenario scenarios.Scenario) {
	if room := s.learnerIn(id); room != nil {
		_ = room.Change(func(c *class.Class) error { // the lab has it on disk, and the next note brings the class up to date
			if member, _ := c.WorkIn(id); member != nil {
				member.Note(id, scenario)
			}
			return nil
		})
	}
}

// stirrer returns the function that tells a learner's class that they have acted, and of any error.
func (s *server) stirrer(id string) func(problem string) {
	room := s.learnerIn(id)
	if room == nil {
		return func(string) {}
	}
	return func(problem string) {
		if member, _ := room.Class().WorkIn(id); member == nil || problem == member.LastError && time.Since(member.Active) < 5*time.Second {
			return
		}
		room.Touch(func(c *class.Class) {
			member, _ := c.WorkIn(id)
			member.Stir(problem)
		})
	}
}
