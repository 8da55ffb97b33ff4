package machine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/network"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const podKey = "node/pod"

// bench is a machine with one sandbox and no kubelet.
type bench struct {
	testing.TB
	w     *sim.World
	steps int
}

func newBench(tb testing.TB) *bench {
	b := &bench{TB: tb, w: sim.NewWorld(1, model.Limits{})}
	size := v1.ResourceList{v1.ResourceCPU: resource.MustParse("4"), v1.ResourceMemory: resource.MustParse("8Gi")}
	b.w.BeginCommand()
	machine.Connect(b.w, network.Cluster{})
	machine.Provision(b.w, "node", size, size)
	machine.PowerOn(b.w, "node")
	b.w.Cancel(sim.Work{Actor: machine.KubeletOf("node"), Purpose: machine.Booted})
	machine.StartSandbox(b.w, "node", podKey, false)
	return b
}

func (b *bench) start(image string, launch machine.Launch) {
	var err error
	launch.Image, err = machine.ParseImage(b.w, image)
	require.NoError(b, err)
	launch.Pod = model.Ref{Kind: "Pod", Namespace: "default", Name: "p-1"}
	require.NoError(b, machine.Start(b.w, "node", podKey, launch))
}

func (b *bench) run(length model.Time) {
	until := b.w.Now() + length
	for task := b.w.Next(); task != nil && task.Due <= until; task = b.w.Next() {
		b.w.Begin(task)
		machine.Processes.Act(b.w, task.Work)
		b.w.End()
		b.steps++
	}
	b.w.Advance(until)
	b.w.BeginCommand()
}

func (b *bench) container(name string) machine.Container {
	c, _ := machine.ContainerOf(b.w, podKey, name)
	return c
}

func (b *bench) log(name string) string {
	var lines []string
	for _, line := range machine.LogOf(b.w, b.container(name), false, 0).Lines {
		lines = append(lines, line.Text)
	}
	return strings.Join(lines, "|")
}

func scripted(tb testing.TB, script string) *bench {
	b := newBench(tb)
	b.start("bash", machine.Launch{Name: "a", Command: []string{"sh", "-c", script}, Env: []string{"WHO=you"}, Finishes: true})
	return b
}

func guess(what string) string {
	return "kubestep: " + what + " is not modelled, and is assumed to work"
}

