package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

func call(ctx context.Context, method, url string, header http.Header, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %s", response.Status, text)
	}
	return text, err
}

// rest reports whether ctx has outlasted a wait.
func rest(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}

// browser is someone with a cookie of their own.
type browser struct {
	url    string
	header http.Header
}

// newBrowser speaks Chinese for every third number.
func (p *program) newBrowser(number int) browser {
	return browser{p.url, http.Header{"Cookie": {"kubestep=" + rand.Text()}, "Accept-Language": {[]string{"en", "en", "zh"}[number%3]}}}
}

func (b browser) post(ctx context.Context, path, body string) (made struct{ ID, Code string }, err error) {
	text, err := call(ctx, http.MethodPost, b.url+path, b.header, body)
	if err == nil {
		err = json.Unmarshal(text, &made)
	}
	return made, err
}

func (b browser) newLab(ctx context.Context, scenario string) (id string, err error) {
	made, err := b.post(ctx, "/api/labs", `{"scenario": "`+scenario+`"}`)
	return made.ID, err
}

// socket lasts as long as the context that it was dialled with.
type socket struct{ *websocket.Conn }

func (b browser) dial(ctx context.Context, path string) (socket, error) {
	conn, _, err := websocket.Dial(ctx, b.url+path, &websocket.DialOptions{HTTPClient: client, HTTPHeader: b.header}) //nolint:bodyclose // Dial does
	if err == nil {
		conn.SetReadLimit(1 << 26)
		context.AfterFunc(ctx, func() { _ = conn.CloseNow() })
	}
	return socket{conn}, err
}

func (s socket) send(ctx context.Context, message string) error {
	return s.Write(ctx, websocket.MessageText, []byte(message))
}

func (s socket) read(ctx context.Context, into any) error {
	_, data, err := s.Read(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// run types a line into a terminal that shows its prompt, and waits for the next. With "" it waits for the first.
func (s socket) run(ctx context.Context, line string) (err error) {
	if line != "" {
		err = s.send(ctx, fmt.Sprintf(`{"do": "type", "text": %q}`, line))
	}
	for printed := ""; err == nil; {
		var event struct {
			Type, Text string
			Code       int
		}
		err = s.read(ctx, &event)
		if printed += event.Text; event.Type == "prompt" && event.Code != 0 {
			return fmt.Errorf("exit status %d: %s", event.Code, printed)
		} else if event.Type == "prompt" {
			break
		}
	}
	return err
}

func (b browser) openTerminal(ctx context.Context, lab string) (socket, error) {
	terminal, err := b.dial(ctx, "/labs/"+lab+"/terminal")
	if err == nil {
		err = terminal.run(ctx, "")
	}
	return terminal, err
}
