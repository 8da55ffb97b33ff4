package api

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// alternative is one of several fields that exclude each other. Its value is nil if it is not set.
type alternative struct {
	name  string
	value any
}

func either[V any](name string, value *V) alternative {
	if value == nil {
		return alternative{}
	}
	return alternative{name, value}
}

func given(name string, set bool) alternative {
	if !set {
		return alternative{}
	}
	return alternative{name, set}
}

// chosen keeps the alternatives that are set.
func chosen(alternatives ...alternative) []alternative {
	var set []alternative
	for _, a := range alternatives {
		if a.value != nil {
			set = append(set, a)
		}
	}
	return set
}

// exactlyOne checks the first of the fields that are set, and refuses the others.
func (p *problems) exactlyOne(at *field.Path, what string, set []alternative, check func(value any, at *field.Path)) {
	if len(set) == 0 {
		p.add(field.Required(at, "must specify a "+what+" type"))
		return
	}
	check(set[0].value, at.Child(set[0].name))
	for _, extra := range set[1:] {
		// The server has two names for this one.
		name := strings.Replace(extra.name, "persistentDisk", "gcePersistentDisk", 1)
		p.add(field.Forbidden(at.Child(name), "may not specify more than 1 "+what+" type"))
	}
}
