package terminal_test

import (
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/terminal"
)

// plays runs commands in turn, each with a pattern for what it prints.
func (y *typist) plays(script [][2]string) {
	y.t.Helper()
	for _, line := range script {
		assert.Regexp(y.t, line[1], y.says(line[0]), line[0])
	}
}

func TestLookingAtTheCluster(t *testing.T) {
	t.Parallel()
	newTypist(t).withWeb().plays([][2]string{
		{`pod=$(k get pods -o jsonpath='{.items[0].metadata.name}')`, `^$`},
		{`k get pod $pod -n default -o wide`, `NAME +READY +STATUS +RESTARTS +AGE +IP +NODE +NOMINATED NODE +READINESS GATES\nweb-\S+ +1/1 +Running +0 +60s +10\.244\.\S+ +node-\d +<none> +<none>\n`},
		{`k get pod $pod -o jsonpath='{.status.conditions[?(@.type=="PodScheduled")]}'`, `"status":"True","type":"PodScheduled"`},
		{`k get pod $pod -o jsonpath='{range .status.containerStatuses[*]}{.name}{" ready="}{.ready}{" waiting="}{.state.waiting.reason}{"\n"}{end}'`, `^web ready=true waiting=\n$`},
		{`k get events --field-selector involvedObject.name=$pod --sort-by=.metadata.creationTimestamp`, `(?s)LAST SEEN.*\n60s +Normal +Scheduled.*Started container web\n$`},
		{`k describe node node-1`, `(?s)Lease:\n +HolderIdentity: +node-1.*Non-terminated Pods: +\(1 in total\).*Allocated resources`},
		{`k describe deployment/web`, `(?s)3 desired \| 3 updated.*NewReplicaSet: +web-\w+ \(3/3 replicas created\).*ScalingReplicaSet`},
		{`k describe rs`, `Pods Status: +3 Running / 0 Waiting`},
		{`k get --raw /api/v1/nodes/node-1/proxy/healthz`, `^ok$`},
		{`k get rs --show-labels`, `app=web,pod-template-hash=`},
		{`k get all -o name | grep -oE '^[a-z.]+' | uniq`, `^pod\nservice\ndeployment.apps\nreplicaset.apps\n$`},
		{`k get pods -A -l app=web --chunk-size=2 --no-headers | wc -l`, `^3\n$`},
		{`k get pod $pod -o yaml | grep phase`, `phase: Running`},
		{`k get sts,ds,job,cronjob,pvc,pdb,hpa`, `^No resources found in default namespace.\n$`},
		{`k explain deploy.spec.strategy --recursive`, `(?s)FIELD: strategy <DeploymentStrategy>.*maxSurge\t<IntOrString>`},
		{`k api-resources --api-group=apps`, `deployments +deploy +apps/v1 +true +Deployment`},
		{`k auth can-i delete pods; k cluster-info | head -1; k version`, `(?s)^yes\nKubernetes control plane is running.*Server Version: v1\.34`},
		{`k get --help | head -1`, `Display one or many resources`},
	})
}

func TestAgesAreSimulatedOnes(t *testing.T) {
	t.Parallel()
	y := newTypist(t).withWeb()
	y.advance(20 * model.Minute)
	y.plays([][2]string{
		{`k get deploy`, `web +3/3 +3 +3 +21m\n`},
		{`k describe deploy web`, `ScalingReplicaSet +21m +deployment-controller`},
		{`k events --for deploy/web`, `\n21m +Normal +ScalingReplicaSet`},
		{`k get deploy web -o jsonpath={.metadata.creationTimestamp}`, `^2026-01-01T09:00:00Z$`},
	})
}

func TestChangingTheCluster(t *testing.T) {
	t.Parallel()
	y := newTypist(t).withWeb()
	y.plays([][2]string{
		{`k apply -f web.yaml`, `^deployment.apps/web unchanged\n$`},
		{`k run p --image=nginx --port=80 --dry-run=client -o yaml > p.yaml && k create -f ./p.yaml`, `^pod/p created\n$`},
		{`k expose pod p && k get svc p`, `(?s)service/p exposed.*ClusterIP +10\.96\.`},
		{`k label pod p tier=a && k label pod p tier=b --overwrite && k annotate pod p a=b && k get pod p -L tier`, `labeled\n.*labeled\n.*annotated\n.*TIER\np .* b\n`},
		{`k get pod p -o yaml | k replace -f -`, `^pod/p replaced\n$`},
		{`k scale deployment web --replicas=4 && k autoscale deploy web --max=5`, `web scaled\n.*web autoscaled\n`},
		{`k patch deploy web --type=json -p '[{"op":"add","path":"/spec/minReadySeconds","value":1}]'`, `web patched\n`},
		{`echo 'spec: {minReadySeconds: 1}' > patch.yaml; k patch deploy web --patch-file patch.yaml`, `patched \(no change\)`},
		{`k create configmap c --from-file=key=patch.yaml --from-literal=a=b; k get cm c -o jsonpath={.data}`, `"a":"b","key":"spec`},
		{`k create secret generic s --from-literal=p=hunter2; k get secret s -o jsonpath={.data.p} | base64 -d`, `hunter2$`},
		{`k taint node node-1 a=b:NoSchedule; k taint node node-1 a-; k cordon node-2; k get no node-2; k uncordon node-2`, `(?s)tainted.*untainted.*SchedulingDisabled.*uncordoned`},
		{`k apply --server-side -f web.yaml --force-conflicts --dry-run=server`, `serverside-applied \(server dry run\)`},
		{`k set image deployment/web web=nginx:1.28 --record 2>/dev/null`, `web image updated`},
	})
	assert.Contains(t, y.saysOnceTimePasses("k rollout status deployment/web"), `deployment "web" successfully rolled out`)
	y.plays([][2]string{
		{`k rollout history deployment/web`, `1 +<none>\n2 +kubectl set image deployment/web web=nginx:1.28`},
		{`k rollout undo deployment/web; k get deploy web -o wide`, `(?s)rolled back.*nginx:1\.27`},
		{`k rollout restart deploy web; k rollout pause deploy web; k rollout resume deploy web`, `(?s)restarted.*paused.*resumed`},
		{`k delete pod p --grace-period=0 --force`, `(?s)^Warning: Immediate deletion.*pod "p" force deleted`},
		{`k delete node node-3`, `node "node-3" deleted`},
	})
	assert.Contains(t, y.saysOnceTimePasses("k delete deployment web --cascade=orphan"), `deployment.apps "web" deleted`)
	assert.Contains(t, y.says("k get rs -o name"), "replicaset.apps/web-")
}

