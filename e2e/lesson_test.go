package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
)

// study opens a scenario of the course, with the seed that it is written with.
func (l *learner) study(name string) {
	l.click("#open-course")
	l.must(l.page.Locator("#course").WaitFor())
	_, err := l.page.Evaluate(`Math.random = () => 0`)
	l.must(err)
	l.leaving(func() { l.click(`.course-card[data-study="` + name + `"]`) })
}

func TestALessonIsFinishedByClicking(t *testing.T) {
	server := start(t)
	for locale, words := range map[string][]string{"en": {"Not what you predicted", "As you predicted"}, "zh": {"和你猜的不一样", "猜对了"}} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale})
		l.open(server.url)
		l.study("replaced-or-restarted")
		next := func(beat string) {
			l.click(`#lesson-main[data-send*="beat"]`)
			l.counts("#beat-"+beat, 1)
		}
		l.counts(".pointed-at", 1)
		l.photograph("lesson-question-" + locale)
		l.click("#answers button:nth-child(1)")
		l.counts(`.pod .badge:text("Terminating")`, 1)
		l.advance("20s")
		l.sees("#explanation", words[0])
		l.click("#evidence .run-line")
		l.sees(printed, "NOMINATED NODE")
		l.photograph("lesson-explained-" + locale)

		next("2")
		l.click("#answers button:nth-child(3)")
		l.click(`#lesson-main[data-send*="run"]`)
		l.sees("#explanation", words[1])
		next("3")
		l.causing(func() { l.click("#lesson-actions .fault") })
		l.causing(func() { l.click(`#lesson footer [data-send*="beat"]`) })
		l.counts("#faults .fault", 0)
		l.causing(func() { l.click("#lesson-actions .fault") })
		l.advance("5s")
		next("4")

		_, err := l.page.Reload()
		l.must(err)
		l.click(`#lesson [data-send*="hint"]`)
		l.click(`.workload [data-select="deployment/web"]`)
		l.fill("#replicas", "1")
		l.key("Enter")
		l.counts("#goals .met", 1)
		l.photograph("lesson-task-" + locale)
		l.advance("20s")
		l.counts(`#lesson[data-outcome="finished"]`, 1)
	}
}

func TestAChallengeIsSolvedInTheTerminal(t *testing.T) {
	l := visit(t, start(t).url)
	l.study("no-answer")
	l.inspect(".service")
	l.sees(".failure", "That is all that the clients know")
	l.click(`[data-tab="steps"]`)
	l.sees("#dock-panel", "stays hidden")
	l.causing(func() { l.fill("#scrubber", "1000") })
	l.sees("#clock", "00:40")
	l.click(`[data-tab="terminal"]`)
	l.awaitPrompt()
	l.photograph("challenge")
	l.enter(`kubectl patch service shop -p '{"spec":{"ports":[{"port":80,"targetPort":8080}]}}'`)
	l.sees(printed, "service/shop patched")
	l.click("#lesson-main")
	l.sees("#explanation", "(?s)Solved.*targetPort was 80")
	l.photograph("challenge-solved")
	l.press("Replay")
	l.stepUntil("port 80 of .* but it listens on 8080")
	l.leaving(func() { l.click("#another-cause") })
	l.sees(".service", "No endpoints")
}
