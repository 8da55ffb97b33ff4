package engine_test

import (
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	soundImage   = "nginx:1.27"
	missingImage = "nginx:nope"
	// endingImage ends at once, unless it is given a command.
	endingImage = "busybox:1.36"
)

// randomPodSpec keeps a kubelet busy, and becomes Ready once nothing is broken.
func randomPodSpec(d dice, extraContainer string) string {
	hook := pick(d, "sleep: {seconds: 4}", `exec: {command: [sleep, "7"]}`)
	return d.rarely("terminationGracePeriodSeconds: 5,") + d.rarely("priorityClassName: low,", "priorityClassName: high,") +
		d.rarely(`initContainers: [{name: i, image: "busybox:1.36", command: [sleep, "2"]}],`,
			"initContainers: [{name: s, image: redis, restartPolicy: Always, lifecycle: {preStop: {sleep: {seconds: 2}}}}],") +
		d.rarely("volumes: [{name: d, configMap: {name: settings, optional: true}}],") +
		fmt.Sprintf("containers: [{name: web, image: %q, ", pick(d, soundImage, soundImage, "example.test/app")) + extraContainer +
		d.rarely(readinessProbe, readinessProbe+"livenessProbe: {httpGet: {port: 80}},",
			`startupProbe: {tcpSocket: {port: 80}}, livenessProbe: {exec: {command: [sleep, "2"]}, timeoutSeconds: 3},`) +
		d.rarely("lifecycle: {postStart: {"+hook+"}},", "lifecycle: {preStop: {"+hook+"}},", "lifecycle: {preStop: {httpGet: {port: 80}}},") +
		d.rarely("envFrom: [{configMapRef: {name: settings, optional: true}}],") + "}]"
}

// randomRule is one that may leave a Pod without a node.
func randomRule(d dice, selector string) string {
	term := fmt.Sprintf("topologyKey: %s, labelSelector: {matchLabels: {%s}}", pick(d, v1.LabelHostname, v1.LabelTopologyZone), selector)
	return pick(d, "nodeSelector: {disk: ssd},",
		"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term+"}]}},",
		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term+"}]}},",
		"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+term+"}],")
}

