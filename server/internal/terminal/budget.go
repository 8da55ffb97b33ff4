package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Work is counted in bytes handled.
const (
	mostWork    = 256 << 20
	commandCost = 8 << 10
	saveCost    = 1 << 20

	mostOutput = 8 << 20
	// eventCost is what each write to the screen counts for, besides its text.
	eventCost = 200
	// longestText bounds what is held whole: a file, a variable, the input of sort.
	longestText = 4 << 20
)

var (
	errTooMuchWork   = errors.New("the command was stopped for doing too much work")
	errTooMuchOutput = fmt.Errorf("the command was stopped for printing more than %d MiB", mostOutput>>20)
	errTooLong       = fmt.Errorf("a text can be %d MiB at most", longestText>>20)
)

// budget bounds one command line, since the shell runs in the server's own process.
type budget struct {
	work, output atomic.Int64
	stop         context.CancelCauseFunc
}

// spend stops the command line when its work is too much, and says so.
func (b *budget) spend(work int) error {
	if b.work.Add(int64(work)) > mostWork {
		b.stop(errTooMuchWork)
		return errTooMuchWork
	}
	return nil
}

// screen is one stream of the page.
type screen struct {
	session *Session
	budget  *budget
	stream  string
	// partial is the beginning of a character whose end is yet to be written.
	partial atomic.Pointer[string]
}

func (s *screen) Write(b []byte) (int, error) {
	if s.budget.output.Add(int64(len(b)+eventCost)) > mostOutput {
		s.budget.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	text := string(b)
	if partial := s.partial.Swap(nil); partial != nil {
		text = *partial + text
	}
	for cut := len(text) - 1; cut >= max(len(text)-utf8.UTFMax, 0); cut-- {
		if utf8.RuneStart(text[cut]) && !utf8.FullRuneInString(text[cut:]) {
			s.partial.Store(new(text[cut:]))
			text = text[:cut]
			break
		}
	}
	if text != "" {
		s.session.send(Event{Type: s.stream, Text: text})
	}
	return len(b), nil
}

// capture keeps what is written to it, up to a bound. Several goroutines may write.
type capture struct {
	budget *budget
	mutex  sync.Mutex
	text   strings.Builder
}

func (c *capture) Write(b []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.text.Len()+len(b) > longestText {
		c.budget.stop(errTooLong)
		return 0, errTooLong
	}
	c.text.Write(b)
	return len(b), c.budget.spend(len(b))
}
