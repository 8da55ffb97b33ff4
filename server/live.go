package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/coder/websocket"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/limit"
)

const largestMessage = 1 << 20

// message is what a page sends over its WebSocket.
type message struct {
	Do      string         `json:"do"`
	To      *model.Moment  `json:"to"`
	Speed   *float64       `json:"speed"`
	Command *model.Command `json:"command"`
	// Namespace is the one to show, or "" for all.
	Namespace  string           `json:"namespace"`
	Breakpoint model.Breakpoint `json:"breakpoint"`
	Branch     int              `json:"branch"`
	// Number is that of a lesson's beat or answer, from 1.
	Number int `json:"number"`
	// Records are the IDs of the commands to repeat.
	Records []int `json:"records"`
}

// live streams a lab's frames to a page, and takes its messages.
func (s *server) live(w http.ResponseWriter, r *http.Request, id string) error {
	stir := s.stirrer(id)
	return s.stream(w, r, id, id, func(ctx context.Context, m message) error {
		err := s.hub.Do(ctx, id, m.act)
		if err != nil {
			stir(err.Error())
		} else {
			stir("")
		}
		return err
	})
}

// stream counts the page's messages under the key sender.
func (s *server) stream(w http.ResponseWriter, r *http.Request, id, sender string, take func(context.Context, message) error) error {
	socket := accept(w, r, largestMessage)
	if socket == nil {
		return nil
	}
	defer func() { _ = socket.CloseNow() }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	release, err := s.viewers.Hold(id, s.limits, limit.Viewers)
	if err != nil {
		sendRefusal(ctx, socket, err)
		return nil
	}
	defer release()
	viewer, err := ask(s, r, id, func(l *lab.Lab) (*lab.Viewer, error) { return l.Join(languageOf(r)), nil })
	if err != nil {
		sendRefusal(ctx, socket, err)
	}
	if viewer == nil {
		return nil
	}
	go func() {
		defer cancel()
		relay(ctx, socket, viewer)
	}()
	listen(ctx, s, socket, sender, take)
	s.hub.Leave(id, viewer)
	return nil
}

func relay(ctx context.Context, socket *websocket.Conn, viewer *lab.Viewer) {
	for {
		select {
		case frame, open := <-viewer.Frames:
			if !open || send(ctx, socket, frame) != nil {
				return
			}
		case warning := <-viewer.Warnings:
			sendRefusal(ctx, socket, warning)
		}
	}
}

func (m message) act(l *lab.Lab) (err error) {
	switch {
	case m.Do == "step":
		l.Pause()
		l.Step()
	case m.Do == "back":
		l.Pause()
		l.Back()
	case m.Do == "play":
		l.Play()
	case m.Do == "pause":
		l.Pause()
	case m.Do == "all-phases", m.Do == "main-phases":
		l.StopAtAllPhases(m.Do == "all-phases")
	case m.Do == "namespace":
		l.ShowNamespace(m.Namespace)
	case m.Do == "break", m.Do == "unbreak":
		err = l.SetBreakpoint(m.Breakpoint, m.Do == "break")
	case m.Do == "follow":
		err = l.Follow(m.Breakpoint)
	case m.Do == "branch":
		l.Pause()
		if err = l.Switch(m.Branch); err == nil && m.To != nil {
			l.Seek(*m.To)
		}
	case m.Do == "beat":
		err = l.GoToBeat(m.Number)
	case m.Do == "answer":
		err = l.Answer(m.Number)
	case m.Do == "hint", m.Do == "solution":
		err = l.Help(m.Do == "solution")
	case m.Do == "run":
		err = l.RunBeat()
	case m.Do == "wait" && m.To != nil:
		l.Wait(m.To.Time)
	case m.Do == "repeat":
		err = l.Repeat(m.Records)
	case m.Do == "skip" && m.To == nil:
		l.Skip(0)
	case m.Do == "skip":
		l.Skip(m.To.Time)
	case m.Do == "seek" && m.To != nil:
		l.Pause()
		l.Seek(*m.To)
	case m.Do == "speed" && m.Speed != nil:
		err = l.SetSpeed(*m.Speed)
	case m.Do == "command" && m.Command != nil:
		_, err = l.Command(*m.Command)
	case m.Do == "seek":
		err = errors.New(`the message "seek" needs the field "to"`)
	case m.Do == "speed", m.Do == "command":
		err = fmt.Errorf("the message %[1]q needs the field %[1]q", m.Do)
	default:
		err = fmt.Errorf(`"do" is %q, and must be step, back, play, pause, skip, seek, speed, all-phases, main-phases, namespace, break, unbreak, follow, branch, repeat, beat, answer, hint, solution, run, wait or command`, m.Do)
	}
	return err
}
