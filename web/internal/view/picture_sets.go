package view

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// describeSet fills in what a StatefulSet and a DaemonSet show alike.
func (s *Scene) describeSet(w *Workload, set model.Object, template *v1.PodTemplateSpec, wanted, ready int) {
	w.Wants, w.Ready = s.words.Rich("plane.wants", "wanted", number(wanted)), s.words.Rich("plane.ready", "ready", number(ready))
	w.Settled, w.Picture.Caption = ready == wanted, words.ShortImages(imagesOf(&template.Spec))
	if history := s.revisions(set); len(history) > 0 {
		w.Picture.Colour = s.colours[history[0].uid]
	}
}

// drawOrdinals gives a tile to each ordinal that is wanted, has a Pod, or has left a claim behind.
func (s *Scene) drawOrdinals(w *Workload, set *appsv1.StatefulSet, room int) {
	first, wanted, ready := 0, int(*set.Spec.Replicas), 0
	if set.Spec.Ordinals != nil {
		first = int(set.Spec.Ordinals.Start)
	}
	disks, tiles := s.disksOf(set), map[int]Tile{}
	for ordinal := range disks {
		tiles[ordinal] = Tile{State: tileBarred, Tip: s.words.Say("tile.scaledAway", "pod", set.Name+"-"+number(ordinal))}
	}
	for ordinal := first; ordinal < first+min(wanted, room); ordinal++ {
		tiles[ordinal] = Tile{State: tileMissing, Tip: s.words.Say("tile.missing", "pod", set.Name+"-"+number(ordinal))}
	}
	for _, pod := range s.podsByOwner[set.UID] {
		if ordinal, ok := numberAfter(pod.Name, set.Name+"-"); ok {
			if tiles[ordinal] = s.podTile("", pod); tiles[ordinal].State == tileReady {
				ready++
			}
		}
	}
	var row []Tile
	total := wanted
	for _, ordinal := range slices.Sorted(maps.Keys(tiles)) {
		tile := tiles[ordinal]
		tile.Label, tile.Disk = number(ordinal), disks[ordinal]
		if row = append(row, tile); ordinal < first || ordinal >= first+wanted {
			total++
		}
	}
	w.Picture.fit(row, total, room)
	s.describeSet(w, set, &set.Spec.Template, wanted, ready)
	if w.More = scaleCommand(model.RefOf(set), *set.Spec.Replicas+1); wanted > 0 {
		w.Fewer = scaleCommand(model.RefOf(set), *set.Spec.Replicas-1)
	}
}

func numberAfter(name, prefix string) (int, bool) {
	rest, has := strings.CutPrefix(name, prefix)
	n, err := strconv.Atoi(rest)
	return n, has && err == nil
}

// disksOf finds, by ordinal, the claims of a set's first claim template.
func (s *Scene) disksOf(set *appsv1.StatefulSet) map[int]*Disk {
	if len(set.Spec.VolumeClaimTemplates) == 0 {
		return nil
	}
	disks := map[int]*Disk{}
	for _, object := range s.cluster.List("PersistentVolumeClaim", set.Namespace) {
		if ordinal, ok := numberAfter(object.GetName(), set.Spec.VolumeClaimTemplates[0].Name+"-"+set.Name+"-"); ok {
			phase := object.(*v1.PersistentVolumeClaim).Status.Phase
			tip := s.words.Say("tile.disk", "claim", object.GetName(), "phase", string(phase))
			disks[ordinal] = &Disk{Tip: tip, Target: model.RefOf(object).String(), Bound: phase == v1.ClaimBound}
		}
	}
	return disks
}

// drawSlots gives each node a tile, or two while it has an old and a new Pod.
func (s *Scene) drawSlots(w *Workload, set *appsv1.DaemonSet, room int) {
	var tiles []Tile
	wanted, ready := 0, 0
	for _, slot := range s.cluster.DaemonSlots(set) {
		label := slot.Node[strings.LastIndexAny(slot.Node, "-.")+1:]
		label = label[max(len(label)-3, 0):]
		var here []Tile
		for _, pod := range slot.Pods {
			tile := s.podTile(label, pod)
			tile.Tip = s.words.Say("tile.onNode", "node", slot.Node, "rest", tile.Tip)
			here = append(here, tile)
		}
		if len(here) == 0 {
			here = []Tile{s.emptySlot(label, slot)}
		}
		if tiles = append(tiles, here...); slot.Wanted {
			if wanted++; slices.ContainsFunc(here, func(tile Tile) bool { return tile.State == tileReady }) {
				ready++
			}
		}
	}
	w.Picture.fit(tiles, len(tiles), room)
	s.describeSet(w, set, &set.Spec.Template, wanted, ready)
}

func (s *Scene) emptySlot(label string, slot model.DaemonSlot) Tile {
	state, key := tileBarred, "tile.unselected"
	if slot.Wanted {
		state, key = tileMissing, "tile.emptyNode"
	} else if slot.Taint != "" {
		key = "tile.tainted"
	}
	return Tile{Label: label, State: state, Target: nodeRef(slot.Node).String(), Tip: s.words.Say(key, "node", slot.Node, "taint", slot.Taint)}
}
