// Package terminal is the shell in the page. It runs kubectl and a few tools of its own on a lab's files,
// and has no way to the server's files, programs or network.
package terminal

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubestep/kubestep/server/internal/kubeapi"
	"github.com/kubestep/kubestep/server/internal/kubectl"
)

const (
	longestCommand = time.Hour
	// mostAtOnce is how many kubectl processes one terminal may have.
	mostAtOnce = 6
)

// Event is something for the page to show.
type Event struct {
	// Type is one of the constants below.
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	// Name is the namespace of a prompt, the title of an edit, or the word that completions are for.
	Name    string   `json:"name,omitempty"`
	Choices []string `json:"choices,omitempty"`
	// Code is the exit status of the last command, with a prompt.
	Code int `json:"code,omitempty"`
}

// The types of Event.
const (
	// Prompt asks for a command, and More for the rest of one. Started has the whole of it.
	Prompt  = "prompt"
	More    = "more"
	Started = "started"
	// Echo is typing that has been read.
	Echo   = "echo"
	Stdout = "out"
	Stderr = "err"
	// Note has the key of a message that the page says in its own language.
	Note = "note"
	// Waiting says that the command waits for the cluster.
	Waiting = "waiting"
	// Running says that it no longer does.
	Running = "running"
	// Clear empties the screen, and Redraw replaces what the command has printed.
	Clear  = "clear"
	Redraw = "redraw"
	// Edit asks for a text to be edited, and Files says that the lab's files have changed.
	Edit        = "edit"
	Files       = "files"
	Completions = "completions"
)

var errInterrupted = errors.New("interrupted")

// Session is one terminal. Its methods may be called from any goroutine.
type Session struct {
	api    kubeapi.API
	runner *kubectl.Runner
	send   func(Event)

	keyboard *keyboard
	edits    chan *string
	// editing is held by the command that has the editor, and running counts the kubectl processes.
	editing sync.Mutex
	running chan struct{}

	mutex     sync.Mutex
	namespace string
	interrupt context.CancelCauseFunc
	// attached is set while what is typed goes to a container, and warned when the last of that was Ctrl-C.
	attached, warned bool
}

// NewSession returns a terminal on a lab. send may be called from several goroutines at once.
func NewSession(api kubeapi.API, runner *kubectl.Runner, send func(Event)) *Session {
	return &Session{
		api: api, runner: runner, send: send, keyboard: newKeyboard(), namespace: "default",
		edits: make(chan *string, 1), running: make(chan struct{}, mostAtOnce),
	}
}

// Serve reads and runs commands until ctx ends.
func (s *Session) Serve(ctx context.Context) {
	s.runner.Warm()
	top := newShell(s)
	for ctx.Err() == nil {
		s.serveOne(ctx, top)
	}
}

func (s *Session) serveOne(ctx context.Context, top *shell) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.mutex.Lock()
	s.interrupt = cancel
	s.mutex.Unlock()
	s.send(Event{Type: Prompt, Name: s.Namespace(), Code: top.status})
	var source strings.Builder
	for {
		typed, err := s.keyboard.read(ctx)
		if errors.Is(err, io.EOF) && source.Len() == 0 {
			continue
		} else if err != nil {
			return
		}
		s.send(Event{Type: Echo, Text: typed})
		source.WriteString(typed)
		script, err := parse(source.String())
		if errors.Is(err, errIncomplete) {
			s.send(Event{Type: More})
			continue
		}
		s.send(Event{Type: Started, Text: strings.TrimSpace(source.String())})
		if err != nil {
			const syntaxError = 2
			s.send(Event{Type: Stderr, Text: "sh: " + err.Error() + "\n"})
			top.status = syntaxError
			return
		}
		limited, stop := context.WithTimeoutCause(ctx, longestCommand, errors.New("a command may run for an hour at most"))
		defer stop()
		top.runScript(limited, script)
		return
	}
}

// Type queues typed text for the shell, or for the command that reads it. It should end with a line break.
func (s *Session) Type(text string) error {
	s.mutex.Lock()
	s.warned = false
	s.mutex.Unlock()
	return s.keyboard.write(strings.ReplaceAll(text, "\r\n", "\n"))
}

// EndInput is Ctrl-D.
func (s *Session) EndInput() { s.keyboard.end() }

// Interrupt is Ctrl-C. In a container's terminal the first goes to the container, and a second in a row ends kubectl.
func (s *Session) Interrupt() {
	s.keyboard.discard()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.attached && !s.warned {
		s.warned = s.keyboard.write(ctrlC) == nil
	} else if s.interrupt != nil {
		s.interrupt(errInterrupted)
	}
}

func (s *Session) setAttached(attached bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.attached, s.warned = attached, false
}

// Namespace is the one that kubectl uses unless told another.
func (s *Session) Namespace() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.namespace
}

// SetNamespace switches namespace.
func (s *Session) SetNamespace(name string) error {
	if problems := validation.IsDNS1123Label(name); len(problems) > 0 {
		return errors.New("no namespace can have that name: " + problems[0])
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.namespace = name
	return nil
}

// Edited answers an Edit, with nil if it was cancelled.
func (s *Session) Edited(text *string) {
	select {
	case s.edits <- text:
	default: // nobody has asked
	}
}

// edit returns the text as it was saved, and whether it was.
func (s *Session) edit(ctx context.Context, title, text string) (string, bool) {
	s.editing.Lock()
	defer s.editing.Unlock()
	select {
	case <-s.edits: // the answer to an edit that was interrupted
	default:
	}
	s.send(Event{Type: Edit, Name: title, Text: text})
	select {
	case edited := <-s.edits:
		if edited != nil {
			return *edited, true
		}
	case <-ctx.Done():
	}
	return text, false
}
