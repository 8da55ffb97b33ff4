package api

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// problems collects what is wrong with an object.
type problems field.ErrorList

func (p *problems) add(errs ...*field.Error) { *p = append(*p, errs...) }

// addSorted is for checks that walk a map, whose order would otherwise change from run to run.
func (p *problems) addSorted(errs field.ErrorList) {
	sortProblems(errs)
	p.add(errs...)
}

// invalid adds one problem for each message of a check such as validation.IsDNS1123Label.
func (p *problems) invalid(path *field.Path, value any, messages []string) {
	for _, message := range messages {
		p.add(field.Invalid(path, value, message))
	}
}

// require reports whether a field is present, and adds a problem if not.
func (p *problems) require(path *field.Path, present bool) bool {
	if !present {
		p.add(field.Required(path, ""))
	}
	return present
}

// unique adds a problem if value was seen before.
func (p *problems) unique(path *field.Path, value string, seen map[string]bool) {
	if seen[value] {
		p.add(field.Duplicate(path, value))
	}
	seen[value] = true
}

func oneOf[V ~string](p *problems, path *field.Path, value V, supported ...V) {
	if !slices.Contains(supported, value) {
		p.add(field.NotSupported(path, value, supported))
	}
}

func notNegative[N int32 | int64](p *problems, path *field.Path, value N) {
	if value < 0 {
		p.add(field.Invalid(path, value, "must be greater than or equal to 0"))
	}
}

func countSet(fields ...bool) int {
	return len(slices.DeleteFunc(fields, func(set bool) bool { return !set }))
}

func sortProblems(errs field.ErrorList) {
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
}

func withoutRepeats(errs field.ErrorList) field.ErrorList {
	seen := map[string]bool{}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})
}
