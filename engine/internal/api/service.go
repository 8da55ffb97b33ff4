package api

import v1 "k8s.io/api/core/v1"

// Services give a set of Pods one address.
var Services = storedWith(core, "services", namespaced, rules[*v1.Service]{}, "svc")
