package model

import v1 "k8s.io/api/core/v1"

// DaemonSlot is a node as one DaemonSet sees it.
type DaemonSlot struct {
	Node string
	// Wanted is set for an eligible node. Another has a Taint that is not tolerated, or else is not selected.
	Wanted bool
	Taint  string
	// Pods are those that are on the node or meant for it, the oldest first.
	Pods []*v1.Pod
}

// Task is a key in an actor's queue, or a timer for one.
type Task struct {
	// Key is in the actor's own form, most often "namespace/name".
	Key string
	// Purpose says what a timer is for. It is empty for a queued key.
	Purpose   string
	From, Due Time
}
