package view

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/model"
)

// Labels are an object's labels, to be edited in place, and for a Pod who selects it by them.
type Labels struct {
	Rows       []Label
	SelectedBy []Link
}

// Label is one label, with the command that removes it.
type Label struct{ Key, Value, Remove string }

// Link leads to another object.
type Link struct{ Kind, Name, Target string }

func linkTo(ref model.Ref) Link { return Link{ref.Kind, ref.Name, ref.String()} }

// Selector is an object's own selector. Pointing at it lights its Pods.
type Selector struct{ Text, Typed string }

func (s *Scene) labelDetails(d *Details, object model.Object) {
	if selector := selectorOf(object); selector != nil {
		d.Selector = &Selector{Text: cmp.Or(selector.String(), "{}"), Typed: selector.String()}
	}
	d.Labels = &Labels{}
	for _, key := range slices.Sorted(maps.Keys(object.GetLabels())) {
		d.Labels.Rows = append(d.Labels.Rows, Label{key, object.GetLabels()[key], unlabelCommand(object, key)})
	}
	if d.Kind != "Pod" {
		return
	}
	for _, kind := range selectingKinds {
		for _, other := range s.cluster.List(kind, object.GetNamespace()) {
			if selector := selectorOf(other); selector != nil && selector.Matches(labels.Set(object.GetLabels())) {
				d.Labels.SelectedBy = append(d.Labels.SelectedBy, linkTo(model.RefOf(other)))
			}
		}
	}
}

// labelArguments are those of kubectl label for a patch that changes labels and nothing else, or "" for any other.
func labelArguments(patch json.RawMessage) string {
	var parts map[string]map[string]map[string]*string
	if json.Unmarshal(patch, &parts) != nil || len(parts) != 1 || len(parts["metadata"]) != 1 {
		return ""
	}
	changes, overwrite := parts["metadata"]["labels"], ""
	var arguments []string
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		if value := changes[key]; value == nil {
			arguments = append(arguments, shellWord(key+"-"))
		} else {
			arguments, overwrite = append(arguments, shellWord(key+"="+*value)), " --overwrite"
		}
	}
	return strings.Join(arguments, " ") + overwrite
}
