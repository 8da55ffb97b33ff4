package machine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/network"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func (b *bench) get(port int32, path string) machine.Answer {
	return network.Send(b.w, machine.SandboxOf(b.w, podKey).IP, machine.Request{Port: port, Path: path})
}

func (b *bench) facts(index int) model.Container {
	return machine.SandboxFacts(b.w, podKey).Containers[index]
}

func (b *bench) exec(script string) machine.ExecResult {
	result, ended := machine.Exec(b.w, b.container("a"), []string{"sh", "-c", script}, sim.Work{Key: podKey})
	require.True(b, ended, script)
	return result
}

func TestServersStartAnswerAndStop(t *testing.T) {
	for _, c := range []struct {
		image, args, env string
		ports            []int32
		check, says      string
		code             int32
	}{
		{"nginx:1.27", "", "", []int32{80}, "curl -s localhost", "Welcome to nginx", 0},
		{"httpd", "", "", []int32{80}, "curl -s localhost", "It works", 0},
		{"redis", "--port 6380", "", []int32{6380}, "redis-cli -p 6380 PING", "PONG", 0},
		{"mysql:8.0", "", "MYSQL_ROOT_PASSWORD=x", []int32{3306}, "mysqladmin -uroot -px ping", "is alive", 0},
		{"postgres:16", "", "POSTGRES_PASSWORD=x", []int32{5432}, "pg_isready -U postgres", "accepting", 0},
		{"registry.k8s.io/e2e-test-images/agnhost:2.40", "netexec --http-port=81", "", []int32{81}, "wget -qO- localhost:81", "p-1", 2},
		{"registry.k8s.io/hpa-example", "", "", []int32{80}, "nc -zv localhost 80", "open", 0},
		{"gcr.io/kuar-demo/kuard-amd64:blue", "", "", []int32{8080}, "wget -qO- localhost:8080/ready", "ok", 2},
		{"prom/node-exporter", "", "", []int32{9100}, "wget -qO- localhost:9100/metrics", "build_info", 2},
		{"kubestep/app:v2", "", "PORT=90", []int32{90}, "curl -s p-1:90", "Hello from p-1 (v2)", 0},
		{"hashicorp/http-echo", "-text=hi", "", []int32{5678}, "", "", 2},
		{"registry.k8s.io/pause:3.10", "", "", nil, "", "", 0},
		{"fluent/fluentd", "", "", nil, "", "", 0},
		{"fluent/fluent-bit", "", "", nil, "", "", 0},
		{"elastic/filebeat", "-e", "", nil, "", "", 0},
	} {
		b := newBench(t)
		b.start(c.image, machine.Launch{Name: "a", Args: strings.Fields(c.args), Env: strings.Fields(c.env)})
		b.run(20 * model.Second)
		assert.Equal(t, c.ports, b.facts(0).Ports, "%s: %s", c.image, b.log("a"))
		if c.check != "" {
			assert.Contains(t, b.exec(c.check).Output, c.says, c.image)
		}
		assert.True(t, b.container("a").Running, c.image)
		machine.Terminate(b.w, b.container("a"))
		b.run(5 * model.Second)
		assert.Equal(t, model.Container{Name: "a", ExitCode: c.code}, b.facts(0), "%s: %s", c.image, b.log("a"))
	}
}

