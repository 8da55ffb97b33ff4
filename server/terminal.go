package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/terminal"
)

// keystroke is what a page sends to a terminal.
type keystroke struct {
	Do   string  `json:"do"`
	Text *string `json:"text"`
}

// terminal runs a shell for as long as its WebSocket is open.
func (s *server) terminal(w http.ResponseWriter, r *http.Request, id string) error {
	socket := accept(w, r, s.limits.Bytes(limit.RequestSize))
	if socket == nil {
		return nil
	}
	defer func() { _ = socket.CloseNow() }()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	running.Go(func() {
		select {
		case <-s.closing:
			cancel()
		case <-ctx.Done():
		}
	})
	stir := s.stirrer(id)
	tell := func(event terminal.Event) {
		switch event.Type {
		case terminal.Started:
			stir("")
		case terminal.Stderr:
			stir(event.Text)
		}
		encoded, _ := json.Marshal(event) // plain data
		if send(ctx, socket, encoded) != nil {
			cancel()
		}
	}
	release, err := s.terminals.Hold(id, s.limits, limit.Terminals)
	if err != nil {
		tell(terminal.Event{Type: terminal.Stderr, Text: err.Error() + "\n"})
		return nil
	}
	defer release()
	session := terminal.NewSession(s.apiOf(id), s.kubectl, tell)
	_ = session.SetNamespace(r.URL.Query().Get("namespace")) // without one it stays in the default
	running.Go(func() { session.Serve(ctx) })
	for {
		var key keystroke
		open, err := s.receive(ctx, socket, id, &key)
		if !open {
			return nil
		} else if err == nil {
			err = key.act(ctx, session)
		}
		if err != nil {
			tell(terminal.Event{Type: terminal.Stderr, Text: err.Error() + "\n"})
		}
	}
}

func (k keystroke) act(ctx context.Context, session *terminal.Session) error {
	switch {
	case k.Do == "interrupt":
		session.Interrupt()
	case k.Do == "end":
		session.EndInput()
	case k.Do == "edited":
		session.Edited(k.Text)
	case k.Do == "type" && k.Text != nil:
		return session.Type(*k.Text + "\n")
	case k.Do == "complete" && k.Text != nil:
		session.Complete(ctx, *k.Text)
	case k.Do == "namespace" && k.Text != nil:
		return session.SetNamespace(*k.Text)
	default:
		return fmt.Errorf(`"do" is %q, and must be interrupt, end or edited, or else type, complete or namespace with a "text"`, k.Do)
	}
	return nil
}
