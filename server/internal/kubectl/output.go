package kubectl

import (
	"io"
	"sync"
	"time"
)

const (
	largestBatch = 32 << 10
	batchTime    = 10 * time.Millisecond
)

// output gathers the many small writes of a table into batches, and keeps the two streams in order.
type output struct {
	send    func([]chunk)
	mutex   sync.Mutex
	pending []chunk
	size    int
}

type stream struct {
	*output
	stderr bool
}

func (o *output) stream(stderr bool) io.Writer { return stream{o, stderr} }

// noTerminal is the library's complaint about a pipe. The page is the terminal.
const noTerminal = "Unable to use a TTY - input is not a terminal or the right kind of file\n"

func (s stream) Write(b []byte) (int, error) {
	if s.stderr && string(b) == noTerminal {
		return len(b), nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.pending) == 0 {
		time.AfterFunc(batchTime, s.flush)
	}
	if len(s.pending) == 0 || s.pending[len(s.pending)-1].Stderr != s.stderr {
		s.pending = append(s.pending, chunk{Stderr: s.stderr})
	}
	last := &s.pending[len(s.pending)-1]
	last.Data = append(last.Data, b...)
	if s.size += len(b); s.size >= largestBatch {
		s.sendPending()
	}
	return len(b), nil
}

func (o *output) flush() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.sendPending()
}

func (o *output) sendPending() {
	if len(o.pending) > 0 {
		o.send(o.pending)
	}
	o.pending, o.size = nil, 0
}
