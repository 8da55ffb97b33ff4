package lesson

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/jsonpath"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// sight is an object as a condition looks at it.
type sight struct {
	history *engine.History
	since   model.Moment
	object  model.Object
}

type field func(sight) string

// plainFields are what no path gives. All but "new" are empty for a kind that they do not suit.
var plainFields = map[string]field{
	"status":   ofPod(func(_ sight, pod *v1.Pod) any { return engine.Summarize(pod).Status }),
	"restarts": ofPod(func(_ sight, pod *v1.Pod) any { return engine.Summarize(pod).Restarts }),
	"running":  ofPod(reallyRuns),
	"log":      ofPod(logOf),
	"ready":    isReady,
	"new":      isNew,
}

func ofPod(read func(sight, *v1.Pod) any) field {
	return func(s sight) string {
		if pod, isPod := s.object.(*v1.Pod); isPod {
			return fmt.Sprint(read(s, pod))
		}
		return ""
	}
}

func reallyRuns(s sight, pod *v1.Pod) any {
	return slices.ContainsFunc(s.history.Cluster().Sandbox(pod).Containers, func(c model.Container) bool { return c.Running })
}

func logOf(s sight, pod *v1.Pod) any {
	var text strings.Builder
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		log, _ := s.history.Cluster().Log(pod, container.Name, false, 0)
		for _, line := range log.Lines {
			text.WriteString(line.Text + "\n")
		}
	}
	return text.String()
}

// isReady is false for a Pod that is being deleted, as it is to a Service.
func isReady(s sight) string {
	switch object := s.object.(type) {
	case *v1.Pod:
		ready := func(c v1.PodCondition) bool { return c.Type == v1.PodReady && c.Status == v1.ConditionTrue }
		return strconv.FormatBool(object.DeletionTimestamp == nil && slices.ContainsFunc(object.Status.Conditions, ready))
	case *v1.Node:
		ready := func(c v1.NodeCondition) bool { return c.Type == v1.NodeReady && c.Status == v1.ConditionTrue }
		return strconv.FormatBool(slices.ContainsFunc(object.Status.Conditions, ready))
	}
	return ""
}

func isNew(s sight) string {
	creates := func(c model.Change) bool { return c.Before == nil && c.After.GetUID() == s.object.GetUID() }
	// A timestamp is in whole seconds, so only those of the beat's first second need a closer look.
	if created := model.TimeOf(s.object.GetCreationTimestamp().Time); created != s.since.Time/model.Second*model.Second {
		return strconv.FormatBool(created > s.since.Time)
	}
	return strconv.FormatBool(slices.ContainsFunc(stepsSince(s.history, s.since), func(step *model.Step) bool { return slices.ContainsFunc(step.Changes, creates) }))
}

func fieldNamed(name string) (field, error) {
	if plain := plainFields[name]; plain != nil {
		return plain, nil
	}
	if !strings.HasPrefix(name, ".") || strings.ContainsAny(name, "{}") || strings.Contains(name, "..") {
		return nil, fmt.Errorf("%q is no field; write a JSONPath such as .spec.nodeName, or one of %s", name, strings.Join(slices.Sorted(maps.Keys(plainFields)), ", "))
	}
	path := jsonpath.New(name).AllowMissingKeys(true)
	if err := path.Parse("{" + name + "}"); err != nil {
		return nil, fmt.Errorf("the path %q: %w", name, err)
	}
	return remembered(func(s sight) string {
		var text strings.Builder
		tree, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(s.object) // API types always convert
		_ = path.Execute(&text, tree)                                            // a path that leads nowhere gives nothing
		return text.String()
	}), nil
}

// remembered reads each version of an object once. A stored object never changes, and a beat looks after every step.
func remembered(read field) field {
	const mostKept = 4096
	values := map[model.Object]string{}
	return func(s sight) string {
		value, known := values[s.object]
		if !known {
			if value = read(s); len(values) >= mostKept {
				clear(values)
			}
			values[s.object] = value
		}
		return value
	}
}

func checkObjects(c scenarios.Condition, count test) (Check, error) {
	query, err := scenarios.ParseQuery(c.Objects)
	if err != nil {
		return nil, err
	}
	// The plain fields sort last by name, and come first as they cost less.
	names := slices.Sorted(maps.Keys(c.Where))
	slices.Reverse(names)
	fields, tests := make([]field, len(names)), make([]test, len(names))
	for i, name := range names {
		if fields[i], err = fieldNamed(name); err != nil {
			return nil, scenarios.Within(err, "where", name)
		}
		if tests[i], err = readTest(c.Where[name]); err != nil {
			return nil, scenarios.Within(err, "where", name)
		}
	}
	return func(h *engine.History, since model.Moment) (bool, string) {
		found, example := 0, ""
	objects:
		for _, object := range query.Objects(h.Cluster()) {
			for i, read := range fields {
				if value := read(sight{h, since, object}); !tests[i].passes(value) {
					example = fmt.Sprintf(" (%s has %s %.200q)", object.GetName(), names[i], value)
					continue objects
				}
			}
			found++
		}
		holds, text := counted(count, found, "of "+c.Objects)
		return holds, text + example
	}, nil
}