var scripts = []struct {
	script, log string
	code        int32
}{
	{`echo a; false || echo b && echo c; exit 3`, "a|b|c", 3},
	{`x="1  2"; echo $x "$x" '$x' \$x "\$x \y" ${#x}`, `1 2 1  2 $x $x $x \y 4`, 0},
	{`echo ${no:-d} ${WHO:+set} ${WHO/o/0} ${WHO:1:1}; p=a/b-c-7; echo ${p##*-} ${p%-*} ${p#*/} ${p%%-*}`, "d set y0u o|7 a/b-c b-c-7 a/b", 0},
	{`set -- "a b" c; for w in "$@"; do echo "<$w>"; done; shift; echo $# $1`, "<a b>|<c>|1 c", 0},
	{`i=0; while [ $i -lt 3 ]; do i=$((i+1)); [ $i = 2 ] && continue; echo $i; done`, "1|3", 0},
	{`for i in $(seq 2) {7..8}; do for j in a b; do echo $i$j; continue 2; done; done`, "1a|2a|7a|8a", 0},
	{`for ((i=0; i<9; i+=2)); do ((i > 3)) && break; echo $((i ? 2**i : -1)); done`, "-1|4", 0},
	{`if false; then echo a; elif ! false; then echo b; else echo c; fi; case v1.2 in a|v1.*) echo m;; *) echo n;; esac`, "b|m", 0},
	{`f() { local x=$1; [ $x -gt 0 ] || return 4; f $((x-1)); s=$?; echo $x; return $s; }; f 2`, "1|2", 4},
	{`x=1; (x=2; exit 5); echo $? $x; y=$(exit 6); echo $?`, "5 1|6", 0},
	{`set -e; false || true; if false; then :; fi; ! true; f() { false; echo in; }; f && echo ok; false; echo no`, "in|ok", 1},
	{`x=1; echo ${x:-$(echo ran >&2)} ${no:+$(echo ran >&2)}${no:-${x:-$(echo ran >&2)}} ${no:-$(echo a)} ${x:+$(echo b)} ${x#$(echo 1)}.`, "1 1 a b .", 0},
	{`date '+%H:%M%% %q %'`, "09:00% %q %", 0},
	{`set -o pipefail; false | true`, "", 1},
	{`set -u; echo $nothing`, "sh: nothing: parameter not set", 2},
	{`echo $((1/0))`, "sh: divide by zero", 2},
	{`a=1; export b=2; c=3 sh -c 'echo "$a-$b-$c-$WHO"'; echo "[$c]"; env d=4 printenv d`, "-2-3-you|[]|4", 0},
	{`[[ $(hostname) =~ -([0-9]+)$ ]] && echo ${BASH_REMATCH[1]}; l=(a b); l+=(c); echo ${#l[@]} ${l[*]}`, "1|3 a b c", 0},
	{`printf '%s=%03d\n' a 1 b 2; printf x; echo -n y; echo -e 'z\tw'`, "a=001|b=002|xyz\tw", 0},
	{`sleep 90; date; date +%T`, "Thu Jan  1 09:01:30 UTC 2026|09:01:30", 0},
	{`cd /tmp; echo a > f; echo b >> f; mkdir -p d/e; cp f d/e; mv f g; ls; cat d/e/*; rm -r d; ls d`, "d|g|a|b|ls: d: No such file or directory", 1},
	{`cat /tmp/healthy`, "cat: can't open '/tmp/healthy': No such file or directory", 1},
	{`echo a > /absent/f`, "sh: can't create /absent/f: No such file or directory", 1},
	{"cat <<E >/tmp/f\nhi $WHO\nE\ncat <<'E'\n$WHO\nE\nwhile read a b; do echo $b $a; done </tmp/f; echo $(</tmp/f)", "$WHO|you hi|hi you", 0},
	{`echo oops >&2 2>/dev/null; cat /tmp/no 2>&1 >/dev/null | wc -l; exec >/tmp/f; echo hidden`, "oops|1", 0},
	{`seq 30 | grep 2 | sort -rn | head -3 | tail -n 2 | tr 2 x | sed 's/\(x\)/<\1>/' | cut -c2- | awk -F'>' '{print $2, $1}'`, "8 x|7 x", 0},
	{`yes | head -1; echo hi | tee /tmp/f | base64 | base64 -d; grep -c hi /tmp/f; grep -q no /tmp/f`, "y|hi|1", 1},
	{`(sleep 2; echo late) & echo early; wait $!; sleep 9 & kill $!; wait $!`, "early|late", 143},
	{`(for i in 1 2 3; do echo $i >> /tmp/f; sleep 1; done) & tail -F /tmp/f 2>/dev/null | head -2`, "1|2", 0},
	{`trap 'echo bye' EXIT; trap 'echo got' USR1; kill -USR1 $$; kill 1; exit 7`, "got|bye", 7},
	{`timeout 1 sleep 5; echo $?; nosuch`, "143|sh: nosuch: not found", 127},
	{`echo 'echo $0 $1' > /tmp/s; /tmp/s a; . /tmp/s; eval 'echo $WHO'; echo 'echo piped' | sh`, "/tmp/s a|sh|you|piped", 0},
	{`wget -qO- example.com | grep -c kubestep; nslookup db >/dev/null || curl -s localhost`, "1", 7},

	// A guess is said, and is never what makes a script fail or go on for ever.
	{`migrate; exit 3`, guess("migrate"), 3},
	{`set -e; git clone x; cd x; echo in`, guess("git") + "|in", 0},
	{`[ "$(status)" != ok ] && exit 1; status | grep -q ok || exit 2; echo on`, guess("status") + "|on", 0},
	{`while busy; do sleep 1; done; s=$(busy); until [ "$s" = done ]; do sleep 1; done; echo on`, guess("busy") + "|on", 0},
	{`cat /proc/meminfo`, guess("/proc/meminfo"), 0},
	{`f() { f; }; f; echo on`, guess("nesting this deep") + "|on", 0},
}

