package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

// retype replaces the draft's line from the cursor on.
func (l *learner) retype(text string) {
	l.key("Shift+End")
	l.must(l.page.Keyboard().InsertText(text))
}

func TestAHandBuiltSituationBecomesALessonInAnotherBrowser(t *testing.T) {
	server := start(t)
	for locale, words := range map[string][]string{
		"en": {"same cluster", "neither en nor zh", "plays to its end", "Nothing takes its place", "is not done after"},
		"zh": {"集群与现在一致", "既不是 en", "顺利走完", "没有谁来补位", "仍未完成"},
	} {
		l := atTerminal(t, server, locale)
		l.enter("kubectl create deployment shop --image=nginx --replicas=3")
		l.sees(printed, "shop created")
		l.advance("20s")
		l.enter("kubectl cordon node-3")
		l.sees(printed, "cordoned")
		l.advance("10s")
		l.click(`[data-tab="terminal"]`)
		pods := l.text("#nodes")
		l.click("#scenario")
		l.photograph("draft-menu-" + locale)
		l.click("#begin-draft")
		l.sees("#draft-results", words[0])
		l.photograph("draft-new-" + locale)

		l.retype("fr: Three **shop** Pods")
		l.sees("#draft-results .problem", words[1])
		l.counts("#preview.stale", 1)
		_, err := l.page.Reload()
		l.must(err)
		l.sees("#draft-results .problem", words[1])
		l.click("#draft-results .problem .link")
		l.retype(locale + ": Three **shop** Pods")
		l.sees("#preview strong", "^shop$")
		l.counts("#draft-results .problem", 0)

		l.click("#add-predict")
		l.sees("#preview .answers", words[3])
		l.counts(".pod.pointed-at", 3)
		l.photograph("draft-prediction-" + locale)
		l.click("#add-task")
		l.sees("#preview", "hello")
		l.click("#add-run")
		l.counts("#preview [data-beat]", 4)
		l.click("#draft-test")
		l.sees("#draft-results", words[2])

		// The prediction deletes the first Pod by name, and nobody replaces this one.
		l.click(`[data-tab="terminal"]`)
		l.enter("kubectl run hello --image=nginx")
		l.sees(printed, "hello created")
		l.click(`[data-tab="terminal"]`)
		l.click("#draft-retake")
		l.sees("#draft-results", words[0])
		l.click("#draft-test")
		l.sees("#draft-results .problem", words[4])
		l.photograph("draft-flaw-" + locale)
		l.key("ControlOrMeta+z")
		l.counts("#draft-results .problem", 0)

		download, err := l.page.ExpectDownload(func() error { return l.page.Locator("#draft-download").Click() })
		l.must(err)
		path, err := download.Path()
		l.must(err)
		text, err := os.ReadFile(path)
		l.must(err)
		assert.Equal(t, 4, strings.Count(string(text), "- say:"), "%s", text)
		l.click("#draft-share")
		l.counts("#share-dialog[open]", 1)
		l.photograph("draft-share-" + locale)
		link, err := l.page.Locator("#link-short").InputValue()
		l.must(err)

		pupil := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale})
		pupil.open(link)
		pupil.sees("#beat-1", "Three shop Pods")
		pupil.sees("#clock", "00:30")
		assert.Equal(t, pods, pupil.text("#nodes"))
		pupil.click("#lesson-main")
		pupil.causing(func() { pupil.click("#answers button:nth-child(2)") })
		pupil.advance("20s")
		pupil.counts("#answers .right", 1)
		pupil.click(`#lesson-main[data-send*="beat"]`)
		pupil.click(`#lesson [data-send*="solution"]`)
		pupil.click("#solution .run-line")
		pupil.sees(printed, "hello created")
		pupil.advance("20s")
		pupil.click(`#lesson-main[data-send*="beat"]`)
		pupil.counts("#beat-4", 1)
		pupil.advance("31s")
		pupil.counts(`#lesson[data-outcome="finished"]`, 1)
	}
}
