package deployment

import appsv1 "k8s.io/api/apps/v1"

// Bounds is the ceiling and the floor that the controller keeps a rollout between.
func Bounds(d *appsv1.Deployment) (ceiling, floor int) { return (&rollout{d: d}).bounds() }
