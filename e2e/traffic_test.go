package e2e

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
)

func TestOneClickSendsTrafficAndAFailedRequestTellsItsStory(t *testing.T) {
	l := visit(t, start(t).url)
	l.advance("30s")
	l.click(`.workload [data-select="deployment/web"]`)
	l.press("Add a Service")
	l.sees("#step .kubectl", "kubectl expose deployment/web --port=80 --target-port=80")
	l.advance("5s")
	l.counts(".service .pips .ready", 3)
	l.causing(func() { l.click(".service .traffic-switch") })
	l.advance("20s")
	l.counts("#flows g", 3)
	l.sees(".service", "30 a second.*none failed")

	l.post("commands", `{"fault": "power-off", "target": "node/node-2"}`)
	l.advance("10s")
	l.counts("#flows .failing", 1)
	l.inspect(".service")
	l.click(".failure summary")
	l.sees(".failure", `(?s)node-2 is off.*Client.*DNS.*Routing table of.*Pod web-.*Timed out.*power`)
	l.photograph("traffic-failure")

	l.fill(`#traffic [name="duration"]`, "soon")
	l.click("#traffic-send")
	l.sees("#toast", `the duration is "soon"`)
	l.fill(`#traffic [name="duration"]`, "45")
	l.causing(func() { l.click("#traffic-once") })
	l.advance("10s")
	l.sees(".pod .in-flight", "1")
}

func TestARolloutUnderLoadShowsWhoLearnsTooLate(t *testing.T) {
	server := start(t)
	for locale, verdict := range map[string]string{"en": "no longer listens", "zh": "不再监听"} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale})
		l.begin(server, "rollout-under-load")
		l.advance("5s")
		l.inspect(`.service[data-select="service/naive"]`)
		l.sees(".farewell", verdict)
		l.counts(".farewell[open] .farewell-lane", 4)
		l.photograph("traffic-rollout-" + locale)

		l.pick("ingress-and-policy")
		l.advance("5s")
		l.inspect(`.service[data-select="ingress/shop"]`)
		l.sees("#facts", `shop.example/cart → cart:80`)
		l.counts("#flows g", 2)
		l.photograph("traffic-ingress-" + locale)
	}
}