func workloadOf(kind, name, spec, podSpec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s selector: {matchLabels: {app: %[2]s}},
		template: {metadata: {labels: {app: %[2]s}}, spec: {%[4]s}}}}`, kind, name, spec, podSpec)
}

func withClasses(manifest string) model.Command {
	if strings.Contains(manifest, "priorityClassName") {
		return applying(priorityClass("low", -10), priorityClass("high", 10), manifest)
	}
	return applying(manifest)
}

func randomReplicated(d dice, kind, name, spec string) string {
	spec += fmt.Sprintf("replicas: %d,", d.IntN(6)) + d.rarely("minReadySeconds: 7,")
	return workloadOf(kind, name, spec, d.rarely(randomRule(d, "app: "+name))+randomPodSpec(d, pick(d, "", sized, sized, "resources: {requests: {cpu: 1}},")))
}

func randomDeployment(d dice, _ *engine.Cluster) model.Command {
	strategy := pick(d, "", "", "strategy: {type: Recreate},", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}},",
		"strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}},", "strategy: {rollingUpdate: {maxSurge: 50%, maxUnavailable: 50%}},")
	return withClasses(randomReplicated(d, "Deployment", pick(d, "web", "web", "api"), strategy+d.rarely("revisionHistoryLimit: 0,", "progressDeadlineSeconds: 30,")))
}

func randomReplicaSet(d dice, _ *engine.Cluster) model.Command {
	return withClasses(randomReplicated(d, "ReplicaSet", "bare", ""))
}

// ledger is a Pod that notes its name and UID on its disk, prints all that is there, and only then becomes Ready.
const ledger = `containers: [{name: ledger, image: "busybox:1.36", volumeMounts: [{name: data, mountPath: /data}],
	env: [{name: ID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}], startupProbe: {exec: {command: [sh, -c, "grep -q $ID /data/starts"]}, periodSeconds: 2},
	command: [sh, -c, "trap 'exit 0' TERM; echo $(hostname) $ID >> /data/starts; cat /data/starts; while true; do sleep 3600 & wait; done"]}]`

func randomStatefulSet(d dice, _ *engine.Cluster) model.Command {
	spec := "serviceName: web," + pick(d, "", "podManagementPolicy: Parallel,") + d.rarely("ordinals: {start: 1},")
	if d.oneIn(2) {
		return withClasses(randomReplicated(d, "StatefulSet", "db", spec+d.rarely("updateStrategy: {type: OnDelete},")))
	}
	spec += dataClaim + d.rarely("persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete},")
	return applying(workloadOf("StatefulSet", "ledger", fmt.Sprintf("replicas: %d, %s", 1+d.IntN(3), spec), ledger))
}

func randomDaemonSet(d dice, _ *engine.Cluster) model.Command {
	strategy := pick(d, "", "", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}},", "updateStrategy: {rollingUpdate: {maxUnavailable: 2}},")
	return withClasses(workloadOf("DaemonSet", "agent", strategy+d.rarely("minReadySeconds: 7,"), d.rarely("nodeSelector: {disk: ssd},")+randomPodSpec(d, "")))
}

func randomBatch(d dice, _ *engine.Cluster) model.Command {
	script := pick(d, "true", "sleep 30", "sleep 2; exit 1", "sleep 3; exit $((RANDOM % 2))")
	if d.oneIn(2) {
		return applying(cronJobOf(pick(d, "* * * * *", "*/2 * * * *"),
			"concurrencyPolicy: "+pick(d, "Allow,", "Forbid,", "Replace,")+d.rarely("startingDeadlineSeconds: 15,", "successfulJobsHistoryLimit: 0,"), script))
	}
	spec := pick(d, "", "completions: 4,", "completions: 3, completionMode: Indexed,", "completions: 3, completionMode: Indexed, backoffLimitPerIndex: 1,") +
		d.rarely("podReplacementPolicy: Failed,", "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]},") +
		d.rarely("activeDeadlineSeconds: 20,") + d.rarely("ttlSecondsAfterFinished: 30,", "ttlSecondsAfterFinished: 0,")
	return applying(jobOf("parallelism: 2, backoffLimit: 2, "+spec, pick(d, "Never", "Never", "OnFailure"), script))
}

// changing patches a workload as kubectl scale, set image, rollout and the like do.
func changing(kinds ...string) move {
	return func(d dice, c *engine.Cluster) model.Command {
		target := anyOf(d, c, kinds...)
		scale := fmt.Sprintf("replicas: %d", d.IntN(7))
		rollOut := fmt.Sprintf("template: {metadata: {annotations: {round: '%d'}}}", d.IntN(3))
		if !strings.HasSuffix(target, "/ledger") && !d.oneIn(3) {
			rollOut = fmt.Sprintf("template: {spec: {containers: [{name: web, image: %q}]}}", pick(d, soundImage, "nginx:1.28", "nginx:1.28", missingImage, endingImage))
		}
		suspend := fmt.Sprintf("suspend: %t", d.oneIn(2))
		kind, _, _ := strings.Cut(target, "/")
		return patching(target, "{spec: {"+pick(d, map[string][]string{
			"deployment":  {scale, scale, rollOut, rollOut, rollOut, scale + ", " + rollOut, fmt.Sprintf("paused: %t", d.oneIn(2))},
			"replicaset":  {scale},
			"statefulset": {scale, scale, rollOut, rollOut, fmt.Sprintf("updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: %d}}", d.IntN(3))},
			"daemonset":   {rollOut},
			"job":         {suspend, suspend, fmt.Sprintf("parallelism: %d", d.IntN(4))},
			"cronjob":     {suspend},
		}[kind]...)+"}}")
	}
}

func randomPod(d dice, _ *engine.Cluster) model.Command {
	// Only one Pod uses the host's network, as two would take each other's ports.
	name := pick(d, "p", "q", "r")
	return withClasses(barePod(name, pick(d,
		d.rarely("nodeName: node-2,")+pick(d, "", "restartPolicy: Never,", "restartPolicy: OnFailure,", "activeDeadlineSeconds: 25,")+randomPodSpec(d, ""),
		fmt.Sprintf("hostNetwork: %t,", name == "p")+randomPodSpec(d, ""),
		pick(d, `restartPolicy: Never, containers: [{name: a, image: busybox, command: [sleep, "20"]}]`,
			`volumes: [{name: v}], containers: [
				{name: a, image: busybox, volumeMounts: [{name: v, mountPath: /v}],
					command: [sh, -c, "trap 'exit 0' TERM; while true; do echo $RANDOM $(date) >> /v/log; sleep 20 & wait; done"]},
				{name: b, image: busybox, volumeMounts: [{name: v, mountPath: /v}], command: [sh, -c, "tail -F /v/log | grep 1"]}]`,
			`containers: [{name: a, image: kubestep/app, env: [{name: WRITES_PER_SECOND, value: "3"}], resources: {limits: {memory: 64Mi}},
				livenessProbe: {exec: {command: [wget, -qO-, "localhost:8080/healthz"]}}}]`))))
}

func randomConfigMap(d dice, _ *engine.Cluster) model.Command {
	return pick(d, applying(settings("one")), applying(settings("two")), model.Command{Delete: "configmap/settings"})
}

// randomPlacement is a Pod that is hard to place.
func randomPlacement(d dice, _ *engine.Cluster) model.Command {
	rule := randomRule(d, "role: "+pick(d, "x", "z"))
	rules := pick(d, "", "", "schedulingGates: [{name: wait}],", rule, rule, rule, rule) + pick(d, "", "priorityClassName: low,", "priorityClassName: high,")
	return withClasses(strings.NewReplacer(
		"role: any", "role: "+pick(d, "x", "z")+d.rarely(`, gang: g, gang-size: "2"`),
		"name: app,", "name: app,"+d.rarely("ports: [{containerPort: 80, hostPort: 8000}],"),
	).Replace(asking(pick(d, "a", "b", "c", "d", "e", "f", "g", "h"), pick(d, "100m", "2", "3", "4"), rules)))
}

func randomMount(d dice, c *engine.Cluster) model.Command {
	name, claim, place := pick(d, "s1", "s2", "s3"), pick(d, "a", "b"), d.rarely("nodeName: node-1,", "nodeName: node-2,")
	if d.oneIn(5) {
		return applying(strings.Replace(mounting(name, claim, place), "persistentVolumeClaim: {claimName: "+claim+"}",
			"ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}", 1))
	}
	if _, exists := c.Get(model.Ref{Kind: "PersistentVolumeClaim", Namespace: "default", Name: claim}); !exists {
		return applying(claimNamed(claim, ""), mounting(name, claim, place))
	}
	return applying(mounting(name, claim, place))
}

func randomClaim(d dice, c *engine.Cluster) model.Command {
	if d.oneIn(4) {
		return patching(anyOf(d, c, "PersistentVolumeClaim"), "{spec: {resources: {requests: {storage: 2Gi}}}}")
	}
	return applying(classNamed("now", ownDriver+", allowVolumeExpansion: true"),
		withMode(pick(d, "ReadWriteOnce", "ReadWriteOncePod"), claimNamed(pick(d, "a", "b"), pick(d, "", "storageClassName: now", classless, "volumeName: v"))))
}

func randomVolume(d dice, _ *engine.Cluster) model.Command {
	name := pick(d, "v", "w")
	disk := "csi: {driver: x.io, volumeHandle: " + name + "}"
	return applying(volumeNamed(name, "1Gi", pick(d, "", "storageClassName: standard,")+pick(d, onHost+", persistentVolumeReclaimPolicy: Recycle", disk, inZoneA+", "+disk)))
}

// anyApp is the label of some workload's Pods.
func anyApp(d dice, c *engine.Cluster) string {
	apps := []string{"web"}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		for _, workload := range c.List(kind, "default") {
			apps = append(apps, workload.GetName(), workload.GetName())
		}
	}
	return pick(d, apps...)
}

func randomService(d dice, c *engine.Cluster) model.Command {
	kind := pick(d, "", "", "clusterIP: None, ", "type: NodePort, ", "type: LoadBalancer, ", "type: LoadBalancer, externalTrafficPolicy: Local, ", "sessionAffinity: ClientIP, ")
	return applying(strings.NewReplacer("app: web", "app: "+anyApp(d, c), "name: web", "name: "+pick(d, "web", "web", "api")).
		Replace(serviceOfWeb(kind + pick(d, port80, port80, port80, toApp, "ports: [{port: 80, targetPort: http}]"))))
}

func randomEdge(d dice, _ *engine.Cluster) model.Command {
	return applying(pick(d, ingressOf("{http: {paths: ["+pathTo("/", "Prefix", "web")+"]}}"), policyOf(pick(d, "podSelector: {}", "podSelector: {}, policyTypes: [Egress]"))))
}

func randomAutoscaler(d dice, c *engine.Cluster) model.Command {
	kind, name := "Deployment", "web"
	if target, _ := engine.ParseTarget(anyOf(d, c, "Deployment", "StatefulSet")); target.Name != "absent" {
		kind, name = target.Kind, target.Name
	}
	behavior := pick(d, "", "behavior: {scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 40}]}},")
	return applying(strings.Replace(autoscalerOf(kind, pick(d, 1, 3), 5, behavior), kind+", name: web", kind+", name: "+name, 1))
}

func randomBudget(d dice, c *engine.Cluster) model.Command {
	app := anyApp(d, c)
	return applying(strings.NewReplacer("app: web", "app: "+app,
		"minAvailable: 0", pick(d, "minAvailable: 1", "minAvailable: 2", "minAvailable: 50%", "maxUnavailable: 1", "maxUnavailable: 0")).Replace(webBudget(app, 0)))
}

func randomQuota(d dice, _ *engine.Cluster) model.Command {
	if d.oneIn(4) {
		return applying("{apiVersion: v1, kind: LimitRange, metadata: {name: usual}, spec: {limits: [{type: Container, defaultRequest: {memory: 32Mi}}]}}")
	}
	return applying(fmt.Sprintf(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: share}, spec: {hard: {pods: "%d", %s}}}`,
		1+d.IntN(7), d.rarely("requests.cpu: 2", "persistentvolumeclaims: 1", "count/replicasets.apps: 2", "count/jobs.batch: 1")))
}

// randomTenant is a workload in a namespace of its own.
func randomTenant(d dice, c *engine.Cluster) model.Command {
	command := applying("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	for _, object := range pick(d, randomDeployment, randomStatefulSet, randomDaemonSet, randomBatch, randomMount, randomService)(d, c).Apply {
		if text := string(object); !strings.Contains(text, `"kind":"PriorityClass"`) {
			object = []byte(strings.Replace(text, `"metadata":{`, `"metadata":{"namespace":"shop",`, 1))
		}
		command.Apply = append(command.Apply, object)
	}
	return command
}
