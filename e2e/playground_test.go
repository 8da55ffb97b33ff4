package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewcomerFollowsTheRelay(t *testing.T) {
	l := visit(t, start(t).url)
	l.counts(".node", 3)
	l.sees("#say", "Deployment web is about to be created, with 3 × nginx:1.27")
	step := func(sentence string) {
		l.press("Step")
		l.sees("#say", sentence)
	}
	step("^You")
	step("^Deployment controller")
	step("^ReplicaSet controller")
	l.counts("#scheduler .pod", 3)
	step("^Scheduler Filter")
	l.counts(".decision .total", 0)
	step("^Scheduler Score")
	l.sees(".decision", "NodeResourcesFit ×1909090 PodTopologySpread ×2200200200")
	step("^Scheduler Reserve")
	l.counts(".node .reserved", 1)
	step("^Scheduler Bind")
	l.sees("#api", "nodeName: node-")
	l.counts(".node .pod", 1)
	l.press("Back")
	l.counts(".node .pod", 0)
	for _, stage := range []string{"sandbox", "pulls", "starts", "readiness probe", "Ready"} {
		l.stepUntil("^kubelet on node.*" + stage)
	}
	l.settle()
	l.counts(readyPods, 3)
}

func TestTheClockPlaysPausesAndSkips(t *testing.T) {
	l := visit(t, start(t).url)
	l.press("Skip wait")
	l.sees("#say", "has arrived")
	l.press("Play")
	l.sees("#say", "readiness probe")
	_, err := l.page.Locator("#speed").SelectOption(playwright.SelectOptionValues{Labels: &[]string{"600×"}})
	require.NoError(t, err)
	l.sees("#clock", `^(0[5-9]|[1-5]\d):`)
	l.click("#play")
	l.sees("#play", "Play")
	l.counts(readyPods, 3)

	l.causing(func() { l.fill("#scrubber", "2000") })
	l.sees("#clock", "00:02")
	l.counts(`.pod:has-text("ContainerCreating")`, 3)
	l.click("#say")
	l.causing(func() { l.must(l.page.Keyboard().Press("ArrowRight")) })
	l.sees("#say", "has arrived")
}

func TestBreakingPods(t *testing.T) {
	l := inScenario(t, "delete-or-crash")

	deleted := l.inspect("#node-node-1 .pod")
	l.press("Delete it")
	l.sees(deleted, "Terminating")
	l.sees("#step", "kubectl delete pod/web-")
	l.settle()
	l.counts(deleted, 0)
	l.counts(readyPods, 3)

	crashed := l.inspect("#node-node-2 .pod")
	l.press("Crash it once")
	l.sees(crashed, "Running 1/1.*really: not running")
	l.settle()
	l.sees(crashed+" .restarts", "^ ?1$")
	l.press("Keep crashing it")
	l.stepUntil("CrashLoopBackOff")
	l.sees(crashed, `CrashLoopBackOff.*restart in\d+ s`)

	unready := l.inspect("#node-node-3 .pod")
	l.press("Fail readiness")
	l.stepUntil("not Ready: Running")
	l.sees(unready, "Running 0/1")

	l.counts("#faults .fault", 2)
	l.press("Cure all")
	l.settle()
	l.counts(readyPods, 3)
	l.counts(unready+" .restarts", 0)
}

func TestANodeDiesAndComesBack(t *testing.T) {
	l := inScenario(t, "node-dies")
	l.sees(".guide", "power it off")
	node := l.inspect("#node-node-3")
	l.press("Power off")
	l.sees(node, `Ready.*NotReady in\d\d s`)
	l.press("Step")
	l.sees(node+" > header", "NotReady")
	l.sees("#clock", "01:10")
	l.stepUntil("countdown")
	l.sees(node, "evicted in300 s")
	l.press("Skip wait")
	l.sees("#clock", "06:10")
	l.settle()
	l.counts(node+` .pod:has-text("Terminating")`, 2)
	l.counts(readyPods, 6)

	l.press("Power on")
	l.settle()
	l.counts(node+" .pod", 0)
	l.counts(`.node > header .badge[data-tone="good"]`, 3)
}

