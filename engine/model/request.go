package model

import "encoding/json"

// Address names objects as a URL of the Kubernetes API does.
type Address struct {
	APIVersion string `json:"apiVersion"`
	// Resource is a plural, such as "pods".
	Resource      string `json:"resource"`
	Subresource   string `json:"subresource,omitempty"`
	Namespace     string `json:"namespace,omitempty"`
	Name          string `json:"name,omitempty"`
	LabelSelector string `json:"labelSelector,omitempty"`
	FieldSelector string `json:"fieldSelector,omitempty"`
}

// Request is a write to the Kubernetes API. A resource version in it is checked when it is first given and not when it
// is replayed, so that a link outlives a change in the number of writes before it.
type Request struct {
	// Verb is "create", "update", "patch" or "delete". A delete with no Name takes all that the address selects.
	Verb string `json:"verb"`
	Address
	// Body is an object, a patch or DeleteOptions.
	Body json.RawMessage `json:"body,omitempty"`
	// PatchType is "strategic", "merge", "json" or "apply".
	PatchType    string `json:"patchType,omitempty"`
	FieldManager string `json:"fieldManager,omitempty"`
	Force        bool   `json:"force,omitempty"`
	// FieldValidation is "Strict", "Warn" (the default) or "Ignore".
	FieldValidation string `json:"fieldValidation,omitempty"`
}
