package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubestep/kubestep/engine/model"
)

// shown is a column that does not depend on the time.
func shown[T model.Object](name string, cell func(T) any) column[T] {
	return column[T]{name: name, cell: func(object T, _ model.Time) any { return cell(object) }}
}

func shownWide[T model.Object](name string, cell func(T) any) column[T] {
	c := shown(name, cell)
	c.wide = true
	return c
}

// betweenNameAndAge gives the usual layout: the name, the columns, the age, and then the wide ones.
func betweenNameAndAge[T model.Object](columns ...column[T]) []column[T] {
	narrow := slices.IndexFunc(columns, func(c column[T]) bool { return c.wide })
	if narrow < 0 {
		narrow = len(columns)
	}
	return slices.Concat([]column[T]{nameColumn[T]()}, columns[:narrow], []column[T]{ageColumn[T]()}, columns[narrow:])
}

const (
	fewItems    = 3
	unsetCell   = "<unset>"
	unknownCell = "<unknown>"
)

// firstFew lists the first items of so many, and counts the rest.
func firstFew(items []string, total int) string {
	if total <= fewItems {
		return strings.Join(items, ",")
	}
	return fmt.Sprintf("%s + %d more...", strings.Join(items[:fewItems], ","), total-fewItems)
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func nameColumn[T model.Object]() column[T] {
	return column[T]{name: "Name", cell: func(object T, _ model.Time) any { return object.GetName() }}
}

func ageColumn[T model.Object]() column[T] {
	return column[T]{name: "Age", cell: func(object T, now model.Time) any { return age(object.GetCreationTimestamp(), now) }}
}

func age(since metav1.Time, now model.Time) string {
	return duration.HumanDuration(now.Stamp().Sub(since.Time))
}

func orNone(text string) string {
	return cmp.Or(text, "<none>")
}

func nameAndCreation[T model.Object]() []column[T] {
	return []column[T]{
		nameColumn[T](),
		shown("Created At", func(object T) any { return object.GetCreationTimestamp().UTC().Format(time.RFC3339) }),
	}
}
