package terminal

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
)

const (
	longestInput = 4 << 20
	// typeAhead is how many lines or pastes may wait to be read.
	typeAhead = 1000
	ctrlC     = "\x03"
)

// keyboard holds what has been typed and not yet read. An empty entry is Ctrl-D.
type keyboard struct {
	entries chan string
	mutex   sync.Mutex
	size    int
}

func newKeyboard() *keyboard { return &keyboard{entries: make(chan string, typeAhead)} }

var errTooMuchInput = fmt.Errorf("that is more than the terminal takes at once, which is %d MiB", longestInput>>20)

func (k *keyboard) write(text string) error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.size+len(text) > longestInput || len(k.entries) == typeAhead {
		return errTooMuchInput
	}
	k.size += len(text)
	k.entries <- text
	return nil
}

func (k *keyboard) end() { _ = k.write("") } // a full queue has an end of its own coming

func (k *keyboard) read(ctx context.Context) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	select {
	case text := <-k.entries:
		k.mutex.Lock()
		defer k.mutex.Unlock()
		if k.size -= len(text); text == "" {
			return "", io.EOF
		}
		return text, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (k *keyboard) discard() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for {
		select {
		case text := <-k.entries:
			k.size -= len(text)
		default:
			return
		}
	}
}

// typing is the keyboard as the standard input of one command.
type typing struct {
	*Session
	done context.Context
	// asked is set once the person has been told that input is wanted, or need not be.
	asked  bool
	unread strings.Reader
}

func (t *typing) Read(b []byte) (int, error) {
	if t.unread.Len() == 0 {
		if !t.asked && len(t.keyboard.entries) == 0 {
			t.send(Event{Type: Note, Text: "reading"})
		}
		t.asked = true
		text, err := t.keyboard.read(t.done)
		if err != nil {
			return 0, err
		}
		if text != ctrlC {
			t.send(Event{Type: Echo, Text: text})
		}
		t.unread.Reset(text)
	}
	return t.unread.Read(b)
}
