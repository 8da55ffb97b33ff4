package server

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/web"
)

// classNews is what a page of a class is sent, whenever any of it changes.
type classNews struct {
	View     string `json:"view"`
	HTML     string `json:"html"`
	Pointing string `json:"pointing"`
}

func (s *server) classLive(w http.ResponseWriter, r *http.Request, t seat) error {
	socket := accept(w, r, 16<<10)
	if socket == nil {
		return nil
	}
	defer func() { _ = socket.CloseNow() }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	release, err := s.viewers.Hold(t.room.Class().Code, s.limits, limit.Viewers)
	if err != nil {
		sendRefusal(ctx, socket, err)
		return nil
	}
	defer release()
	connect := func(change int) {
		t.room.Touch(func(c *class.Class) {
			if member := t.member(c); member != nil {
				member.Sockets += change
			}
		})
	}
	connect(1)
	defer connect(-1)
	s.handling.Go(func() {
		defer cancel()
		listen(ctx, s, socket, t.sender(), func(ctx context.Context, action classAction) error {
			if t.teaches {
				return teaching{s, t, context.WithoutCancel(ctx)}.act(action)
			}
			return learning{s, t, ctx}.act(action)
		})
	})
	s.sendClassNews(ctx, socket, r, t)
	return nil
}

func (s *server) sendClassNews(ctx context.Context, socket *websocket.Conn, r *http.Request, t seat) {
	// A hall's votes come as one change. The teacher's news are renewed besides, for idle times and the stage's open question.
	const together, renewal = 120 * time.Millisecond, time.Second
	var sent classNews
	for {
		if err := (learning{s, t, ctx}).catchUp(); err != nil {
			sendRefusal(ctx, socket, err)
		}
		c, changed := t.room.Watch()
		role, id := t.place(c, r)
		news := classNews{View: viewKey(c, role, id)}
		if role != "" {
			news.HTML = web.RenderClass(languageOf(r), s.classAsSeen(r, t, c))
		}
		if role == web.Following || role == web.Projector {
			news.Pointing = c.Pointing
		}
		if encoded, _ := json.Marshal(news); news != sent && send(ctx, socket, encoded) != nil || role == "" { // plain data
			return
		}
		var renewed <-chan time.Time
		if sent = news; t.teaches {
			renewed = time.After(renewal)
		}
		select {
		case <-changed:
			time.Sleep(together)
		case <-renewed:
		case <-ctx.Done():
			return
		case <-s.closing:
			return
		}
	}
}

// classAction is what someone in a class does. Numbers count from 1.
type classAction struct {
	Do     string `json:"do"`
	Number int    `json:"number"`
	Text   string `json:"text"`
	// Choices has a question's answers, one a line. The right one may begin with a star.
	Choices string `json:"choices"`
	Target  string `json:"target"`
}
