package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

// onChart is a point of the chart, at a share of its time.
func (l *learner) onChart(share float64) (playwright.Locator, *playwright.Position) {
	chart := l.page.Locator(".chart-time")
	box, err := chart.BoundingBox()
	l.must(err)
	return chart, &playwright.Position{X: share * box.Width, Y: box.Height / 2}
}

func TestAnAutoscalerFollowsTheLoadAndShowsItsArithmetic(t *testing.T) {
	inBothLanguages(t, "autoscale", func(l *learner, photograph func(string)) {
		l.sees(".scaler", "1–10.*cpu.*0%/50%")
		l.advance("12s")
		l.stepUntil("php-apache.* 1 .* [2-4]")
		l.sees("#step .arithmetic .formula", `1 × \d+% ÷ 50%`)
		l.sees(".scaler-writer", "HPA")
		photograph("autoscale-step")

		l.advance("150s")
		l.click(`[data-tab="charts"]`)
		l.click(`.workload .stepper button`)
		l.counts(".scaler-writer.by-hand", 1)
		l.advance("90s")
		l.counts(".scaler-writer.by-hand", 0)
		l.inspect(`.pod[data-select="pod/load-generator"]`)
		l.act(`"delete"`)
		l.advance("2m")
		l.click(".scaler .title")
		l.sees("#details .decisive", "300")
		l.sees("#writers .told:not(.own)", "HPA.*replicas: 5")
		l.sees("#writers .own", "replicas: 4")
		photograph("autoscale-holds")

		l.advance("5m")
		l.sees(`.chart-key [data-trace="wanted"] b`, "^1$")
		chart, point := l.onChart(0.3)
		l.must(chart.Hover(playwright.LocatorHoverOptions{Position: point}))
		l.sees(`.chart-key [data-trace="ready"] b`, "^5$")
		l.causing(func() { l.must(chart.Click(playwright.LocatorClickOptions{Position: point})) })
		l.sees("#clock", "^03:(39|4[01])")
		l.counts(".chart-mark", 4)
		photograph("autoscale-charts")

		l.fill(`[name="maxReplicas"]`, "3")
		l.causing(func() { l.click("[data-bounds] button") })
		l.advance("20s")
		l.sees(".scaler", "1–3")
		l.sees(`.chart-key [data-trace="wanted"] b`, "^3$")
		l.counts(".chart-mark", 3)
	})
}

func TestChaosShowsInTheChartsAndCanBeSwitched(t *testing.T) {
	var strikes []string
	inBothLanguages(t, "chaos", func(l *learner, photograph func(string)) {
		l.click(`[data-tab="charts"]`)
		l.advance("6m")
		l.click("#actor-chaos")
		l.counts(".chart-plot", 4)
		l.counts(".chaos-switch.on .timer", 1)
		l.must(expect.Locator(l.page.Locator(`.chart-plot [data-trace="failed"] .chart-line`)).Not().ToHaveAttribute("d", ""))
		strikes = append(strikes, l.attribute("#strikes .fault", "data-seek"))
		photograph("chaos")
		l.click("#chart-size")
		photograph("chaos-tall")

		l.causing(func() { l.click("#chaos-off") })
		l.advance("2m")
		l.counts("#faults .fault", 0)
		_, err := l.page.Locator(`#chaos [name="faults"]`).SelectOption(playwright.SelectOptionValues{Values: &[]string{"cut-off"}})
		l.must(err)
		l.causing(func() { l.click("#chaos-on") })
		l.causing(func() { l.click(".chaos-switch .timer") })
		l.counts(".node.cut", 1)
	})
	assert.Equal(t, strikes[0], strikes[1], "two labs get the same chaos")
}

func TestAChartKeepsItsChosenWorkloadAsTimePasses(t *testing.T) {
	l := inScenario(t, "lost-zone")
	l.click(`[data-tab="charts"]`)
	const wanted = `.chart-key [data-trace="wanted"] b`
	l.sees(wanted, "^4$")
	_, err := l.page.Locator(`[data-chart="pods"]`).SelectOption(playwright.SelectOptionValues{Values: &[]string{"statefulset/db"}})
	l.must(err)
	l.sees(wanted, "^1$")
	l.advance("3m")
	l.sees(".chart-time", "03:00")
	l.sees(wanted, "^1$")
}
