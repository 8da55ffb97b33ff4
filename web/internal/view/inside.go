package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// Inside is what a Pod is on its node, whatever the API says.
type Inside struct {
	// Up is set while the pause container holds the sandbox, and Holds says what that gives the containers.
	Up         bool
	Holds      string
	Containers []InnerContainer
	Volumes    []InnerVolume
}

// InnerContainer is one container of a Pod.
type InnerContainer struct {
	Name, Image string
	// Role marks an init container or a sidecar.
	Role  *Badge
	State Badge
	// Reported is what the API says of it, where that is not so.
	Reported string
	Facts    []Badge
	Probes   []ProbeRow
	Stopping []Milestone
	Deadline *Timer
}

// ProbeRow is one probe's latest results and its next tick.
type ProbeRow struct {
	Kind, Tip string
	Results   []Badge
	Failures  string
	Next      *Timer
}

// Milestone is one place on a track.
type Milestone struct {
	Label, Tip string
	// Interface is CSI, CRI or CNI, for a stage that goes through one.
	Interface string
	// State is "done", "now", "stuck", "unneeded", or "" for one that is still to come.
	State string
}

// InnerVolume is a volume, with who mounts it and what it holds.
type InnerVolume struct {
	Name, Source string
	Mounts       []string
	Files        []Badge
}

func (s *Scene) inside(pod *v1.Pod, progress model.PodProgress) *Inside {
	sandbox := s.cluster.Sandbox(pod)
	inside := &Inside{Up: sandbox.Up, Holds: s.words.Say("inside.noSandbox")}
	if sandbox.Up {
		inside.Holds = s.words.Say("inside.holds", "ip", sandbox.IP)
	}
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		c := InnerContainer{Name: spec.Name, Image: spec.Image, State: Badge{Text: s.words.Say("inside.notStarted"), Tone: Leaving}}
		if i < len(pod.Spec.InitContainers) {
			role := map[bool]string{false: "init", true: "sidecar"}[spec.RestartPolicy != nil]
			c.Role = &Badge{Text: s.words.Say("inside." + role), Tip: s.words.Say("inside." + role + ".tip")}
		}
		if at := slices.IndexFunc(sandbox.Containers, func(run model.Container) bool { return run.Name == spec.Name }); at >= 0 {
			run := sandbox.Containers[at]
			c.State, c.Facts, c.Reported = s.runState(run), s.runFacts(run, spec), s.contradiction(pod, run)
		}
		c.Probes = s.probeRows(spec, progress.Probes)
		if at := slices.IndexFunc(progress.Stopping, func(t model.Termination) bool { return t.Container == spec.Name }); at >= 0 {
			c.Stopping, c.Deadline = s.termination(spec, progress.Stopping[at])
		}
		inside.Containers = append(inside.Containers, c)
	}
	for _, volume := range sandbox.Volumes {
		if !strings.HasPrefix(volume.Name, "kube-api-access-") {
			inside.Volumes = append(inside.Volumes, innerVolume(pod, volume))
		}
	}
	return inside
}

func (s *Scene) runState(run model.Container) Badge {
	exited := s.words.Say("inside.exited", "code", number(run.ExitCode))
	switch {
	case run.Running:
		return Badge{Text: s.words.Say("inside.running"), Tone: Good}
	case run.ExitCode == 0:
		return Badge{Text: exited, Tone: Leaving}
	}
	return Badge{Text: exited, Tone: Bad, Tip: s.words.Say("inside.exit." + number(run.ExitCode))}
}

// contradiction is what the API says of a container, if it is wrong about whether it runs.
func (s *Scene) contradiction(pod *v1.Pod, run model.Container) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if state := status.State; status.Name == run.Name && (state.Running != nil) != run.Running {
			word := "Running"
			if state.Waiting != nil {
				word = state.Waiting.Reason
			} else if state.Terminated != nil {
				word = state.Terminated.Reason
			}
			return s.words.Say("inside.reported", "status", word)
		}
	}
	return ""
}

