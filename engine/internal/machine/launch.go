package machine

import "github.com/kubestep/kubestep/engine/model"

// Launch is what the runtime is told about a container.
type Launch struct {
	Pod   model.Ref
	Name  string
	Image Image
	// Command and Args have had their $(VAR) references expanded.
	Command []string
	Args    []string
	// Env holds NAME=value. A later entry overrides an earlier one, and all override the image's own.
	Env        []string
	Hostname   string
	WorkingDir string
	Mounts     []Mount
	// Stdin, StdinOnce and TTY are the container's fields of those names.
	Stdin, StdinOnce, TTY bool

	// CPURequest and CPULimit are in millicores, and MemoryLimit in bytes. 0 stands for none.
	CPURequest, CPULimit, MemoryLimit int64

	// MessagePath is the file that becomes the run's Message when it ends.
	// With MessageFromLogs, a run that fails and leaves that file empty has the end of its log instead.
	MessagePath     string
	MessageFromLogs bool

	// Ports are those that the manifest declares, probes or calls in a hook.
	Ports []int32
	// Readiness is what the readiness probe asks, for the fault that fails it.
	Readiness Request
	// Finishes is set where the manifest expects the container to end by itself.
	Finishes bool
}

// Mount puts a volume, or the part of it at SubPath, at Path in a container.
type Mount struct {
	// Name is what the Pod calls the volume.
	Name     string
	Path     string
	Volume   Volume
	SubPath  string
	ReadOnly bool
}
