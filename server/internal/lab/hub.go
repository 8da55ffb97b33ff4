package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lesson"
	"github.com/kubestep/kubestep/server/internal/storage"
)

const (
	// stepBudget is how many kept steps all labs may hold together, at a few kilobytes each,
	// before those that nobody watches leave memory. A lab counts as labWeight more.
	stepBudget = 300_000
	labWeight  = 100
)

// ErrClosed is the answer once the server is shutting down.
var ErrClosed = errors.New("the server is shutting down")

// Hub brings labs into memory as they are asked for.
type Hub struct {
	store  *storage.Store
	budget int64
	// Progressed, if set before the first lab is, hears on a lab's goroutine how far its lesson has come.
	Progressed func(id string, scenario scenarios.Scenario)

	mutex   sync.Mutex
	hosts   map[string]*host
	closed  bool
	running sync.WaitGroup
}

// NewHub returns a hub with no lab in memory.
func NewHub(store *storage.Store) *Hub {
	return &Hub{store: store, budget: stepBudget, hosts: map[string]*host{}}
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
	l, err := restore(id, h.store, kept)
	if err != nil {
		return "", err
	}
	kept.Position, kept.Fingerprint = l.position(), l.fingerprint()
	if err := h.store.CreateLab(id, access, kept); err != nil {
		return "", err
	}
	l.saved = kept.Position
	_, err = h.host(id, func() (*Lab, error) { return l, nil })
	return id, err
}

// originalStart is where starting over leads in a lab made from a link.
func originalStart(name string) model.Moment {
	builtin, _ := scenarios.Named(name) // any other begins at its first moment
	return builtin.Start
}

// Do runs a function on a lab's goroutine, and returns when the lab's position is on disk.
func (h *Hub) Do(ctx context.Context, id string, run func(*Lab) error) error {
	for {
		host, err := h.host(id, func() (*Lab, error) {
			kept, err := h.store.LoadLab(id)
			if err != nil {
				return nil, err
			}
			return restore(id, h.store, kept)
		})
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
	if h.closed {
		return nil, ErrClosed
	}
	if found := h.hosts[id]; found != nil {
		return found, nil
	}
	h.keepToBudget()
	started := newHost()
	h.hosts[id] = started
	h.running.Go(func() {
		started.live(func() (*Lab, error) {
			l, err := load()
			if err == nil {
				l.progressed = h.Progressed
			}
			return l, err
		})
		h.mutex.Lock()
		defer h.mutex.Unlock()
		delete(h.hosts, id)
		close(started.done)
	})
	return started, nil
}

// Forget takes a lab that has been deleted out of memory, and sends its viewers away.
func (h *Hub) Forget(id string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if host := h.hosts[id]; host != nil {
		host.leave()
	}
}

// keepToBudget sends the longest unused labs out of memory. They come back by replay.
func (h *Hub) keepToBudget() {
	var total int64
	usedAt := map[*host]int64{}
	for _, host := range h.hosts {
		if total += labWeight + host.weight.Load(); !host.watched.Load() {
			usedAt[host] = host.usedAt.Load()
		}
	}
	for _, host := range slices.SortedFunc(maps.Keys(usedAt), func(a, b *host) int { return cmp.Compare(usedAt[a], usedAt[b]) }) {
		if total <= h.budget {
			return
		}
		total -= labWeight + host.weight.Load()
		host.leave()
	}
}

func (h *host) leave() {
	select {
	case h.evict <- struct{}{}:
	default: // it has been asked already
	}
}

// Close saves every lab and ends its viewers' frames.
func (h *Hub) Close() {
	h.mutex.Lock()
	h.closed = true
	for _, host := range h.hosts {
		host.leave()
	}
	h.mutex.Unlock()
	h.running.Wait()
}