func TestScalingAndRollingOut(t *testing.T) {
	l := inScenario(t, "delete-or-crash")
	l.causing(func() { l.click(`[aria-label="One replica fewer"]`) })
	l.sees("#step", "kubectl scale deployment/web --replicas=2")
	l.settle()
	l.counts(".node .pod", 2)

	l.inspect(".workload")
	l.press("nginx:1.28")
	l.sees("#step", `kubectl set image deployment/web nginx=nginx:1\.28`)
	l.settle()
	l.counts(readyPods+`:has-text("nginx:1.28")`, 2)

	l.fill("#image-nginx", "nginx:9.99")
	l.press("Roll out")
	l.stepUntil("The registry has no nginx:9.99")
	l.causing(func() { l.click(".workload .timer") })
	l.sees("#say", "ProgressDeadlineExceeded")
	l.counts(readyPods, 2)
	l.counts(`.pod:has(.badge[data-tone="bad"])`, 1)

	l.leaving(func() { l.click("#start-over") })
	l.sees("#clock", "00:20")
	l.counts(readyPods+`:has-text("nginx:1.27")`, 3)
}

const ownYAML = `apiVersion: v1
kind: Node
metadata: {name: mine}
---
apiVersion: v1
kind: Pod
metadata: {name: solo}
spec:
  nodeSelector: {kubernetes.io/hostname: mine}
  containers:
  - {name: app, image: nginx, ports: [{containerPort: 80}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: pair}
spec:
  replicas: 2
  selector: {matchLabels: {app: pair}}
  template:
    metadata: {labels: {app: pair}}
    spec: {containers: [{name: app, image: redis}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: pair}}
`

func TestApplyingOwnYAML(t *testing.T) {
	l := inScenario(t, "empty")
	l.click("#add")
	for cause, text := range map[string]string{
		"Line 9.*never closed":                 strings.Replace(ownYAML, "  nodeSelector", "  'nodeSelector", 1),
		"Line 11.*must be between 1 and 65535": strings.Replace(ownYAML, "80", "80800", 1),
	} {
		l.fill("#yaml", text)
		l.click("#apply")
		l.sees("#results", cause)
		l.counts(".node", 3)
	}
	l.fill("#yaml", ownYAML)
	l.press("Apply")
	l.sees("#results", `(?s)node/mine created\s+pod/solo created.*Role objects are stored, but not simulated`)
	l.settle()
	l.sees("#node-mine", "solo ?Running 1/1")
	l.counts(readyPods, 3)

	l.open(l.page.URL())
	l.click("#add")
	l.edits(ownYAML)
}

func TestSharingReloadingAndRestarting(t *testing.T) {
	server := start(t)
	teacher := visit(t, server.url)
	teacher.pick("node-dies")
	teacher.inspect("#node-node-1")
	teacher.press("Power off")
	teacher.stepUntil("Score")
	moment := teacher.picture()

	teacher.click("#share")
	teacher.sees("#loopback:visible", "this computer only.*ADDR=0.0.0.0:8080")
	addresses := []string{teacher.page.URL()}
	for _, field := range []string{"#link-short", "#link-long"} {
		link, err := teacher.page.Locator(field).InputValue()
		require.NoError(t, err)
		addresses = append(addresses, link)
	}
	for _, address := range addresses {
		guest := visit(t, address)
		assert.Equal(t, moment, guest.picture())
		assert.NotEqual(t, teacher.page.URL(), guest.page.URL())
		guest.press("Cure all")
	}

	teacher.open(server.url)
	assert.Equal(t, moment, teacher.picture())
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		teacher.press("Step")
		moment = teacher.picture()
		teacher.causing(func() { server.restart(signal) })
		assert.Equal(t, moment, teacher.picture())
	}

	unlucky := newLearner(t, playwright.BrowserNewContextOptions{Locale: new("zh-CN")})
	unlucky.goTo(addresses[2][:len(addresses[2])-30])
	unlucky.sees("#door-problem", "链接不完整")
	unlucky.leaving(func() { unlucky.click("#door-fresh") })
	unlucky.counts(".node", 3)
}

func TestChinese(t *testing.T) {
	l := visit(t, start(t).url)
	l.stepUntil("ReplicaSet controller")
	l.click("#language")
	l.sees("#say", "ReplicaSet 控制器.*于是创建 3 个 Pod")
	l.open(l.page.URL())
	l.press("单步")
	l.sees("#say", "调度器 过滤")
	assert.NotRegexp(t, `\b(the|and|of|is)\b`, l.text(".lab"))
}
