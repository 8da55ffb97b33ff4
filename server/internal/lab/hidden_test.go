package lab

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
)

func TestAHiddenFaultCannotBeProbedFor(t *testing.T) {
	inScenario(t, "node-dies", func(l *Lab) {
		before := l.Cluster().Now()
		l.Wait(model.Second)
		fault := model.Command{Fault: "stop-kubelet", Target: "node/node-2"}
		hidden := l.Hide(fault)
		at, later := l.Cluster().Now(), model.EndOf(clock(l)+model.Second)
		for _, target := range []string{"node/node-1", "node/node-2"} {
			_, err := l.Command(model.Command{Fault: fault.Fault, Target: target})
			assert.Equal(t, ErrConcealed, err, target)
		}

		onTheNode := model.Breakpoint{Object: fault.Target}
		stops := func() (atBreakpoint, whenFollowing bool) {
			l.Seek(before)
			atBreakpoint = !l.proceed(later)
			l.Seek(before)
			l.Step()
			return atBreakpoint, l.Cluster().Now() == at
		}
		assert.Equal(t, []error{nil, nil, nil}, []error{hidden, l.SetBreakpoint(onTheNode, true), l.Follow(onTheNode)})
		atBreakpoint, whenFollowing := stops()
		assert.False(t, atBreakpoint || whenFollowing)

		revealed := l.Unhide()
		atBreakpoint, whenFollowing = stops()
		assert.True(t, revealed == nil && atBreakpoint && whenFollowing)
	})
}
