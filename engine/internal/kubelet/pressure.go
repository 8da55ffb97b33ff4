package kubelet

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/kubectl/pkg/util/qos"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	pressurePeriod = 10 * model.Second
	// reclaimPeriod is how soon the kubelet looks again while it is evicting.
	reclaimPeriod = model.Second
	// pressureMemory is how long a condition outlasts the shortage, so that it does not flap.
	pressureMemory = 5 * model.Minute

	memoryThreshold      = 100 << 20
	diskThresholdPercent = 15
)

// shortage is a resource of which the machine has less than its threshold for eviction.
type shortage struct {
	name                 v1.ResourceName
	threshold, available int64
}

// pressureState holds the times until which a machine's conditions last.
type pressureState struct {
	pressed
	memoryUntil, diskUntil model.Time
}

type filling struct {
	at    model.Time
	cause sim.Cause
}

var (
	pressures = sim.NewTable[pressureState]()
	// fillings holds the last filling or emptying of each resource of a machine.
	fillings = sim.NewTable[filling]()
)

// pressed says which of a machine's resources its kubelet holds to be short.
type pressed struct{ Memory, Disk bool }

func pressureOn(w *sim.World, host string) pressed { return pressures.At(w, host).pressed }

// Fill has something outside all Pods take up all but the given bytes of a machine's memory or ephemeral storage.
// It takes as much as is free now, and keeps that when Pods come and go.
func Fill(w *sim.World, host string, name v1.ResourceName, left int64) {
	setBallast(w, host, name, max(availableOn(w, host, machine.HostUsage(w, host), name)-left, 0))
}

// Empty undoes Fill.
func Empty(w *sim.World, host string, name v1.ResourceName) { setBallast(w, host, name, 0) }

func setBallast(w *sim.World, host string, name v1.ResourceName, amount int64) {
	ballast := machine.HostNamed(w, host).Ballast
	if name == v1.ResourceMemory {
		ballast.Memory = amount
	} else {
		ballast.Disk = amount
	}
	fillings.Set(w, host+"/"+string(name), filling{w.Now(), w.Cause()})
	machine.SetBallast(w, host, ballast.Memory, ballast.Disk)
}

func amountOf(usage machine.Usage, name v1.ResourceName) int64 {
	if name == v1.ResourceMemory {
		return usage.Memory
	}
	return usage.Disk
}

func availableOn(w *sim.World, host string, usage machine.Usage, name v1.ResourceName) int64 {
	return max(api.Amount(name, machine.HostNamed(w, host).Capacity[name])-amountOf(usage, name), 0)
}

// shortagesOn lists memory first, which is reclaimed first.
func shortagesOn(w *sim.World, host string) []shortage {
	const disk = v1.ResourceEphemeralStorage
	usage := machine.HostUsage(w, host)
	return slices.DeleteFunc([]shortage{
		{v1.ResourceMemory, memoryThreshold, availableOn(w, host, usage, v1.ResourceMemory)},
		{disk, availableOn(w, host, machine.Usage{}, disk) * diskThresholdPercent / 100, availableOn(w, host, usage, disk)},
	}, func(s shortage) bool { return s.available >= s.threshold })
}

func pressureWork(host string) sim.Work {
	return sim.Work{Actor: machine.KubeletOf(host), Purpose: pressureDue}
}

// checkPressure is the eviction manager. It runs every ten seconds, but only while something is short or use changes.
func checkPressure(w *sim.World, host string) {
	shortages := shortagesOn(w, host)
	turned := notePressure(w, host, shortages)
	switch {
	case turned && len(shortages) > 0:
		w.Arm(pressureWork(host), w.Now()+promptDelay)
	case isEvicting(w, host) || evictOverLimit(w, host) || len(shortages) > 0 && reclaim(w, host, shortages[0]):
		w.Arm(pressureWork(host), w.Now()+reclaimPeriod)
	case len(shortages) > 0:
		w.Arm(pressureWork(host), w.NextTick(pressurePeriod))
	}
}

