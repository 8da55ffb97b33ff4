package e2e

import (
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience, in milliseconds, is spent only by a test that fails or a machine that is very busy.
const patience = 60_000

var (
	expect      = playwright.NewPlaywrightAssertions(patience)
	screenshots = flag.String("screenshots", "", "a folder for pictures of the page at the tests' key moments")
)

// learner is someone with a browser of their own. Any error in the console of any of its tabs fails the test.
type learner struct {
	t    testing.TB
	page playwright.Page
}

func newLearner(t testing.TB, options playwright.BrowserNewContextOptions) *learner {
	if options.Viewport == nil {
		options.Viewport = &playwright.Size{Width: 1280, Height: 720}
	}
	if options.Locale == nil {
		options.Locale = new("en-US")
	}
	// Drawing motion without a graphics card costs more than all the rest of a test.
	if options.ReducedMotion == nil {
		options.ReducedMotion = playwright.ReducedMotionReduce
	}
	context, err := browser.NewContext(options)
	require.NoError(t, err)
	context.SetDefaultTimeout(patience)
	page, err := context.NewPage()
	require.NoError(t, err)
	var mutex sync.Mutex
	var problems []string
	note := func(text string) {
		mutex.Lock()
		defer mutex.Unlock()
		// The browser logs each refusal and each lost connection, which some tests bring about.
		if !strings.HasPrefix(text, "Failed to load resource: the server responded with a status of 4") && !strings.Contains(text, "net::ERR_CONNECTION") {
			problems = append(problems, text)
		}
	}
	context.OnWebError(func(failure playwright.WebError) { note(failure.Error().Error()) })
	context.OnConsole(func(message playwright.ConsoleMessage) {
		if message.Type() == "error" {
			note(message.Text())
		}
	})
	t.Cleanup(func() {
		assert.NoError(t, context.Close())
		mutex.Lock()
		defer mutex.Unlock()
		assert.Empty(t, problems)
	})
	return &learner{t, page}
}

// visit opens an address in a new browser, and waits for the cluster.
func visit(t *testing.T, url string) *learner {
	l := newLearner(t, playwright.BrowserNewContextOptions{})
	l.open(url)
	return l
}

func (l *learner) must(err error) {
	l.t.Helper()
	require.NoError(l.t, err)
}

func (l *learner) goTo(url string) {
	_, err := l.page.Goto(url)
	l.must(err)
}

func (l *learner) open(url string) {
	l.goTo(url)
	l.awaitCluster()
}

// begin goes straight to a new lab of a scenario, which spares loading the first one and its menu.
func (l *learner) begin(server *program, scenario string) {
	l.t.Helper()
	_, err := l.page.Request().Get(server.url + "/open") // for the cookie
	l.must(err)
	reply, err := l.page.Request().Post(server.url+"/api/labs", playwright.APIRequestContextPostOptions{Data: map[string]string{"scenario": scenario}})
	l.must(err)
	var lab struct{ ID, Error string }
	l.must(reply.JSON(&lab))
	require.Empty(l.t, lab.Error)
	l.open(server.url + "/labs/" + lab.ID)
}

func (l *learner) photograph(name string) {
	if *screenshots != "" {
		_, err := l.page.Screenshot(playwright.PageScreenshotOptions{Path: new(filepath.Join(*screenshots, name+".png"))})
		l.must(err)
	}
}

func (l *learner) awaitCluster() { l.must(l.page.Locator("body[data-frame]").WaitFor()) }

func (l *learner) click(selector string) {
	l.t.Helper()
	l.must(l.page.Locator(selector).First().Click())
}

func (l *learner) fill(selector, text string) { l.must(l.page.Locator(selector).Fill(text)) }

func (l *learner) text(selector string) string {
	text, err := l.page.Locator(selector).First().TextContent()
	l.must(err)
	return text
}

func (l *learner) attribute(selector, name string) string {
	value, err := l.page.Locator(selector).First().GetAttribute(name)
	l.must(err)
	return value
}

// sees waits until an element's text matches a regular expression.
func (l *learner) sees(selector, pattern string) {
	l.t.Helper()
	l.must(expect.Locator(l.page.Locator(selector).First()).ToContainText(regexp.MustCompile(pattern)))
}

func (l *learner) counts(selector string, count int) {
	l.t.Helper()
	l.must(expect.Locator(l.page.Locator(selector)).ToHaveCount(count))
}

// causing waits for the frame that an action brings.
func (l *learner) causing(act func()) {
	l.t.Helper()
	frame := l.attribute("body", "data-frame")
	act()
	l.must(l.page.Locator(`body:not([data-frame="` + frame + `"])`).WaitFor())
}

// press clicks a button by its label.
func (l *learner) press(label string) {
	l.t.Helper()
	l.causing(func() { l.click(`button:text-is("` + label + `")`) })
}

// stepOnce presses Step, waits for its frame and returns the sentence.
const stepOnce = `() => new Promise((resolve, reject) => {
	const frames = new MutationObserver(() => {
		frames.disconnect();
		resolve(document.getElementById("say").textContent);
	});
	frames.observe(document.body, {attributeFilter: ["data-frame"]});
	setTimeout(() => reject(new Error("Step brought no frame")), 60000);
	document.getElementById("forward").click();
})`

// stepUntil steps to the next sentence that matches.
func (l *learner) stepUntil(pattern string) {
	l.t.Helper()
	for range 150 {
		said, err := l.page.Evaluate(stepOnce)
		l.must(err)
		if regexp.MustCompile(pattern).MatchString(said.(string)) {
			return
		}
	}
	l.t.Fatalf("no step said %q; the last said %q", pattern, l.text("#say"))
}

func (l *learner) settle() { l.stepUntil("Nothing more will happen") }

// leaving waits for the other lab that an action leads to.
func (l *learner) leaving(act func()) {
	before := l.page.URL()
	act()
	l.must(l.page.WaitForURL(func(url string) bool { return url != before }))
	l.awaitCluster()
}

func (l *learner) pick(scenario string) {
	l.click("#scenario")
	l.leaving(func() { l.click(`[data-scenario="` + scenario + `"]`) })
}

// inspect opens the details of the first thing that a selector finds, and returns a selector for just that thing.
func (l *learner) inspect(selector string) string {
	id := l.attribute(selector, "id")
	l.click(selector + " .title")
	l.must(l.page.Locator(`#details [data-target="` + l.attribute(selector+" .title", "data-select") + `"]`).WaitFor())
	return "#" + id
}

// picture is all that the page says about the cluster.
func (l *learner) picture() string { return l.text("#clock") + l.text("#say") + l.text("#picture") }

const readyPods = `.node .pod:has(.badge[data-tone="good"])`
