package view

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Picture is a row of tiles that suits a kind: ordinals, nodes, completions or runs.
type Picture struct {
	Colour int
	// Caption is the image or the schedule.
	Caption string
	Tiles   []Tile
	// More counts the tiles that there is no room for.
	More  string
	Badge *Badge
	Timer *Timer
}

// Tile is one ordinal, node, completion or run.
type Tile struct {
	Label, Tip, Target string
	State              TileState
	Colour             int
	Disk               *Disk
}

// TileState is how a tile is drawn.
type TileState string

// The states of a tile. A barred one is where no Pod is wanted.
const (
	tileReady   TileState = "ready"
	tilePresent TileState = "present"
	tileMissing TileState = "missing"
	tileLeaving TileState = "leaving"
	tileBarred  TileState = "barred"
	tileDone    TileState = "done"
	tileFailed  TileState = "failed"
)

// Disk is the claim of an ordinal.
type Disk struct {
	Tip, Target string
	Bound       bool
}

// How many tiles fit in the controller manager's card, and in the details.
const (
	cardTiles    = 6
	detailsTiles = 60
)

// pictured are the kinds that have a Picture, with their controllers.
var pictured = []struct{ kind, controller string }{
	{"StatefulSet", model.StatefulSetController}, {"DaemonSet", model.DaemonSetController},
	{"CronJob", model.CronJobController}, {"Job", model.JobController},
}

// readWorkloads lists what has a Picture, and gives each version of anything its colour.
func (s *Scene) readWorkloads() {
	versions := slices.Concat(s.cluster.List("ReplicaSet", ""), s.cluster.List("ControllerRevision", ""))
	s.jobs = byArrival[*batchv1.Job](s.cluster, "Job")
	for _, entry := range pictured {
		for _, object := range s.cluster.List(entry.kind, "") {
			if slices.ContainsFunc(s.pictured, func(owner model.Object) bool { return entry.kind == "Job" && metav1.IsControlledBy(object, owner) }) {
				continue
			}
			if s.pictured = append(s.pictured, object); entry.kind == "Job" || entry.kind == "CronJob" {
				versions = append(versions, object)
			}
		}
	}
	slices.SortFunc(s.pictured, func(a, b model.Object) int { return cmp.Compare(s.cluster.Arrival(a), s.cluster.Arrival(b)) })
	for _, version := range versions {
		if seat, has := s.cluster.Seat(version); has {
			s.colours[version.GetUID()] = 1 + seat%versionColours
		}
	}
	for _, job := range s.jobs {
		s.colours[job.UID] = cmp.Or(s.colours[job.UID], s.colours[controllerOf(job)])
	}
}

// colourOf is that of a Pod's ReplicaSet, Job or ControllerRevision, or 0.
func (s *Scene) colourOf(pod *v1.Pod) int {
	owner, name := metav1.GetControllerOfNoCopy(pod), pod.Labels[appsv1.ControllerRevisionHashLabelKey]
	if owner != nil && owner.Kind == "DaemonSet" {
		name = owner.Name + "-" + name
	}
	if revision, found := s.cluster.Get(model.Ref{Kind: "ControllerRevision", Namespace: pod.Namespace, Name: name}); found && owner != nil {
		return s.colours[revision.GetUID()]
	}
	return s.colours[controllerOf(pod)]
}

// picturedWorkload is the two rows of a StatefulSet, DaemonSet, Job, CronJob or PodDisruptionBudget, with at most room tiles.
func (s *Scene) picturedWorkload(object model.Object, room int) Workload {
	w := s.heading(object)
	w.Picture = &Picture{Colour: s.colours[object.GetUID()], Timer: s.timer(model.RefOf(object))}
	switch object := object.(type) {
	case *appsv1.StatefulSet:
		s.drawOrdinals(&w, object, room)
	case *appsv1.DaemonSet:
		s.drawSlots(&w, object, room)
	case *batchv1.Job:
		s.drawCompletions(&w, object, room)
	case *batchv1.CronJob:
		s.drawRuns(&w, object, room)
	case *policyv1.PodDisruptionBudget:
		s.drawBudget(&w, object, room)
	}
	w.Picture.Badge = cmp.Or(w.Badge, w.Picture.Badge)
	return w
}

// fit keeps as many tiles as there is room for, of a total that may be more than were made.
func (p *Picture) fit(tiles []Tile, total, room int) {
	if p.Tiles = tiles; total > room {
		p.Tiles, p.More = tiles[:room-1], "+"+number(total-room+1)
	}
}

func (s *Scene) podTile(label string, pod *v1.Pod) Tile {
	tile := Tile{Label: label, Target: model.RefOf(pod).String(), State: tilePresent, Colour: s.colourOf(pod)}
	if pod.DeletionTimestamp != nil {
		tile.State = tileLeaving
	} else if conditionOf(pod, v1.PodReady) == v1.ConditionTrue {
		tile.State = tileReady
	}
	tile.Tip = s.words.Say("tile."+string(tile.State), "pod", pod.Name, "image", words.ShortImages(imagesOf(&pod.Spec)))
	return tile
}
