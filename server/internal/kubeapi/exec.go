package kubeapi

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/coder/websocket"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

const largestInput = 64 << 10

// stream is one exec or attachment over a WebSocket. The first byte of each message names its channel.
type stream struct {
	exchange
	socket *websocket.Conn
	// line is nil without a terminal.
	line *lineDiscipline
	// typed has a value when input has been given, so that its answer need not wait.
	typed chan struct{}

	// These are touched only on the lab's goroutine.
	session string
	node    string
	seen    model.Moment
}

func (x exchange) exec() error {
	exec := model.Exec{Container: x.query("container"), Stdin: x.flag("stdin"), TTY: x.flag("tty")}
	if x.address.Subresource == "exec" {
		if exec.Command = x.r.URL.Query()["command"]; len(exec.Command) == 0 {
			return apierrors.NewBadRequest("you must specify at least 1 command")
		}
	}
	command := model.Command{Target: "pod/" + x.address.Namespace + "/" + x.address.Name, Exec: &exec}
	// The API server's own refusals come before the upgrade, and the kubelet's after it.
	err := x.inLab(func(l *lab.Lab) error {
		_, err := l.Cluster().DryRun(command)
		return err
	})
	if _, refused := errors.AsType[*apierrors.StatusError](err); refused {
		return err
	}
	if !strings.EqualFold(x.r.Header.Get("Upgrade"), "websocket") {
		return notSimulated("SPDY; use kubectl 1.30 or later, which speaks WebSocket")
	}
	socket, _ := websocket.Accept(x.w, x.r, &websocket.AcceptOptions{ // it has answered by the time that it fails
		Subprotocols: []string{remotecommand.StreamProtocolV5Name, remotecommand.StreamProtocolV4Name},
	})
	if socket == nil {
		return nil
	}
	socket.SetReadLimit(largestInput + 1)
	s := &stream{exchange: x, socket: socket, typed: make(chan struct{}, 1)}
	if exec.TTY {
		// The page's terminal edits lines and echoes them itself.
		s.line = &lineDiscipline{raw: !x.flag("cooked")}
	}
	s.serve(command)
	return nil
}

func (s *stream) serve(command model.Command) {
	ctx, cancel := context.WithCancel(s.r.Context())
	defer cancel()
	var reading sync.WaitGroup
	var code int32
	err := s.inLab(func(l *lab.Lab) error {
		outcome, err := l.Command(command)
		s.session, s.seen = outcome.Session, l.Cluster().Now()
		if pod, found := l.Cluster().Get(outcome.Subject); found {
			s.node = pod.(*v1.Pod).Spec.NodeName
		}
		return err
	})
	if err == nil {
		reading.Go(func() {
			defer cancel()
			s.takeInput(ctx)
		})
		code, err = s.relayOutput(ctx)
		s.give(context.WithoutCancel(ctx), model.Input{Leave: true})
	}
	s.write(ctx, remotecommand.StreamErr, string(encode(endOfStream(code, err))))
	_ = s.socket.Close(websocket.StatusNormalClosure, "") // the client may have gone
	reading.Wait()
}

func endOfStream(code int32, err error) metav1.Status {
	switch {
	case err != nil:
		return statusOf(apierrors.NewInternalError(err))
	case code == 0:
		return metav1.Status{Status: metav1.StatusSuccess}
	}
	return metav1.Status{
		Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason,
		Message: fmt.Sprintf("command terminated with non-zero exit code: exit code %d", code),
		Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(int(code))}}},
	}
}

// standing is how the session stands. One from a future that was left behind is not touched, which would start a branch.
func (s *stream) standing(l *lab.Lab) (model.Session, error) {
	if err := keepUp(&s.seen, l.Cluster().Now()); err != nil {
		s.session = ""
	}
	session, known := l.Cluster().Session(s.session)
	if !known {
		return session, errWentBack
	}
	return session, nil
}

func (s *stream) relayOutput(ctx context.Context) (code int32, err error) {
	var sent model.Session
	for waited := false; ; {
		var now model.Session
		if err := s.Do(ctx, func(l *lab.Lab) (err error) {
			if now, err = s.standing(l); err == nil && !now.Ended {
				err = brokenStream(l.Cluster(), s.node)
			}
			return err
		}); err != nil {
			return 0, err
		}
		if waits := !now.Ended && !now.WantsInput; s.Waiting != nil && (waits != waited || sent == model.Session{}) {
			s.Waiting(waits)
			waited = waits
		}
		s.write(ctx, remotecommand.StreamStdOut, s.line.show(now.Stdout.Since(sent.Stdout.Len())))
		s.write(ctx, remotecommand.StreamStdErr, now.Stderr.Since(sent.Stderr.Len()))
		if sent = now; now.Ended {
			return now.ExitCode, nil
		}
		if !s.pause(ctx, s.typed) {
			return 0, errors.New("the server is shutting down")
		}
	}
}

func (s *stream) takeInput(ctx context.Context) {
	for {
		_, message, err := s.socket.Read(ctx)
		switch {
		case err != nil:
			return
		case len(message) < 2:
		case message[0] == remotecommand.StreamClose && message[1] == remotecommand.StreamStdIn:
			s.give(ctx, model.Input{End: true})
		case message[0] == remotecommand.StreamStdIn:
			inputs, echo := s.line.take(string(message[1:]))
			s.write(ctx, remotecommand.StreamStdOut, echo)
			for _, input := range inputs {
				s.give(ctx, input)
			}
		}
	}
}

// give passes input on, unless the session is over: a process may end without reading all that it is sent.
func (s *stream) give(ctx context.Context, input model.Input) {
	err := s.Do(ctx, func(l *lab.Lab) error {
		if session, err := s.standing(l); err != nil || session.Ended {
			return nil // relayOutput reports it
		}
		input.Session, input.Text = s.session, strings.ToValidUTF8(input.Text, "\uFFFD")
		_, err := l.Command(model.Command{Input: &input})
		return err
	})
	if err != nil && !input.End && !input.Leave {
		s.write(ctx, remotecommand.StreamStdOut, s.line.show("kubestep: "+err.Error()+"\n"))
	}
	select {
	case s.typed <- struct{}{}:
	default: // it has been signalled already
	}
}

func (s *stream) write(ctx context.Context, channel byte, text string) {
	ctx, cancel := context.WithTimeout(ctx, watchPatience)
	defer cancel()
	if text != "" {
		_ = s.socket.Write(ctx, websocket.MessageBinary, append([]byte{channel}, text...)) // the next read notices a broken socket
	}
}
