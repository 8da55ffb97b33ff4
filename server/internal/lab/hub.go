package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lesson"
	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// ErrClosed is the answer once the server is shutting down.
var ErrClosed = errors.New("the server is shutting down")

// Hub brings labs into memory as they are asked for.
type Hub struct {
	store  *storage.Store
	limits limit.Settings
	heap   func() int64
	// lane holds a token for each lab that is playing a slice or doing heavy work.
	lane chan struct{}
	// Progressed, if set before the first lab is, hears on a lab's goroutine how far its lesson has come.
	Progressed func(id string, scenario scenarios.Scenario)

	mutex   sync.Mutex
	hosts   map[string]*host
	closed  atomic.Bool
	closing chan struct{}
	running sync.WaitGroup
}

// NewHub returns a hub with no lab in memory.
func NewHub(store *storage.Store, limits limit.Settings) *Hub { return newHub(store, limits, liveHeap) }

func newHub(store *storage.Store, limits limit.Settings, heap func() int64) *Hub {
	h := &Hub{
		store: store, limits: limits, heap: heap, lane: make(chan struct{}, max(runtime.GOMAXPROCS(0)-1, 1)),
		hosts: map[string]*host{}, closing: make(chan struct{}),
	}
	h.running.Go(h.tend)
	return h
}

// Len counts the labs in memory.
func (h *Hub) Len() int {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return len(h.hosts)
}

func (h *Hub) longestWork() time.Duration {
	return time.Duration(h.limits.Of(limit.Work)) * time.Second
}

// Create makes a lab that stands where the scenario opens, paused.
func (h *Hub) Create(scenario scenarios.Scenario, access storage.Access) (id string, err error) {
	const idLength = 16
	id = strings.ToLower(rand.Text()[:idLength])
	if scenario = scenario.Varied(); scenario.Digest == "" {
		scenario.Progress = nil
	}
	if err := lesson.Validate(scenario); err != nil {
		return "", err
	}
	records, bookmark := scenario.Records()
	kept := storage.Lab{
		Scenario: scenario.WithEntries(nil), Records: records, Fingerprint: fingerprintOf(scenario),
		Position: storage.Position{Bookmark: bookmark, Phase: scenario.Phase, AllPhases: scenario.AllPhases, Opening: scenario.Digest == "" || scenario.DigestAt != nil},
	}
	if len(scenario.Progress) > 0 {
		kept.Scenario.Start = model.EndOf(scenario.Progress[0].Began.Time)
	} else if !kept.Position.Opening {
		kept.Scenario.Start = originalStart(scenario.Name)
	}
	kept.Scenario.Phase, kept.Scenario.Digest, kept.Scenario.DigestAt = model.WholeStep, "", nil
	host, err := h.host(id, func() (*Lab, error) { return h.found(id, access, kept) })
	if err != nil {
		return "", err
	}
	return id, <-host.loaded
}

// found replays a new lab, and stores it if it is within the limits.
func (h *Hub) found(id string, access storage.Access, kept storage.Lab) (*Lab, error) {
	if err := cmp.Or(h.checkFiles(kept.Scenario.Files), h.checkHistory(len(kept.Records), sizeOf(kept.Records))); err != nil {
		return nil, err
	}
	l, err := h.restore(id, kept, h.longestWork())
	if err != nil {
		return nil, err
	}
	kept.Position, kept.Fingerprint = l.position(), l.fingerprint()
	l.saved = kept.Position
	return l, h.store.CreateLab(id, access, kept)
}

// load replays a stored lab. What has been stored opens however long that takes.
func (h *Hub) load(id string) (*Lab, error) {
	kept, err := h.store.LoadLab(id)
	if err != nil {
		return nil, err
	}
	_ = h.store.Touch(id) // a full disk must not keep it shut
	return h.restore(id, kept, 0)
}

// originalStart is where starting over leads in a lab made from a link.
func originalStart(name string) model.Moment {
	builtin, _ := scenarios.Named(name) // any other begins at its first moment
	return builtin.Start
}

// Do runs a function on a lab's goroutine, and returns when the lab's position is on disk.
func (h *Hub) Do(ctx context.Context, id string, run func(*Lab) error) error {
	for {
		host, err := h.host(id, func() (*Lab, error) { return h.load(id) })
		if err != nil {
			return err
		}
		reply := make(chan error, 1)
		select {
		case host.requests <- request{run, reply}:
			return <-reply
		case <-ctx.Done():
			return ctx.Err()
		case <-host.done:
			if host.err != nil {
				return host.err
			}
		}
	}
}

func (h *Hub) host(id string, load func() (*Lab, error)) (*host, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.closed.Load() {
		return nil, ErrClosed
	}
	if found := h.hosts[id]; found != nil {
		return found, nil
	}
	if err := h.makeRoom(); err != nil {
		return nil, err
	}
	started := newHost()
	h.hosts[id] = started
	h.running.Go(func() {
		started.live(load)
		h.mutex.Lock()
		defer h.mutex.Unlock()
		delete(h.hosts, id)
		close(started.done)
	})
	return started, nil
}

// Leave removes a viewer from its lab. A lab that has left memory has none, and is not brought back for it.
func (h *Hub) Leave(id string, viewer *Viewer) {
	h.mutex.Lock()
	host := h.hosts[id]
	h.mutex.Unlock()
	if host == nil {
		return
	}
	select {
	case host.requests <- request{func(l *Lab) error { l.Leave(viewer); return nil }, make(chan error, 1)}:
	case <-host.done:
	}
}

// Forget takes a lab that has been deleted out of memory, and sends its viewers away.
func (h *Hub) Forget(id string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if host := h.hosts[id]; host != nil {
		host.leave()
	}
}

// Stop ends heavy work, and refuses requests from now on.
func (h *Hub) Stop() {
	if !h.closed.Swap(true) {
		close(h.closing)
	}
}

// Close saves every lab and ends its viewers' frames.
func (h *Hub) Close() {
	h.mutex.Lock()
	h.Stop()
	for _, host := range h.hosts {
		host.leave()
	}
	h.mutex.Unlock()
	h.running.Wait()
}
