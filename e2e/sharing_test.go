package e2e

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	qr "github.com/piglig/go-qr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (l *learner) value(selector string) string {
	value, err := l.page.Locator(selector).InputValue()
	l.must(err)
	return value
}

// speaks picks the text of the page's language.
func (l *learner) speaks(english, chinese string) string {
	if l.attribute("html", "lang") == "en" {
		return english
	}
	return chinese
}

func (l *learner) share() {
	l.click("#share")
	l.counts("#share-dialog[open]", 1)
}

// download saves the dialog's file, and returns its path and text.
func (l *learner) download() (path, text string) {
	download, err := l.page.ExpectDownload(func() error { return l.page.Locator("#share-file").Click() })
	l.must(err)
	path = filepath.Join(l.t.TempDir(), download.SuggestedFilename())
	l.must(download.SaveAs(path))
	data, err := os.ReadFile(path)
	l.must(err)
	return path, string(data)
}

// showsAllOf checks that a box lies within the window and needs no scrolling.
func (l *learner) showsAllOf(selector string) {
	l.t.Helper()
	whole, err := l.page.Locator(selector).Evaluate(`(e) => e.scrollHeight <= e.clientHeight + 1 && e.scrollWidth <= e.clientWidth + 1 &&
		e.getBoundingClientRect().bottom <= innerHeight && e.getBoundingClientRect().right <= innerWidth`, nil)
	l.must(err)
	assert.Equal(l.t, true, whole, selector)
}

func TestTheShareDialog(t *testing.T) {
	inBothLanguages(t, "node-dies", func(l *learner, photograph func(string)) {
		beginning := l.text("#clock") + l.text("#nodes")
		l.advance("10s")
		l.post("commands", `{"fault": "power-off", "target": "node/node-3"}`)
		l.advance("1m")
		moment := l.picture()
		l.share()
		l.sees("#share-clock", "01:30")
		l.sees("#secrets p:visible", l.speaks("has no Secret", "没有 Secret"))
		l.sees("#link-life", l.speaks("never expires", "永久有效"))
		l.showsAllOf("#share-dialog")
		photograph("share")

		short := l.value("#link-short")
		l.click("#qr")
		photograph("share-qr")
		shot, err := l.page.Locator("#qr svg").Screenshot()
		l.must(err)
		image, err := png.Decode(bytes.NewReader(shot))
		l.must(err)
		scanned, err := qr.Decode(image)
		l.must(err)
		assert.Equal(t, short, scanned)
		l.click("#qr")

		path, text := l.download()
		output, err := exec.Command(binary, "run", path, "--for", "0s").CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), "01:20  Node controller")
		assert.NotContains(t, string(output), "Warning")

		l.click(`#share-at [value="start"]`)
		l.counts(`#share-dialog[data-at="start"]`, 1)
		fromStart := l.value("#link-long")
		l.key("Escape")

		l.post("apply", `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db-password"}, "stringData": {"word": "sesame"}}`)
		l.share()
		l.sees("#secrets.grave p:visible", l.speaks("This lab has Secrets", "这个实验里有 Secret")+".*db-password")
		l.showsAllOf("#share-dialog")
		photograph("share-secrets")
		l.key("Escape")

		l.leaving(func() { l.dropFile(filepath.Base(path), text) })
		assert.Equal(t, moment, l.picture())

		l.open(fromStart)
		assert.Equal(t, beginning, l.text("#clock")+l.text("#nodes"))
		l.causing(func() { l.click("#forward") })
		l.sees("#faults", "node-3")
	})
}

func TestAnEmbeddedViewWorksOnAnotherSiteWithoutCookies(t *testing.T) {
	inBothLanguages(t, "delete-or-crash", func(l *learner, photograph func(string)) {
		l.share()
		snippet, own := l.value("#link-embed"), l.page.URL()
		step, unknown := l.speaks("Step", "单步"), l.speaks("no such short link", "没有这个短链接")
		course := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintf(w, `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body style="margin:auto;width:%spx"><h1>Week 3</h1>%s`,
				strings.TrimPrefix(r.URL.Path, "/"), snippet)
		}))
		defer course.Close()
		// To a browser, localhost is another site than 127.0.0.1.
		site := strings.Replace(course.URL, "127.0.0.1", "localhost", 1)
		frame := l.page.FrameLocator("iframe")
		click := func(selector string) { l.must(frame.Locator(selector).First().Click()) }
		sees := func(selector, text string) {
			l.must(expect.Locator(frame.Locator(selector).First()).ToContainText(text))
		}
		for _, width := range []string{"760", "960"} {
			l.goTo(site + "/" + width)
			l.must(expect.Locator(frame.Locator(readyPods)).ToHaveCount(3))
			sees("#forward", step)
			found, err := frame.Locator("body").Evaluate(misfits, nil)
			l.must(err)
			assert.Empty(t, found, width)
			photograph("embedded-" + width)
			click(".node .pod .title")
			click(`#actions [data-command*='"delete"']`)
			sees("#nodes", "Terminating")
			click("#forward")
			photograph("embedded-" + width + "-details")
		}
		click(`[data-tab="terminal"]`)
		click(".console .example")
		sees(".console .output", "NOMINATED NODE")
		click("#start-over")
		l.must(expect.Locator(frame.Locator(readyPods)).ToHaveCount(3))

		l.open(own)
		l.counts(readyPods, 3)
		l.click("#scenario")
		l.counts("#labs li", 1)

		snippet = strings.Replace(snippet, "/embed/", "/embed/x", 1)
		l.goTo(site + "/960")
		sees("#door-problem", unknown)
	})
}

