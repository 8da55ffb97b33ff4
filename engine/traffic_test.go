package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	toApp    = "ports: [{port: 80, targetPort: 8080}]"
	appReady = "readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2},"
)

// shop is a Deployment "web" of kubestep/app. The extras are YAML, for its Pods' spec and for its container.
func shop(replicas int, extraSpec, extraContainer string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d, selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {%s containers: [{name: web, %s image: "kubestep/app:v1"}]}}}}`,
		replicas, extraSpec, extraContainer)
}

func (s *story) send(traffic model.Traffic) {
	s.do(model.Command{Target: "service/web", Traffic: &traffic})
}

func (s *story) flow() model.Flow { return s.Cluster().Flows()[0] }

// during is what the requests of the next while come to.
func (s *story) during(length model.Time) (served, failed int) {
	before := s.flow().Ended
	s.run(length)
	return s.flow().Ended.Served - before.Served, s.flow().Ended.Failed() - before.Failed()
}

// troubles counts the failed requests by result and reason.
func (s *story) troubles() map[string]int {
	counts := map[string]int{}
	for _, failure := range s.flow().Failures {
		counts[string(failure.Result)+" "+failure.Why.Key] += failure.Count
	}
	return counts
}

func (s *story) firstPod() string { return "pod/" + s.pods()[0].Name }

func underTraffic(t tester, traffic model.Traffic, manifests ...string) *story {
	s := running(t, manifests...)
	s.send(traffic)
	s.run(10 * second)
	return s
}

func TestTrafficIsSpreadOverTheReadyPodsAndEveryRequestIsCounted(t *testing.T) {
	for _, rate := range []int{1, 7, 30, 10_000} {
		s := running(t, shop(3, "", appReady), serviceOfWeb(toApp))
		s.send(model.Traffic{Rate: rate, Count: 30 * rate, Duration: "1500ms"})
		s.run(20 * second)
		assert.InDelta(t, 1.5*float64(rate), s.flow().InFlight, 0.1*float64(rate)+1)
		s.run(20 * second)
		flow := s.flow()
		assert.Equal(t, model.Tally{Served: 30 * rate}, flow.Ended)
		assert.False(t, flow.Sending)
		assert.Zero(t, flow.InFlight)
		require.Len(t, flow.Pods, 3)
		for _, pod := range flow.Pods {
			assert.Equal(t, 10*rate, pod.Served)
		}
		sum := 0
		for _, sample := range s.Cluster().FlowSeries(flow.Target, 0) {
			sum += sample.Served
		}
		assert.Equal(t, 30*rate, sum)
		assert.Nil(t, s.Ahead())
	}
}

func TestAWrongTargetPortIsRefusedAndANamedOneIsFound(t *testing.T) {
	s := underTraffic(t, model.Traffic{Rate: 10}, shop(2, "", "ports: [{name: http, containerPort: 8080}],"), serviceOfWeb(port80))
	assert.Equal(t, map[string]int{"refused request.otherPort": 99}, s.troubles())
	assert.Equal(t, "8080", s.flow().Failures[0].Why.Values["open"])

	s.patch("service/web", "{spec: {ports: [{port: 80, targetPort: htpp}]}}")
	s.run(5 * second)
	assert.Contains(t, s.troubles(), "no-endpoints request.unnamedPort")

	s.patch("service/web", "{spec: {ports: [{port: 80, targetPort: http}]}}")
	s.run(2 * second)
	served, failed := s.during(10 * second)
	assert.Equal(t, [2]int{100, 0}, [2]int{served, failed})
	assert.Equal(t, "traffic.recovered", s.lastSaid())

	s.do(model.Command{Delete: "service/web"})
	s.run(second)
	assert.Contains(t, s.troubles(), "unknown-name request.noService")
}

func TestADeadNodeSwallowsItsShareUntilItIsMarked(t *testing.T) {
	s := underTraffic(t, model.Traffic{Rate: 30}, shop(3, "", appReady), serviceOfWeb(toApp))
	s.fault("power-off", "node/node-2")
	s.run(10 * second)
	served, failed := s.during(20 * second)
	assert.Equal(t, [2]int{400, 200}, [2]int{served, failed})
	assert.Equal(t, s.flow().Ended.Failed(), s.flow().Ended.TimedOut)
	assert.Contains(t, keysOf(s.Why(s.told("request.nodeOff")[0])), "fault.power-off")

	s.until(func() bool { return !nodeIsReady(s.node("node-2")) })
	s.run(7 * second)
	served, failed = s.during(20 * second)
	assert.Equal(t, [2]int{600, 0}, [2]int{served, failed})
}

func TestACutOffNodeGoesOnServingFromItsOldTable(t *testing.T) {
	s := underTraffic(t, model.Traffic{Rate: 30}, shop(3, "", appReady), serviceOfWeb(toApp))
	s.fault("cut-off", "node/node-2")
	_, failed := s.during(2 * minute)
	assert.Zero(t, failed)
	for _, pod := range s.flow().Pods {
		// Only its own clients still reach its Pod, with a third of their requests.
		if s.pod(pod.Pod.Name).Spec.NodeName == "node-2" {
			assert.InDelta(t, 111, pod.Share, 2)
		}
	}
}

func TestFaultsOfAPodShowInItsRequests(t *testing.T) {
	for fault, want := range map[string]string{
		"answer-500": "5xx request.status", "hang": "timed-out request.hangs", "crash": "refused request.down", "lose-sandbox": "refused request.gone",
	} {
		s := underTraffic(t, model.Traffic{Rate: 30}, shop(3, "", ""), serviceOfWeb(toApp))
		s.fault(fault, s.firstPod())
		s.run(20 * second)
		require.Contains(t, s.troubles(), want)
		if first := s.told(s.flow().Failures[0].Why.Key)[0]; fault != "lose-sandbox" {
			assert.Contains(t, keysOf(s.Why(first)), "fault."+fault)
		}
	}
}

func TestALongRequestEndsWithItsServer(t *testing.T) {
	for fault, want := range map[string]string{
		"crash": "reset request.exited", "hang": "timed-out request.hangs", "power-off": "timed-out request.vanished",
	} {
		s := underTraffic(t, model.Traffic{Rate: 1, Count: 1, Duration: "45s"}, shop(1, "nodeName: node-1,", ""), serviceOfWeb(toApp))
		require.Equal(t, 1, s.flow().InFlight)
		s.fault(fault, map[bool]string{true: "node/node-1", false: s.firstPod()}[fault == "power-off"])
		s.run(minute)
		assert.Equal(t, map[string]int{want: 1}, s.troubles())
		assert.Zero(t, s.flow().Ended.Served+s.flow().InFlight)
	}
}

func TestAPortOnlyCheckLetsRequestsInTooSoon(t *testing.T) {
	for probe, fails := range map[string]bool{"readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2},": true, appReady: false} {
		s := underTraffic(t, model.Traffic{Rate: 30}, shop(2, "", probe+"env: [{name: WARMUP_TIME, value: 10s}],"), serviceOfWeb(toApp))
		s.patch("deployment/web", "{spec: {replicas: 3}}")
		s.run(minute)
		assert.Equal(t, fails, s.flow().Ended.ServerError > 0)
	}
}

func TestLoadUsesCPUAndAThrottledPodSlowsDown(t *testing.T) {
	const costly = "env: [{name: REQUEST_CPU, value: 10ms}], resources: {limits: {cpu: 500m}},"
	s := running(t, shop(1, "", costly), serviceOfWeb(toApp))
	at := func(rate int) (cpu int64, latency model.Time, failed int) {
		s.send(model.Traffic{Rate: rate})
		s.run(10 * second)
		_, failed = s.during(10 * second)
		return s.Cluster().Sandbox(s.pods()[0]).Containers[0].CPU, s.flow().Latency, failed
	}
	cpu, calm, failed := at(10)
	assert.Equal(t, [2]int{105, 0}, [2]int{int(cpu), failed})
	cpu, busy, failed := at(45)
	assert.Equal(t, [2]int{455, 0}, [2]int{int(cpu), failed})
	assert.Greater(t, busy, 4*calm)
	cpu, _, failed = at(100)
	assert.Equal(t, [2]int{500, 500}, [2]int{int(cpu), failed})
	assert.Contains(t, s.troubles(), "timed-out request.overloaded")

	s.send(model.Traffic{})
	assert.EqualValues(t, 5, s.Cluster().Sandbox(s.pods()[0]).Containers[0].CPU)
}

func TestKeptAliveClientsIgnoreTheRoutingTables(t *testing.T) {
	s := underTraffic(t, model.Traffic{Rate: 120, KeepAlive: true}, shop(2, "", appReady), serviceOfWeb(toApp))
	shares := func() (all []int) {
		for _, pod := range s.flow().Pods {
			all = append(all, (pod.Share+50)/100)
		}
		return all
	}
	old := s.firstPod()
	s.patch("deployment/web", "{spec: {replicas: 3}}")
	s.fault("fail-readiness", old)
	s.run(minute)
	assert.Equal(t, []int{5, 5}, shares(), "the new Pod gets nothing, and the unready one as much as before")

	s.do(model.Command{Delete: old})
	s.run(minute)
	assert.Len(t, shares(), 2)
	assert.NotContains(t, shares(), 0)
	_, failed := s.during(10 * second)
	assert.Zero(t, failed)
}

func TestATerminatingPodThatStillServesIsTheLastResort(t *testing.T) {
	s := underTraffic(t, model.Traffic{Rate: 10}, barePod("p", `containers: [{name: c, image: nginx, lifecycle: {preStop: {sleep: {seconds: 20}}}}]`), serviceOfWeb(port80))
	s.do(model.Command{Delete: "pod/p"})
	_, failed := s.during(19 * second)
	assert.Zero(t, failed)
	s.run(10 * second)
	assert.Contains(t, s.troubles(), "no-endpoints request.noEndpoints")
}

func TestAFarewellSaysWhenEachPartyLearns(t *testing.T) {
	s := running(t, shop(2, "", appReady+"lifecycle: {preStop: {sleep: {seconds: 5}}},"), serviceOfWeb(toApp), ingressOf("{http: {paths: ["+pathTo("/", "Prefix", "web")+"]}}"))
	s.send(model.Traffic{Rate: 10, Duration: "2s"})
	s.run(10 * second)
	deleted := s.now()
	s.do(model.Command{Delete: s.firstPod()})
	s.run(minute)
	require.Len(t, s.Cluster().Farewells(), 1)
	f := s.Cluster().Farewells()[0]
	assert.IsIncreasing(t, []model.Time{deleted, f.Marked, f.FirstTable, f.LastTable, f.Ingress, f.Signalled, f.Closed})
	assert.InDelta(t, 5000, float64(f.Signalled-deleted), 100)
	assert.Equal(t, f.Closed, f.Ended, "nothing was left to drain")
	assert.False(t, f.Killed)
}

func TestTrafficRenamesNoPod(t *testing.T) {
	names := func(rate int) (all []string) {
		s := running(t, shop(3, "", appReady), serviceOfWeb(toApp))
		if rate > 0 {
			s.send(model.Traffic{Rate: rate})
		}
		s.do(settingWebImage("kubestep/app:v2"))
		s.run(2 * minute)
		for _, pod := range s.pods() {
			all = append(all, pod.Name+" "+pod.Spec.NodeName+" "+pod.Status.PodIP)
		}
		return all
	}
	assert.Equal(t, names(0), names(500))
}

func TestBadTrafficIsRefusedWithItsCause(t *testing.T) {
	s := running(t, serviceOfWeb(toApp))
	for want, command := range map[string]model.Command{
		"service/NAME or ingress/NAME": {Target: "node/node-1", Traffic: &model.Traffic{Rate: 1}},
		`"shop" not found`:             {Target: "service/shop", Traffic: &model.Traffic{Rate: 1}},
		"the rate is -1":               {Traffic: &model.Traffic{Rate: -1}},
		"needs a rate":                 {Traffic: &model.Traffic{Duration: "1s"}},
		"none can be stopped":          {Traffic: &model.Traffic{}},
		`the duration is "45"`:         {Traffic: &model.Traffic{Rate: 1, Duration: "45"}},
		"longer than 0":                {Traffic: &model.Traffic{Rate: 1, Timeout: "0s"}},
		"must begin with /":            {Traffic: &model.Traffic{Rate: 1, Path: "/a\nb"}},
		"no TCP port 81":               {Traffic: &model.Traffic{Rate: 1, Port: 81}},
		`"nobody" not found`:           {Traffic: &model.Traffic{Rate: 1, From: "pod/nobody"}},
	} {
		if command.Target == "" {
			command.Target = "service/web"
		}
		_, err := s.Apply(command, nil)
		require.ErrorContains(t, err, want)
	}
	assert.Empty(t, s.Cluster().Flows())
}

func TestALongSeriesStaysBoundedAndLosesNothing(t *testing.T) {
	s := underTraffic(t, model.Traffic{Rate: 1}, shop(3, "", ""), serviceOfWeb(toApp))
	s.fault("answer-500", s.firstPod())
	s.run(3 * model.Hour)
	samples, failed := s.Cluster().FlowSeries(s.flow().Target, 0), 0
	for i, sample := range samples {
		failed += sample.Failed()
		require.True(t, i == 0 || sample.From == samples[i-1].To)
	}
	assert.Less(t, len(samples), 2100)
	assert.Equal(t, s.flow().Ended.Failed(), failed)
	assert.Len(t, s.told("request.status"), 1)
}

// BenchmarkTraffic is an hour of 10,000 requests a second to ten Pods, with their probes.
func BenchmarkTraffic(b *testing.B) {
	for b.Loop() {
		s := running(b, web(10, "", "readinessProbe: {httpGet: {port: 80}},"), serviceOfWeb(port80))
		s.send(model.Traffic{Rate: 10_000})
		s.run(model.Hour)
		require.InDelta(b, 36_000_000, s.flow().Ended.Served, 2000)
	}
}
