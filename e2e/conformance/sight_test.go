package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// sight is what a look finds: for each masked name, the lines that describe it.
type sight map[string][]string

// since writes down what is new against an earlier sight, which loses nothing and keeps the answers short.
func (s sight) since(earlier sight) string {
	var text strings.Builder
	both := sight{}
	maps.Copy(both, earlier)
	maps.Copy(both, s)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if slices.Equal(s[name], earlier[name]) {
			continue
		}
		if s[name] == nil {
			text.WriteString(name + " is gone\n")
			continue
		}
		text.WriteString(name + "\n")
		for _, line := range earlier[name] {
			if topic, _, _ := strings.Cut(line, ": "); !slices.ContainsFunc(s[name], func(other string) bool { return strings.HasPrefix(other, topic+": ") }) {
				text.WriteString("  no more " + topic + "\n")
			}
		}
		for _, line := range s[name] {
			if !slices.Contains(earlier[name], line) {
				text.WriteString("  " + line + "\n")
			}
		}
	}
	return text.String()
}

func (p *player) observe() sight {
	var objects []object
	for _, kind := range slices.Sorted(maps.Keys(p.watched)) {
		objects = append(objects, p.list(kind)...)
	}
	alike := map[string][][]string{}
	for _, o := range objects {
		name := p.masks.apply(o.GetKind() + " " + o.GetName())
		alike[name] = append(alike[name], p.describe(o))
	}
	found := p.events()
	for name, descriptions := range alike {
		// Objects whose names were generated have no order but that of their descriptions.
		slices.SortFunc(descriptions, slices.Compare)
		variants := slices.CompactFunc(slices.Clone(descriptions), slices.Equal)
		for i, lines := range variants {
			key := name
			if len(variants) > 1 {
				key = fmt.Sprintf("%s, sort %d", name, i+1)
			}
			if found[key] = lines; strings.Contains(name, "*") {
				count := len(slices.DeleteFunc(slices.Clone(descriptions), func(other []string) bool { return !slices.Equal(other, lines) }))
				found[key] = append([]string{fmt.Sprint("count: ", count)}, lines...)
			}
		}
	}
	return found
}

// events lists each object's events in the order in which they first came.
func (p *player) events() sight {
	events := p.list("event")
	if len(p.outside) > 1 {
		others, err := collectionOf(p.client, "event", metav1.NamespaceDefault).List(p.t.Context(), metav1.ListOptions{})
		require.NoError(p.t, err)
		events = append(events, slices.DeleteFunc(others.Items, func(e object) bool { return !p.outside[textAt(e.Object, "involvedObject", "name")] })...)
	}
	// An event's name ends in the time at which it first came.
	timeOf := func(e object) string { return e.GetName()[strings.LastIndex(e.GetName(), ".")+1:] }
	slices.SortStableFunc(events, func(a, b object) int { return cmp.Compare(timeOf(a), timeOf(b)) })
	texts, counts := map[string][]string{}, map[string]int64{}
	for _, e := range events {
		source, reason, message := textAt(e.Object, "reportingComponent"), textAt(e.Object, "reason"), textAt(e.Object, "message")
		if isUncompared(source, message) || slices.Contains(p.Racy, reason) {
			continue
		}
		about := p.masks.apply("Events of " + textAt(e.Object, "involvedObject", "kind") + " " + textAt(e.Object, "involvedObject", "name"))
		text := p.masks.apply(fmt.Sprintf("%s %s from %s, %s", textAt(e.Object, "type"), reason, source, message))
		if !slices.Contains(texts[about], text) {
			texts[about] = append(texts[about], text)
		}
		// Any other event may be repeated by a retry, or by a controller whose cache is behind.
		if reason == "SuccessfulCreate" || reason == "SuccessfulDelete" && strings.Contains(text, "*") {
			count, _, _ := unstructured.NestedInt64(e.Object, "count")
			counts[about+text] += count
		}
	}
	found := sight{}
	for about, list := range texts {
		p.sortUnordered(list)
		for i, text := range list {
			if count := counts[about+text]; count > 1 {
				text += fmt.Sprintf(" (%d times)", count)
			}
			found[about] = append(found[about], fmt.Sprintf("%d: %s", i+1, text))
		}
	}
	return found
}

// isUncompared is true of the kubelet's events, since only one side has a kubelet; of the scheduler's, since the PodScheduled condition
// has its last word; and of complaints about a stale cache, which depend on the machine's speed.
func isUncompared(source, message string) bool {
	return source == "kubelet" || source == "default-scheduler" || strings.Contains(message, "Operation cannot be fulfilled") ||
		strings.HasPrefix(message, "Failed to create endpoint") && strings.HasSuffix(message, "already exists")
}

// sortUnordered sorts each run of events whose reason the story calls unordered.
func (p *player) sortUnordered(texts []string) {
	start := 0
	for end := range len(texts) + 1 {
		if end == len(texts) || !slices.Contains(p.Unordered, strings.Fields(texts[end])[1]) {
			slices.Sort(texts[start:end])
			start = end + 1
		}
	}
}

func textAt(fields tree, path ...string) string {
	text, _, _ := unstructured.NestedString(fields, path...)
	return text
}
