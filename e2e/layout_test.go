package e2e

import (
	"fmt"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

// misfits lists what spills out of its box, and the neighbours that overlap.
const misfits = `() => {
	const found = [], narrow = innerWidth < 700;
	const name = (e) => e.id || (e.className || e.tagName) + " in " + e.closest("[id]")?.id;
	for (const box of document.querySelectorAll("html, .bar, .narrator, .card, .pods, .pod, .nodes, .services, .workloads, .writes, .decision, .dock-bar, .side, .card > footer")) {
		// The side panel scrolls by design, and so does a narrow page. A chip's dot stands above its footer.
		const mayScroll = box.matches(".side, footer") || narrow && box.matches("html");
		if (box.scrollWidth > box.clientWidth + 1 || !mayScroll && box.scrollHeight > box.clientHeight + 1) found.push(name(box) + " overflows");
	}
	for (const row of document.querySelectorAll(".bar, .cluster, .plane, .nodes, .card > header, .card > footer, .line")) {
		const boxes = [...row.children].map((e) => e.getBoundingClientRect());
		const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
		if (boxes.some((a, i) => boxes.slice(i + 1).some((b) => overlap(a, b)))) found.push(name(row) + " has overlapping children");
	}
	if (document.querySelector(".bar").offsetHeight > (narrow ? 8.5 : 5.5) * parseFloat(getComputedStyle(document.documentElement).fontSize)) found.push("the bar wraps");
	return found;
}`

// misfitsAlongTheWay presses Step within the page, which costs a fraction of as many clicks from outside.
const misfitsAlongTheWay = `async (steps) => {
	const found = [];
	document.body.style.opacity = 0; // laid out as ever, and not painted
	for (let i = 0; i < steps; i++) {
		await (` + stepOnce + `)();
		found.push(...(` + misfits + `)().map((misfit) => misfit + " at: " + document.getElementById("say").textContent));
	}
	document.body.style.opacity = "";
	return found;
}`

func TestNothingIsClippedOrOverlaps(t *testing.T) {
	server := start(t)
	for _, screen := range []struct {
		width, height int
		locale        string
		scheme        *playwright.ColorScheme
	}{
		{1280, 720, "en", playwright.ColorSchemeLight}, {1920, 1080, "en", playwright.ColorSchemeDark},
		{1280, 720, "zh", playwright.ColorSchemeDark}, {1920, 1080, "zh", playwright.ColorSchemeLight},
	} {
		name := fmt.Sprintf("%dx%d-%s", screen.width, screen.height, screen.locale)
		t.Run(name, func(t *testing.T) {
			l := newLearner(t, playwright.BrowserNewContextOptions{
				Viewport: &playwright.Size{Width: screen.width, Height: screen.height},
				Locale:   &screen.locale, ColorScheme: screen.scheme,
			})
			steps := func(count int, shot string) {
				found, err := l.page.Evaluate(misfitsAlongTheWay, count)
				l.must(err)
				assert.Empty(t, found, shot)
				l.must(l.page.Mouse().Move(0, 0))
				l.photograph(name + "-" + shot)
			}
			l.open(server.url)
			steps(0, "first")
			steps(13, "scheduling")
			l.click("#scenario")
			steps(0, "scenarios")
			l.key("Escape")
			l.pick("bad-rollout")
			l.inspect(".workload")
			steps(27, "rollout")
			l.pick("node-dies")
			l.inspect("#node-node-3")
			l.causing(func() { l.click(`#actions [data-tone="bad"]`) })
			steps(3, "outage")
			l.click(`[data-tab="steps"]`)
			l.sees("#dock-panel", "node-3")
			steps(13, "crowded")
		})
	}
}

func TestCrowdedPicturesShowEverything(t *testing.T) {
	server := start(t)
	l := newLearner(t, playwright.BrowserNewContextOptions{})
	look := func(name string) {
		t.Helper()
		l.photograph(name)
		found, err := l.page.Evaluate(misfits)
		l.must(err)
		assert.Empty(t, found, name)
	}
	l.begin(server, "shop-loses-a-zone")
	l.advance("30s")
	look("shop")
	l.begin(server, "two-hundred-pods")
	l.advance("30s")
	look("two-hundred-pods")

	l.begin(server, "empty")
	l.post("commands", thousandPods())
	l.advance("55s")
	l.counts(".node .dot", 1000)
	look("thousand-pods")

	l.begin(server, "lost-zone")
	l.post("commands", `{"apply": [`+deployment("many", 40)+`]}`)
	l.advance("20s")
	l.post("commands", `{"fault": "lose-zone", "target": "zone/zone-a"}`)
	l.advance("10s")
	l.counts(".node .power + .timer", 2)
	look("lost-zone")

	l.begin(server, "delete-or-crash")
	l.post("commands", `{"apply": [`+deployment("payments-reconciliation-worker-europe-west-canary", 3)+`,`+deployment("mail", 3)+`]}`)
	l.post("commands", `{"fault": "crash-loop", "target": "`+l.attribute(".node .pod", "data-select")+`"}`)
	l.advance("70s")
	l.inspect(".pod:has(.restarts)")
	l.click(`[data-tab="terminal"]`)
	l.counts(`.pods[data-density="rows"] .pod:has(.timer) .restarts:visible`, 1)
	look("nine-pods-and-the-terminal")
}

func TestAPhoneShowsTheClusterTheSentenceAndStepAtOnce(t *testing.T) {
	server := start(t)
	for _, locale := range []string{"en", "zh"} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Viewport: &playwright.Size{Width: 390, Height: 800}, Locale: &locale, HasTouch: new(true)})
		l.open(server.url)
		l.stepUntil("kubelet")
		l.photograph("phone-" + locale)
		l.fits()
		inView := func(selectors ...string) {
			for _, selector := range selectors {
				l.must(expect.Locator(l.page.Locator(selector)).ToBeInViewport(playwright.LocatorAssertionsToBeInViewportOptions{Ratio: new(0.99)}))
			}
		}
		inView("#say", "#forward", "#controllers", "#node-node-1", "#node-node-2")
		l.must(l.page.Locator("#dock").ScrollIntoViewIfNeeded())
		inView("#say", "#forward")
	}
}
