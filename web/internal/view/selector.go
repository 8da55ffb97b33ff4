package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// selectingKinds are the kinds that selectorOf knows.
var selectingKinds = []string{"Service", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "PodDisruptionBudget", "NetworkPolicy"}

// selectorOf is what an object picks the Pods of its namespace by, or nil if it picks none.
func selectorOf(object model.Object) labels.Selector {
	var selector *metav1.LabelSelector
	switch object := object.(type) {
	case *v1.Service:
		if len(object.Spec.Selector) > 0 && object.Spec.Type != v1.ServiceTypeExternalName {
			selector = &metav1.LabelSelector{MatchLabels: object.Spec.Selector}
		}
	case *appsv1.Deployment:
		selector = object.Spec.Selector
	case *appsv1.ReplicaSet:
		selector = object.Spec.Selector
	case *appsv1.StatefulSet:
		selector = object.Spec.Selector
	case *appsv1.DaemonSet:
		selector = object.Spec.Selector
	case *batchv1.Job:
		selector = object.Spec.Selector
	case *policyv1.PodDisruptionBudget:
		selector = object.Spec.Selector
	case *networkingv1.NetworkPolicy:
		selector = &object.Spec.PodSelector
	}
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if selector == nil || err != nil {
		return nil
	}
	return compiled
}

// matching lists the Pods of a namespace, or of all for "", that a selector picks.
func (s *Scene) matching(selector labels.Selector, namespace string) (pods []*v1.Pod) {
	for _, pod := range s.cluster.List("Pod", namespace) {
		if selector != nil && selector.Matches(labels.Set(pod.GetLabels())) {
			pods = append(pods, pod.(*v1.Pod))
		}
	}
	return pods
}

// Matches is the Pods that the page lights.
type Matches struct {
	// IDs are those of their elements, with spaces between.
	IDs      string
	Sentence words.Sentence
}

func podIDs(pods []*v1.Pod) string {
	ids := make([]string, len(pods))
	for i, pod := range pods {
		ids[i] = podID(pod)
	}
	return strings.Join(ids, " ")
}

// Selected says which Pods the object that is being pointed at selects. It is nil for an object that does not exist.
func (s *Scene) Selected(target string) *Matches {
	ref, err := engine.ParseTarget(target)
	if err != nil || !slices.Contains(selectingKinds, ref.Kind) {
		return nil
	}
	object, found := s.cluster.Get(ref)
	if !found {
		return nil
	}
	selector := selectorOf(object)
	if selector == nil {
		return &Matches{Sentence: s.words.Rich("selector.absent", "kind", ref.Kind, "name", ref.Name)}
	}
	pods, key, owned := s.matching(selector, ref.Namespace), "selector.matches", 0
	for _, pod := range pods {
		if slices.ContainsFunc(s.lineage(pod), func(owner model.Object) bool { return owner.GetUID() == object.GetUID() }) {
			owned++
		}
	}
	if ownsPods(ref.Kind) && owned < len(pods) {
		key = "selector.matchesAndOwns"
	}
	return &Matches{podIDs(pods), s.words.Rich(key, "selector", cmp.Or(selector.String(), "{}"), "count", number(len(pods)), "owned", number(owned))}
}

// Finder is the panel in which a selector is typed.
type Finder struct {
	Text string
	// Problem is the parser's own message. Matches is nil with one, and before anything is typed.
	Problem string
	Matches *Matches
	Kubectl string
	Pods    []FoundPod
	More    string
	// Terms are the labels that the Pods have. Each holds the selector with it added, or taken out again.
	Terms []Term
}

// FoundPod is a Pod that a typed selector picks.
type FoundPod struct {
	Target, Name, Labels string
	Colour               int
}

// Term is a label to add to the selector.
type Term struct {
	Label, Selector string
	Used            bool
}

// Finder works out what a typed selector picks, in the namespace that is being shown.
func (s *Scene) Finder(text string) Finder {
	const mostPods = 12
	finder := Finder{Text: text}
	selector, err := labels.Parse(text)
	if err != nil {
		finder.Problem = err.Error()
		return finder
	}
	if finder.Terms = s.terms(selector); selector.Empty() {
		return finder
	}
	pods := s.matching(selector, s.namespace)
	finder.Matches = &Matches{podIDs(pods), s.words.Rich("selector.found", "count", number(len(pods)))}
	finder.Kubectl = "kubectl get pods -l " + shellWord(strings.TrimSpace(text))
	if s.namespace != "" {
		finder.Kubectl += " -n " + s.namespace
	} else if slices.ContainsFunc(pods, func(pod *v1.Pod) bool { return pod.Namespace != metav1.NamespaceDefault }) {
		finder.Kubectl += " -A"
	}
	if len(pods) > mostPods {
		pods, finder.More = pods[:mostPods], moreThings(s.words, len(pods)-mostPods)
	}
	for _, pod := range pods {
		shown := strings.ReplaceAll(labels.Set(pod.Labels).String(), ",", ", ")
		finder.Pods = append(finder.Pods, FoundPod{model.RefOf(pod).String(), pod.Name, shown, s.colourOf(pod)})
	}
	return finder
}

// terms offers the labels that most Pods have.
func (s *Scene) terms(selector labels.Selector) (terms []Term) {
	const most = 12
	uses := map[string]int{}
	for _, pod := range s.cluster.List("Pod", s.namespace) {
		for key, value := range pod.GetLabels() {
			uses[key+"="+value]++
		}
	}
	commonest := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], len(a)-len(b), cmp.Compare(a, b)) })
	requirements, _ := selector.Requirements()
	for _, label := range slices.Sorted(slices.Values(commonest[:min(len(commonest), most)])) {
		term, parts := Term{Label: label}, []string{}
		for _, requirement := range requirements {
			if requirement.String() == label {
				term.Used = true
			} else if !strings.HasPrefix(label, requirement.Key()+"=") {
				parts = append(parts, requirement.String())
			}
		}
		if !term.Used {
			parts = append(parts, label)
		}
		term.Selector = strings.Join(parts, ",")
		terms = append(terms, term)
	}
	return terms
}
