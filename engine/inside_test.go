package engine_test

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

func (s *story) logText(pod, container string, previous bool) (text string) {
	log, found := s.Cluster().Log(s.pod(pod), container, previous, 0)
	require.True(s.t, found)
	for _, line := range log.Lines {
		text += line.Text + "\n"
	}
	return text
}

func (s *story) session(name string) model.Session {
	session, found := s.Cluster().Session(name)
	require.True(s.t, found)
	return session
}

func (s *story) execIn(pod string, command ...string) model.Session {
	return s.session(s.do(model.Command{Target: "pod/" + pod, Exec: &model.Exec{Command: command}}).Session)
}

func (s *story) give(input model.Input) model.Session {
	s.do(model.Command{Input: &input})
	return s.session(input.Session)
}

func TestLogsOfThePresentAndThePreviousRun(t *testing.T) {
	s := running(t, script("Always", "date +%T; sleep 3600"))
	first := s.logText("p", "app", false)
	_, found := s.Cluster().Log(s.pod("p"), "app", true, 0)
	assert.False(t, found)
	s.fault("crash", "pod/p")
	s.run(5 * second)
	assert.Equal(t, first, s.logText("p", "app", true))
	assert.Regexp(t, `^09:00:3\d\n$`, s.logText("p", "app", false))
}

func TestAnInteractiveShell(t *testing.T) {
	s := running(t, barePod("p", nginx))
	name := s.do(model.Command{Target: "pod/p", Exec: &model.Exec{Command: []string{"sh"}, Stdin: true, TTY: true}}).Session
	assert.Equal(t, model.Session{Stdout: model.Output{Text: "/ # "}, WantsInput: true}, s.session(name))
	for _, line := range []string{"cd /tmp\n", "for i in 1 2; do\n", "echo $i; done\n", "sleep 5; echo awake\n"} {
		s.give(model.Input{Session: name, Text: line})
	}
	assert.Equal(t, model.Session{Stdout: model.Output{Text: "/ # /tmp # > 1\n2\n/tmp # "}}, s.session(name))
	seen := s.session(name).Stdout.Len()
	s.run(5 * second)
	s.give(model.Input{Session: name, Text: "while true; do sleep 9; done\n"})
	s.give(model.Input{Session: name, Interrupt: true})
	s.give(model.Input{Session: name, Text: "\n"})
	s.give(model.Input{Session: name, Text: "vi; false\n"})
	ended := s.give(model.Input{Session: name, End: true})
	assert.Equal(t, "awake\n/tmp # \n/tmp # /tmp # kubestep: vi is not modelled, and is assumed to work\n/tmp # ", ended.Stdout.Since(seen))
	assert.Equal(t, []any{true, int32(1)}, []any{ended.Ended, ended.ExitCode})
	assert.Empty(t, s.Cluster().Sandbox(s.pod("p")).Containers[0].Assumed)

	name = s.do(model.Command{Target: "pod/p", Exec: &model.Exec{Command: []string{"sleep", "60"}}}).Session
	assert.True(t, s.give(model.Input{Session: name, Leave: true}).Ended)
	assert.NotContains(t, s.execIn("p", "ps").Stdout.Text, "sleep")
	s.execIn("p", "kill", "1")
	s.run(5 * second)
	assert.Equal(t, "1/1 Running 1", row(s.pod("p")))
}

func TestAttachingToAShellThatWaits(t *testing.T) {
	s := running(t, barePod("p", "restartPolicy: Never, containers: [{name: app, image: busybox, stdin: true, stdinOnce: true, tty: true}]"))
	require.Equal(t, "1/1 Running 0", row(s.pod("p")))
	name := s.do(model.Command{Target: "pod/p", Exec: &model.Exec{Stdin: true, TTY: true}}).Session
	want := model.Session{Stdout: model.Output{Text: "/ # p\n"}, Ended: true, ExitCode: 3}
	assert.Equal(t, want, s.give(model.Input{Session: name, Text: "hostname; exit 3\n"}))
	s.run(5 * second)
	assert.Equal(t, "0/1 Error 0", row(s.pod("p")))
}

func TestRefusedExecs(t *testing.T) {
	s := running(t, script("Always", "sleep 1d"))
	for says, command := range map[string]model.Command{
		`"bash": executable file not found`: {Target: "pod/p", Exec: &model.Exec{Command: []string{"bash"}}},
		"container db is not valid":         {Target: "pod/p", Exec: &model.Exec{Container: "db"}},
		`pods "q" not found`:                {Target: "pod/q", Exec: &model.Exec{}},
		"no open session":                   {Input: &model.Input{Session: "1"}},
	} {
		_, err := s.Apply(command, nil)
		require.ErrorContains(t, err, says)
	}
}

