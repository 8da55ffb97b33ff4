package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// post calls the lab's own HTTP API from its page.
func (l *learner) post(call, body string) {
	l.t.Helper()
	l.causing(func() {
		status, err := l.page.Evaluate(`([call, body]) => fetch("/api" + location.pathname + "/" + call, {method: "POST", body}).then((r) => r.status)`, []string{call, body})
		l.must(err)
		require.EqualValues(l.t, 200, status)
	})
}

func inScenario(t *testing.T, name string) *learner {
	server := start(t)
	l := newLearner(t, playwright.BrowserNewContextOptions{})
	l.begin(server, name)
	return l
}

func TestACycleCanBeWalkedPhaseByPhaseAndCellByCell(t *testing.T) {
	l := visit(t, start(t).url)
	l.stepUntil("Filter")
	l.counts("#node-node-1 .verdict i", 4)
	l.causing(func() { l.click("#step .switch") })
	for i, phase := range []string{"QueueSort", "PreFilter", "Filter", "PreScore", "Score", "Reserve", "Permit", "PreBind", "Bind"} {
		if i > 0 {
			l.press("Step")
		}
		l.sees("#say", "^Scheduler "+phase+":")
		l.sees(".phases .now", "^"+phase+"$")
		l.counts(".node .reserved", map[string]int{"Reserve": 1, "Permit": 1, "PreBind": 1}[phase])
		l.counts(".node .pod", map[string]int{"Bind": 1}[phase])
	}
	l.press("Back")
	_, err := l.page.Reload()
	l.must(err)
	l.sees("#say", "PreBind:")

	l.post("advance", `{"for": "1m"}`)
	l.inspect("#node-node-2 .pod")
	l.click("#details-decision summary")
	l.sees("#details .decision", "A tie of 3")
	l.click(`#details [data-cell*="score:NodeResourcesFit"]`)
	l.sees("#working", `\(4000m − 0m already asked − 500m\) ÷ 4000m → 87`)
	l.must(l.page.Keyboard().Press("Escape"))
	l.counts("#working:popover-open", 0)
	l.click(`#details [data-cell*="filter:NodeResourcesFit"]`)
	l.sees("#working", "cpu: asks 500m; 4000m allocatable, 0m already asked")
}

func TestAPendingPodIsExplainedAndHelped(t *testing.T) {
	l := inScenario(t, "why-pending")
	l.stepUntil("no node can take")
	l.sees("#scheduler", "1 unschedulable.*report.*\\d+ s")
	l.sees("#node-node-2 .verdict", "✓ ✓ ✕ tainted")
	l.click("#step .primary")
	l.click("#pending-message summary")
	l.sees("#pending-message .parts", `1 Insufficient cpunode-1.*untolerated taint\(s\)node-2.*not helpful for schedulingnode-2, node-3`)
	l.sees("#obstacles", "node-2.*team=ml:NoSchedule.*1000m allocatable.*node-3.*disk=hdd")
	l.causing(func() { l.click(`#remedies li:has-text("Label node-3") button`) })
	l.sees("#pending", "would fit on node-3 now")
	l.click("#actor-scheduler")
	l.sees("#queues", `backing off 1\s*report.*back-off`)
	l.stepUntil("Bind.*node-3")
}

func TestTheLastSlotPreemptionAndAGang(t *testing.T) {
	l := inScenario(t, "last-slot")
	l.stepUntil("no node can take second")
	l.sees("#node-node-2", "reserved for first")

	l.pick("preemption")
	l.stepUntil("PostFilter.*nominated")
	l.sees("#node-node-2", "nominated: checkout")
	l.click(`#step [data-cell$="DefaultPreemption:0"]`)
	l.sees("#working", "web-.* must go.*node-2 is chosen: its most important victim has the lowest priority")
	l.stepUntil("Preemption: it deletes batch")
	l.sees("#node-node-2", "Terminating")
	l.stepUntil("Bind.*node-2.*checkout")
	l.sees("#clock", "00:5")

	l.pick("gang")
	l.stepUntil("Permit: 2 of the 3")
	l.counts(".node .reserved", 2)
	l.causing(func() { l.click("#add-node") })
	l.stepUntil("Permit: with")
	l.counts(".node .reserved", 3)
	l.counts(".node .pod", 0)
}

func TestNodesAndSettingsAreChangedByClicking(t *testing.T) {
	l := visit(t, start(t).url)
	submit := func(form, field, text string) {
		l.fill(fmt.Sprintf(`[data-edit=%s] [name=%s]`, form, field), text)
		l.causing(func() { l.click(fmt.Sprintf("[data-edit=%s] button", form)) })
	}
	l.inspect("#node-node-1")
	submit("size", "cpu", "16")
	l.sees("#say", "cpu=16")
	submit("zone", "value", "zone-z")
	l.sees("#node-node-1 .zone", "zone-z")
	submit("label", "value", "disk=ssd")
	l.causing(func() { l.click(`#node-forms button:has-text("disk=ssd")`) })
	l.counts(`#node-forms button:has-text("disk=ssd")`, 0)
	submit("taint", "value", "team=ml")
	l.sees("#node-forms", "team=ml:NoSchedule")
	submit("taint", "value", "spot")
	l.sees("#node-forms", "spot:NoSchedule")
	l.causing(func() { l.click(`#node-forms button:has-text("team=ml")`) })
	l.sees("#node-node-1 .taints", "^spot:NoSchedule$")
	l.fill(`[data-edit=size] [name=memory]`, "lots")
	l.click("[data-edit=size] button")
	l.sees("body", `"lots", is not a quantity`)

	l.click("#actor-scheduler")
	l.click("#settings summary")
	l.press("MostAllocated")
	l.counts(`#settings [aria-pressed=true]:text-is("MostAllocated")`, 1)
	l.causing(func() { l.click(`#settings .switch:has-text("PodTopologySpread")`) })
	l.counts(`#settings [name=PodTopologySpread]:disabled`, 1)
	l.fill(`#settings [name=NodeResourcesFit]`, "7")
	l.causing(func() { l.must(l.page.Keyboard().Press("Tab")) })
	l.stepUntil("Score")
	l.sees("#step .decision", "NodeResourcesFit ×7–6363 BalancedAllocation")
}

func TestTheTableStaysUsableWithAHundredNodes(t *testing.T) {
	l := inScenario(t, "empty")
	var manifests strings.Builder
	for i := 4; i <= 100; i++ {
		fmt.Fprintf(&manifests, "{apiVersion: v1, kind: Node, metadata: {name: node-%d}, status: {capacity: {cpu: %d}}}\n---\n", i, 1+i%8)
	}
	l.post("apply", manifests.String())
	l.post("advance", `{"for": "20s"}`)
	l.post("apply", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: nginx, resources: {requests: {cpu: 2}}}]}}")
	l.stepUntil("Score")
	found, err := l.page.Evaluate(`() => [...document.querySelectorAll(".side, .side .decision")].filter((e) => e.scrollWidth > e.clientWidth + 1).length`)
	l.must(err)
	assert.Zero(t, found, "the table is wider than the panel")
	l.click("#step [data-table]")
	l.counts("#whole-table tbody tr", 100)
	l.counts("#whole-table tbody tr:first-child.chosen", 1)
	l.fill("#table-search", "insufficient")
	l.counts("#whole-table tbody tr:visible", 12)
	l.click(`#whole-table tr:visible [data-tone=bad]`)
	l.sees("#working:popover-open", "asks 2000m; 1000m allocatable")
}