func TestScripts(t *testing.T) {
	for _, c := range scripts {
		b := scripted(t, c.script)
		b.run(model.Hour)
		assert.Equal(t, c.log, b.log("a"), c.script)
		assert.Equal(t, []any{false, c.code}, []any{b.container("a").Running, b.container("a").ExitCode}, c.script)
	}
}

func TestWhenProcessOneTakesSIGTERM(t *testing.T) {
	for script, wait := range map[string]model.Time{
		`sleep 3600`:                   machine.Never,
		`while true; do sleep 1; done`: machine.Never,
		`trap 'exit 0' TERM; while true; do sleep 25; done`: 15 * model.Second,
		`trap 'sleep 2; exit 0' TERM; sleep 3600 & wait`:    2 * model.Second,
		`trap 'exit 0' TERM; while :; do :; done`:           0,
	} {
		b := scripted(t, script)
		b.run(10 * model.Second)
		machine.Terminate(b.w, b.container("a"))
		b.run(model.Minute)
		if c := b.container("a"); assert.Equal(t, wait == machine.Never, c.Running, script) && !c.Running {
			assert.InDelta(t, int64(10*model.Second+wait), int64(c.FinishedAt), 5, script)
		}
	}
}

func TestWaitingAndSpinningTakeFewSteps(t *testing.T) {
	for script, most := range map[string]int{`sleep 1d`: 1, `touch /tmp/f; tail -f /tmp/f`: 1, `while :; do echo spam; done`: 60} {
		b := scripted(t, script)
		b.run(model.Hour)
		assert.LessOrEqual(t, b.steps, most, script)
		assert.Equal(t, most > 1, machine.UsageOf(b.w, b.container("a")).CPU == 1000, script)
	}
}

func TestALogKeepsItsEnd(t *testing.T) {
	b := scripted(t, "seq 5000")
	b.run(model.Minute)
	lines := machine.LogOf(b.w, b.container("a"), false, 0).Lines
	assert.InDelta(t, 1024, len(lines), 16)
	assert.Equal(t, lines[len(lines)-2:], machine.LogOf(b.w, b.container("a"), false, 4998).Lines)
	assert.Equal(t, model.LogLine{Number: 5000, At: 1, Text: "5000"}, lines[len(lines)-1])
}

// FuzzShell checks that no script panics, and that a run leaves the copy that it began from as it was.
func FuzzShell(f *testing.F) {
	for _, c := range scripts {
		f.Add(c.script)
	}
	for _, hostile := range []string{
		`b() { b | b & }; b`, `x=a; while :; do x=$x$x; done`, `cd /tmp; echo a > f; tail -f f >> f`, `while :; do mkdir d; cd d; done`,
		`trap 'kill -INT $$' INT; kill -INT $$`, `rm -rf /; ls /; cp -r / /tmp`, `tail /dev/zero`, `e='eval $e'; eval $e`, `if`,
	} {
		f.Add(hostile)
	}
	f.Fuzz(func(t *testing.T, script string) {
		b := scripted(t, script)
		b.run(10 * model.Millisecond)
		twin := &bench{TB: t, w: b.w.Copy()}
		for _, each := range []*bench{b, twin} {
			each.run(200 * model.Millisecond)
			machine.Terminate(each.w, each.container("a"))
			each.run(2 * model.Second)
		}
		require.Equal(t, b.log("a"), twin.log("a"))
		require.Equal(t, machine.SandboxFacts(b.w, podKey), machine.SandboxFacts(twin.w, podKey))
	})
}

func BenchmarkAnHourOfScript(b *testing.B) {
	for name, script := range map[string]string{
		"counter": `i=0; while true; do echo "$i: $(date)"; i=$((i+1)); sleep 1; done`,
		"spin":    `while :; do :; done`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				scripted(b, script).run(model.Hour)
			}
		})
	}
}
