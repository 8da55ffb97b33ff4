package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

var webRef = model.Ref{Kind: "Deployment", Namespace: "default", Name: "web"}

func hog(name string, cores int, resources string) string {
	return barePod(name, fmt.Sprintf(`nodeName: node-1, containers: [{name: a, image: polinux/stress, command: [stress, -c, "%d"], resources: {%s}}]`, cores, resources))
}

// millicores is what metrics-server says of a Pod, or -1.
func (s *story) millicores(name string) int64 {
	if reading, found := s.Cluster().Reading(s.pod(name)); found {
		return reading.MilliCPU()
	}
	return -1
}

func (s *story) nextScrape() {
	at := func() model.Time {
		reading, _ := s.Cluster().Reading(s.node("node-3"))
		return reading.At
	}
	last := at()
	s.until(func() bool { return at() != last })
}

func TestANewContainerHasNoReadingForTenSecondsAtLeast(t *testing.T) {
	var waits []model.Time
	for delay := range model.Time(15) {
		s := newStory(t)
		s.run(delay * second)
		s.do(applying(barePod("p", nginx)))
		s.until(func() bool { return isReady(s.pod("p")) })
		started := s.pod("p").Status.ContainerStatuses[0].State.Running.StartedAt
		s.until(func() bool { return s.millicores("p") >= 0 })
		waits = append(waits, s.now()-model.TimeOf(started.Time))
	}
	assert.InDelta(t, 11000, int64(slices.Min(waits)), 1000)
	assert.InDelta(t, 25000, int64(slices.Max(waits)), 1000)
}

func TestCPUIsTheAverageBetweenTwoScrapes(t *testing.T) {
	s := running(t, barePod("p", `containers: [{name: a, image: busybox, command: [sleep, "9999"], resources: {limits: {cpu: 900m}}}]`))
	s.nextScrape()
	s.run(5 * second)
	s.fault("burn-cpu", "pod/p")
	s.run(5 * second)
	s.cure("burn-cpu", "pod/p")
	assert.Zero(t, s.millicores("p"), "nothing shows before the next scrape")
	s.nextScrape()
	assert.EqualValues(t, 300, s.millicores("p"))
	s.nextScrape()
	assert.Zero(t, s.millicores("p"))
}

func TestReadingsFollowTheSharesOfABusyMachine(t *testing.T) {
	s := running(t, hog("small", 4, "requests: {cpu: 500m}"), hog("large", 4, "requests: {cpu: 1500m}"))
	read := func() []int64 {
		s.run(40 * second)
		node, _ := s.Cluster().Reading(s.node("node-1"))
		return []int64{s.millicores("small"), s.millicores("large"), node.MilliCPU()}
	}
	assert.Equal(t, []int64{1000, 3000, 4000}, read())
	s.do(model.Command{Target: "node/node-1", Resize: map[string]string{"cpu": "6"}})
	assert.Equal(t, []int64{2000, 4000, 6000}, read())
	s.fault("crash-loop", "pod/large")
	assert.Equal(t, []int64{4000, -1, 4000}, read())
}

func TestAnUnreachableKubeletGivesNoReadings(t *testing.T) {
	for _, fault := range []string{"power-off", "stop-kubelet", "cut-off"} {
		s := running(t, hog("p", 1, ""))
		s.run(minute)
		s.fault(fault, "node/node-1")
		assert.EqualValues(t, 1000, s.millicores("p"), "the last reading stands until the next scrape")
		s.nextScrape()
		_, found := s.Cluster().Reading(s.node("node-1"))
		assert.False(t, found, fault)
		assert.EqualValues(t, -1, s.millicores("p"), fault)
		assert.True(t, nodeIsReady(s.node("node-1")), "the API has not noticed yet")

		s.cure(fault, "node/node-1")
		s.run(minute)
		assert.EqualValues(t, 1000, s.millicores("p"), fault)
	}
}

func TestMetricsServerStartsFromNothing(t *testing.T) {
	s := running(t, hog("p", 1, ""))
	s.fault("stop", "component/metrics-server")
	assert.False(t, s.Cluster().ServesMetrics())
	s.run(minute)
	s.cure("stop", "component/metrics-server")
	assert.InDelta(t, 15000, int64(s.until(func() bool { return s.Cluster().ServesMetrics() })), 10)
	assert.EqualValues(t, 1000, s.millicores("p"))
}

func TestMetricsServerOutlivesTheAPIServer(t *testing.T) {
	s := running(t, hog("p", 1, ""))
	s.fault("stop", "component/api-server")
	s.run(minute)
	s.cure("stop", "component/api-server")
	assert.EqualValues(t, 1000, s.millicores("p"))
}

func valuesOf(points []model.Point) (values []int64) {
	for _, point := range points {
		values = append(values, point.Value)
	}
	return values
}

func TestTrendsFollowTheBranch(t *testing.T) {
	s := running(t, web(2, "", "resources: {requests: {cpu: 100m}},"))
	s.run(30 * second)
	s.patch("deployment/web", "{spec: {replicas: 3}}")
	s.run(minute)
	s.do(model.Command{Delete: "deployment/web"})
	s.run(minute)
	whole := s.Cluster().Trend(webRef)
	assert.Equal(t, []model.Ref{webRef}, s.Cluster().Trending())
	assert.Equal(t, []int64{2, 3, model.NoValue}, valuesOf(whole.Wanted))
	assert.Subset(t, valuesOf(whole.Ready), []int64{0, 2, 3})
	assert.Equal(t, []int64{200, 300, model.NoValue}, valuesOf(whole.Requested))

	s.Seek(model.EndOf(100 * second))
	s.Seek(model.EndOf(45 * second))
	assert.Equal(t, []int64{2}, valuesOf(s.Cluster().Trend(webRef).Wanted))
	assert.Equal(t, whole, s.Furthest().Trend(webRef), "going back forgets nothing")
	s.patch("deployment/web", "{spec: {replicas: 1}}")
	assert.Equal(t, []int64{2, 1}, valuesOf(s.Furthest().Trend(webRef).Wanted), "the old future is gone")
}

func TestALongTrendIsThinnedAndKeepsItsExtremes(t *testing.T) {
	s := running(t, web(1, "", ""))
	s.fault("stop", "component/deployment")
	for i := range 1500 {
		s.patch("deployment/web", fmt.Sprintf("{spec: {replicas: %d}}", map[bool]int{true: 99, false: 1 + i%2}[i == 7]))
		s.run(second)
	}
	wanted := s.Cluster().Trend(webRef).Wanted
	require.LessOrEqual(t, len(wanted), 400)
	assert.EqualValues(t, 2, wanted[len(wanted)-1].Value)
	peak := slices.IndexFunc(wanted, func(p model.Point) bool { return p.High == 99 })
	require.GreaterOrEqual(t, peak, 0)
	assert.InDelta(t, 37000, int64(wanted[peak].At), 15000)
}
