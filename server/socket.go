package server

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

const writeTimeout = 10 * time.Second

// accept refuses other origins. It has answered by the time that it returns nil.
func accept(w http.ResponseWriter, r *http.Request, largest int64) *websocket.Conn {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil
	}
	socket.SetReadLimit(largest)
	return socket
}

// listen takes a socket's messages until it closes, and answers those that fail with a refusal.
func listen[M any](ctx context.Context, s *server, socket *websocket.Conn, sender string, take func(context.Context, M) error) {
	for {
		var m M
		open, err := s.receive(ctx, socket, sender, &m)
		if !open {
			return
		} else if err == nil {
			err = take(ctx, m)
		}
		if err != nil {
			sendRefusal(ctx, socket, err)
		}
	}
}

func (s *server) receive(ctx context.Context, socket *websocket.Conn, sender string, into any) (open bool, refused error) {
	_, data, err := socket.Read(ctx)
	if err != nil {
		return false, nil
	} else if err := s.countRequest(sender); err != nil {
		return true, err
	}
	return true, readJSON(bytes.NewReader(data), into)
}

func send(ctx context.Context, socket *websocket.Conn, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return socket.Write(ctx, websocket.MessageText, data)
}

func sendRefusal(ctx context.Context, socket *websocket.Conn, err error) {
	encoded, _ := json.Marshal(refusalOf(err)) // plain data
	_ = send(ctx, socket, encoded)             // the next read notices a broken socket
}
