package machine

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// SandboxFacts says what really runs for a Pod.
func SandboxFacts(w *sim.World, podKey string) model.Sandbox {
	sandbox := sandboxes.At(w, podKey)
	facts := model.Sandbox{Up: sandbox.Up, IP: sandbox.IP}
	for _, c := range containers.Scan(w, podKey+"/") {
		facts.Containers = append(facts.Containers, c.facts(w))
		for _, m := range c.launch.Mounts {
			at := slices.IndexFunc(facts.Volumes, func(volume model.Volume) bool { return volume.Name == m.Name })
			if at < 0 {
				at, facts.Volumes = len(facts.Volumes), append(facts.Volumes, volumeFacts(w, m))
			}
			facts.Volumes[at].Mounts = append(facts.Volumes[at].Mounts, model.Mount{Container: c.Name, Path: m.Path})
		}
	}
	return facts
}

func (c Container) facts(w *sim.World) model.Container {
	facts := model.Container{Name: c.Name, Running: c.Running, ExitCode: c.ExitCode, Restarts: c.Restarts, Lost: c.lost}
	if len(c.assumed) > 0 {
		facts.Assumed = c.assumed[0]
	}
	if !c.Running {
		return facts
	}
	facts.CPUWanted, facts.Memory, facts.Buffered = c.wantedCPU(w), c.counted.memory, c.buffer.count(w.Now())
	facts.CPU = c.share(w, facts.CPUWanted)
	facts.Throttled = facts.CPU < facts.CPUWanted && facts.CPU == c.launch.CPULimit
	facts.Ports = slices.Compact(slices.Sorted(slices.Values(c.ports())))
	return facts
}

func volumeFacts(w *sim.World, m Mount) model.Volume {
	const mostFiles = 100
	volume, prefix := model.Volume{Name: m.Name}, string(m.Volume)+"/"
	for key, f := range files.Scan(w, prefix) {
		if !f.directory && !f.removed && len(volume.Files) < mostFiles {
			volume.Files = append(volume.Files, model.File{Path: key[len(prefix):], Size: f.size(), Text: f.text})
		}
	}
	return volume
}
