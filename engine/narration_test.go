package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

// lastSaid is the reason of the latest major step.
func (s *story) lastSaid() string { return s.LastMajor(s.Cluster().Now()).Why.Key }

func TestACrashIsToldAsUnreadyAndThenAsARestart(t *testing.T) {
	s := running(t, barePod("p", nginx))
	earlier := len(s.Steps())
	s.fault("crash", "pod/p")
	s.run(5 * second)
	assert.Equal(t, []string{"fault.crash", "kubelet.unready", "kubelet.restart", "kubelet.readyUnprobed"}, keysOf(s.Steps()[earlier:]))
	assert.Contains(t, keysOf(s.Why(s.told("kubelet.restart")[0])), "fault.crash")
}

func TestEveryTurnToImagePullBackOffIsTold(t *testing.T) {
	s := running(t, barePod("p", `containers: [{name: app, image: "nginx:nope"}]`))
	s.run(4 * minute)
	turns := 0
	for _, row := range s.watched() {
		if row == "0/1 ImagePullBackOff 0" {
			turns++
		}
	}
	assert.Greater(t, turns, 2)
	assert.Len(t, s.told("kubelet.backingOff"), turns)
}

func TestPodFaultsSayWhatIsSo(t *testing.T) {
	for _, name := range []string{"crash-loop", "fail-readiness"} {
		s := running(t, barePod("p", "nodeName: node-1, "+nginx))
		s.fault("power-off", "node/node-1")
		s.fault(name, "pod/p")
		assert.Equal(t, "fault."+name+".idle", s.lastSaid())

		s = running(t, script("Never", "true"))
		_, err := s.Apply(model.Command{Fault: name, Target: "pod/p"}, nil)
		require.ErrorContains(t, err, "has finished")
	}
	for path, key := range map[string]string{"/": "fault.fail-readiness.fatal", "/index.html": "fault.fail-readiness"} {
		s := running(t, web(1, "", readinessProbe+"livenessProbe: {httpGet: {port: 80, path: "+path+"}},"))
		s.fault("fail-readiness", "pod/"+s.pods()[0].Name)
		assert.Equal(t, key, s.lastSaid())
		s.run(minute)
		assert.Equal(t, path == "/", len(s.told("kubelet.probeKill")) > 0)
	}
}

func TestTheShortestCountdownIsTold(t *testing.T) {
	hasty := "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 20}], "
	s := running(t, onNode1("a", nginx), onNode1("b", hasty+nginx))
	s.fault("power-off", "node/node-1")
	s.run(minute)
	assert.Equal(t, "20000", s.told("eviction.counting")[0].Why.Values["patience"])
}

func TestCuringAllTakesNoTarget(t *testing.T) {
	s := newStory(t)
	s.fault("power-off", "node/node-1")
	_, err := s.Apply(model.Command{Cure: model.CureAll, Target: "node/node-2"}, nil)
	require.ErrorContains(t, err, "takes no target")
	assert.Len(t, s.Cluster().ActiveFaults(), 1)
}

func TestAKubeletRegistersItsDeletedNodeWhenItStarts(t *testing.T) {
	s := newStory(t)
	labels := s.node("node-1").Labels
	s.fault("power-off", "node/node-1")
	s.do(model.Command{Delete: "node/node-1"})
	s.run(2 * minute)
	s.cure("power-off", "node/node-1")
	s.run(minute)
	assert.Equal(t, "kubelet.registered", s.lastSaid())
	assert.True(t, nodeIsReady(s.node("node-1")))
	assert.Equal(t, labels, s.node("node-1").Labels)
	assert.Empty(t, s.node("node-1").Spec.Taints)
}

func TestAheadSeesPastSleepsButNotIntoLoops(t *testing.T) {
	next := running(t, script("Never", "sleep 3600; echo; sleep 3600")).Ahead()
	require.NotNil(t, next)
	assert.Equal(t, "process.exited", next.Why.Key)
	assert.Nil(t, running(t, script("Never", "while true; do sleep 3600; done")).Ahead())
}
