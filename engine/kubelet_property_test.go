package engine_test

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// randomKubeletPod is a Pod that keeps its kubelet busy, and becomes Ready or ends once nothing is broken.
func randomKubeletPod(t *rapid.T, _ *engine.Cluster) model.Command {
	hook := pick(t, "hook", "sleep: {seconds: 4}", `exec: {command: [sleep, "7"]}`)
	// Only one Pod uses the host's network, as two would take each other's ports.
	name := pick(t, "name", "k", "l")
	network := fmt.Sprintf("hostNetwork: %t,", name == "k")
	spec := pick(t, "pod", "", network, "activeDeadlineSeconds: 25,", "restartPolicy: Never,", "terminationGracePeriodSeconds: 5,") +
		pick(t, "init", "", `initContainers: [{name: s, image: redis, restartPolicy: Always, lifecycle: {preStop: {sleep: {seconds: 2}}}},
			{name: i, image: "busybox:1.36", command: [sleep, "2"]}],`)
	container := pick(t, "container", "lifecycle: {postStart: {"+hook+"}},", "lifecycle: {preStop: {"+hook+"}},",
		`startupProbe: {tcpSocket: {port: 80}}, livenessProbe: {exec: {command: [sleep, "2"]}, timeoutSeconds: 3},`,
		"lifecycle: {preStop: {httpGet: {port: 80}}},", "envFrom: [{configMapRef: {name: settings, optional: true}}],")
	return applying(barePod(name, spec+`volumes: [{name: d, configMap: {name: settings, optional: true}}],
		containers: [{name: app, image: example.test/app, volumeMounts: [{name: d, mountPath: /d}], `+container+"}]"))
}

func randomConfigMap(t *rapid.T, _ *engine.Cluster) model.Command {
	return pick(t, "settings", applying(settings("one")), applying(settings("two")), model.Command{Delete: "configmap/settings"})
}

func nothingRunsOnceEnded(c *engine.Cluster, step *model.Step, _ uint64) bool {
	return step.Actor.Name != model.Kubelet || noPodChange(step, func(before, after *v1.Pod) bool {
		return !hasEnded(before) && hasEnded(after) &&
			slices.ContainsFunc(c.Sandbox(after).Containers, func(container model.Container) bool { return container.Running })
	})
}
