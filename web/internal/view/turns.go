package view

import "github.com/kubestep/kubestep/engine/model"

// turningPoints are the reasons of the steps at which things take a turn, for the worse or the better.
var turningPoints = map[string]Tone{
	"node.silent": Bad, "node.allDown": Bad, "eviction.evicted": Bad, "scheduler.unschedulable": Bad, "scheduler.preempted": Bad,
	"kubelet.pullFailed": Bad, "kubelet.crashBackoff": Bad, "kubelet.probeKill": Bad, "kubelet.unready": Bad, "kubelet.kill": Bad,
	"kubelet.cniFailed": Bad, "kubelet.mountFailed": Bad, "kubelet.configFailed": Bad, "kubelet.rejected": Bad,
	"kubelet.evictOverRequest": Bad, "kubelet.evictWithinRequest": Bad, "kubelet.evictOverLimit": Bad,
	"process.overLimit": Bad, "process.nodeOutOfMemory": Bad, "deployment.timedOut": Bad, "drain.failed": Bad,
	"job.failedPods": Bad, "job.failedRestarts": Bad, "job.failedDeadline": Bad, "job.failedByPolicy": Bad, "job.failedIndexes": Bad,

	"node.untainted": Good, "deployment.complete": Good, "statefulset.complete": Good, "job.succeeded": Good, "drain.done": Good,
	"job.succeededWorkers": Good, "traffic.recovered": Good,

	"autoscaler.scaleUp": Waiting, "autoscaler.scaleUpPaced": Waiting, "autoscaler.scaleUpCapped": Waiting,
	"autoscaler.scaleDown": Waiting, "autoscaler.scaleDownPaced": Waiting, "autoscaler.scaleBack": Waiting,
}

// Turn is a turning point on the timeline.
type Turn struct {
	At   model.Moment
	Tone Tone
	Tip  string
}

func turnOf(step *model.Step) Tone {
	if step.Why.Values["result"] != "" && step.Actor.Name == model.Clients {
		return Bad
	}
	return turningPoints[step.Why.Key]
}

// Turns lists the turning points as far as the branch has been run. Of those that would overlap, the first stands for all.
func (s *Scene) Turns() (turns []Turn) {
	const most = 100
	gap := max(s.History.Bookmark().End.Time, shortestChart) / most
	latest := map[Tone]model.Time{}
	for _, step := range s.History.Reached() {
		if step.Weight != model.Major || s.concealed {
			continue
		}
		tone := turnOf(step)
		if before, seen := latest[tone]; tone != "" && (!seen || step.At.Time-before > gap) {
			latest[tone] = step.At.Time
			turns = append(turns, Turn{step.At, tone, Clock(step.At.Time) + "  " + Who(s.words, step.Actor) + ": " + s.words.Reason(step.Why).String()})
		}
	}
	return turns
}
