package engine_test

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// move makes up a command, which the cluster may well refuse.
type move func(d dice, c *engine.Cluster) model.Command

// theme is moves that have to do with each other. The first gives the others something to act on.
type theme []move

// A seed plays only a few themes, as moves drawn from all of them would seldom meet.
var (
	deployments  = theme{randomDeployment, randomDeployment, changing("Deployment"), changing("Deployment"), changing("Deployment"), deleting("Pod", "Pod", "Deployment", "ReplicaSet")}
	statefulSets = theme{
		randomStatefulSet, randomStatefulSet, changing("StatefulSet"), changing("StatefulSet"), changing("StatefulSet"), randomOutage, randomCure,
		deleting("Pod"), deleting("Pod", "StatefulSet", "ControllerRevision", "PersistentVolumeClaim"),
	}
	daemonSets = theme{randomDaemonSet, randomDaemonSet, changing("DaemonSet"), changing("DaemonSet"), randomNodeChange, deleting("Pod", "DaemonSet", "ControllerRevision")}
	batches    = theme{randomBatch, randomBatch, changing("Job", "CronJob"), deleting("Pod", "Pod", "Job", "CronJob")}
	owners     = theme{
		randomReplicaSet, changing("ReplicaSet"), randomLabel, deleting("Pod"),
		deleting("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ControllerRevision", "Job", "CronJob", "Node"),
	}
	barePods   = theme{randomPod, randomPod, randomConfigMap, randomExec, deleting("Pod")}
	placements = theme{randomPlacement, randomPlacement, randomPlacement, randomPlacement, randomSettings, randomNodeChange, randomLabel, deleting("Pod")}
	volumes    = theme{randomMount, randomMount, randomClaim, randomVolume, deleting("Pod"), deleting("PersistentVolumeClaim", "PersistentVolume", "VolumeAttachment", "Node")}
	services   = theme{randomService, randomService, randomEdge, randomTraffic, randomTraffic, deleting("Service", "Ingress", "NetworkPolicy", "EndpointSlice", "Endpoints")}
	scaling    = theme{randomAutoscaler, randomAutoscaler, randomLoad}
	drains     = theme{randomBudget, randomBudget, randomDrain, randomDrain, randomEviction, randomEviction, randomNodeChange}
	quotas     = theme{randomQuota, randomQuota, randomTenant, deleting("ResourceQuota", "LimitRange", "Namespace")}
	faults     = theme{randomFault, randomFault, randomFault, randomFault, randomOutage, randomStop, randomCure, randomCure, randomChaos}

	workloadThemes = []theme{deployments, deployments, statefulSets, daemonSets, batches, barePods, placements, volumes}
	themes         = slices.Concat(workloadThemes, []theme{owners, owners, services, services, scaling, drains, drains, quotas, faults, faults})
)

func randomThemes(d dice) []theme {
	chosen := []theme{pick(d, workloadThemes...)}
	for range pick(d, 0, 1, 2, 3, 3, 4, 8) {
		chosen = append(chosen, pick(d, themes...))
	}
	if !d.oneIn(3) {
		chosen = append(chosen, faults)
	}
	return chosen
}

var zones = []string{"zone-a", "zone-b", "zone-c"}

func randomSetup(d dice, seed uint64) model.Setup {
	setup := model.Setup{Seed: seed}
	for i := range pick(d, 1, 2, 3, 3, 3, 4, 4) {
		setup.Nodes = append(setup.Nodes, model.NodeSetup{Name: fmt.Sprint("node-", i+1), Zone: zones[i%len(zones)], CPU: d.rarely("2")})
	}
	return setup
}

// anyOf is a target of one of the kinds, if there is any.
func anyOf(d dice, c *engine.Cluster, kinds ...string) string {
	switch kinds[0] {
	case model.ComponentKind:
		return "component/" + pick(d, append(engine.ComponentNames(), model.APIServer, model.APIServer, model.APIServer)...)
	case model.ZoneKind:
		return "zone/" + pick(d, zones...)
	case model.Registry.Kind:
		return model.Registry.String()
	}
	byKind := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return len(c.List(kind, "")) == 0 })
	if len(byKind) == 0 {
		return strings.ToLower(kinds[0]) + "/absent"
	}
	return model.RefOf(pick(d, c.List(pick(d, byKind...), "")...)).String()
}

func patching(target, patch string) model.Command {
	return model.Command{Target: target, Patch: asJSON(patch)}
}

func deleting(kinds ...string) move {
	return func(d dice, c *engine.Cluster) model.Command {
		return model.Command{
			Delete: anyOf(d, c, kinds...), Cascade: pick(d, "", "", "foreground", "orphan"), GracePeriodSeconds: pick(d, nil, nil, nil, new(int64(0)), new(int64(5))),
		}
	}
}

func randomFault(d dice, c *engine.Cluster) model.Command {
	fault := pick(d, engine.Faults()...)
	return model.Command{Fault: fault.Name, Target: anyOf(d, c, fault.Target)}
}

