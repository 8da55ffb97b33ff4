package view

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/model"
)

// The plot of a rollout, in the units of its SVG. The labels of the bounds stand to its right.
const (
	plotWidth           = 232.0
	plotTop, plotBottom = 8.0, 104.0
	labelHeight         = 12.0
)

// Rollout is the chart of a Deployment's latest rollout.
type Rollout struct {
	Target, Title string
	// Band is the area between the ceiling and the floor. Recreate has neither.
	Band     string
	Bounds   []Bound
	Curves   []Curve
	From, To string
}

// Bound is the ceiling or the floor.
type Bound struct{ Label, Tip, Path, Y string }

// Curve is one count over time, with its latest value.
type Curve struct {
	Name, Label, Tip string
	Value            int
	Colour           int
	Path             string
}

// rollout is nil for a Deployment that has had only one template.
func (s *Scene) rollout(deployment *appsv1.Deployment) *Rollout {
	var current, previous types.UID
	for _, past := range s.revisions(deployment) {
		if current == "" && equality.Semantic.DeepEqual(past.template, deployment.Spec.Template) {
			current = past.uid
		} else if previous == "" {
			previous = past.uid
		}
	}
	course := s.standings(deployment, current)
	if len(course) == 0 {
		return nil
	}
	last, end, title := course[len(course)-1], s.cluster.Now().Time, "rollout.underWay"
	if last.isComplete() {
		end, title = last.at, "rollout.last"
	}
	plot := newPlot(course, end)
	chart := &Rollout{Target: model.RefOf(deployment).String(), Title: s.words.Say(title), From: Clock(course[0].at), To: Clock(end)}
	curve := func(name string, colour int, of func(standing) int) {
		chart.Curves = append(chart.Curves, Curve{
			Name: name, Label: s.words.Say("rollout." + name), Tip: s.words.Say("rollout." + name + ".tip"), Value: of(last), Colour: colour, Path: plot.path(of),
		})
	}
	curve("available", 0, func(p standing) int { return p.available })
	curve("total", 0, func(p standing) int { return p.old + p.updated })
	curve("old", s.colours[previous], func(p standing) int { return p.old })
	curve("new", s.colours[current], func(p standing) int { return p.updated })
	if deployment.Spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		s.drawBounds(chart, plot, last)
	}
	return chart
}

func (s *Scene) drawBounds(chart *Rollout, plot plot, last standing) {
	ceiling, floor := func(p standing) int { return p.ceiling }, func(p standing) int { return p.floor }
	back := plot.corners(floor)
	slices.Reverse(back)
	chart.Band = plot.path(ceiling) + "L" + strings.Join(back, "L") + "Z"
	bound := func(name string, of func(standing) int, y float64) {
		values := []string{"count", number(of(last)), "wanted", number(last.wanted)}
		chart.Bounds = append(chart.Bounds, Bound{
			s.words.Say("rollout."+name, values...), s.words.Say("rollout."+name+".tip", values...), plot.path(of), fmt.Sprintf("%.1f", y),
		})
	}
	bound("ceiling", ceiling, plot.y(last.ceiling))
	bound("floor", floor, max(plot.y(last.floor), plot.y(last.ceiling)+labelHeight))
}

// plot places the standings of a rollout.
type plot struct {
	course  []standing
	xs      []float64
	highest int
}

// newPlot shares most of the width by time, and the rest by move, so that moves a few milliseconds apart can be told apart.
func newPlot(course []standing, end model.Time) plot {
	// A margin at the end lets the last move be seen.
	const mostPoints, byMove, margin = 120, 0.3, 8
	p := plot{highest: 1}
	stride, span := 1+len(course)/mostPoints, float64(max(end-course[0].at, model.Second))
	for i, point := range course {
		p.highest = max(p.highest, point.ceiling, point.old+point.updated, point.available)
		if i%stride == 0 || i == len(course)-1 {
			share := (1-byMove)*float64(point.at-course[0].at)/span + byMove*float64(i)/float64(len(course))
			p.course, p.xs = append(p.course, point), append(p.xs, share*(plotWidth-margin))
		}
	}
	return p
}

func (p plot) y(count int) float64 {
	return plotBottom - (plotBottom-plotTop)*float64(count)/float64(p.highest)
}

// corners are those of a count's stairs, from the left edge to the right.
func (p plot) corners(of func(standing) int) []string {
	corner := func(x float64, point standing) string { return fmt.Sprintf("%.1f %.1f", x, p.y(of(point))) }
	corners := []string{corner(0, p.course[0])}
	for i, point := range p.course[1:] {
		if before := p.course[i]; of(before) != of(point) {
			corners = append(corners, corner(p.xs[i+1], before), corner(p.xs[i+1], point))
		}
	}
	return append(corners, corner(plotWidth, p.course[len(p.course)-1]))
}

func (p plot) path(of func(standing) int) string { return "M" + strings.Join(p.corners(of), "L") }

// rolloutOfStep is the chart for a move that the Deployment controller makes in a rollout, or nil.
func (s *Scene) rolloutOfStep() *Rollout {
	if s.step.Actor.Name != model.DeploymentController || s.step.Why.Key == "deployment.scale" {
		return nil
	}
	object, _ := s.cluster.Get(s.step.Subject)
	if deployment, ok := object.(*appsv1.Deployment); ok {
		return s.rollout(deployment)
	}
	return nil
}