func TestImagesThatEndByThemselves(t *testing.T) {
	for _, c := range []struct {
		image     string
		args, env []string
		says      string
		code      int32
	}{
		{"busybox", nil, nil, "", 0},
		{"centos:7", nil, nil, "", 0},
		{"python:3.12", nil, nil, "", 0},
		{"node:22-alpine", nil, nil, "", 0},
		{"hello-world", nil, nil, "Hello from Docker", 0},
		{"mysql", nil, nil, "MYSQL_ROOT_PASSWORD", 1},
		{"postgres", nil, nil, "POSTGRES_PASSWORD", 1},
		{"perl", []string{"perl", "-Mbignum=bpi", "-wle", "print bpi(21)"}, nil, "3.14159265358979323846", 0},
		{"gcr.io/kuar-demo/kuard-amd64:1", strings.Fields("--keygen-enable --keygen-exit-on-complete --keygen-exit-code=1 --keygen-num-to-gen=3"), nil, "3/3", 1},
		{"polinux/stress", strings.Fields("stress --vm 1 --vm-bytes 250M"), nil, "1 vm", 137},
		{"kubestep/app", nil, []string{"EXIT_AFTER=5s", "EXIT_CODE=9"}, "ready", 9},
		{"kubestep/app", nil, []string{"MEMORY_GROWTH=10Mi"}, "ready", 137},
		{"kubestep/app", nil, []string{"REQUEST_TIME=soon"}, "REQUEST_TIME is not a length", 64},
	} {
		b, launch := newBench(t), machine.Launch{Name: "a", Args: c.args, Env: c.env}
		if c.code == 137 {
			launch.MemoryLimit = 100 << 20
		}
		b.start(c.image, launch)
		b.run(model.Minute)
		assert.Contains(t, b.log("a"), c.says)
		assert.Equal(t, model.Container{Name: "a", ExitCode: c.code}, b.facts(0), c.image)
		assert.Equal(t, c.code == 137, b.container("a").Reason == "OOMKilled")
	}
}

func TestAMisnamedImageCannotBePulled(t *testing.T) {
	b := newBench(t)
	pull := func(name string) error {
		image, err := machine.ParseImage(b.w, name)
		require.NoError(t, err)
		return machine.FinishPull(b.w, "node", image, true)
	}
	for _, name := range strings.Fields("ngnix ngin:1.27 nginxx nginx123 busyboxxxx postgress rediss nonexistent-image a/does-not-exist:v1 fake-image") {
		require.ErrorContains(t, pull(name), "repository does not exist", name)
	}
	for _, name := range strings.Fields("nginx mssql dash postgis redmine typo3 nginx-app my-nginx bitnami/nginx team/nginx2") {
		assert.NoError(t, pull(name), name)
	}
}

func TestFilesLastAsLongAsTheirPlace(t *testing.T) {
	b := newBench(t)
	config := machine.PodVolume(podKey, "config")
	launch := machine.Launch{Name: "a", Command: []string{"sleep", "1d"}, Mounts: []machine.Mount{
		{Path: "/pod", Volume: machine.PodVolume(podKey, "scratch")}, {Path: "/disk", Volume: machine.DiskVolume("d")},
		{Path: "/config", Volume: config}, {Path: "/etc/key", Volume: config, SubPath: "key"},
	}}
	machine.ReplaceFiles(b.w, config, map[string]string{"key": "old "})
	b.start("busybox", launch)
	b.exec("echo layer > /tmp/f; echo pod > /pod/f; echo disk > /disk/f")
	machine.ReplaceFiles(b.w, config, map[string]string{"key": "new "})
	const look = "echo $(cat /config/key /etc/key /tmp/f /pod/f /disk/f 2>/dev/null)"
	assert.Equal(t, "new old layer pod disk\n", b.exec(look).Output)
	assert.Contains(t, b.exec("touch /config/x").Output, "Read-only file system")

	b.start("busybox", launch)
	assert.Equal(t, "new new pod disk\n", b.exec(look).Output)

	machine.Forget(b.w, podKey)
	assert.Equal(t, machine.Usage{}, machine.HostUsage(b.w, "node"))
	b.start("busybox", launch)
	assert.Equal(t, "disk\n", b.exec(look).Output)
}

func TestAShipperFollowsTheAccessLog(t *testing.T) {
	b, logs := newBench(t), machine.PodVolume(podKey, "logs")
	b.start("nginx", machine.Launch{Name: "a", Mounts: []machine.Mount{{Path: "/var/log/nginx", Volume: logs}}})
	b.start("fluent/fluent-bit", machine.Launch{Name: "b", Mounts: []machine.Mount{{Path: "/logs", Volume: logs}}})
	b.run(model.Second)
	assert.Equal(t, 404, b.get(80, "/gone").Status)
	b.run(model.Second)
	assert.Regexp(t, `/logs/access.log: .*"GET /gone HTTP/1.1" 404`, b.log("b"))
	assert.NotContains(t, b.log("a"), "GET")
}

