package api

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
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
	return p.requireBecause(path, present, "")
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

func (p *problems) requireBecause(path *field.Path, present bool, why string) bool {
	if !present {
		p.add(field.Required(path, why))
	}
	return present
}

func (p *problems) forbidIf(wrong bool, path *field.Path, why string) {
	if wrong {
		p.add(field.Forbidden(path, why))
	}
}

func (p *problems) invalidIf(wrong bool, path *field.Path, value any, why string) {
	if wrong {
		p.add(field.Invalid(path, value, why))
	}
}

// supportedIfSet checks an optional field that takes one of a few words.
func supportedIfSet[V ~string](p *problems, path *field.Path, value *V, supported ...V) {
	if value != nil {
		oneOf(p, path, *value, supported...)
	}
}

// unchanged adds a problem if an update changed a field.
func (p *problems) unchanged(path *field.Path, value, old any) {
	p.add(apivalidation.ValidateImmutableField(value, old, path)...)
}

// frozen is unchanged for a value that the server prints in its internal form.
func (p *problems) frozen(path *field.Path, value, old any) {
	if !equality.Semantic.DeepEqual(value, old) {
		p.add(field.Invalid(path, internalForm(value), "field is immutable"))
	}
}

func notNegativeIfSet[N int32 | int64](p *problems, path *field.Path, value *N) {
	if value != nil {
		notNegative(p, path, *value)
	}
}

// ifNamed checks a name that may be left out.
func (p *problems) ifNamed(parent *field.Path, child, name string, check func(string) []string) {
	if name != "" {
		p.invalid(parent.Child(child), name, check(name))
	}
}

// isNew reports whether an object under validation is being created.
func isNew(object metav1.Object) bool { return object.GetResourceVersion() == "" }

// requireLabel checks a name that must be a DNS label.
func (p *problems) requireLabel(at *field.Path, name string) {
	if p.require(at, name != "") {
		p.invalid(at, name, validation.IsDNS1123Label(name))
	}
}