func randomOutage(d dice, c *engine.Cluster) model.Command {
	return pick(d, model.Command{Fault: pick(d, "cut-off", "reboot", "power-off"), Target: anyOf(d, c, "Node")},
		pick(d, model.Command{Fault: "lose-zone", Target: anyOf(d, c, model.ZoneKind)}, model.Command{Fault: "stop", Target: apiServer}))
}

// randomStop prefers a component that has work to do.
func randomStop(d dice, c *engine.Cluster) model.Command {
	queued := c.Queued()
	busy := slices.DeleteFunc(engine.ComponentNames(), func(name string) bool { return queued[model.Actor{Name: name}] == 0 })
	if len(busy) == 0 {
		return model.Command{Fault: "stop", Target: anyOf(d, c, model.ComponentKind)}
	}
	return model.Command{Fault: "stop", Target: "component/" + pick(d, busy...)}
}

func randomCure(d dice, c *engine.Cluster) model.Command {
	if len(c.ActiveFaults()) == 0 || d.oneIn(4) {
		return model.Command{Cure: model.CureAll}
	}
	fault := pick(d, c.ActiveFaults()...)
	return model.Command{Cure: fault.Name, Target: fault.Target.String()}
}

func randomChaos(d dice, _ *engine.Cluster) model.Command {
	return model.Command{Chaos: &model.ChaosSettings{Off: d.oneIn(3), Every: pick(d, "20s", "2m")}}
}

func randomLoad(d dice, c *engine.Cluster) model.Command {
	return model.Command{Fault: "burn-cpu", Target: anyOf(d, c, "Pod")}
}

func randomLabel(d dice, c *engine.Cluster) model.Command {
	return patching(anyOf(d, c, "Pod"), pick(d, "{spec: {schedulingGates: null}}",
		"{metadata: {labels: {role: "+pick(d, "x", "z")+"}}}", "{metadata: {labels: {app: "+pick(d, "web", "bare", "debug", "agent")+"}}}"))
}

func randomExec(d dice, c *engine.Cluster) model.Command {
	line := pick(d, "kill 1", "sleep 30; echo late > /tmp/f", "curl -s localhost", "wget -qO- web", "tail /dev/zero", "cat")
	return model.Command{Target: anyOf(d, c, "Pod"), Exec: &model.Exec{Command: []string{"sh", "-c", line}, Stdin: true}}
}

func randomNodeChange(d dice, c *engine.Cluster) model.Command {
	switch node := anyOf(d, c, "Node"); d.IntN(6) {
	case 0:
		return applying(nodeIn(fmt.Sprint("node-", 1+d.IntN(5)), pick(d, zones...), 4))
	case 1:
		return model.Command{Target: node, Resize: map[string]string{"cpu": pick(d, "1", "8")}}
	default:
		return patching(node, pick(d, "{metadata: {labels: {disk: ssd}}}", "{metadata: {labels: {topology.kubernetes.io/zone: zone-a}}}",
			"{spec: {unschedulable: true}}", "{spec: {unschedulable: false}}", "{spec: {taints: null}}",
			"{spec: {taints: [{key: team, effect: "+pick(d, "NoSchedule", "NoExecute")+"}]}}"))
	}
}

func nodeIn(name, zone string, cpu int) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s: %s}}, status: {capacity: {cpu: "%d"}}}`, name, v1.LabelTopologyZone, zone, cpu)
}

// randomSettings leaves the filters on that the kubelet would repeat, as it would then fail Pods without end.
func randomSettings(d dice, _ *engine.Cluster) model.Command {
	return model.Command{Scheduler: &model.SchedulerSettings{
		Strategy: pick(d, "", model.MostAllocated), Gang: d.oneIn(2),
		Weights:  pick(d, nil, map[string]int{"NodeResourcesFit": 100}),
		Disabled: pick(d, nil, []string{"DefaultPreemption"}, []string{"PodTopologySpread", "InterPodAffinity"}),
	}}
}

func randomDrain(d dice, c *engine.Cluster) model.Command {
	return model.Command{Drain: anyOf(d, c, "Node"), Force: d.oneIn(2), DeleteEmptyDirData: true}
}

func randomEviction(d dice, c *engine.Cluster) model.Command {
	pod, _ := engine.ParseTarget(anyOf(d, c, "Pod")) // it is a Ref's String
	return evicting(pod)
}

// randomTraffic ends by itself, within a minute or so.
func randomTraffic(d dice, c *engine.Cluster) model.Command {
	rate, target := pick(d, 1, 30, 50_000), anyOf(d, c, "Service", "Ingress")
	return model.Command{Target: target, Traffic: &model.Traffic{
		Rate: rate, Count: rate * pick(d, 1, 60), Duration: pick(d, "", "300ms", "45s"), KeepAlive: strings.HasPrefix(target, "service/") && d.oneIn(2),
	}}
}
