package machine

import (
	"errors"
	"fmt"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

type session struct {
	model.Session
	pod       model.Ref
	container string
}

var sessions = sim.NewTable[session]()

// OpenSession starts an exec in a running container, or attaches to it, and returns the session's name.
func OpenSession(w *sim.World, c Container, exec model.Exec) (string, error) {
	if len(exec.Command) == 0 {
		return "", errors.New("attaching is not modelled")
	}
	name, notice := sim.Number(w.Count("session")+1), "kubestep: "+exec.Command[0]+" is not modelled\n"
	sessions.Set(w, name, session{model.Session{Ended: true, Stderr: model.Output{Text: notice}}, c.pod, c.Name})
	return name, nil
}

// SessionOf says how a session stands, and whether it is known.
func SessionOf(w *sim.World, name string) (model.Session, bool) {
	s, found := sessions.Get(w, name)
	return s.Session, found
}

// SessionPlace is the Pod and the container of a session that has not ended.
func SessionPlace(w *sim.World, name string) (pod model.Ref, container string, err error) {
	s, found := sessions.Get(w, name)
	if !found || s.Ended {
		return pod, "", fmt.Errorf("there is no open session %q", name)
	}
	return s.pod, s.container, nil
}

// GiveInput hands input to an open session.
func GiveInput(_ *sim.World, input model.Input) error {
	return fmt.Errorf("the session %q takes no input", input.Session)
}
