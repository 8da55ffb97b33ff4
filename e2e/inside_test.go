package e2e

import (
	"testing"
)

const shopPod = `k apply -f - <<'EOF'
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  volumes: [{name: shared, emptyDir: {}}]
  initContainers:
  - name: writer
    image: busybox:1.36
    restartPolicy: Always
    command: [sh, -c, "echo hello > /data/greeting; echo '<b>written</b>'; sleep 3600"]
    volumeMounts: [{name: shared, mountPath: /data}]
  containers:
  - name: web
    image: nginx:1.27
    envFrom: [{configMapRef: {name: settings}}]
    readinessProbe: {httpGet: {port: 80}, periodSeconds: 5}
    lifecycle: {preStop: {sleep: {seconds: 10}}}
EOF`

// advance runs the lab's clock, as Play would.
func (l *learner) advance(length string) {
	l.causing(func() {
		_, err := l.page.Evaluate(`(length) => fetch("/api" + location.pathname + "/advance", {method: "POST", body: JSON.stringify({for: length})})`, length)
		l.must(err)
	})
}

func TestAPodShowsItsInside(t *testing.T) {
	server := start(t)
	for locale, words := range map[string][]string{"en": {"configuration", "API still says Running"}, "zh": {"配置", "API 里仍然是 Running"}} {
		l := atTerminal(t, server, locale)
		l.enter(shopPod)
		l.sees(printed, "pod/shop created")
		l.advance("30s")
		l.inspect(".node .pod")
		l.sees("#diagnosis", words[0]+`.*configmap "settings" not found`)
		l.counts(`.start-up [data-state="stuck"]`, 1)
		l.click("#diagnosis [data-run]")
		l.sees(printed, `Reason: +CreateContainerConfigError`)

		l.awaitPrompt()
		l.enter("k create configmap settings")
		l.sees(printed, "configmap/settings created")
		l.advance("40s")
		l.counts("#diagnosis", 0)
		l.sees("#sandbox .pause", `10\.244\.`)
		l.sees(`#sandbox [data-container="web"]`, ":80.*✓")
		l.sees("#sandbox .volume", "shared.*writer:/data.*greeting")
		l.sees("#details-logs", "<b>written</b>")
		l.sees("#details-yaml .changed", "lastTransitionTime|ready: true")
		l.photograph("inside-" + locale)

		l.click(`#actions [data-command*='"crash"']`)
		l.sees("#sandbox .reported", words[1])
		l.advance("30s")
		l.causing(func() { l.click(`#actions [data-command*="delete"]`) })
		l.advance("2s")
		l.sees(`#sandbox .stopping [data-state="now"]`, "preStop")

		l.click(`#facts [data-select^="node/"]`)
		l.sees("#details-logs", "journalctl -u kubelet.*shop")
	}
}

func TestAShellAndALogFollowTheClock(t *testing.T) {
	l := inScenario(t, "init-and-sidecar")
	l.advance("1m")
	l.click(`[data-tab="terminal"]`)
	l.enter("kubectl exec -it journal -c app -- sh")
	l.sees(shownConsole, "/ #")
	l.causing(func() { l.enter("(sleep 5; echo from-$HOSTNAME >> /shared/log) & exit") })
	l.awaitPrompt()
	l.enter("kubectl logs -f journal -c shipper --tail=1")
	l.sees(printed, "09:00:58")
	l.advance("10s")
	l.sees(printed, "from-journal")
}

func TestANodeUnderPressureSaysWhatItEvicted(t *testing.T) {
	inBothLanguages(t, "delete-or-crash", func(l *learner, photograph func(string)) {
		node := l.inspect("#node-node-3")
		l.click("#more-actions summary")
		l.act(`"fill-memory"`)
		l.click("#more-actions summary")
		l.counts(node+" > header .afflicted", 1)
		l.advance("30s")
		l.sees(node+" .pod .note", "evicted|已被驱逐")
		l.sees("#details .alerts", "MemoryPressure")
		l.click("#details-logs summary")
		l.sees("#details-logs", "low on resource: memory")
		photograph("pressure")
		l.act(`"cure"`)
		l.advance("6m")
		l.counts("#details .alert, .afflicted", 0)
	})
}
