package model

// Branch is one way that a history has gone.
type Branch struct {
	// Number counts a history's branches from 1, in the order in which they were begun.
	Number int `json:"number"`
	// Tip is its last record, or 0, and End the furthest moment that it has reached.
	Tip int    `json:"tip"`
	End Moment `json:"end"`
}

// Breakpoint picks out steps. All the fields that are set must hold.
type Breakpoint struct {
	// Object is a target, such as "pod/web". Alone, it picks the steps that change that object or are about it.
	Object string `json:"object,omitempty"`
	// Actor is a name, such as "scheduler" or "kubelet", or that of one node's actor, such as "kubelet/node-1".
	Actor string `json:"actor,omitempty"`
	// Event is the reason of an event, such as "FailedScheduling".
	Event string `json:"event,omitempty"`
	// Status is a word that a Pod comes to have in kubectl get, or "Ready" or "NotReady" for a Pod or a node.
	Status string `json:"status,omitempty"`
}
