package model

import (
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/runtime"
)

// Command is one thing from outside, and the only way to change a cluster.
// Exactly one of Apply, Patch, Delete, Drain, Request, Resize, Scheduler, Chaos, Exec, Input, Traffic, Fault and Cure is set.
type Command struct {
	// Apply holds objects as JSON. They are applied as kubectl apply does, but all of them or none.
	Apply []json.RawMessage `json:"apply,omitempty"`
	// File is the name of the file that Apply was read from.
	File string `json:"file,omitempty"`

	// Patch is a strategic merge patch for Target.
	Patch json.RawMessage `json:"patch,omitempty"`

	// Delete names an object as Target does.
	Delete             string `json:"delete,omitempty"`
	GracePeriodSeconds *int64 `json:"gracePeriodSeconds,omitempty"`
	// Cascade is "background" (the default), "foreground" or "orphan".
	Cascade string `json:"cascade,omitempty"`

	// Drain names a node to drain, as kubectl drain --ignore-daemonsets does. Uncordoning the node gives it up.
	Drain string `json:"drain,omitempty"`
	// Force lets it take Pods that have no controller, and DeleteEmptyDirData those that have an emptyDir.
	Force              bool `json:"force,omitempty"`
	DeleteEmptyDirData bool `json:"deleteEmptyDirData,omitempty"`

	// Request is a write as a client of the Kubernetes API makes it.
	Request *Request `json:"request,omitempty"`

	// Fault is the name of a fault to start on Target.
	Fault string `json:"fault,omitempty"`
	// Cure is the name of a fault to end on Target, or CureAll.
	Cure   string            `json:"cure,omitempty"`
	Params map[string]string `json:"params,omitempty"`

	// Resize gives the machine of the node Target new amounts of resources, such as {"cpu": "8"}.
	Resize map[string]string `json:"resize,omitempty"`

	// Scheduler replaces the scheduler's settings.
	Scheduler *SchedulerSettings `json:"scheduler,omitempty"`

	// Chaos switches the chaos mode on or off.
	Chaos *ChaosSettings `json:"chaos,omitempty"`

	// Exec runs a command in a container of the Pod Target, or attaches to one. Input goes to the session that it opens.
	Exec  *Exec  `json:"exec,omitempty"`
	Input *Input `json:"input,omitempty"`

	// Traffic starts, changes or stops the requests to the Service or Ingress Target.
	Traffic *Traffic `json:"traffic,omitempty"`

	// Target is "kind/name", or "kind/namespace/name" outside the default namespace.
	Target string `json:"target,omitempty"`
}

// CureAll is the Cure that ends every active fault.
const CureAll = "all"

// ErrAPIStopped refuses whatever has to go through the API server while that is stopped.
var ErrAPIStopped = errors.New("connection refused: the API server is stopped")

// Entry is a command with its place in a history.
type Entry struct {
	// At is the moment just before the command. An entry at the end of an instant is scripted:
	// it belongs to the scenario, and happens on every branch.
	At Moment `json:"at"`
	Command
	// VersionFloor lifts the cluster's resource version clear of those that an abandoned future used.
	VersionFloor uint64 `json:"versionFloor,omitempty"`
}

// Record is an entry as a node of the history's tree.
type Record struct {
	// ID counts from 1.
	ID int `json:"id"`
	// Parent is the record before this one on its branch, or 0.
	Parent int   `json:"parent"`
	Entry  Entry `json:"entry"`
}

// Bookmark is where a history stands.
type Bookmark struct {
	// Tip is the last record of the present branch, or 0.
	Tip int    `json:"tip"`
	At  Moment `json:"at"`
	// End is the furthest moment that the branch has reached.
	End Moment `json:"end"`
	// Version is the highest resource version that any branch has used.
	Version uint64 `json:"version"`
	// Branch is the number of the present branch, and Others are the rest.
	Branch int      `json:"branch,omitempty"`
	Others []Branch `json:"others,omitempty"`
}

// Outcome is what an accepted command has to say.
type Outcome struct {
	// Lines are kubectl's, such as "deployment.apps/web created".
	Lines    []string
	Warnings []Warning
	// Subject is the object that was written, or the first of them.
	Subject Ref
	// Object is the API's answer to a Request, and Created tells 201 from 200.
	Object  runtime.Object
	Created bool
	// Session names the session of an Exec.
	Session string
}

// Warning is the API server's own Message about an object. Without one it says that the object,
// or its Field, has no behaviour here.
type Warning struct {
	Object  Ref    `json:"object"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message,omitempty"`
}

func (w Warning) String() string {
	if w.Message != "" {
		return w.Object.String() + ": " + w.Message
	}
	if w.Field == "" {
		return w.Object.String() + ": " + w.Object.Kind + " objects are stored, but not simulated"
	}
	return w.Object.String() + ": " + w.Field + " is stored, but not simulated"
}

// ObjectError is the refusal of one object of an Apply.
type ObjectError struct {
	// Index is the object's place in Apply.
	Index int
	Err   error
}

func (e *ObjectError) Error() string { return e.Err.Error() }
func (e *ObjectError) Unwrap() error { return e.Err }
