package e2e

import (
	"os"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

const violations = `async (rules) => {
	const {violations} = await axe.run({resultTypes: ["violations"], preload: false, ...(rules.length > 0 ? {runOnly: rules} : {})});
	return violations.filter((v) => ["serious", "critical"].includes(v.impact))
		.flatMap((v) => v.nodes.slice(0, 4).map((node) => v.id + " at " + node.target + ": " + node.failureSummary));
}`

// audit has axe-core look at the page in the light, and at its contrast in the dark.
func (l *learner) audit(screen string) {
	l.t.Helper()
	loaded, err := l.page.Evaluate(`"axe" in window`)
	l.must(err)
	if loaded == false {
		axe, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
		l.must(err)
		_, err = l.page.Evaluate(string(axe) + ";0")
		l.must(err)
	}
	for scheme, rules := range map[*playwright.ColorScheme][]string{playwright.ColorSchemeLight: {}, playwright.ColorSchemeDark: {"color-contrast", "link-in-text-block"}} {
		l.must(l.page.EmulateMedia(playwright.PageEmulateMediaOptions{ColorScheme: scheme}))
		found, err := l.page.Evaluate(violations, rules)
		l.must(err)
		assert.Empty(l.t, found, "%s, %s", screen, *scheme)
	}
}

// auditDialog opens a dialog, waits for its content, and closes it again.
func (l *learner) auditDialog(opener, content string) {
	l.t.Helper()
	l.click(opener)
	l.must(l.page.Locator(content).First().WaitFor())
	l.audit(opener)
	l.key("Escape")
}

func TestAxeFindsNothingSeriousInThePlayground(t *testing.T) {
	l := visit(t, start(t).url)
	l.audit("first visit")
	l.stepUntil("Score")
	l.audit("scheduling")
	l.auditDialog("#scenario", "#labs li")
	l.auditDialog("#share", "#qr svg")
	l.auditDialog("#open-keys", "#keys-dialog kbd")
	l.click("#add")
	l.audit("editor")

	l.pick("traffic")
	l.post("commands", `{"fault": "power-off", "target": "node/node-2"}`)
	l.advance("70s")
	l.inspect("#node-node-2 .pod")
	l.click(`[data-tab="terminal"]`)
	l.awaitPrompt()
	l.audit("a Pod's details and the terminal")
	l.inspect(".service")
	l.click(`[data-tab="charts"]`)
	l.counts("#chart", 1)
	l.audit("a Service's details and the charts")
	l.auditDialog("#open-lanes", ".lane-row")
	l.inspect("#node-node-2")
	l.click(`[data-tab="steps"]`)
	l.sees("#dock-panel", "node-2")
	l.audit("a node's details and the steps")
}

func TestAxeFindsNothingSeriousInTheCourseAndTheClass(t *testing.T) {
	server := start(t)
	l := newLearner(t, playwright.BrowserNewContextOptions{})
	l.goTo(server.url + "/course")
	l.sees("#how-far", "0")
	l.audit("course")
	l.goTo(server.url + "/join")
	l.audit("join")
	l.goTo(server.url + "/l/unknown")
	l.sees("#door-problem", "no such short link")
	l.audit("a link that leads nowhere")
	l.begin(server, "two-hundred-pods")
	l.audit("dots")
	l.begin(server, "replaced-or-restarted")
	l.audit("lesson")
	l.click("#scenario")
	l.leaving(func() { l.click("#start-class") })
	l.sees("#arrivals", ".")
	l.audit("teacher's desk")
}

func (l *learner) focuses(selector string) {
	l.t.Helper()
	l.must(expect.Locator(l.page.Locator(selector).First()).ToBeFocused())
}

func TestAPodIsFoundAndBrokenByKeyboardAlone(t *testing.T) {
	l := inScenario(t, "delete-or-crash")
	l.key("?")
	l.sees("#keys-dialog[open]", "Go to the nodes")
	l.photograph("keys")
	l.key("Escape")

	l.pressKeys("n", "ArrowDown")
	pod := "#" + l.attribute("#node-node-1 .pod", "id")
	l.focuses(pod + " .title")
	l.key("Enter")
	l.focuses("#details")
	l.pressKeys("Tab", "Tab")
	l.focuses(`#actions [data-command*='"crash"']`)
	l.causing(func() { l.key("Enter") })
	l.causing(func() { l.key("ArrowRight") })
	l.key("Escape")
	l.focuses(pod + " .title")

	l.post("commands", `{"delete": "`+l.attribute(pod, "data-select")+`"}`)
	l.focuses(pod + " .title")
	l.advance("40s")
	l.counts(pod, 0)
	l.focuses("#node-node-1")

	l.key("t")
	l.focuses(commandLine)
	l.pressKeys("Escape", "]")
	l.must(expect.Locator(l.page.Locator("#speed")).ToHaveValue("1"))
	l.key("a")
	l.counts("#editor:focus-within", 1)
	l.pressKeys("Escape", "Escape")
	l.focuses("#add")
	l.key("m")
	l.counts("#scenarios:popover-open", 1)
}

func TestTheFocusFollowsAPodToItsNode(t *testing.T) {
	l := visit(t, start(t).url)
	l.stepUntil("Filter")
	pod := "#" + l.attribute("#scheduler .pod", "id")
	l.must(l.page.Locator(pod + " .title").Focus())
	l.stepUntil("Bind")
	l.focuses(".node " + pod + " .title")
}

func TestTheNarrationIsSpokenAtAPaceThatCanBeHeard(t *testing.T) {
	l := visit(t, start(t).url)
	l.sees(`#spoken[role="status"]`, "^Begin: ")
	_, err := l.page.Evaluate(`() => {
		window.heard = [];
		new MutationObserver(() => heard.push(performance.now())).observe(document.getElementById("spoken"), {childList: true});
	}`)
	l.must(err)
	l.stepUntil("ReplicaSet controller")
	l.sees("#spoken", "^ReplicaSet controller: .*creates")
	l.key(" ")
	l.sees("#spoken", "^(Scheduler|kubelet|Deployment)")
	pause, err := l.page.Evaluate(`heard.at(-1) - heard.at(-2) >= 5900`)
	l.must(err)
	assert.Equal(t, true, pause, "play leaves six seconds between two sentences")
}

func TestThingsMoveOnlyForThoseWhoWantMotion(t *testing.T) {
	server := start(t)
	const record = `() => {
		window.moved = new Set();
		const note = () => document.getAnimations().forEach((motion) => moved.add(motion.effect.target.getAttribute("class") ?? "pulse"));
		new MutationObserver(note).observe(document.body, {attributeFilter: ["data-frame"]});
		note();
	}`
	for wish, moves := range map[*playwright.ReducedMotion]bool{playwright.ReducedMotionReduce: false, playwright.ReducedMotionNoPreference: true} {
		l := newLearner(t, playwright.BrowserNewContextOptions{ReducedMotion: wish})
		l.open(server.url)
		_, err := l.page.Evaluate(record)
		l.must(err)
		l.stepUntil("Bind")
		moved, err := l.page.Evaluate(`[...moved].join()`)
		l.must(err)
		if moves {
			assert.Regexp(t, "beckon.*pulse.*flying", moved)
		} else {
			assert.Empty(t, moved)
		}
		l.goTo("about:blank")
	}
}