func TestMyLabs(t *testing.T) {
	inBothLanguages(t, "node-dies", func(l *learner, photograph func(string)) {
		l.post("commands", `{"fault": "power-off", "target": "node/node-3"}`)
		l.share()
		link, broken := l.value("#link-long"), l.page.URL()
		_, file := l.download()
		l.key("Escape")
		l.pick("empty")
		l.pick("job")

		l.click("#scenario")
		l.counts("#labs li", 3)
		l.sees(`.topics section:has([data-scenario="drain"]) h3`, l.speaks("Nodes", "节点"))
		l.pointAt(`[data-scenario="node-dies"]`)
		l.sees("#scenario-about", l.speaks("power it off", "断电"))
		l.sees("#labs li:nth-child(3)", l.speaks("A node dies00:20 · 1 command · just now", "节点宕机00:20 · 1 条命令"))
		l.showsAllOf("#scenarios")
		l.click("#labs li:nth-child(3) .rename")
		l.must(l.page.Keyboard().Type("<b>Week 3</b>\n"))
		l.sees("#labs li:nth-child(3) strong", "^<b>Week 3</b>$")
		l.click("#labs li:nth-child(2) .delete")
		photograph("my-labs")
		l.click(".deleting .confirm")
		l.counts("#labs li", 2)
		l.leaving(func() { l.click("#labs li:nth-child(2) a") })
		assert.Equal(t, broken, l.page.URL())
		l.sees("#scenario", "<b>Week 3</b>")

		l.click("#scenario")
		l.fill("#pasted-link", link[:len(link)-30])
		l.key("Enter")
		l.sees("#shelf-problem", l.speaks("cut short", "链接不完整"))
		l.dropFile("pod.yaml", "kind: Pod")
		l.sees("#shelf-problem", l.speaks("cannot be opened as a scenario", "无法作为场景打开")+`.\s\S+:1: .*manifest for a Pod`)
		l.must(l.page.Locator("#scenario-picker").SetInputFiles([]playwright.InputFile{
			{Name: "later.yaml", MimeType: "text/plain", Buffer: []byte(strings.Replace(file, "version: 1", "version: 2", 1))},
		}))
		l.sees("#shelf-problem", l.speaks("made by a newer kubestep", "更新版本"))
		l.fill("#pasted-link", link)
		l.leaving(func() { l.key("Enter") })
		l.sees("#faults", "node-3")

		otherTab, err := l.page.Context().NewPage()
		l.must(err)
		other := &learner{t, otherTab}
		other.open(l.page.URL())
		l.click("#scenario")
		l.click(`#labs li:has([aria-current="true"]) .delete`)
		l.leaving(func() { l.click(".deleting .confirm") })
		other.sees("#toast", l.speaks("may have been deleted", "已被删除"))
	})
}

func TestALabThatReplaysDifferentlyMarksItsCommands(t *testing.T) {
	inBothLanguages(t, "delete-or-crash", func(l *learner, photograph func(string)) {
		l.advance("10s")
		l.post("commands", `{"delete": "`+l.attribute(".node .pod .title", "data-select")+`"}`)
		l.advance("30s")
		l.counts("#replay:visible", 0)
		l.share()
		path, text := l.download()
		l.key("Escape")
		// Another seed stands for a corrected engine: the Pod that was deleted never exists.
		text = strings.Replace(text, "\nseed: ", "\nseed: 1", 1)

		l.leaving(func() { l.dropFile("old.yaml", text) })
		l.sees("#replay", l.speaks("replays differently.*One command", "重放结果与保存时不同.*1 条命令")+".*kubectl delete pod/web-.*not found")
		photograph("replays-differently")
		l.causing(func() { l.click("#refused-marks button") })
		l.sees("#say", l.speaks("no longer applies", "已无法执行"))

		l.must(os.WriteFile(path, []byte(text), 0o600))
		output, err := exec.Command(binary, "run", path).CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Regexp(t, `Warning: the command at 30s no longer applies.*\nWarning: the cluster does not look as it did`, string(output))
	})
}
