package job

import (
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
)

func (r *run) isIndexed() bool { return *r.job.Spec.CompletionMode == batchv1.IndexedCompletion }

// indexOf is -1 for a Pod that has none of the Job's indexes.
func (r *run) indexOf(pod *v1.Pod) int {
	index, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	if err != nil || index < 0 || index >= r.completions() {
		return -1
	}
	return index
}

// indexes is a set of completion indexes, as spans that are in order and do not touch.
type indexes []span

type span struct{ first, last int }

// parseIndexes reads a text such as "1,3-5", and keeps the indexes below end.
func parseIndexes(text string, end int) indexes {
	var spans indexes
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if last = min(last, end-1); badFirst == nil && badLast == nil && first <= last {
			spans = append(spans, span{first, last})
		}
	}
	return spans.merged()
}

func (s indexes) merged() indexes {
	var merged indexes
	for _, next := range slices.SortedFunc(slices.Values(s), func(a, b span) int { return a.first - b.first }) {
		if at := len(merged) - 1; at >= 0 && next.first <= merged[at].last+1 {
			merged[at].last = max(merged[at].last, next.last)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s indexes) with(index int) indexes { return append(slices.Clip(s), span{index, index}).merged() }

func (s indexes) has(index int) bool { return s.firstFree(index) != index }

// firstFree is the lowest index, from the given one on, that is not in the set.
func (s indexes) firstFree(from int) int {
	for _, span := range s {
		if span.first <= from && from <= span.last {
			return span.last + 1
		}
	}
	return from
}

func (s indexes) count() (count int) {
	for _, span := range s {
		count += span.last - span.first + 1
	}
	return count
}

// shared counts the indexes that are in both sets.
func (s indexes) shared(other indexes) int {
	return s.count() + other.count() - slices.Concat(s, other).merged().count()
}

func (s indexes) String() string {
	var parts []string
	for _, span := range s {
		switch first, last := strconv.Itoa(span.first), strconv.Itoa(span.last); span.last - span.first {
		case 0:
			parts = append(parts, first)
		case 1:
			parts = append(parts, first, last)
		default:
			parts = append(parts, first+"-"+last)
		}
	}
	return strings.Join(parts, ",")
}
