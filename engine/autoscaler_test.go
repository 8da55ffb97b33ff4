package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/kubestep/kubestep/engine/model"
)

var webScaler = model.Ref{Kind: "HorizontalPodAutoscaler", Namespace: "default", Name: "web"}

// sized has an idle nginx use 1% or so of its request, and one that burns CPU 200%.
const sized = "resources: {requests: {cpu: 200m}, limits: {cpu: 400m}},"

func autoscalerOf(kind string, least, most int, extra string) string {
	return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {%s minReplicas: %d, maxReplicas: %d,
		scaleTargetRef: {apiVersion: apps/v1, kind: %s, name: web},
		metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}}`, extra, least, most, kind)
}

func (s *story) replicas() int32 { return *s.deployment().Spec.Replicas }

func (s *story) scalerConditions() (reasons []string) {
	for _, condition := range listOf[*autoscalingv2.HorizontalPodAutoscaler](s.Cluster(), webScaler.Kind)[0].Status.Conditions {
		reasons = append(reasons, condition.Reason)
	}
	return reasons
}

// loaded is a Deployment under an autoscaler, whose first Pod has work for four.
func loaded(t *testing.T, most int, extra string) (s *story, busy string) {
	s = running(t, web(1, "", sized), autoscalerOf("Deployment", 1, most, extra))
	s.run(6 * minute)
	busy = "pod/" + s.pods()[0].Name
	s.fault("burn-cpu", busy)
	s.run(2 * minute)
	return s, busy
}

func TestEveryScalableWorkloadGrowsWithItsLoad(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet", "ReplicaSet"} {
		s := newStory(t)
		outcome := s.do(applying(strings.Replace(web(1, "", sized), "Deployment", kind, 1), autoscalerOf(kind, 1, 10, "")))
		assert.Empty(t, outcome.Warnings)
		s.run(minute)
		s.fault("burn-cpu", "pod/"+s.pods()[0].Name)
		s.run(3 * minute)
		assert.Equal(t, map[string]int{"1/1 Running 0": 4}, s.rows(), kind)
		assert.Contains(t, s.events("web"), "SuccessfulRescale: New size: 4; reason: cpu resource utilization (percentage of request) above target")
	}
}

func TestAnAutoscalerOfVersionOneScalesToo(t *testing.T) {
	s := running(t, web(1, "", sized), `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web},
		spec: {maxReplicas: 9, targetCPUUtilizationPercentage: 100, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	s.fault("burn-cpu", "pod/"+s.pods()[0].Name)
	s.run(3 * minute)
	assert.EqualValues(t, 2, s.replicas())
}

func TestStepFindsTheScaleDownFiveMinutesAfterTheLoad(t *testing.T) {
	s, busy := loaded(t, 10, "")
	s.cure("burn-cpu", busy)
	ended := s.now()
	var told []string
	for s.replicas() == 4 {
		next := s.Ahead()
		require.NotNil(t, next, "Step gives up at %s", s.now())
		s.Seek(next.At)
		if told = append(told, next.Why.Key); next.Why.Key == "autoscaler.holdsUp" {
			assert.Contains(t, s.scalerConditions(), "ScaleDownStabilized")
		}
	}
	assert.Equal(t, "autoscaler.holdsUp", told[0])
	assert.InDelta(t, 315_000, int64(s.now()-ended), 15_000)
	assert.Equal(t, s.told("autoscaler.holdsUp")[0].Autoscaling.HeldUntil, s.now(), "the countdown was right")
	s.run(2 * minute)
	assert.EqualValues(t, 1, s.replicas())
	assert.Nil(t, s.Ahead())
}

func TestAManualScaleIsTakenBack(t *testing.T) {
	// The four Pods with readings are on target, so ten counts as a recommendation, and stands for a whole window.
	for manual, wait := range map[int32]model.Time{10: 315 * second, 2: 15 * second, 30: 15 * second} {
		s, _ := loaded(t, 12, "")
		s.patch("deployment/web", fmt.Sprintf("{spec: {replicas: %d}}", manual))
		assert.LessOrEqual(t, s.until(func() bool { return s.replicas() != manual }), wait)
		assert.Contains(t, keysOf(s.Why(s.LastMajor(s.Cluster().Now()))), "user.scaled")
		writes := s.Cluster().ReplicaWrites(webRef)
		assert.Equal(t, model.User, writes[len(writes)-2].By.Name)
		assert.Equal(t, model.ReplicaWrite{At: s.now(), By: model.Actor{Name: model.Autoscaler}, Replicas: s.replicas()}, writes[len(writes)-1])
		assert.Equal(t, map[bool]string{true: "autoscaler.scaleToMax", false: "autoscaler.scaleBack"}[manual > 12], s.lastSaid())
		s.run(7 * minute)
		assert.LessOrEqual(t, s.replicas(), int32(4))
	}
}

