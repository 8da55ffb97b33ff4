package api

import (
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// rules are what sets one kind apart. Each may be left out. A write passes those from defaults to warn in that order,
// and old is nil for a creation. An error that is not an API status is a refusal with 403.
type rules[T model.Object] struct {
	validName apivalidation.ValidateNameFunc
	// generations is set for a kind whose metadata.generation counts the changes to its spec.
	generations bool
	// bornWithStatus is set for a kind that keeps the status it is created with.
	bornWithStatus bool

	defaults func(object T)
	// admit is mutating admission.
	admit func(w *sim.World, object, old T) error
	// prepare fills in what the server owns, such as a first status or a cluster IP.
	prepare        func(w *sim.World, object, old T) error
	validate       func(object T) field.ErrorList
	validateUpdate func(object, old T) field.ErrorList
	// approve is validating admission. Quotas are asked after it.
	approve func(w *sim.World, object, old T) error
	// warn gives the API server's own warnings.
	warn func(object, old T) []string

	// validateStatus checks a write to the status subresource.
	validateStatus func(object, old T) field.ErrorList
	// grace is how many seconds a deleted object is given; requested may be nil.
	grace func(object T, requested *int64) int64
	// deleting may refuse a delete, or change the object as it is marked. It is given a shallow copy.
	deleting func(w *sim.World, object T) error
	// held reports whether anything but its metadata's finalizers keeps a deleted object in the store.
	held func(object T) bool

	// unsimulated lists the fields that are set and have no behaviour here.
	unsimulated func(object T) []string
	// fields are those that a field selector may name, besides the name and namespace. It must take an empty object.
	fields  func(object T) fields.Set
	columns []column[T]
	// versions are the other API versions in which the kind is served.
	versions []view[T]
}
