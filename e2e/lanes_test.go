package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

// save clicks something, and returns the name and the text of the file that comes of it.
func (l *learner) save(selector string) (name, text string) {
	file, err := l.page.ExpectDownload(func() error { return l.page.Locator(selector).Click() })
	l.must(err)
	path, err := file.Path()
	l.must(err)
	content, err := os.ReadFile(path)
	l.must(err)
	return file.SuggestedFilename(), string(content)
}

func TestLanesLeadFromTheExperimentToAGonePodAndToAMoment(t *testing.T) {
	inBothLanguages(t, "traffic", func(l *learner, photograph func(string)) {
		l.post("commands", `{"fault": "power-off", "target": "node/node-2"}`)
		l.advance("7m")
		l.post("commands", `{"cure": "power-off", "target": "node/node-2"}`)
		l.advance("1m")
		l.click("#open-lanes")
		l.counts(`.lane-row[data-kind="pod"]`, 4)
		l.counts(`.lane-row[data-kind="node"] .lane-bar[data-tone="bad"]`, 1)
		photograph("lanes-experiment")
		name, text := l.save("#export-json")
		assert.Equal(t, "experiment.json", name)
		assert.Contains(t, text, `"state": "NotReady"`)
		l.click("#lanes-even")
		l.counts(`#lanes-even[aria-pressed="true"]`, 1)
		photograph("lanes-even")

		l.click(".lane-row.gone .lane-name")
		l.sees(`[data-group="conditions"]`, "DisruptionTarget")
		l.must(l.page.Locator(`.lane-mark[data-kind="fault"]`).Hover())
		l.sees("#lanes-dialog > #tip:visible", "node-2")
		photograph("lanes-gone-pod")
		name, text = l.save("#export-markdown")
		assert.Regexp(t, `^pod-web-.*\.md$`, name)
		assert.Contains(t, text, "| DisruptionTarget |")

		l.causing(func() { l.click(`.lane-mark[data-kind="fault"]`) })
		l.sees("#clock", "00:20")
		l.counts("#lanes-dialog[open]", 0)
	})
}

func TestAPodsDetailsOpenItsLifeWithWhatLiesAhead(t *testing.T) {
	inBothLanguages(t, "long-request", func(l *learner, photograph func(string)) {
		l.advance("1m")
		l.causing(func() { l.fill("#scrubber", "30000") })
		l.inspect(`.node .pod:has-text("hasty")`)
		photograph("lanes-from-details")
		l.click("#open-life")
		l.sees(`.lane-row[data-kind="requests"] .lane-bar[data-tone="bad"]`, "32")
		photograph("lanes-long-request")
		l.causing(func() { l.click(`.lanes-log .ahead[data-tone="bad"]:has-text("SIGKILL")`) })
		l.sees("#say", "SIGKILL")
	})
}

func TestTheLanesOfPodsThatAreStuck(t *testing.T) {
	l := inScenario(t, "empty")
	for name, container := range map[string]string{
		"huge":    `"image": "nginx", "resources": {"requests": {"cpu": "9"}}`,
		"typo":    `"image": "nginx:nope"`,
		"unready": `"image": "nginx", "readinessProbe": {"httpGet": {"path": "/nope", "port": 80}}`,
	} {
		l.post("commands", `{"apply": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "`+name+`"}, "spec": {"containers": [{"name": "app", `+container+`}]}}]}`)
	}
	l.advance("4m")
	l.click("#open-lanes")
	for name, warning := range map[string]string{"huge": "FailedScheduling", "typo": "Failed ×", "unready": "Unhealthy ×"} {
		l.click(`.lane-name:has-text("` + name + `")`)
		l.sees("#lanes-title", name)
		l.sees(`.lane-row[data-kind="event"]`, warning)
		l.photograph("lanes-" + name)
		l.click("#lanes-back")
	}
	l.counts(`.lane-row[data-kind="pod"]`, 3)
	l.must(l.page.SetViewportSize(390, 780))
	l.photograph("lanes-phone")
}
