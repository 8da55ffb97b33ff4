package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
)

func TestADiskOutlivesItsPodAndPinsTheNext(t *testing.T) {
	server := start(t)
	for _, locale := range []string{"en", "zh"} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale, ReducedMotion: playwright.ReducedMotionReduce})
		l.open(server.url)
		l.pick("zonal-disk")
		l.click(".node .pod .disk")
		l.sees("#facts", `(?s)1Gi.*zone-.*node-.*diary-`)
		_, err := l.page.Screenshot(playwright.PageScreenshotOptions{Path: new("screenshots/storage-" + locale + ".png")})
		l.must(err)

		replacePod := func() {
			l.inspect(".node .pod")
			l.causing(func() { l.click(`#actions [data-command*="delete"]`) })
			l.advance("30s")
		}
		replacePod()
		l.inspect(".node .pod")
		l.sees("#details-logs", "(?s)was here.*was here")
		l.click(`#facts [data-select^="node/"]`)
		l.causing(func() { l.click(`#actions [data-command*="unschedulable"]`) })
		replacePod()
		l.counts(".node .pod", 0)
		l.inspect(".pod")
		l.sees("#details", "didn't match PersistentVolume's node affinity")
		_, err = l.page.Screenshot(playwright.PageScreenshotOptions{Path: new("screenshots/storage-pending-" + locale + ".png")})
		l.must(err)
	}
}
