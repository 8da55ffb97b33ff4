package main

import (
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// attempt is a decision as -o json prints it.
type attempt struct {
	Pod       string                    `json:"pod"`
	Namespace string                    `json:"namespace"`
	Feasible  []string                  `json:"feasible"`
	Scores    map[string]map[string]int `json:"scores"`
	Totals    map[string]int            `json:"totals"`
	Best      []string                  `json:"best"`
	Message   string                    `json:"message,omitempty"`
	Nominated string                    `json:"nominated,omitempty"`
	Victims   []string                  `json:"victims,omitempty"`
}

func attemptOf(d *model.Decision) attempt {
	a := attempt{
		Pod: d.Pod.Name, Namespace: d.Pod.Namespace, Message: d.Message,
		Feasible: []string{}, Best: []string{}, Scores: map[string]map[string]int{}, Totals: map[string]int{},
	}
	for node, name := range d.Nodes {
		if d.Refusals[node] != nil {
			continue
		}
		if a.Feasible = append(a.Feasible, name); len(d.Scorers) > 0 {
			a.Scores[name], a.Totals[name] = map[string]int{}, d.Total(node)
		}
		for i, score := range d.Row(node) {
			a.Scores[name][d.Scorers[i].Name] = int(score)
		}
	}
	for _, node := range d.Best() {
		a.Best = append(a.Best, d.Nodes[node])
	}
	var victims []model.Victim
	a.Nominated, victims = d.Nominated()
	for _, victim := range victims {
		a.Victims = append(a.Victims, victim.Pod.Name)
	}
	slices.Sort(a.Victims)
	return a
}
