package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

func TestTheCourseIsOneClickAwayAndRemembersProgress(t *testing.T) {
	server := start(t)
	for locale, scheme := range map[string]*playwright.ColorScheme{"en": playwright.ColorSchemeLight, "zh": playwright.ColorSchemeDark} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale, ColorScheme: scheme})
		l.open(server.url)
		l.counts("#forward.beckon", 1)
		l.click("#open-course")
		l.sees("#how-far", `\b0\b`)
		const challenge = `.course-card[data-study="no-answer"]`
		l.leaving(func() { l.click(challenge) })
		lab := l.page.URL()
		l.click("#open-course")
		l.leaving(func() { l.click(challenge + `[data-standing="begun"]`) })
		assert.Equal(t, lab, l.page.URL())
		l.causing(func() { l.click(`#lesson [data-send*="solution"]`) })
		l.click("#open-course")
		l.counts(challenge+`[data-standing="given-up"]`, 1)
		l.photograph("course-" + locale)
		l.leaving(func() { l.click("#go-on") })
		l.counts("#beat-1", 1)
	}
}
