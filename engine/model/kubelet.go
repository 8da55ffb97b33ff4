package model

// Stage is a part of a Pod's start on its node.
type Stage string

// The stages, in the order that a kubelet goes through them.
const (
	StageAdmission  Stage = "admission"
	StageVolumes    Stage = "volumes"
	StageSandbox    Stage = "sandbox"
	StageNetwork    Stage = "network"
	StageImage      Stage = "image"
	StageConfig     Stage = "config"
	StageInit       Stage = "init"
	StageContainers Stage = "containers"
	StageHooks      Stage = "hooks"
	StageProbes     Stage = "probes"
)

// StageState is how a Pod stands with a stage.
type StageState struct {
	Stage Stage
	// Needed is false if the Pod gives the stage nothing to do, such as init with no init container.
	Needed bool
	Done   bool
}

// Obstacle is what holds a Pod at a stage, in Kubernetes' words, as an event or a container's status has them.
type Obstacle struct {
	Reason  string
	Message string
}

// PodProgress is what a kubelet knows of a Pod, whatever the API says. It is zero if no running kubelet knows the Pod.
type PodProgress struct {
	// Stages has every stage, in order. Image and config are those of Container, while there is one.
	Stages []StageState
	// Present is the stage that the Pod is at. It is empty for one that is ready, stopping or finished.
	Present Stage
	// Container is the one that the present stage is about, if it is about one.
	Container string
	// Obstacle is zero while the present stage is only taking its time.
	Obstacle Obstacle
	Probes   []ProbeRecord
	// Stopping has each container that the kubelet is stopping, for a restart or for good.
	Stopping []Termination
}

// ProbeRecord is how one probe of a container has fared.
type ProbeRecord struct {
	Container string
	// Kind is "startup", "readiness" or "liveness".
	Kind string
	// Results are the latest, the oldest first. They reach back across restarts.
	Results []ProbeResult
	// Failures counts the latest results that were failures, in the container's present run, up to Threshold.
	Failures  int
	Threshold int
	// Message is that of the latest failure.
	Message string
	// Next is when it is next made, or 0 if it is not being made.
	Next Time
}

// ProbeResult is one attempt of a probe.
type ProbeResult struct {
	At     Time
	Passed bool
}

// Termination is how far the stopping of a container has come.
type Termination struct {
	Container string
	Began     Time
	// InPreStop is set while its preStop hook runs. With neither that nor TermSent, it is a sidecar that waits its turn.
	InPreStop bool
	// TermSent is when it was sent SIGTERM, or 0.
	TermSent Time
	// Deadline is when it gets SIGKILL, unless it has yet to get SIGTERM then.
	Deadline Time
}

// KubeletLine is a line of a kubelet's log.
type KubeletLine struct {
	At      Time
	Warning bool
	// Subject is the Pod or the Node that the line is about.
	Subject Ref
	Reason  string
	Message string
}

// Registry stands for every image registry, as the target of a fault.
var Registry = Ref{Kind: "Registry", Name: "all"}
