package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// Query names objects as a lesson must, which cannot know generated names: "pod/web", all Pods as "pod?",
// some as "pod?app=web", and those of another namespace than the default as "pod/shop?app=web".
type Query struct {
	ref model.Ref
	// selector is nil for a plain target.
	selector labels.Selector
}

// ParseQuery reads a query or a plain target.
func ParseQuery(text string) (query Query, err error) {
	target, selector, selects := strings.Cut(text, "?")
	if selects {
		if query.selector, err = labels.Parse(selector); err != nil {
			return Query{}, fmt.Errorf("the selector of %q: %w", text, err)
		}
		target += "/any"
	}
	query.ref, err = engine.ParseTarget(target)
	return query, err
}

// Objects lists what the query finds, by name.
func (q Query) Objects(c *engine.Cluster) []model.Object {
	if q.selector != nil {
		return slices.DeleteFunc(c.List(q.ref.Kind, q.ref.Namespace), func(object model.Object) bool { return !q.selector.Matches(labels.Set(object.GetLabels())) })
	}
	if object, found := c.Get(q.ref); found {
		return []model.Object{object}
	}
	return nil
}

// Aim turns a query into the target of the first object that it finds, preferring one that is not being deleted.
// It returns anything else as it is, and "" for a query that finds nothing.
func Aim(c *engine.Cluster, text string) string {
	query, err := ParseQuery(text)
	if err != nil || query.selector == nil {
		return text
	}
	objects := query.Objects(c)
	if len(objects) == 0 {
		return ""
	}
	staying := slices.IndexFunc(objects, func(object model.Object) bool { return object.GetDeletionTimestamp() == nil })
	return model.RefOf(objects[max(staying, 0)]).String()
}

// Aimed is a lesson's command as the cluster takes it: with targets for its queries, and the objects of its file.
func (s Scenario) Aimed(c *engine.Cluster, command model.Command) (model.Command, error) {
	for _, target := range []*string{&command.Target, &command.Delete, &command.Drain} {
		if query := *target; query != "" {
			if *target = Aim(c, query); *target == "" {
				return command, fmt.Errorf("nothing matches %q", query)
			}
		}
	}
	err := readFile(&command, s.Files)
	return command, err
}
