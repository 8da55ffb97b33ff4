package api

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// Leases carry the nodes' heartbeats.
var Leases = define(coordinationv1.SchemeGroupVersion, "leases", namespaced, rules[*coordinationv1.Lease]{
	validate: func(lease *coordinationv1.Lease) field.ErrorList {
		var p problems
		seconds := ptr.Deref(lease.Spec.LeaseDurationSeconds, 1)
		p.invalidIf(seconds <= 0, field.NewPath("spec", "leaseDurationSeconds"), seconds, "must be greater than 0")
		notNegative(&p, field.NewPath("spec", "leaseTransitions"), ptr.Deref(lease.Spec.LeaseTransitions, 0))
		return field.ErrorList(p)
	},
	columns: betweenNameAndAge(shown("Holder", func(lease *coordinationv1.Lease) any { return ptr.Deref(lease.Spec.HolderIdentity, "") })),
})
