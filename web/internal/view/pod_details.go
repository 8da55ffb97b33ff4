package view

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

func (s *Scene) podDetails(d *Details, pod *v1.Pod) {
	ref, summary := model.RefOf(pod), engine.Summarize(pod)
	d.Status = new(s.podStatus(pod, summary))
	progress := s.cluster.Progress(pod)
	d.About, d.Phase, d.Diagnosis = d.Status.Tip, s.words.Say("details.phase", "phase", string(pod.Status.Phase)), s.diagnosis(pod, progress)
	if known := s.onTheNode(pod); known != nil {
		d.Alerts = append(d.Alerts, s.words.Rich("details.unreported", "status", known.Text))
	} else if s.isDead(pod) {
		d.Alerts = append(d.Alerts, s.words.Rich("details.disagree", "status", summary.Status))
	}
	if what := s.assumption(pod); what != "" {
		d.Alerts = append(d.Alerts, s.words.Rich("details.assumed", "what", what))
	}
	d.TableTitle, d.ActionsNote = s.words.Say("details.notScheduled"), s.words.Say("details.unplaced")
	if node := pod.Spec.NodeName; node != "" {
		d.Facts = append(d.Facts, Fact{s.words.Say("fact.node"), node, nodeRef(node).String()})
		d.TableTitle, d.ActionsNote = s.words.Say("details.scheduling"), ""
		d.offer(s.faultActions(ref), 3)
		d.Track, d.Inside, d.LogsTitle, d.Logs = s.track(progress), s.inside(pod, progress), s.words.Say("logs.title"), s.podLogs(pod)
		if !slices.ContainsFunc(pod.Spec.Containers, func(c v1.Container) bool { return c.ReadinessProbe != nil }) {
			d.ActionsNote = s.words.Say("details.noProbe")
		}
	}
	s.claimFacts(d, pod)
	s.fact(d, "qos", string(pod.Status.QOSClass))
	s.fact(d, "ip", pod.Status.PodIP)
	s.fact(d, "image", imagesOf(&pod.Spec))
	s.fact(d, "restarts", number(summary.Restarts))
	if priority := *pod.Spec.Priority; priority != 0 {
		s.fact(d, "priority", strings.TrimSpace(number(priority)+" "+pod.Spec.PriorityClassName))
	}
	attempt := s.lastAttempt(pod)
	if d.Pending = s.pending(pod, attempt); attempt != nil && attempt != s.step {
		d.Table = tableOf(s.words, attempt.ID, attempt.Decision, model.WholeStep).brief(s.words)
	}
}
