package view

import (
	"cmp"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Course is the page of lessons, challenges and showcases. How far someone has come is known only to their browser.
type Course struct {
	Page
	Summary  string
	Chapters []CourseChapter
	// Extras are the chapters that are not lessons in order.
	Extras []CourseChapter
}

// CourseChapter is a heading and its cards.
type CourseChapter struct {
	Name, Title, About string
	Number             int
	Cards              []CourseCard
}

// CourseCard opens a scenario.
type CourseCard struct {
	Name, Title, Length string
	About               words.Sentence
	// Varies is set if a seed picks its cause.
	Varies bool
	// Nodes counts those of a showcase, to be drawn.
	Nodes int
}

// NewCourse works out the page.
func NewCourse(language string, chapters []scenarios.Chapter) Course {
	const mostNodesDrawn = 24
	w := words.In(language)
	course := Course{Page: NewPage(language, "", scenarios.Scenario{})}
	course.Config.Examples = nil
	lessons, challenges := 0, 0
	for _, chapter := range chapters {
		listed := CourseChapter{Name: chapter.Name, Title: w.Say("chapter." + chapter.Name), About: w.Say("chapter." + chapter.Name + ".about")}
		for _, s := range chapter.Scenarios {
			card := CourseCard{Name: s.Name, Title: cmp.Or(s.Title.In(language), s.Name), About: words.Styled(s.Try.In(language)), Varies: len(s.Variants) > 0}
			if s.Lesson == nil {
				card.Nodes = min(len(s.Nodes), mostNodesDrawn)
			} else if s.Lesson.Minutes > 0 {
				card.Length = w.Say("course.minutes", "count", number(s.Lesson.Minutes))
			}
			if len(s.Variants) > 1 {
				card.Length = w.Say("course.causes", "count", number(len(s.Variants)))
			}
			listed.Cards = append(listed.Cards, card)
		}
		switch chapter.Name {
		case "challenges":
			challenges = len(listed.Cards)
			fallthrough
		case "showcases", "local":
			course.Extras = append(course.Extras, listed)
		default:
			listed.Number, lessons = len(course.Chapters)+1, lessons+len(listed.Cards)
			course.Chapters = append(course.Chapters, listed)
		}
	}
	course.Summary = w.Say("course.summary", "lessons", number(lessons), "challenges", number(challenges))
	return course
}