// notePressure brings the conditions up to date, and reports whether that changed them.
func notePressure(w *sim.World, host string, shortages []shortage) bool {
	before, now := pressures.At(w, host), w.Now()
	state := before
	for _, short := range shortages {
		if short.name == v1.ResourceMemory {
			state.memoryUntil = now + pressureMemory
		} else {
			state.diskUntil = now + pressureMemory
		}
	}
	if state.Memory, state.Disk = now < state.memoryUntil, now < state.diskUntil; state != before {
		pressures.Set(w, host, state)
	}
	turned := state.pressed != before.pressed
	if turned {
		reportPressure(w, host, before.pressed, state.pressed)
	}
	countDownPressure(w, host, state)
	return turned
}

// countDownPressure sets a timer for the end of the first condition whose shortage is over.
func countDownPressure(w *sim.World, host string, state pressureState) {
	relief := sim.Work{Actor: machine.KubeletOf(host), Purpose: reliefDue}
	ends := slices.DeleteFunc([]model.Time{state.memoryUntil, state.diskUntil}, func(until model.Time) bool {
		return until <= w.Now() || until == w.Now()+pressureMemory
	})
	if len(ends) == 0 {
		w.Cancel(relief)
	} else if armed := w.Armed(relief); armed == nil || armed.Due != slices.Min(ends) {
		w.ArmShown(relief, slices.Min(ends), nodeRef(host), "pressure")
	}
}

func reportPressure(w *sim.World, host string, before, after pressed) {
	key := "pressureOver"
	switch {
	case after.Memory && !before.Memory:
		key = "memoryPressure"
		blameShortage(w, host, v1.ResourceMemory)
	case after.Disk && !before.Disk:
		key = "diskPressure"
		blameShortage(w, host, v1.ResourceEphemeralStorage)
	case before.Memory && !after.Memory:
		blameEmptying(w, host, v1.ResourceMemory)
	default:
		blameEmptying(w, host, v1.ResourceEphemeralStorage)
	}
	if !InTouch(w, host) {
		w.Tell(model.Major, nodeRef(host), "kubelet.pressureUnreported", "node", host)
		return
	}
	w.Tell(model.Major, nodeRef(host), "kubelet."+key, "node", host)
	if node := api.Nodes.Get(w, host); node != nil {
		report(w, node)
	}
}

// blameShortage names the fault that has a machine short of a resource, if one does.
func blameShortage(w *sim.World, host string, name v1.ResourceName) {
	if name == v1.ResourceMemory {
		machine.BlameAffliction(w, host, machine.LeaksMemory)
	}
	if amountOf(machine.HostNamed(w, host).Ballast, name) > 0 {
		w.Blame(fillings.At(w, host+"/"+string(name)).cause)
	}
}

// blameEmptying names the cure that has ended a shortage, if one came as the shortage ended.
func blameEmptying(w *sim.World, host string, name v1.ResourceName) {
	last := fillings.At(w, host+"/"+string(name))
	if amountOf(machine.HostNamed(w, host).Ballast, name) == 0 && w.Now()-last.at <= pressureMemory+pressurePeriod {
		w.Blame(last.cause)
	}
}

// pressureObjection is why a machine under pressure does not take the Pod, or "".
func (p *podWork) pressureObjection() string {
	pressure := pressureOn(p.w, p.host)
	var conditions []v1.NodeConditionType
	if pressure.Memory {
		conditions = append(conditions, v1.NodeMemoryPressure)
	}
	if pressure.Disk {
		conditions = append(conditions, v1.NodeDiskPressure)
	}
	taint := v1.Taint{Key: v1.TaintNodeMemoryPressure, Effect: v1.TaintEffectNoSchedule}
	if len(conditions) == 0 || isCritical(p.pod) ||
		!pressure.Disk && (qos.GetPodQOS(p.pod) != v1.PodQOSBestEffort || corev1helpers.TolerationsTolerateTaint(p.pod.Spec.Tolerations, &taint)) {
		return ""
	}
	return fmt.Sprintf("The node had condition: %v. ", conditions)
}
