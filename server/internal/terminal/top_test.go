package terminal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

func (y *typist) breaks(fault, target string) {
	y.inLab(func(l *lab.Lab) {
		_, err := l.Command(model.Command{Fault: fault, Target: target})
		assert.NoError(y.t, err)
	})
}

func TestKubectlTop(t *testing.T) {
	t.Parallel()
	y := newTypist(t)
	y.plays([][2]string{
		{`k top nodes`, `NAME +CPU\(cores\) +CPU\(%\) +MEMORY\(bytes\) +MEMORY\(%\) *\nnode-1 +0m +0% `},
		{`k top pods`, `^No resources found in default namespace.\n$`},
		{`k run hog --image=polinux/stress --overrides='{"spec":{"nodeName":"node-1"}}' --command -- stress -c 1`, `created`},
	})
	y.advance(8 * model.Second)
	y.fails(`k top pods`, "error: metrics not available yet")
	y.fails(`k top pod hog`, `podmetrics.metrics.k8s.io "default/hog" not found`)
	y.fails(`k top pod nope`, `"nope" not found`)
	y.withWeb().plays([][2]string{
		{`k top pods --sort-by=cpu`, `NAME +CPU\(cores\) +MEMORY\(bytes\) *\nhog +1000m +0Mi *\n(web-\S+ +\dm +\d+Mi *\n){3}$`},
		{`k top pods -A -l run=hog --containers --no-headers`, `^default +hog +hog +1000m +0Mi *\n$`},
		{`k top node node-1`, `node-1 +100\dm +25% `},
		{`k get podmetrics hog`, `NAME +CPU +MEMORY +WINDOW\nhog +1 +512Ki +15s\n`},
		{`k get pods --no-headers | wc -l`, `^4\n$`},
	})
	y.breaks("power-off", "node/node-1")
	y.advance(3 * model.Minute)
	y.plays([][2]string{{`k top nodes`, `node-1 +<unknown> +<unknown>`}})
	y.fails(`k top pods -l run=hog`, "Metrics not available for pod default/hog, age: 4m")
	y.breaks("stop", "component/metrics-server")
	y.fails(`k top nodes`, "error: Metrics API not available")
	y.plays([][2]string{{`k get deploy web`, `^NAME +READY`}})
}

func TestKubectlShowsAnAutoscalerAtWork(t *testing.T) {
	t.Parallel()
	y := newTypist(t).withWeb()
	y.plays([][2]string{
		{`k set resources deploy web --requests=cpu=100m && k autoscale deploy web --cpu=50% --min=3 --max=5`, `web autoscaled\n$`},
		{`k get hpa`, `web +Deployment/web +cpu: <unknown>/50% +3 +5 +0 `},
	})
	y.advance(2 * model.Minute)
	y.plays([][2]string{
		{`k get hpa`, `cpu: \d%/50% +3 +5 +3 `},
		{`k describe hpa web`, `(?s)of request\): +\d% \(\dm\) / 50%.*ScalingActive +True +ValidMetricFound`},
		{`k get horizontalpodautoscalers.v1.autoscaling web -o yaml`, `current-metrics: '\[{"type":"Resource","resource":{"name":"cpu","currentAverageUtilization":\d`},
	})
}
