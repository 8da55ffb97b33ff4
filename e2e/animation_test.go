package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/kubestep/kubestep/e2e/internal/flipbook"
)

var animations = flag.String("animations", "", "a folder for the animations of the README, which are made only if it is given")

func TestFilmTheReadme(t *testing.T) {
	if *animations == "" {
		t.Skip(`"make animation" runs this`)
	}
	server := start(t)
	for locale, name := range map[string]string{"en": "demo.gif", "zh": "demo.zh.gif"} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale})
		var film flipbook.Book
		hold := func(length time.Duration) {
			// No tip is left open, and the side panel has had time to arrive.
			l.must(l.page.Mouse().Move(0, 0))
			time.Sleep(time.Second)
			picture, err := l.page.Screenshot()
			l.must(err)
			l.must(film.Add(picture, length))
		}
		const glance, reading = 1500 * time.Millisecond, 2500 * time.Millisecond

		l.begin(server, "relay")
		hold(glance)
		// From the wish to the first binding.
		for range 7 {
			l.stepUntil("")
			hold(reading)
		}
		l.stepUntil("^Deployment.*3.*3")
		hold(glance)

		l.inspect("#node-node-3")
		l.act(`"power-off"`)
		hold(reading)
		l.click("#details .close")
		for _, sentence := range []string{"NotReady", "^ReplicaSet", "kubelet.*Ready"} {
			l.stepUntil(sentence)
			hold(reading)
		}
		l.click(`[data-tab="terminal"]`)
		l.enter("kubectl get pods -o wide")
		l.sees(printed, "Terminating")
		l.awaitPrompt()
		hold(2 * reading)

		encoded, err := film.GIF()
		l.must(err)
		l.must(os.WriteFile(filepath.Join(*animations, name), encoded, 0o644))
	}
}
