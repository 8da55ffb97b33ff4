package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFirstLoadIsUnder150KB(t *testing.T) {
	server := start(t)
	for _, locale := range []string{"en", "zh"} {
		l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale})
		requests, frames := make(chan playwright.Request, 100), make(chan int, 100)
		l.page.OnRequestFinished(func(request playwright.Request) { requests <- request })
		l.page.OnWebSocket(func(socket playwright.WebSocket) {
			socket.OnFrameReceived(func(frame []byte) { frames <- len(frame) })
		})
		l.open(server.url)
		total, paths := <-frames, ""
		for len(requests) > 0 {
			request := <-requests
			sizes, err := request.Sizes()
			l.must(err)
			total, paths = total+sizes.ResponseHeadersSize+max(sizes.ResponseBodySize, 0), paths+" "+request.URL()
		}
		t.Logf("%s: %d bytes", locale, total)
		assert.Regexp(t, `app\.js.*/labs/`, paths)
		assert.NotContains(t, paths, "codemirror")
		assert.Less(t, total, 150_000)
	}
}

// thousandPods gives the scenario "empty" 50 nodes and a Deployment of 1,000 Pods.
func thousandPods() string {
	objects := []string{deployment("web", 1000)}
	for i := 4; i <= 50; i++ {
		objects = append(objects, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node-%d", "labels": {"topology.kubernetes.io/zone": "zone-%c"}}}`, i, 'a'+i%3))
	}
	return `{"apply": [` + strings.Join(objects, ",") + `]}`
}

func deployment(name string, replicas int) string {
	return fmt.Sprintf(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": %[1]q}, "spec": {"replicas": %d, "selector": {"matchLabels": {"app": %[1]q}},
		"template": {"metadata": {"labels": {"app": %[1]q}}, "spec": {"containers": [{"name": "app", "image": "nginx:1.27"}]}}}}`, name, replicas)
}

// BenchmarkAThousandPods plays at 5× while 1,000 Pods are created on 50 nodes and then rolled out.
func BenchmarkAThousandPods(b *testing.B) {
	server := serve(b)
	var frames []frameCost
	for b.Loop() {
		l := newLearner(b, playwright.BrowserNewContextOptions{ReducedMotion: playwright.ReducedMotionNoPreference})
		l.begin(server, "empty")
		// With nothing to draw a page has no refreshes, and the idle work of many would be counted as one.
		_, err := l.page.Evaluate(`() => { const refresh = () => requestAnimationFrame(refresh); refresh(); }`)
		l.must(err)
		l.must(browser.StartTracing(playwright.BrowserStartTracingOptions{Page: l.page, Categories: []string{"disabled-by-default-devtools.timeline", "devtools.timeline"}}))
		l.post("commands", thousandPods())
		l.post("play", `{"speed": 5}`)
		l.awaitDots(1)
		l.post("commands", `{"target": "deployment/web", "patch": {"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "nginx:1.28"}]}}}}}`)
		l.awaitDots(2)
		trace, err := browser.StopTracing()
		l.must(err)
		l.post("play", `{"speed": 0}`)
		frames = append(frames, framesOf(b, trace)...)
	}
	require.NotEmpty(b, frames)
	slices.SortFunc(frames, func(a, b frameCost) int { return cmp.Compare(a.cpu, b.cpu) })
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(frames))/float64(b.N), "frames")
	b.ReportMetric(frames[len(frames)*99/100].cpu, "p99-cpu-ms")
	b.ReportMetric(frames[len(frames)-1].cpu, "longest-cpu-ms")
	b.ReportMetric(slices.MaxFunc(frames, func(a, b frameCost) int { return cmp.Compare(a.wall, b.wall) }).wall, "longest-wall-ms")
}

// awaitDots waits until all Pods are ready and of one colour. It looks seldom, so as to add little to what is measured.
func (l *learner) awaitDots(colour int) {
	_, err := l.page.WaitForFunction(`(colour) => document.querySelectorAll(".dot").length === 1000 &&
		document.querySelectorAll('.dot[data-tone="good"][data-colour="' + colour + '"]').length === 1000`,
		colour, playwright.PageWaitForFunctionOptions{Polling: 1000, Timeout: new(600_000.0)})
	l.must(err)
}

// frameCost is the work of the page's main thread from one refresh of the screen to the next, in milliseconds.
type frameCost struct{ cpu, wall float64 }

func framesOf(b *testing.B, trace []byte) (frames []frameCost) {
	type event struct {
		Name          string
		Pid, Tid      int
		Ts, Dur, Tdur float64
	}
	var file struct{ TraceEvents []event }
	require.NoError(b, json.Unmarshal(trace, &file))
	events := file.TraceEvents
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.Ts+a.Dur, b.Ts+b.Dur) })
	at := slices.IndexFunc(events, func(e event) bool { return e.Name == "Layout" })
	require.GreaterOrEqual(b, at, 0, "the trace has no layout")
	main, frame, drew := events[at], frameCost{}, false
	for _, e := range events {
		switch {
		case e.Pid != main.Pid || e.Tid != main.Tid:
		case e.Name == "PrePaint":
			drew = true
		case e.Name == "RunTask":
			frame.cpu, frame.wall = frame.cpu+e.Tdur/1000, frame.wall+e.Dur/1000
			if drew {
				frames, frame, drew = append(frames, frame), frameCost{}, false
			}
		}
	}
	return frames
}
