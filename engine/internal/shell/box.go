package shell

import (
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

// Box is the processes of a container and the pipes between them. Open gives a copy that may be changed.
type Box struct {
	// Frozen keeps the main job from running until then.
	Frozen model.Time

	env       map[string]variable
	directory string
	processes []*process
	pipes     []pipe
	lastPID   int
	lastPipe  int
	draws     int
	// laps counts the rounds of the main job's while loops. One that plainly never ends counts as mostLaps.
	laps int
}

const mostLaps = 100

// NewBox returns a box without processes. env holds NAME=value, and a later entry overrides an earlier one.
func NewBox(env []string, directory string) Box {
	box := Box{env: make(map[string]variable, len(env)), directory: directory}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		box.env[name] = variable{values: []string{value}, exported: true}
	}
	return box
}

// Turn is a box being changed at one instant.
type Turn struct {
	Box
	// Work is how much has been done.
	Work int

	system System
	// changed is set by whatever may let a waiting process go on.
	changed bool
}

// Open begins a turn, and leaves the box as it is.
func (b Box) Open(system System) *Turn {
	b.processes, b.pipes = slices.Clone(b.processes), slices.Clone(b.pipes)
	for i, p := range b.processes {
		b.processes[i] = p.copy()
	}
	return &Turn{Box: b, system: system}
}

// Job is what to start from outside.
type Job struct {
	Name string
	Argv []string
	// Program, if given, is run whatever Argv names.
	Program    *Program
	Stdin, TTY bool
}

// Start adds the first process of a job, which has not run yet. It reports whether there was room.
func (t *Turn) Start(job Job) bool {
	if len(t.processes) >= mostProcesses {
		return false
	}
	t.lastPID++
	p := &process{pid: t.lastPID, job: job.Name, argv: job.Argv, directory: t.directory, tty: job.TTY, last: job.Name == MainJob}
	p.fds[1], p.fds[2] = stream{kind: outside, name: job.Name, number: 1}, stream{kind: outside, name: job.Name, number: 2}
	if job.Stdin {
		p.fds[0] = t.newPipe(pipe{fed: true, job: job.Name})
	}
	if p.unstarted = true; job.Program != nil {
		p.become(job.Program, job.Argv)
	}
	t.processes = append(t.processes, p)
	return true
}

// Run lets every process go on until all have to wait. It reports whether they ran out of workPerTurn instead.
func (t *Turn) Run() (busy bool) {
	const slice = 50
	for t.changed = true; t.changed && !busy; busy = t.Work >= workPerTurn {
		t.changed = false
		// Processes come and go meanwhile, and none may lose its turn by that.
		for _, p := range slices.Clone(t.processes) {
			for i := 0; i < slice && (i == 0 || t.Work < workPerTurn) && t.step(p); i++ {
				t.changed = true
			}
		}
	}
	t.pipes = slices.DeleteFunc(t.pipes, func(pipe pipe) bool { return !t.isOpen(pipe.id, 0) && !t.isOpen(pipe.id, 1, 2) })
	return busy && t.changed
}

// Due is when the next process that waits for time goes on, or Never.
func (b Box) Due(now model.Time) model.Time {
	due := Never
	for _, p := range b.processes {
		switch {
		case p.ended:
		case p.job == MainJob && b.Frozen > now:
			due = min(due, b.Frozen)
		default:
			for _, at := range []model.Time{p.wake, p.deadline} {
				if at > 0 {
					due = min(due, at)
				}
			}
		}
	}
	return due
}

// Looping reports whether the main job has gone round so often that it is likely to do so for ever.
func (b Box) Looping() bool { return b.laps >= mostLaps }

// WatchesFiles reports whether a process waits for a file to change.
func (b Box) WatchesFiles() bool {
	return slices.ContainsFunc(b.processes, func(p *process) bool { return p.watching && !p.ended })
}

// WantsInput reports whether a process waits for a job's stdin.
func (b Box) WantsInput(job string) bool {
	return slices.ContainsFunc(b.processes, func(p *process) bool {
		pipe := b.pipeOf(p.fds[0])
		return p.reading && !p.ended && pipe != nil && pipe.fed && pipe.job == job
	})
}

// Feed adds to a job's stdin, and then perhaps ends it. It reports whether there was room.
func (t *Turn) Feed(job, text string, end bool) bool {
	for i := range t.pipes {
		if pipe := &t.pipes[i]; pipe.fed && pipe.job == job {
			if len(pipe.text)+len(text) > longestText {
				return false
			}
			// On a terminal, the end of input is for one reader only.
			leader := t.leader(job)
			terminal := leader != nil && leader.tty
			pipe.text, pipe.fed, pipe.endsOnce = pipe.text+text, !end || terminal, end && terminal
		}
	}
	return true
}

// Terminate sends SIGTERM to process 1, and reports whether that has a handler for it.
func (t *Turn) Terminate() (handled bool) {
	first := t.leader(MainJob)
	if first == nil {
		return false
	}
	t.signal(first, sigTerm)
	return first.traps[sigTerm] != nil && len(first.traps[sigTerm].code) > 1
}

// Interrupt is Ctrl-C for a job.
func (t *Turn) Interrupt(job string) { t.signalForeground(job, sigInt) }

// Kill ends a job other than the main one. What it has left in the background runs on.
func (t *Turn) Kill(job string) { t.signalForeground(job, sigKill) }

func (t *Turn) signalForeground(job string, number int) {
	for _, p := range slices.Clone(t.processes) {
		if p.job == job && !p.background {
			t.signal(p, number)
		}
	}
}

func (b Box) leader(job string) *process {
	return b.find(func(p *process) bool { return p.job == job && p.parent == 0 })
}

func (b Box) process(pid int) *process { return b.find(func(p *process) bool { return p.pid == pid }) }

func (b Box) find(matches func(*process) bool) *process {
	if at := slices.IndexFunc(b.processes, matches); at >= 0 {
		return b.processes[at]
	}
	return nil
}
