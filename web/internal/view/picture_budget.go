package view

import (
	"encoding/json"
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// drawBudget says how many evictions a PodDisruptionBudget allows. It goes by the status, as the API server does.
func (s *Scene) drawBudget(w *Workload, budget *policyv1.PodDisruptionBudget, room int) {
	status := budget.Status
	w.Kind, w.Settled = s.words.Say("budget.kind"), status.CurrentHealthy >= status.DesiredHealthy
	w.Wants, w.Ready = s.words.Rich("budget.needs", "needed", number(status.DesiredHealthy)), s.words.Rich("plane.ready", "ready", number(status.CurrentHealthy))
	if limit := budget.Spec.MinAvailable; limit != nil {
		w.Picture.Caption = "minAvailable: " + limit.String()
	} else if limit := budget.Spec.MaxUnavailable; limit != nil {
		w.Picture.Caption = "maxUnavailable: " + limit.String()
	}
	w.Picture.Badge = &Badge{Text: s.words.Say("budget.allowed", "count", number(status.DisruptionsAllowed)), Tone: Good, Tip: s.words.Say("budget.allowed.tip")}
	if status.DisruptionsAllowed == 0 {
		w.Picture.Badge.Tone = Waiting
	}
	if room > cardTiles {
		var tiles []Tile
		for _, pod := range s.matching(selectorOf(budget), budget.Namespace) {
			tiles = append(tiles, s.podTile("", pod))
		}
		w.Picture.fit(tiles, len(tiles), room)
	}
}

func (s *Scene) budgetDetails(d *Details, budget *policyv1.PodDisruptionBudget) {
	d.Picture = s.picturedWorkload(budget, detailsTiles).Picture
	status := budget.Status
	s.fact(d, "status", s.words.Say("budget.counts", "expected", number(status.ExpectedPods), "ready", number(status.CurrentHealthy), "needed", number(status.DesiredHealthy)))
	pods := s.matching(selectorOf(budget), budget.Namespace)
	at := slices.IndexFunc(pods, func(pod *v1.Pod) bool {
		return pod.DeletionTimestamp == nil && conditionOf(pod, v1.PodReady) == v1.ConditionTrue
	})
	if at < 0 {
		return
	}
	pod := pods[at]
	eviction := model.Request{
		Verb: "create", Address: model.Address{APIVersion: "v1", Resource: "pods", Namespace: pod.Namespace, Name: pod.Name, Subresource: "eviction"},
		Body: json.RawMessage(asJSON(tree{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": tree{"name": pod.Name, "namespace": pod.Namespace}})),
	}
	d.Actions = append(d.Actions, Action{Label: s.words.Say("budget.evict"), Tip: s.words.Say("budget.evict.tip", "pod", pod.Name), Command: asJSON(model.Command{Request: &eviction})})
}