func TestScalingToZeroSwitchesAnAutoscalerOff(t *testing.T) {
	s := running(t, web(2, "", sized), autoscalerOf("Deployment", 2, 5, ""))
	s.patch("deployment/web", "{spec: {replicas: 0}}")
	s.run(10 * minute)
	assert.Zero(t, s.replicas())
	assert.Contains(t, s.scalerConditions(), "ScalingDisabled")
	assert.Len(t, s.told("autoscaler.off"), 1)
	s.patch("deployment/web", "{spec: {replicas: 1}}")
	s.run(15 * second)
	assert.EqualValues(t, 2, s.replicas())
}

func TestRaisingMaxHelpsOnlyACappedAutoscaler(t *testing.T) {
	s, _ := loaded(t, 3, "")
	assert.EqualValues(t, 3, s.replicas())
	assert.Contains(t, s.scalerConditions(), "TooManyReplicas")
	assert.Len(t, s.told("autoscaler.capped"), 1)
	// The idle Pods' few millicores count too: 3 × 67% ÷ 50% is just over 4.
	for _, change := range []struct {
		spec string
		want int32
	}{{"maxReplicas: 6", 5}, {"maxReplicas: 20", 5}, {"minReplicas: 7", 7}} {
		s.patch("hpa/web", "{spec: {"+change.spec+"}}")
		s.run(minute)
		assert.Equal(t, change.want, s.replicas(), change.spec)
	}
}

func TestAPolicyPacesTheWayDown(t *testing.T) {
	s, busy := loaded(t, 10, "behavior: {scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 600}]}},")
	s.run(10 * minute)
	s.cure("burn-cpu", busy)
	s.until(func() bool { return s.replicas() == 3 })
	first := s.now()
	s.run(minute)
	assert.True(t, slices.ContainsFunc(s.Cluster().Waits(), func(w model.Wait) bool { return w.For == "policy" && w.Due == first+10*minute }))
	s.until(func() bool { return s.replicas() == 2 })
	assert.Equal(t, first+10*minute, s.now())
}

func TestAnAutoscalerSaysOnceWhyItCannotAct(t *testing.T) {
	s := running(t, web(1, "", ""), autoscalerOf("Deployment", 1, 5, ""))
	s.run(10 * minute)
	assert.Len(t, s.told("autoscaler.noRequest"), 1)
	assert.Contains(t, s.events("web"), "FailedGetResourceMetric: failed to get cpu utilization: missing request for cpu in container web of Pod "+s.pods()[0].Name)

	s.fault("stop", "component/metrics-server")
	s.run(minute)
	assert.Equal(t, "autoscaler.noServer", s.lastSaid())
	s.do(model.Command{Delete: "deployment/web"})
	s.run(minute)
	// By now the spam filter drops its warnings, as on a real cluster.
	assert.Contains(t, s.scalerConditions(), "FailedGetScale")
	assert.Equal(t, `deployments.apps "web" not found`, s.Cluster().Autoscaling(webScaler).Error)
}

func TestARestartedAutoscalerWaitsAWholeWindowAgain(t *testing.T) {
	s, busy := loaded(t, 10, "")
	s.fault("stop", "component/"+model.Autoscaler)
	s.cure("burn-cpu", busy)
	s.run(10 * minute)
	s.cure("stop", "component/"+model.Autoscaler)
	assert.Equal(t, 315*second, s.until(func() bool { return s.replicas() == 1 }))
}

func TestAnAutoscalerTakesTheFieldFromItsManager(t *testing.T) {
	s := newStory(t)
	apply := model.Command{Request: &model.Request{
		Verb: "patch", PatchType: "apply", FieldManager: "gitops", Body: asJSON(web(1, "", sized)),
		Address: model.Address{APIVersion: "apps/v1", Resource: "deployments", Namespace: "default", Name: "web"},
	}}
	s.do(apply)
	s.do(applying(autoscalerOf("Deployment", 3, 5, "")))
	s.run(minute)
	_, err := s.Apply(apply, nil)
	require.ErrorContains(t, err, `conflict with "kube-controller-manager" with subresource "scale"`)
}
