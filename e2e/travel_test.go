package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

func TestWhyLeadsFromANewPodToThePowerSwitch(t *testing.T) {
	inBothLanguages(t, "traffic", func(l *learner, photograph func(string)) {
		l.post("commands", `{"fault": "power-off", "target": "node/node-2"}`)
		l.advance("7m")
		l.must(l.page.Locator(`#turns [data-tone="good"]`).Last().WaitFor())
		l.inspect(".node:has(.pod + .pod) .pod + .pod")
		photograph("why-asked")
		l.click(".inquiries .question + .question")
		l.sees(".story .thread", `(?s)node-2.*NotReady.*(taint|污点).*(deleted|删除).*ReplicaSet`)
		photograph("why")

		l.causing(func() { l.click(".story .told") })
		l.sees("#clock", "00:20")
		l.sees(".story .told.now", "node-2")
		l.key("Escape")
		l.click("#led-to summary")
		l.sees("#led-to", `(?s)NotReady.*ReplicaSet`)

		l.click(`[data-tab="steps"]`)
		l.fill(`#step-filter [name="search"]`, "notready NODE-2")
		l.counts(".step-row:not(:has-text('node-2'))", 0)
		l.click(".step-row:last-child > .plain")
		l.sees(`.story [id="diff-node/node-2"] [data-sign="+"]:has-text("status:")`, "Unknown")
		photograph("steps-and-diff")
	})
}

func TestABreakpointStopsThePlayAndStepFollowsAPod(t *testing.T) {
	inBothLanguages(t, "relay", func(l *learner, photograph func(string)) {
		l.click("#open-breakpoints")
		l.causing(func() { l.click(`#breakpoints button:text-is("Ready")`) })
		l.fill("#break-on-event input", "no such thing")
		l.key("Enter")
		l.sees("#toast", "not the reason of an event")
		_, err := l.page.Locator("#speed").SelectOption(playwright.SelectOptionValues{Values: &[]string{"600"}})
		l.must(err)
		l.click("#play")
		l.sees("#say .hint", "Ready")
		l.counts(readyPods, 1)
		photograph("breakpoint")
		l.click("#set-breakpoints button")
		l.counts("#set-breakpoints li", 0)

		pod := l.inspect(`.node .pod:not(:has(.badge[data-tone="good"]))`)
		l.causing(func() { l.click(`#inquiries [data-send*="follow"]`) })
		name := l.text(pod + " .name b")
		l.sees("#following", name)
		for range 3 {
			l.causing(func() { l.click("#back") })
			assert.Contains(t, l.text("#say"), name)
		}
		photograph("following")
	})
}

func TestTwoBranchesDifferInOneChangeAndAreCompared(t *testing.T) {
	inBothLanguages(t, "drain-under-load", func(l *learner, photograph func(string)) {
		l.advance("10s")
		l.post("commands", `{"drain": "node/node-1"}`)
		l.advance("60s")
		l.causing(func() { l.fill("#scrubber", "35000") })
		l.causing(func() {
			l.post("commands", `{"apply": [{"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "exposed"},
				"spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "exposed"}}}}]}`)
		})
		l.sees("#open-branches", "2")
		photograph("forked")
		l.causing(func() { l.click("#forked .repeat") })
		l.click("#open-branches")
		l.sees("#branch-2", "kubectl drain")
		l.counts("#branches .repeat", 0)
		photograph("branches")

		l.click("#branch-1 [data-compare]")
		l.sees("#compared-outcomes tr:nth-child(2) td", `^[1-9]\d\d `)
		l.sees("#compared-outcomes tr:nth-child(2) td.better", `^0 `)
		l.counts("#comparison .chart-pane", 2)
		photograph("compare")
		l.click("#comparison .chart-time")
		l.sees("#open-branches", "1")
		l.sees("#clock", "00:(49|50)")

		_, err := l.page.Reload()
		l.must(err)
		l.sees("#open-branches", "1")
	})
}