func TestCommandsThatWaitForTheCluster(t *testing.T) {
	t.Parallel()
	y := newTypist(t).withWeb()
	y.says("k run p --image=nginx")
	assert.Equal(t, "pod/p condition met\n", y.saysOnceTimePasses("k wait --for=condition=Ready pod/p --timeout=5m"))
	assert.Contains(t, y.saysOnceTimePasses("k delete pod p"), `pod "p" deleted`)
	assert.Contains(t, y.saysOnceTimePasses("k drain node-1 --ignore-daemonsets --delete-emptydir-data --force"), "node/node-1 drained")
	assert.NotContains(t, y.says("k get pods -o wide"), "node-1")
}

func TestAWatchRunsBesideTheWorkUntilTimeGoesBack(t *testing.T) {
	t.Parallel()
	y := newTypist(t)
	watcher := y.anotherTab()
	watcher.begin("k get pods -w | grep -v Pending")
	watcher.await(terminal.Waiting)
	y.says("k run p --image=nginx")
	y.advance(model.Minute)
	watcher.awaitText("1/1")
	assert.Regexp(t, `(?s)p +0/1 +ContainerCreating +0 +0s\n.*p +1/1 +Running +0 +\ds\n`, watcher.printed.String())
	y.inLab(func(l *lab.Lab) { l.Seek(model.EndOf(model.Second)) })
	printed, _ := watcher.finish()
	assert.Contains(t, printed, "gone back in time")
}

func TestInterruptEndsAWaitingKubectl(t *testing.T) {
	t.Parallel()
	y := newTypist(t)
	y.begin("k apply -f web.yaml && k rollout status deploy/web; echo after")
	y.await(terminal.Waiting)
	y.Interrupt()
	printed, code := y.finish()
	assert.Equal(t, 130, code)
	assert.NotContains(t, printed, "after")
}

func TestSwitchingNamespace(t *testing.T) {
	t.Parallel()
	y := newTypist(t)
	y.plays([][2]string{
		{`k create ns shop; k config set-context --current --namespace=shop`, `Context "kubestep" modified`},
		{`k apply -f web.yaml; k get deploy -A`, `\nshop +web`},
		{`k config view --minify | grep namespace; k config get-contexts`, `(?s)namespace: shop.*\* +kubestep`},
		{`k get deploy -n default`, `No resources found in default namespace`},
	})
	y.fails(`k config set-context --current --namespace='a"b'`, "no namespace can have that name")
	assert.Equal(t, "shop", y.Namespace())
}

func TestEditIsKubectlsOwn(t *testing.T) {
	t.Parallel()
	y := newTypist(t).withWeb()
	change := func(from, to string) string {
		text := y.await(terminal.Edit).Text
		require.Contains(t, text, from)
		y.Edited(new(strings.Replace(text, from, to, 1)))
		return text
	}
	y.begin("k edit deploy web")
	change("\n  replicas: 3", "\n  replicas: -1")
	assert.Contains(t, change("replicas: -1\n", "replicas: 5\n"), "# * spec.replicas: Invalid value: -1")
	printed, _ := y.finish()
	assert.Contains(t, printed, "deployment.apps/web edited")
	assert.Equal(t, "5", y.says("k get deploy web -o jsonpath={.spec.replicas}"))

	y.begin("k edit deploy web")
	change("\n  replicas: 5", "\n  replicas: -2")
	y.await(terminal.Edit)
	y.Edited(nil)
	printed, code := y.finish()
	assert.Equal(t, 1, code)
	copied := regexp.MustCompile(`stored to "(.*)"`).FindStringSubmatch(printed)
	require.NotNil(t, copied, printed)
	assert.Contains(t, y.says("cat "+copied[1]), "replicas: -2", "the refused edit is a file of the lab")
}

func BenchmarkGetPodsAlone(b *testing.B) {
	y := newTypist(b).withWeb()
	for b.Loop() {
		y.says("kubectl get pods")
		// A person leaves time for the next process to be started.
		b.StopTimer()
		y.says("sleep 0.3")
		b.StartTimer()
	}
}

func BenchmarkGetPodsThirtyAtOnce(b *testing.B) {
	tabs := []*typist{newTypist(b).withWeb()}
	for len(tabs) < 30 {
		tabs = append(tabs, tabs[0].anotherTab())
	}
	for b.Loop() {
		var typing sync.WaitGroup
		for _, tab := range tabs {
			typing.Go(func() { tab.says("kubectl get pods") })
		}
		typing.Wait()
	}
}
