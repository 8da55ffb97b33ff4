package view

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

func (s *Scene) nodeDetails(d *Details, node *v1.Node) {
	ref := model.RefOf(node)
	d.Status, d.LogsTitle, d.Logs = new(s.nodeStatus(node)), s.words.Say("logs.kubelet"), s.kubeletLog(node.Name)
	d.offer(slices.Concat(s.faultActions(ref), s.zoneActions(node), s.faultActions(model.Registry)), 3)
	d.About = d.Status.Tip
	if alert := s.linkAlert(node.Name, d.Status.Tone != Bad); alert != "" {
		d.Alerts = append(d.Alerts, s.words.Rich(alert))
	}
	for _, condition := range node.Status.Conditions {
		if alert := s.words.Rich("details." + string(condition.Type)); alert != nil && condition.Status == v1.ConditionTrue {
			d.Alerts = append(d.Alerts, alert)
		}
	}
	d.Actions, d.NodeForms = append(d.Actions, s.drainActions(node)...), s.nodeForms(node)
}
