package view

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Family is the tree of owner references that an object is in.
type Family struct {
	Root Member
	// Open is set where the tree is much of what there is to say.
	Open bool
	Note string
}

// Member is an object of the tree, above those that name it as their owner.
type Member struct {
	Link
	Short     string
	Colour    int
	Attention Attention
	Status    *Badge
	Count     string
	// Here marks the object whose details these are, and Selects one that has a selector.
	Here, Selects bool
	Dependents    []Member
	More          string
}

func ownsPods(kind string) bool {
	return slices.Contains([]string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"}, kind)
}

// mainOwner is an object's controller, or else its first owner, or nil.
func mainOwner(object model.Object) *metav1.OwnerReference {
	if owners := object.GetOwnerReferences(); len(owners) > 0 {
		return cmp.Or(metav1.GetControllerOfNoCopy(object), &owners[0])
	}
	return nil
}

// deepestFamily bounds the tree, since owner references can be written by hand and may even form a ring.
const deepestFamily = 6

// lineage is an object and then its owners, for as far as they exist.
func (s *Scene) lineage(object model.Object) []model.Object {
	line := []model.Object{object}
	for owner := mainOwner(object); owner != nil && len(line) < deepestFamily; owner = mainOwner(object) {
		next, found := s.cluster.Get(model.Ref{Kind: owner.Kind, Namespace: object.GetNamespace(), Name: owner.Name})
		if !found {
			next, found = s.cluster.Get(model.Ref{Kind: owner.Kind, Name: owner.Name})
		}
		if !found || next.GetUID() != owner.UID || slices.Contains(line, next) {
			break
		}
		object, line = next, append(line, next)
	}
	return line
}

// family is nil for an object that stands alone, unless that is news, as it is of a Pod.
func (s *Scene) family(object model.Object) *Family {
	line, kind := s.lineage(object), model.RefOf(object).Kind
	top := line[len(line)-1]
	family := &Family{Root: s.member(top, line, map[types.UID]bool{}, 1), Open: ownsPods(kind)}
	switch owner := mainOwner(top); {
	case owner != nil && len(line) < deepestFamily && !slices.ContainsFunc(line, func(o model.Object) bool { return o.GetUID() == owner.UID }):
		gone := &Badge{Text: s.words.Say("family.gone"), Tone: Leaving, Tip: s.words.Say("family.gone.tip")}
		family.Root = Member{Link: Link{Kind: owner.Kind, Name: owner.Name}, Short: owner.Name, Status: gone, Dependents: []Member{family.Root}}
	case len(line) == 1 && kind == "Pod":
		family.Note = s.words.Say("family.barePod")
	case len(line) == 1 && len(family.Root.Dependents) == 0 && !ownsPods(kind):
		return nil
	}
	return family
}

func (s *Scene) member(object model.Object, line []model.Object, drawn map[types.UID]bool, depth int) Member {
	const mostDependents, mostMembers = 8, 60
	member := s.describeMember(object)
	member.Here, drawn[object.GetUID()] = object == line[0], true
	dependents := slices.DeleteFunc(s.cluster.Dependents(object), func(dependent model.Object) bool { return drawn[dependent.GetUID()] })
	// Where not all fit, the way to the object comes first, and empty revisions last.
	ranks := map[model.Object]int{}
	for _, dependent := range dependents {
		if _, isPod := dependent.(*v1.Pod); slices.Contains(line, dependent) {
			ranks[dependent] = -2
		} else if isPod || len(s.podsByOwner[dependent.GetUID()]) > 0 {
			ranks[dependent] = -1
		}
	}
	earlier := func(a, b model.Object) int { return cmp.Compare(s.cluster.Arrival(a), s.cluster.Arrival(b)) }
	slices.SortFunc(dependents, func(a, b model.Object) int { return cmp.Or(ranks[a]-ranks[b], earlier(a, b)) })
	room := mostDependents
	if len(drawn) > mostMembers || depth >= deepestFamily {
		room = 0
		if len(dependents) > 0 && slices.Contains(line, dependents[0]) {
			room = 1
		}
	}
	if len(dependents) > room {
		dependents, member.More = dependents[:room], moreThings(s.words, len(dependents)-room)
	}
	slices.SortFunc(dependents, func(a, b model.Object) int {
		if first, second := model.RefOf(a), model.RefOf(b); first.Kind != second.Kind || first.Kind == "Pod" {
			return cmp.Or(cmp.Compare(second.Kind, first.Kind), byNodeName(first.Name, second.Name))
		}
		return earlier(a, b)
	})
	for _, dependent := range dependents {
		member.Dependents = append(member.Dependents, s.member(dependent, line, drawn, depth+1))
	}
	return member
}

func (s *Scene) describeMember(object model.Object) Member {
	ref := model.RefOf(object)
	prefix, suffix := words.SplitName(ref.Name)
	// A long name would be cut at the ending that tells it from its siblings, and the owner above has the rest.
	if longestPrefix := 10; len(prefix) > longestPrefix && mainOwner(object) != nil {
		prefix = "…-"
	}
	member := Member{Link: linkTo(ref), Short: prefix + suffix, Colour: s.colours[object.GetUID()], Attention: s.attention[ref], Selects: selectorOf(object) != nil}
	switch object := object.(type) {
	case *v1.Pod:
		member.Colour, member.Status = s.colourOf(object), new(s.podStatus(object, engine.Summarize(object)))
		return member
	case *appsv1.ReplicaSet:
		_, ready := s.set(object, "")
		member.Count = number(ready) + "/" + number(*object.Spec.Replicas)
	case *appsv1.ControllerRevision:
		member.Count = "#" + number(object.Revision)
	case *batchv1.Job:
		if state := jobState(object); state != nil {
			member.Status = &Badge{Text: string(state.Type), Tone: jobTones[state.Type], Tip: state.Message}
		}
	}
	member.Status = cmp.Or(s.terminating(object), member.Status)
	return member
}

// terminating is the badge of an object that a finalizer holds, or nil.
func (s *Scene) terminating(object model.Object) *Badge {
	if object.GetDeletionTimestamp() == nil {
		return nil
	}
	return &Badge{Text: "Terminating", Tone: Leaving, Tip: s.words.Say("family.terminating.tip", "finalizers", strings.Join(object.GetFinalizers(), ", "))}
}

// Deletion is one way to delete an owner.
type Deletion struct {
	Action
	About string
}

// relationDetails adds how an object is tied to others: by labels, by its selector and by owner references.
func (s *Scene) relationDetails(d *Details, object model.Object) {
	// A node has forms of its own for its labels, and owns only its Lease.
	if d.Kind == "Node" {
		return
	}
	s.labelDetails(d, object)
	d.Family, d.Status = s.family(object), cmp.Or(d.Status, s.terminating(object))
	if object.GetDeletionTimestamp() != nil || !ownsPods(d.Kind) && len(s.cluster.Dependents(object)) == 0 {
		return
	}
	for _, cascade := range []string{"background", "foreground", "orphan"} {
		action := Action{Label: s.words.Say("cascade." + cascade), Tip: "--cascade=" + cascade, Command: asJSON(model.Command{Delete: d.Target, Cascade: cascade})}
		d.Deletions = append(d.Deletions, Deletion{action, s.words.Say("cascade." + cascade + ".about")})
	}
}
