package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type streamKind int

const (
	null streamKind = iota
	// piping has the pipe's ID as its number, and outside the job as its name and the descriptor as its number.
	piping
	outside
	// filing has a path as its name, and is only written to: a file that is read becomes a pipe.
	filing
)

type stream struct {
	kind   streamKind
	name   string
	number int
}

type pipe struct {
	id   int
	text string
	// fed is set while the job may be given more from outside. endsOnce is a Ctrl-D that has not been read.
	fed, endsOnce bool
	job           string
	// captured is set if it is read only when its writer has ended.
	captured bool
	guessed  bool
}

// pipeCapacity is how much a pipe holds before its writer has to wait.
const pipeCapacity = 16 << 10

func (t *Turn) newPipe(fresh pipe) stream {
	t.lastPipe++
	fresh.id = t.lastPipe
	t.pipes = append(t.pipes, fresh)
	return stream{kind: piping, number: fresh.id}
}

// pipeOf is the pipe behind a stream, or nil. It is valid until the next pipe is made.
func (b Box) pipeOf(s stream) *pipe {
	if s.kind != piping {
		return nil
	}
	if at, found := slices.BinarySearchFunc(b.pipes, s.number, func(p pipe, id int) int { return p.id - id }); found {
		return &b.pipes[at]
	}
	return nil
}

// isOpen reports whether any process has a pipe as one of these descriptors, or will get it back as one.
func (b Box) isOpen(id int, descriptors ...int) bool {
	end := stream{kind: piping, number: id}
	return slices.ContainsFunc(b.processes, func(p *process) bool {
		return slices.ContainsFunc(descriptors, func(fd int) bool {
			return p.fds[fd] == end || fd == 0 && p.piped == end || slices.ContainsFunc(p.frames, func(f frame) bool { return f.fds[fd] == end })
		})
	})
}

// isStalled reports whether a process has to wait for its output to be read.
func (t *Turn) isStalled(p *process) bool {
	pipe := t.pipeOf(p.fds[1])
	return pipe != nil && !pipe.captured && len(pipe.text) > pipeCapacity && t.isOpen(pipe.id, 0)
}

func (t *Turn) write(p *process, fd int, text string) error {
	if text == "" {
		return nil
	}
	t.Work += len(text) / bytesPerWork
	t.changed = true
	switch s := p.fds[fd]; s.kind {
	case outside:
		t.Work += strings.Count(text, "\n") / 8
		t.system.Emit(s.name, s.number, text)
	case filing:
		t.Work += 4
		return t.system.Write(s.name, File{Text: text}, true)
	case piping:
		switch pipe := t.pipeOf(s); {
		case !t.isOpen(s.number, 0):
			t.signal(p, sigPipe)
		case len(pipe.text)+len(text) > longestText:
			if !pipe.guessed {
				t.system.Assume(p.job, "this much output")
			}
			pipe.guessed = true
		default:
			t.Work += len(pipe.text) / (16 * bytesPerWork)
			pipe.text, pipe.guessed = pipe.text+text, pipe.guessed || p.guessed && p.call != nil
		}
	}
	return nil
}

// read takes whole lines from stdin, or only one, and at its end whatever is left.
func (t *Turn) read(p *process, oneLine bool) (text string, ended bool) {
	pipe := t.pipeOf(p.fds[0])
	if pipe == nil {
		return "", true
	}
	length := strings.LastIndexByte(pipe.text, '\n') + 1
	if oneLine {
		length = strings.IndexByte(pipe.text, '\n') + 1
	}
	if ended = (length == 0 || !oneLine) && (pipe.endsOnce || !pipe.fed && !t.isOpen(pipe.id, 1, 2)); ended {
		length, pipe.endsOnce = len(pipe.text), false
	} else if length == 0 && len(pipe.text) > pipeCapacity {
		length = len(pipe.text)
	}
	text, pipe.text = pipe.text[:length], pipe.text[length:]
	p.guessed, p.reading = p.guessed || pipe.guessed, !ended
	t.changed = t.changed || text != ""
	t.Work += len(text) / bytesPerWork
	return text, ended
}

func (p *process) resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(p.directory, name)
}

// device is the stream behind a path that is not a file.
func (p *process) device(name string) (stream, bool) {
	switch name {
	case "/dev/null":
		return stream{}, true
	case "/dev/stdout", "/dev/tty":
		return p.fds[1], true
	case "/dev/stderr":
		return p.fds[2], true
	case "/proc/1/fd/1", "/proc/1/fd/2":
		return stream{kind: outside, name: MainJob, number: 1}, true
	}
	return stream{}, false
}

// load reads a file. One that the model lacks is empty, and a guess.
func (t *Turn) load(p *process, name string) (f File, guessed bool, err error) {
	if name == "/dev/null" {
		return File{}, false, nil
	}
	f, err = t.system.Stat(p.resolve(name))
	t.Work += 1 + len(f.Text)/bytesPerWork
	switch {
	case errors.Is(err, ErrUnknown):
		t.system.Assume(p.job, p.resolve(name))
		return File{}, true, nil
	case err == nil && f.Directory:
		err = ErrIsDirectory
	}
	return f, false, err
}

// failedRedirect fails one command, where other errors end the shell.
type failedRedirect struct{ error }

func (t *Turn) redirect(p *process, r *syntax.Redirect) error {
	e := t.expander(p)
	target, fd := e.text(r.Word), 1
	if r.Op == syntax.RdrIn || r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc {
		fd = 0
	}
	if r.N != nil {
		fd = slices.Index([]string{"0", "1", "2"}, r.N.Value)
	}
	switch {
	case e.err != nil:
		return e.err
	case fd < 0:
		return unmodelled(r.N.Value + r.Op.String())
	}
	switch r.Op {
	case syntax.RdrIn:
		f, guessed, err := t.load(p, target)
		if err != nil {
			return failedRedirect{fmt.Errorf("can't open %s: %w", target, err)}
		}
		p.fds[0] = t.newPipe(pipe{text: f.Text, guessed: guessed})
	case syntax.Hdoc, syntax.DashHdoc:
		p.fds[0] = t.newPipe(pipe{text: e.document(r), guessed: e.guessed})
	case syntax.WordHdoc:
		p.fds[0] = t.newPipe(pipe{text: target + "\n", guessed: e.guessed})
	case syntax.DplOut:
		from, _ := strconv.Atoi(target)
		if fd == 0 || from != 1 && from != 2 {
			return unmodelled(">&" + target)
		}
		p.fds[fd] = p.fds[from]
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
		return t.redirectOutput(p, fd, target, r.Op)
	default:
		return unmodelled(r.Op.String())
	}
	return e.err
}

func (t *Turn) redirectOutput(p *process, fd int, target string, op syntax.RedirOperator) error {
	if fd == 0 || strings.HasPrefix(target, "/dev/tcp/") {
		return unmodelled(op.String() + target)
	}
	s, err := t.create(p, target, op == syntax.AppOut || op == syntax.AppAll)
	if err != nil {
		return failedRedirect{fmt.Errorf("can't create %s: %w", target, err)}
	}
	if p.fds[fd] = s; op == syntax.RdrAll || op == syntax.AppAll {
		p.fds[2] = s
	}
	return nil
}

// create opens a file or a device for writing.
func (t *Turn) create(p *process, name string, appending bool) (stream, error) {
	if s, found := p.device(name); found {
		return s, nil
	}
	t.Work += 4
	return stream{kind: filing, name: p.resolve(name)}, t.system.Write(p.resolve(name), File{}, appending)
}