func TestCPUIsSharedByRequestsAndThrottledAtTheLimit(t *testing.T) {
	b := newBench(t)
	for _, launch := range []machine.Launch{{Name: "a", CPURequest: 1000}, {Name: "b", CPURequest: 500}, {Name: "c", CPURequest: 1000, CPULimit: 1000}} {
		launch.Args = []string{"-cpus", "4"}
		b.start("vish/stress", launch)
	}
	b.run(model.Second)
	for i, cpu := range []int64{2000, 1000, 1000} {
		assert.Equal(t, cpu, b.facts(i).CPU)
		assert.Equal(t, i == 2, b.facts(i).Throttled)
	}

	pi := func(limit int64) float64 {
		b := newBench(t)
		b.start("perl", machine.Launch{Name: "a", CPULimit: limit, Command: []string{"perl", "-wle", "print bpi(2000)"}})
		b.run(model.Hour)
		return float64(b.container("a").FinishedAt)
	}
	assert.InDelta(t, 4, pi(250)/pi(0), 0.01)
}

func TestTheAppWarmsUpDependsAndDrains(t *testing.T) {
	for onTerm, says := range map[string]string{"drain": "Hello from", "exit": "Connection reset"} {
		b := newBench(t)
		b.start("kubestep/app", machine.Launch{Name: "a", Env: []string{"WARMUP_TIME=5s", "REQUEST_TIME=45s", "DEPENDS_ON=localhost:6379", "ON_TERM=" + onTerm}})
		b.run(2 * model.Second)
		assert.Equal(t, []int{200, 503}, []int{b.get(8080, "/healthz").Status, b.get(8080, "/ready").Status})
		b.run(5 * model.Second)
		assert.Contains(t, b.get(8080, "/ready").Body, "cannot reach localhost:6379")
		assert.Contains(t, b.log("a"), "09:00:07 GET /ready: 503, cannot reach localhost:6379")
		b.start("redis", machine.Launch{Name: "db"})
		b.start("busybox", machine.Launch{Name: "client", Command: []string{"sh", "-c", "sleep 1; wget -qO- localhost:8080"}})
		b.run(5 * model.Second)
		assert.Equal(t, 200, b.get(8080, "/ready").Status)
		machine.Terminate(b.w, b.container("a"))
		b.run(model.Minute)
		assert.Contains(t, b.log("client"), says)
		assert.False(t, b.container("a").Running)
	}
}

func TestAKillLosesWhatIsBuffered(t *testing.T) {
	b := newBench(t)
	launch := machine.Launch{Name: "a", Env: []string{"MYSQL_ROOT_PASSWORD=x"}, Mounts: []machine.Mount{{Path: "/var/lib/mysql", Volume: machine.DiskVolume("d")}}}
	b.start("mysql", launch)
	b.run(90 * model.Second)
	buffered := b.facts(0).Buffered
	require.Positive(t, buffered)
	machine.Kill(b.w, b.container("a"))
	b.start("mysql", launch)
	b.run(20 * model.Second)
	assert.Regexp(t, "not shutdown normally.*writes on disk: 300", b.log("a"))
	assert.Zero(t, b.exec("mysqladmin shutdown").ExitCode)
	b.run(5 * model.Second)
	assert.Equal(t, model.Container{Name: "a", Restarts: 1, Lost: buffered}, b.facts(0))
	assert.Contains(t, b.log("a"), "Shutdown complete")
}

func TestAnAssumedCheckWaitsForASlowStart(t *testing.T) {
	b, done := newBench(t), sim.Work{Key: podKey}
	machine.Afflict(b.w, podKey, "a", machine.StartsSlowly)
	b.start("example.test/app", machine.Launch{Name: "a"})
	machine.Exec(b.w, b.container("a"), []string{"healthcheck"}, done)
	b.run(machine.SlowStart - model.Second)
	_, ended := machine.TakeExec(b.w, done)
	assert.False(t, ended)
	b.run(2 * model.Second)
	result, ended := machine.TakeExec(b.w, done)
	assert.True(t, ended)
	assert.Zero(t, result.ExitCode)
}
