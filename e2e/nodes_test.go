package e2e

import (
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
)

// inBothLanguages plays a story in a scenario, in English and light and then in Chinese and dark.
func inBothLanguages(t *testing.T, scenario string, story func(l *learner, photograph func(name string))) {
	server := start(t)
	for locale, scheme := range map[string]*playwright.ColorScheme{"en": playwright.ColorSchemeLight, "zh": playwright.ColorSchemeDark} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale, ColorScheme: scheme})
		l.begin(server, scenario)
		story(l, func(name string) { l.photograph(name + "-" + locale) })
	}
}

// act clicks the button in the details whose command has a text.
func (l *learner) act(command string) {
	l.causing(func() { l.click(`#actions [data-command*='` + command + `']`) })
}

func TestADrainWaitsForItsBudget(t *testing.T) {
	inBothLanguages(t, "drain", func(l *learner, photograph func(string)) {
		l.inspect("#node-node-1")
		l.act(`"drain"`)
		l.sees("#node-node-1 .draining", "4")
		l.advance("3s")
		l.sees("#node-node-1 .draining", "1")
		l.counts("#node-node-1 .pod .timer", 1)
		photograph("drain")
		l.causing(func() { l.click("#node-node-1 .draining button") })
		l.sees("#step", "kubectl uncordon node-1")
		l.advance("1m")
		l.counts("#node-node-1 .pod", 1)

		l.act(`"drain"`)
		l.sees("#step", "kubectl drain node-1 --ignore-daemonsets")
		l.advance("1m")
		l.counts("#node-node-1 .pod", 0)
		l.causing(func() { l.click("#add-control-plane") })
		l.advance("20s")
		l.sees("#node-control-plane-1", "Ready.*control-plane:NoSchedule")
	})
}

func TestACutOffNodeShowsBothTruths(t *testing.T) {
	inBothLanguages(t, "cut-off", func(l *learner, photograph func(string)) {
		stateful := l.attribute(`#node-node-1 .pod[data-select^="pod/db-"]`, "data-select")
		l.inspect("#node-node-1")
		l.act(`"cut-off"`)
		l.advance("70s")
		l.sees("#node-node-1 header", "NotReady")
		l.counts(`#node-node-1 .on-node [data-tone="good"]`, 2)
		photograph("cut-off")

		l.advance("5m")
		l.click(`[data-tab="terminal"]`)
		l.enter("kubectl logs " + stateful)
		l.sees(printed, "10250: i/o timeout")
		l.awaitPrompt()
		l.enter("kubectl delete --force " + stateful)
		l.sees(printed, "force deleted")
		l.advance("20s")
		l.sees("#node-node-1 .pod.stray", strings.TrimPrefix(stateful, "pod/"))
		photograph("cut-off-forced")
		l.act(`"cure"`)
		l.advance("20s")
		l.counts("#node-node-1 .pod", 0)
	})
}

func TestAStoppedAPIServerRefusesKubectl(t *testing.T) {
	inBothLanguages(t, "api-down", func(l *learner, photograph func(string)) {
		l.inspect("#api")
		l.act(`"stop"`)
		l.counts("#api.off", 1)
		l.inspect(".node .pod")
		l.act(`"crash"`)
		l.advance("20s")
		l.sees(".on-node", "Running 1/1 ↻1")
		l.click(`[data-tab="terminal"]`)
		l.enter("kubectl get pods")
		l.sees(printed, "The connection to the server kubestep was refused")
		photograph("api-down")

		l.causing(func() { l.click("#cure-all") })
		l.advance("20s")
		l.counts(".on-node", 0)
		l.awaitPrompt()
		l.enter("kubectl get pods")
		l.sees(printed, `Running +1 \(`)
	})
}

func TestALostZoneTakesItsNodes(t *testing.T) {
	inBothLanguages(t, "lost-zone", func(l *learner, photograph func(string)) {
		l.inspect(`.node:has([data-select="pod/db-0"])`)
		l.click("#more-actions summary")
		l.act(`"lose-zone"`)
		l.counts(".node.off", 2)
		l.advance("7m")
		photograph("lost-zone")
		l.causing(func() { l.click(".node.off .power") })
		l.counts(".node.off", 0)
	})
}
