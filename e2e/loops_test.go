package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

func (l *learner) pointAt(selector string) { l.must(l.page.Locator(selector).First().Hover()) }

// fits checks that nothing in the picture is clipped or overlaps.
func (l *learner) fits() {
	l.t.Helper()
	found, err := l.page.Evaluate(misfits)
	l.must(err)
	assert.Empty(l.t, found)
}

func TestSelectorsLightTheirPods(t *testing.T) {
	inBothLanguages(t, "labels", func(l *learner, photograph func(string)) {
		l.pointAt(`.workload [data-selects="deployment/web"]`)
		l.counts(".pod.matched", 4)
		l.sees("#pointed", "4.*app=web.*3")
		photograph("pointing")
		l.pointAt(`.workload [data-selects^="replicaset/"]`)
		l.counts(".pod.matched", 3)
		l.pointAt("#say")
		l.counts(".selecting", 0)

		l.key("/")
		l.must(l.page.Locator("#selector:focus").PressSequentially("env in (prod),app!=web"))
		l.sees("#selector-result", `kubectl get pods -l 'env in \(prod\),app!=web'`)
		l.counts(".pod.matched", 1)
		l.sees(".pod.matched", "cache")
		photograph("selector")
		l.fill("#selector", "env in prod")
		l.sees("#selector-result .alert", "expected: '\\('")
		l.counts(".selecting", 0)
	})
}

func TestALabelReleasesAPodAndHasItAdopted(t *testing.T) {
	inBothLanguages(t, "labels", func(l *learner, photograph func(string)) {
		relabel := func(value string) {
			l.fill("#label-app input", value)
			l.causing(func() { l.key("Enter") })
		}
		l.inspect(`.node .pod:has([data-select^="pod/web-"])`)
		l.click("#details-labels summary")
		l.sees("#selected-by", "Service web.*Deployment web.*ReplicaSet web-")
		photograph("labels")
		l.fill("#label-app input", "not valid")
		l.key("Enter")
		l.sees("#toast", "a valid label must")
		relabel("debug")
		l.sees("#step", "kubectl label pod/web-.* app=debug --overwrite")
		l.stepUntil("^ReplicaSet")
		l.counts("#details .family .line", 1)
		photograph("released")
		l.advance("20s")
		l.counts(readyPods, 6)

		relabel("web")
		l.stepUntil("^ReplicaSet")
		l.sees("#step .reconcile", "app=web")
		l.advance("40s")
		l.counts(readyPods, 5)
	})
}

func TestAStoppedControllerActsOnTheEndState(t *testing.T) {
	inBothLanguages(t, "stopped-controller", func(l *learner, photograph func(string)) {
		l.advance("19s")
		l.counts(".node .pod", 2)
		l.click("#all-controllers")
		l.sees("#switches .stopped", "ReplicaSet")
		photograph("controllers")
		l.click("#switches .stopped .title")
		l.causing(func() { l.click("#forward") })
		l.sees("#loop-keys", "default/web-")
		photograph("queue")
		l.stepUntil("^ReplicaSet")
		l.sees("#step .reconcile", `4\D+2\D+2`)
		l.key("Escape")
		photograph("reconcile")

		l.inspect("#scheduler")
		l.act(`"stop"`)
		l.advance("30s")
		l.counts("#scheduler.off .pod", 2)
		l.counts(readyPods, 2)
		l.act(`"cure"`)
		l.advance("30s")
		l.counts(readyPods, 4)
	})
}

func TestARolloutIsDrawnPausedAndUndone(t *testing.T) {
	inBothLanguages(t, "rolling-update", func(l *learner, photograph func(string)) {
		l.inspect(".workload")
		l.advance("4s")
		l.sees("#details .rollout svg", `7\D+4`)
		l.act(`"paused":true`)
		l.sees("#step", "kubectl rollout pause deployment/web")
		l.advance("20s")
		l.sees(`#details figcaption [data-curve="old"]`, "4")
		l.fits()
		photograph("rollout-paused")
		l.act(`"paused":null`)
		l.sees("#step", "kubectl rollout resume deployment/web")
		l.advance("1m")
		l.sees(`#details figcaption [data-curve="new"]`, "6")
		photograph("rollout")
		l.act(`"$patch"`)
		l.sees("#step", "kubectl rollout undo deployment/web")
		l.key("Escape")
		l.stepUntil("^Deployment")
		l.stepUntil("^Deployment")
		photograph("rollout-step")
		l.advance("1m")

		l.inspect(`.workload:has([data-select^="poddisruptionbudget/"])`)
		l.sees("#details .badge", "1")
		l.act(`"eviction"`)
		l.advance("1s")
		l.sees("#details .badge", "0")
		l.click(`#actions [data-command*='"eviction"']`)
		l.sees("#toast", "disruption budget")
		l.fits()
		photograph("budget")
	})
}

func TestEachCascadeDeletesInItsOwnWay(t *testing.T) {
	inBothLanguages(t, "delete-or-crash", func(l *learner, photograph func(string)) {
		remove := func(cascade string) {
			l.inspect(".workload")
			l.click("#deletions summary")
			photograph("cascades")
			l.act(`"` + cascade + `"`)
			l.sees("#step", "kubectl delete .* --cascade="+cascade)
		}
		remove("orphan")
		l.advance("5s")
		l.sees(".workload", "^ReplicaSet")
		l.counts(readyPods, 3)
		remove("foreground")
		l.sees(".workload", "Terminating")
		l.advance("40s")
		l.counts(".workload, .node .pod", 0)
	})
}

func TestTheFilterShowsOneNamespace(t *testing.T) {
	inBothLanguages(t, "delete-or-crash", func(l *learner, photograph func(string)) {
		l.must(expect.Locator(l.page.Locator("#namespace")).ToBeHidden())
		l.click(`[data-tab="terminal"]`)
		l.enter("k create ns shop && k -n shop create deployment web --image=httpd:2.4 --replicas=2")
		l.sees(printed, "deployment.apps/web created")
		l.advance("30s")
		l.counts(readyPods, 5)
		photograph("namespaces")
		_, err := l.page.Locator("#namespace").SelectOption(playwright.SelectOptionValues{Values: &[]string{"shop"}})
		l.must(err)
		l.counts(readyPods, 2)
		l.counts(".workload", 1)
		l.click(".workload .stepper button")
		l.sees(printed+" .clicked", "kubectl scale deployment/web -n shop --replicas=1")
	})
}
