package kubectl

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// noticeable is how long a command has waited before that is worth saying.
const noticeable = 400 * time.Millisecond

// desk answers a child's requests.
type desk struct {
	job     Job
	limits  Limits
	endTurn func()
	done    context.Context
	results chan Result

	// mutex keeps the job from being called after close.
	mutex   sync.Mutex
	closed  bool
	asked   map[string]time.Time
	waiting *time.Timer
}

func (d *desk) close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.closed = true
}

func (d *desk) whileOpen(act func()) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !d.closed {
		act()
	}
}

func (d *desk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Host != controlHost {
		d.whileOpen(func() { d.noticeWaiting(r) })
		d.job.API.ServeHTTP(w, r)
		return
	}
	// A child whose request fails ends itself, so errors need no answer.
	decoder, encoder := json.NewDecoder(r.Body), json.NewEncoder(w)
	switch r.URL.Path {
	case orderPath:
		_ = encoder.Encode(order{d.job.Args, d.job.Namespace, d.job.Files, d.limits})
	case inputPath:
		d.endTurn()
		_, _ = io.Copy(flushing{w}, d.job.Stdin)
	case outputPath:
		var chunks []chunk
		_ = decoder.Decode(&chunks)
		d.whileOpen(func() { d.print(chunks) })
	case editPath:
		var text string
		_ = decoder.Decode(&text)
		d.endTurn()
		_ = encoder.Encode(d.job.Edit(d.done, text))
	case tunnelPath:
		d.endTurn()
		d.whileOpen(d.attach)
		d.serveTunnel(w, r)
	case resultPath:
		var result Result
		_ = decoder.Decode(&result)
		d.finish(result)
	}
}

// attach leaves it to the API to say when the command waits.
func (d *desk) attach() {
	if d.waiting != nil {
		d.waiting.Stop()
	}
	d.job.Attached()
}

func (d *desk) finish(result Result) {
	select {
	case d.results <- result:
	default: // it has finished already
	}
}

func (d *desk) print(chunks []chunk) {
	for _, c := range chunks {
		to := d.job.Stdout
		if c.Stderr {
			to = d.job.Stderr
		}
		if _, err := to.Write(c.Data); err != nil {
			const brokenPipe = 141
			d.finish(Result{Code: brokenPipe})
			return
		}
	}
}

// noticeWaiting goes by a watch, a followed log, an eviction, or the same question asked again after a while.
func (d *desk) noticeWaiting(r *http.Request) {
	if d.waiting != nil {
		return
	}
	last, repeated := d.asked[r.URL.Path]
	polls := r.Method == http.MethodGet && repeated && time.Since(last) > 2*noticeable
	d.asked[r.URL.Path] = time.Now()
	if polls || r.URL.Query().Get("watch") == "true" || r.URL.Query().Get("follow") == "true" || strings.HasSuffix(r.URL.Path, "/eviction") {
		d.endTurn()
		d.waiting = time.AfterFunc(noticeable, func() { d.whileOpen(d.job.Waiting) })
	}
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(b []byte) (int, error) {
	n, err := f.ResponseWriter.Write(b)
	if err == nil {
		err = http.NewResponseController(f.ResponseWriter).Flush()
	}
	return n, err
}
