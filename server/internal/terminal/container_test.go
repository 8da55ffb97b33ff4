package terminal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/terminal"
)

func TestLogs(t *testing.T) {
	t.Parallel()
	y := newTypist(t)
	y.says(`k run count --image=busybox:1.36 -l app=count -- sh -c 'i=0; while true; do echo n$i; i=$((i+1)); sleep 10; done'`)
	y.says(`k run crash --image=busybox:1.36 -- sh -c 'echo boom; exit 1'`)
	y.says(`k run nope --image=nginx:nope`)
	y.advance(model.Minute)
	y.plays([][2]string{
		{`k logs count`, `^n0\nn1\nn2\nn3\nn4\nn5\n$`},
		{`k logs -l app=count -c count --tail=2`, `^n4\nn5\n$`},
		{`k logs count --since=20s --timestamps`, `^2026-01-01T09:00:4\d\.\d{9}Z n4\n\S+ n5\n$`},
		{`k logs count --limit-bytes=4`, `^n0\nn$`},
		{`k logs crash; k logs crash --previous`, `^boom\nboom\n$`},
	})
	y.fails("k logs count -p", `previous terminated container "count" in pod "count" not found`)
	y.fails("k logs nope", "is waiting to start")

	y.begin("k logs -f count --tail=0")
	y.await(terminal.Waiting)
	y.advance(20 * model.Second)
	y.awaitText("n7\n")
	y.inLab(func(l *lab.Lab) {
		_, err := l.Command(model.Command{Fault: "crash", Target: "pod/count"})
		require.NoError(t, err)
	})
	printed, _ := y.finish()
	assert.Equal(t, "n6\nn7\n", printed, "following ends with the run")
}

func TestExec(t *testing.T) {
	t.Parallel()
	y := newTypist(t).withWeb()
	y.says("k run p --image=busybox:1.36 --env=A=b -- sleep 3600")
	y.fails("k exec p -- ls", "pod p does not have a host assigned")
	y.advance(model.Minute)
	y.plays([][2]string{
		{`k exec p -- sh -c 'echo $A; hostname'`, `^b\np\n$`},
		{`echo piped | k exec -i p -- sh -c 'cat > /tmp/f'; k exec p -- cat /tmp/f`, `^piped\n$`},
		{`k exec deploy/web -- hostname`, `^web-`},
	})
	y.begin("k exec p -- sh -c 'exit 3'")
	printed, code := y.finish()
	assert.Equal(t, "command terminated with exit code 3\n", printed)
	assert.Equal(t, 3, code)
	assert.Equal(t, "late\n", y.saysOnceTimePasses("k exec p -- sh -c 'sleep 30; echo late'"))

	y.begin("k exec -it p -- sh")
	y.awaitText("# ")
	y.begin("sleep 100")
	y.await(terminal.Waiting)
	y.Interrupt()
	y.awaitText("# ")
	y.begin("echo still $A")
	y.awaitText("still b\n")
	y.says("exit")
}

func TestRunWithATerminal(t *testing.T) {
	t.Parallel()
	y := newTypist(t)
	y.begin("k run tmp -it --rm --restart=Never --image=busybox:1.36 -- sh")
	y.await(terminal.Waiting)
	y.advance(model.Minute)
	y.await(terminal.Running)
	y.begin("echo in $(hostname)")
	y.awaitText("in tmp\n")
	y.begin("exit")
	stop := y.keepTimeGoing()
	printed, code := y.finish()
	stop()
	assert.Zero(t, code)
	assert.Contains(t, printed, `pod "tmp" deleted`)
}
