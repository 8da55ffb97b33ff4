package shell

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kubestep/kubestep/engine/model"
)

// process is a shell at a position in its program, or a tool. Apart from frames, its maps and slices are shared
// with copies: they are replaced, never changed.
type process struct {
	pid, parent int
	// shellPID is $$, which a subshell inherits, and latestJob is $!.
	shellPID, latestJob int
	job                 string
	argv                []string
	directory           string
	fds                 [3]stream

	position
	frames    []frame
	params    []string
	variables map[string]variable
	functions map[string]position
	traps     map[int]*Program
	captures  []capture
	options   options
	status    int

	// call is the tool under way, temporary the variables set for it alone, and memo what it keeps while it waits.
	call      []string
	tool      Tool
	temporary map[string]variable
	memo      Memo
	// wake is when its sleep ends, and deadline when timeout ends it.
	wake, deadline model.Time
	// children are those that it waits for, and pending the signals that its traps have yet to take.
	children []int
	pending  []int
	// piped is the output of the latest stage of a pipeline that is being set up, or of a substitution that runs.
	piped  stream
	stages []int

	// guessed says that the status is a guess. Before doubt, the process runs a branch that a guess has chosen.
	guessed bool
	doubt   position
	// last says that this is the container's real job, with nothing to follow it.
	last bool

	unstarted, ended, background, tty, interactive bool
	// reading and watching say that it waits for stdin, or for a file to change.
	reading, watching bool
}

type position struct {
	program *Program
	next    int
}

type options struct{ exitOnError, noUnset, trace, pipeFail bool }

type capture struct {
	node    syntax.Node
	text    string
	guessed bool
}

type frameKind int

const (
	redirected frameKind = iota
	looping
	// called is for a function or a sourced file, and the next two for other code that comes back.
	called
	evaluating
	trapped
)

// frame is what to put back at the end of a redirection, a loop or a call.
type frame struct {
	kind frameKind
	fds  [3]stream

	// back is where a call returns to, or where a loop is left; again is where a loop goes round.
	back  position
	again int
	items []string

	params []string
	locals map[string]variable
	status int
	// last is the caller's. tested is set for a call whose failure is looked at, and guessed for items that are a guess.
	last, tested, guessed bool
}

func (p *process) copy() *process {
	twin := *p
	twin.frames = slices.Clone(p.frames)
	return &twin
}

func (p *process) native() bool { return p.program != nil && p.program.native }

// become has the process run another program from its start, or none, and keeps only what exec keeps.
func (p *process) become(program *Program, params []string) {
	p.position, p.params, p.shellPID, p.unstarted, p.interactive = position{program: program}, params, p.pid, false, false
	p.frames, p.functions, p.traps, p.pending, p.options, p.status = nil, nil, nil, nil, options{}, 0
	p.call, p.tool, p.memo = nil, nil, Memo{}
	p.variables = maps.Clone(p.variables)
	maps.DeleteFunc(p.variables, func(_ string, v variable) bool { return !v.exported && v.values != nil })
	for name, v := range p.temporary {
		p.variables = with(p.variables, name, v)
	}
	p.temporary = nil
}

// with returns a changed copy of a map.
func with[K comparable, V any](original map[K]V, key K, value V) map[K]V {
	changed := make(map[K]V, len(original)+1)
	maps.Copy(changed, original)
	changed[key] = value
	return changed
}

// fork adds a copy of p that has no traps and nothing to return to.
func (t *Turn) fork(p *process, last bool) (*process, error) {
	if len(t.processes) >= mostProcesses {
		// Only wait would miss a background job that has ended.
		t.processes = slices.DeleteFunc(t.processes, func(other *process) bool { return other.ended && other.background })
	}
	if len(t.processes) >= mostProcesses {
		return nil, unmodelled("this many processes")
	}
	t.lastPID++
	t.Work += 2
	child := *p
	child.pid, child.parent, child.last, child.interactive, child.deadline = t.lastPID, p.pid, last, false, 0
	child.options.exitOnError = p.options.exitOnError && !p.isTested()
	child.frames, child.traps, child.pending, child.children, child.stages, child.piped = nil, nil, nil, nil, nil, stream{}
	t.processes = append(t.processes, &child)
	return &child, nil
}

