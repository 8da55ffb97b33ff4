package api

import (
	"fmt"
	"slices"
	"strings"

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
