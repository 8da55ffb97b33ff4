package model

// Setup is what a cluster begins with.
type Setup struct {
	Seed   uint64
	Nodes  []NodeSetup
	Images []Image
	// Script holds commands that happen at the end of their instant, whatever else is done.
	Script []Entry
	Limits Limits
	// MayStep, if set, is asked before each step of the cluster and of its copies. It may wait,
	// and with false it has a long run stop where it is.
	MayStep func() bool
}

// NodeSetup is a machine that is Ready at time 0. CPU and Memory default to 4 and 8Gi.
type NodeSetup struct {
	Name   string            `json:"name"`
	Zone   string            `json:"zone,omitempty"`
	CPU    string            `json:"cpu,omitempty"`
	Memory string            `json:"memory,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Limits bound a cluster. A zero field takes the default for a hosted lab.
type Limits struct {
	// Objects caps the API objects, apart from Events.
	Objects int
	// Nodes caps the Nodes among them. With 0 any of them may be one.
	Nodes int
	// Events caps the Events; the oldest go first.
	Events int
	// Steps caps all steps, routine ones too.
	Steps int
	// KeptSteps caps the steps that a history holds.
	KeptSteps int
}

// Wait is a running timer that a learner can see.
type Wait struct {
	Subject Ref
	// For says what is awaited, such as "pull" or "toleration".
	For  string
	From Time
	Due  Time
}

// Machine is what is true of a node's machine, whatever the API says.
type Machine struct {
	Powered   bool
	KubeletUp bool
	// CutOff is set while its link to the control plane is cut. InTouch is set while its kubelet reads and writes the API.
	CutOff, InTouch bool
	// CPU in millicores and Memory in bytes are what its processes use.
	CPU    int64
	Memory int64
}

// DialFailure is how the API server's connection to the machine's kubelet fails, or "" if it does not.
func (m Machine) DialFailure() string {
	switch {
	case m.CutOff:
		return "i/o timeout"
	case !m.Powered:
		return "connect: no route to host"
	case !m.KubeletUp:
		return "connect: connection refused"
	}
	return ""
}

// Sandbox is what really runs for a Pod, whatever the API says.
type Sandbox struct {
	Up         bool
	IP         string
	Containers []Container
	Volumes    []Volume
}

// Container is the latest run of one container.
type Container struct {
	Name     string
	Running  bool
	ExitCode int32
	Restarts int32
	// Assumed names the image or tool whose behaviour is a guess, if there is one.
	Assumed string
	// CPU in millicores and Memory in bytes are what it uses now. CPUWanted is more than CPU while it is held back,
	// and Throttled says that its own limit does that, and not a busy node.
	CPU, CPUWanted, Memory int64
	Throttled              bool
	// Ports are those that it listens on now.
	Ports []int32
	// Buffered counts the writes that are in its memory only, and Lost those that its runs have taken with them.
	Buffered, Lost int
}

// PodSummary is a Pod's row in kubectl get.
type PodSummary struct {
	Status   string
	Ready    int
	Total    int
	Restarts int
}

// Fault is an entry of the catalogue of things that can be broken.
type Fault struct {
	Name string
	// Target is the kind of thing it breaks: "Pod", "Node", "Zone", "Component" or "Registry".
	Target string
	Params []string
	// Lasts is true for a fault that goes on until it is cured.
	Lasts bool
}

// ComponentKind is the Kind of a Ref that names an actor of the control plane.
const ComponentKind = "Component"

// ZoneKind is the Kind of a Ref that names the nodes with one zone label.
const ZoneKind = "Zone"

// ActiveFault is a lasting fault that has not been cured.
type ActiveFault struct {
	Name   string
	Target Ref
	Since  Time
	// Nodes are those that a zone had when the fault began.
	Nodes []string
}