func (p *process) isTested() bool {
	return slices.ContainsFunc(p.frames, func(f frame) bool { return f.tested })
}

// exit ends a process in good order: its trap for that runs first.
func (t *Turn) exit(p *process, code int) {
	trap := p.traps[sigExit]
	if trap == nil {
		t.end(p, code)
		return
	}
	p.traps, p.call, p.children, p.status = with(p.traps, sigExit, nil), nil, nil, code
	p.frames = []frame{{kind: trapped, back: position{program: quittingProgram}, status: code, guessed: p.guessed}}
	p.position = position{program: trap}
}

var quittingProgram = &Program{code: []instruction{{op: opQuit}}}

// end leaves of a process only what its parent will ask for.
func (t *Turn) end(p *process, code int) {
	if pipe := t.pipeOf(p.fds[1]); pipe != nil && p.guessed {
		pipe.guessed = true
	}
	*p = process{pid: p.pid, parent: p.parent, job: p.job, background: p.background, ended: true, status: code & 0xff, guessed: p.guessed}
	t.changed = true
	t.system.Exited(Exit{PID: p.pid, Job: p.job, Code: p.status, Leader: p.parent == 0, Guessed: p.guessed})
	if p.pid == 1 {
		for _, other := range t.processes {
			other.ended = true
		}
	}
	parent := t.process(p.parent)
	t.processes = slices.DeleteFunc(t.processes, func(other *process) bool {
		return other.ended && (p.pid == 1 || other.parent == p.pid || other == p && (parent == nil || parent.ended))
	})
}

func (t *Turn) reap(child *process) {
	t.processes = slices.DeleteFunc(t.processes, func(other *process) bool { return other == child })
}

// collect takes the status of the children that p waits for, and reports whether all of them have ended.
func (t *Turn) collect(p *process) bool {
	if slices.ContainsFunc(p.children, func(pid int) bool { child := t.process(pid); return child != nil && !child.ended }) {
		return false
	}
	p.status, p.guessed = 0, false
	for _, pid := range p.children {
		if child := t.process(pid); child != nil {
			if child.status != 0 || !p.options.pipeFail {
				p.status, p.guessed = child.status, child.guessed
			}
			t.reap(child)
		}
	}
	if pipe := t.pipeOf(p.piped); pipe != nil && len(p.captures) > 0 {
		p.captures = slices.Clone(p.captures)
		latest := &p.captures[len(p.captures)-1]
		latest.text, latest.guessed = pipe.text, pipe.guessed
	}
	p.children, p.piped = nil, stream{}
	return true
}

func (p *process) push(f frame) error {
	if len(p.frames) >= mostFrames {
		return unmodelled("nesting this deep")
	}
	p.frames = append(p.frames, f)
	return nil
}

// enter runs other code, which comes back to where the process stands.
func (p *process) enter(kind frameKind, code position, at place) error {
	err := p.push(frame{kind: kind, back: p.position, params: p.params, status: p.status, guessed: p.guessed, last: p.last, tested: at.tested})
	if err == nil {
		p.position, p.last = code, p.last && at.last
	}
	return err
}

func (p *process) pop() {
	top := p.frames[len(p.frames)-1]
	p.frames = p.frames[:len(p.frames)-1]
	switch top.kind {
	case redirected:
		p.fds = top.fds
		return
	case looping:
		return
	case called:
		p.params = top.params
		for name, v := range top.locals {
			p.variables = with(p.variables, name, v)
		}
	case trapped:
		p.status, p.guessed = top.status, top.guessed
	}
	p.position, p.last = top.back, top.last
}

// unwind pops frames until depth are left.
func (p *process) unwind(depth int) {
	for len(p.frames) > depth {
		p.pop()
	}
}

// innermost is the index of the latest frame of a kind, or -1.
func (p *process) innermost(kind frameKind) int {
	for i, f := range slices.Backward(p.frames) {
		if f.kind == kind {
			return i
		}
	}
	return -1
}