func (s *Scene) runFacts(run model.Container, spec v1.Container) (facts []Badge) {
	add := func(key string, tone Tone, values ...string) {
		facts = append(facts, Badge{Text: s.words.Say("inside."+key, values...), Tone: tone, Tip: s.words.Say("inside." + key + ".tip")})
	}
	limited := func(used string, name v1.ResourceName) string {
		if limit, set := spec.Resources.Limits[name]; set {
			return used + " / " + limit.String()
		}
		return used
	}
	if run.Running {
		for _, port := range run.Ports {
			add("port", "", "port", number(port))
		}
		add("cpu", "", "amount", limited(number(run.CPU)+"m", v1.ResourceCPU))
		add("memory", "", "amount", limited(byteSize(run.Memory), v1.ResourceMemory))
		if run.CPUWanted > run.CPU {
			add(map[bool]string{true: "throttled", false: "starved"}[run.Throttled], Waiting, "amount", number(run.CPUWanted)+"m")
		}
	}
	if run.Restarts > 0 {
		add("restarts", Waiting, "number", number(run.Restarts))
	}
	if run.Buffered > 0 {
		add("buffered", Waiting, "number", number(run.Buffered))
	}
	if run.Lost > 0 {
		add("lost", Bad, "number", number(run.Lost))
	}
	return facts
}

func byteSize(size int64) string {
	switch {
	case size >= 10<<30:
		return fmt.Sprintf("%dGi", size>>30)
	case size >= 1<<20:
		return fmt.Sprintf("%dMi", size>>20)
	case size >= 1<<10:
		return fmt.Sprintf("%dKi", size>>10)
	}
	return fmt.Sprintf("%d B", size)
}

func (s *Scene) probeRows(spec v1.Container, records []model.ProbeRecord) (rows []ProbeRow) {
	probes := map[string]*v1.Probe{"startup": spec.StartupProbe, "readiness": spec.ReadinessProbe, "liveness": spec.LivenessProbe}
	for _, record := range records {
		if record.Container != spec.Name {
			continue
		}
		row := ProbeRow{Kind: s.words.Say("probe." + record.Kind), Tip: s.words.Say("inside.probe." + record.Kind)}
		for _, result := range record.Results {
			mark := Badge{Text: "✓", Tone: Good, Tip: Clock(result.At)}
			if !result.Passed {
				mark = Badge{Text: "✕", Tone: Bad, Tip: Clock(result.At) + "  " + record.Message}
			}
			row.Results = append(row.Results, mark)
		}
		if record.Failures > 0 {
			row.Failures = number(record.Failures) + "/" + number(record.Threshold)
		}
		if record.Next > 0 {
			period := model.Time(probes[record.Kind].PeriodSeconds) * model.Second
			row.Next = &Timer{Tip: s.words.Say("inside.probe.next"), From: min(record.Next-period, s.cluster.Now().Time), Due: record.Next}
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Scene) termination(spec v1.Container, stop model.Termination) ([]Milestone, *Timer) {
	hook, term := "done", ""
	switch {
	case spec.Lifecycle == nil || spec.Lifecycle.PreStop == nil:
		hook = "unneeded"
	case stop.InPreStop:
		hook = "now"
	}
	if stop.TermSent > 0 {
		term = "now"
	}
	return []Milestone{
		{Label: "preStop", Tip: s.words.Say("inside.preStop"), State: hook},
		{Label: "SIGTERM", Tip: s.words.Say("inside.term"), State: term},
		{Label: "SIGKILL", Tip: s.words.Say("inside.kill")},
	}, &Timer{Tip: s.words.Say("wait.tip"), From: stop.Began, Due: stop.Deadline}
}

func innerVolume(pod *v1.Pod, volume model.Volume) InnerVolume {
	const mostFiles, longestText = 8, 200
	inner := InnerVolume{Name: volume.Name}
	for _, spec := range pod.Spec.Volumes {
		if spec.Name == volume.Name {
			// A source is the one key of its JSON.
			inner.Source, _, _ = strings.Cut(strings.TrimPrefix(asJSON(spec.VolumeSource), `{"`), `"`)
		}
	}
	for _, mount := range volume.Mounts {
		inner.Mounts = append(inner.Mounts, mount.Container+":"+mount.Path)
	}
	for _, file := range volume.Files[:min(len(volume.Files), mostFiles)] {
		text := []rune(file.Text)
		if inner.Source == "secret" {
			text = nil
		}
		inner.Files = append(inner.Files, Badge{Text: file.Path, Tip: cmp.Or(string(text[max(len(text)-longestText, 0):]), byteSize(file.Size))})
	}
	if more := len(volume.Files) - mostFiles; more > 0 {
		inner.Files = append(inner.Files, Badge{Text: "+" + number(more)})
	}
	return inner
}
