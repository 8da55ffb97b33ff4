package view

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Diagnosis says at which boundary a Pod that is not Ready stands, and which command gives the evidence.
type Diagnosis struct {
	Sentence words.Sentence
	// Evidence is in Kubernetes' own words. Stuck is false for a Pod that is only taking its time.
	Evidence string
	Stuck    bool
	Command  string
}

var interfaces = map[model.Stage]string{model.StageVolumes: "CSI", model.StageSandbox: "CRI", model.StageNetwork: "CNI"}

// track is the stages of a Pod's start, with the present one lit.
func (s *Scene) track(progress model.PodProgress) (track []Milestone) {
	for _, stage := range progress.Stages {
		key := "track." + string(stage.Stage)
		milestone := Milestone{Label: s.words.Say(key), Tip: s.words.Say(key + ".tip"), Interface: interfaces[stage.Stage]}
		switch {
		case stage.Stage == progress.Present && progress.Obstacle.Reason != "":
			milestone.State = "stuck"
		case stage.Stage == progress.Present:
			milestone.State = "now"
		case !stage.Needed:
			milestone.State = "unneeded"
		case stage.Done:
			milestone.State = "done"
		}
		track = append(track, milestone)
	}
	return track
}

// diagnosis is nil for a Pod that is Ready, or has done its work.
func (s *Scene) diagnosis(pod *v1.Pod, progress model.PodProgress) *Diagnosis {
	name := pod.Name
	if pod.Namespace != "default" {
		name += " -n " + pod.Namespace
	}
	d := &Diagnosis{Stuck: true, Command: "kubectl describe pod " + name}
	say := func(key string) *Diagnosis {
		d.Sentence = s.words.Rich("diagnosis."+key, "node", pod.Spec.NodeName, "container", progress.Container)
		return d
	}
	deleting, ready := pod.DeletionTimestamp != nil, conditionOf(pod, v1.PodReady) == v1.ConditionTrue
	ended := hasEnded(pod)
	switch {
	case deleting && *pod.DeletionGracePeriodSeconds == 0:
		d.Evidence, d.Command = strings.Join(pod.Finalizers, ", "), "kubectl get pod "+name+" -o jsonpath='{.metadata.finalizers}'"
		return say("finalizer")
	case !deleting && (ready || pod.Status.Phase == v1.PodSucceeded):
		return nil
	case pod.Spec.NodeName == "":
		d.Stuck = conditionOf(pod, v1.PodScheduled) == v1.ConditionFalse
		return say("scheduler")
	case !ended && s.cluster.APIStopped():
		d.Command = "kubectl get --raw /readyz"
		return say("noAPI")
	case !ended && s.cluster.Machine(pod.Spec.NodeName).CutOff:
		d.Command = "kubectl describe node " + pod.Spec.NodeName
		return say(map[bool]string{true: "lostNode", false: "cutOff"}[deleting])
	case !ended && !s.cluster.Machine(pod.Spec.NodeName).KubeletUp:
		d.Command = "kubectl describe node " + pod.Spec.NodeName
		return say(map[bool]string{true: "lostNode", false: "noKubelet"}[deleting])
	case deleting:
		d.Stuck = false
		inHook := slices.ContainsFunc(progress.Stopping, func(t model.Termination) bool { return t.InPreStop })
		return say(map[bool]string{true: "preStop", false: "grace"}[inHook])
	case ended:
		if d.Evidence = evidence(pod.Status.Reason, pod.Status.Message); d.Evidence == "" {
			d.Command = "kubectl logs " + name + " --all-containers"
		}
		return say("failed")
	case progress.Present == "":
		d.Stuck = false
		return say("lag")
	}
	d.Evidence, d.Stuck = evidence(progress.Obstacle.Reason, progress.Obstacle.Message), progress.Obstacle.Reason != ""
	if logs := "kubectl logs " + name + " -c " + progress.Container; progress.Obstacle.Reason == "CrashLoopBackOff" {
		d.Command = logs + " --previous"
		return say("crashing")
	} else if progress.Present == model.StageInit && !d.Stuck {
		d.Command = logs
	}
	return say(string(progress.Present))
}

func evidence(reason, message string) string { return strings.Trim(reason+": "+message, ": ") }
