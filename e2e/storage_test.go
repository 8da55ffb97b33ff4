package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
)

func TestADiskOutlivesItsPodAndPinsTheNext(t *testing.T) {
	server := start(t)
	for _, locale := range []string{"en", "zh"} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale})
		l.begin(server, "zonal-disk")
		l.click(".node .pod .disk")
		l.sees("#facts", `(?s)1Gi.*zone-.*node-.*diary-`)
		l.photograph("storage-" + locale)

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
		l.photograph("storage-pending-" + locale)
	}
}