func TestFaultsOfProcesses(t *testing.T) {
	const live = "livenessProbe: {httpGet: {port: 8080, path: /healthz}, initialDelaySeconds: 5}"
	app := func(fault, extra string) *story {
		s := running(t, barePod("p", "containers: [{name: app, image: kubestep/app, env: [{name: WRITES_PER_SECOND, value: '2'}], "+extra+"}]"))
		s.fault(fault, "pod/p")
		return s
	}
	inside := func(s *story) model.Container { return s.Cluster().Sandbox(s.pod("p")).Containers[0] }

	s := app("hang", live)
	s.run(3 * minute)
	assert.Equal(t, "1/1 Running 1", row(s.pod("p")))
	assert.Empty(t, s.Cluster().ActiveFaults(), "a restart ends a hang")

	s = app("hang", "livenessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 5}, readinessProbe: {httpGet: {port: 8080}}")
	s.run(minute)
	assert.Equal(t, "0/1 Running 0", row(s.pod("p")))
	s.cure("hang", "pod/p")
	s.run(minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))

	s = app("slow-start", live)
	s.fault("crash", "pod/p")
	s.run(minute)
	assert.NotEmpty(t, s.told("kubelet.probeKill"))
	s.cure("slow-start", "pod/p")

	s = app("ignore-term", "")
	s.do(model.Command{Delete: "pod/p"})
	assert.Greater(t, s.until(func() bool { return s.pod("p") == nil }), 30*second)
	assert.Len(t, s.told("process.writesLost"), 1)

	s = app("leak-memory", "resources: {limits: {memory: 64Mi}}")
	s.until(func() bool { return row(s.pod("p")) == "0/1 OOMKilled 0" })
	assert.Contains(t, keysOf(s.Why(s.told("process.overLimit")[0])), "fault.leak-memory")

	s = app("leak-memory", "")
	s.until(func() bool { return s.pod("p").Status.Reason == "Evicted" })
	assert.Empty(t, s.told("process.nodeOutOfMemory"))

	s = app("burn-cpu", "resources: {limits: {cpu: 200m}}")
	assert.Equal(t, []any{int64(200), true}, []any{inside(s).CPU, inside(s).Throttled})
	s.cure("burn-cpu", "pod/p")
	assert.False(t, inside(s).Throttled)

	s = app("answer-500", live)
	s.run(minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.Contains(t, s.execIn("p", "wget", "localhost:8080").Stderr.Text, "500 Internal Server Error")

	s = running(t, script("Never", "tail /dev/zero"))
	assert.Len(t, s.told("process.nodeOutOfMemory"), 1)
}

func TestAScenarioDefinesImages(t *testing.T) {
	setup := threeNodes
	setup.Images = []model.Image{
		{Name: "shop/api", Tags: []string{"v1"}, Ports: []int32{9000}, Startup: "5s", RequiredEnv: []string{"DB"}, Logs: []string{"it's up"}},
		{Name: "shop/api:v2", Script: "echo bad build; exit 4"},
	}
	s := newStoryOf(t, setup)
	for name, container := range map[string]string{"good": "v1', env: [{name: DB, value: x}]", "unset": "v1'", "bad": "v2'", "absent": "v3'"} {
		s.do(applying(barePod(name, "restartPolicy: Never, containers: [{name: a, readinessProbe: {httpGet: {port: 9000}}, image: 'shop/api:"+container+"}]")))
	}
	s.run(minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("good")))
	assert.Equal(t, "it's up\n", s.logText("good", "a", false))
	assert.Equal(t, "fatal: DB is not set\n", s.logText("unset", "a", false))
	assert.Equal(t, "bad build\n", s.logText("bad", "a", false))
	assert.Regexp(t, "ImagePull", row(s.pod("absent")))

	setup.Images = []model.Image{{Name: "x", Startup: "soon"}}
	_, err := engine.NewCluster(setup)
	require.EqualError(t, err, `image "x": its startup, "soon", is not a length of time such as 5s`)
}

func TestAnInitContainerWaitsForAService(t *testing.T) {
	s := running(t, barePod("p", `initContainers: [{name: i, image: busybox, command: [sh, -c, "until nslookup db; do sleep 2; done"]}], `+nginx))
	assert.Equal(t, "0/1 Init:0/1 0", row(s.pod("p")))
	s.do(applying("{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 80}]}}"))
	s.run(15 * second)
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.Contains(t, s.logText("p", "i", false), "Name:\tdb.default.svc.cluster.local\nAddress: 10.")
}

func TestEachProbeOfAQuietClusterIsLoggedAndSeesTheFilesAsTheyAre(t *testing.T) {
	// The page goes in a step that is not kept: that of another probe.
	s := running(t, barePod("p", `containers: [{name: app, image: nginx, readinessProbe: {httpGet: {port: 80, path: /index.html}},
		livenessProbe: {initialDelaySeconds: 95, exec: {command: [rm, -f, /usr/share/nginx/html/index.html]}}}]`))
	s.run(100 * second)
	visits := regexp.MustCompile(`- - \[\d\d/\w+/\d{4}:09:(\d\d:\d\d) \+0000\] "GET /index.html HTTP/1.1" (\d+) \d+ "-" "kube-probe/1.34"\n`)
	var statuses []string
	var last time.Time
	for _, visit := range visits.FindAllStringSubmatch(s.logText("p", "app", false), -1) {
		at, err := time.Parse("04:05", visit[1])
		require.NoError(t, err)
		assert.True(t, statuses == nil || statuses[len(statuses)-1] == "404" || at.Sub(last) == 10*time.Second, visit[0])
		last, statuses = at, append(statuses, visit[2])
	}
	assert.Equal(t, 10, slices.Index(statuses, "404"), "the first probe after the page has gone")
	assert.Equal(t, []string{"200", "404"}, slices.Compact(statuses))
}
