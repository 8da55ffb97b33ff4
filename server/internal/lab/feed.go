package lab

import (
	"fmt"
	"slices"
	"sort"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	// journalLength is how many writes are remembered, at least, for a client that lists and then watches.
	journalLength = 1000
	// journalLife is how long the journal is kept up after the last request, with nobody watching.
	journalLife = 2 * time.Minute
	// watchBacklog is how far a watch may fall behind before it is ended.
	watchBacklog = 50_000
	mostWatches  = 256
)

// feed carries a lab's writes to the clients of its Kubernetes API. It costs nothing in a lab that has none.
type feed struct {
	// journal holds every write after the version floor.
	journal []model.Change
	floor   uint64
	askedAt time.Time
	watches []*Watch
}

// News is a write, and when it was made.
type News struct {
	model.Change
	At model.Time
}

// Watch is one client's queue of writes. Any goroutine may use it.
type Watch struct {
	// Ready has a value when there may be something to Take.
	Ready chan struct{}

	selection model.Selection
	mutex     sync.Mutex
	queue     []News
	ended     bool
	reason    error
}

// Take empties the queue. Once the watch has ended, reason is the error to send, if any.
func (w *Watch) Take() (news []News, ended bool, reason error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	news, w.queue = w.queue, nil
	return news, w.ended, w.reason
}

// End stops the watch.
func (w *Watch) End(reason error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.end(reason)
}

func (w *Watch) end(reason error) {
	if !w.ended {
		w.ended, w.reason = true, reason
		w.signal()
	}
}

func (w *Watch) signal() {
	select {
	case w.Ready <- struct{}{}:
	default: // it has been signalled already
	}
}

func (w *Watch) isOver() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.ended
}

func (w *Watch) offer(news News) {
	if !w.selection.Matches(news.Before) && !w.selection.Matches(news.After) {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.queue) >= watchBacklog {
		w.end(apierrors.NewResourceExpired("this watch has fallen too far behind"))
	}
	if !w.ended {
		w.queue = append(w.queue, news)
		w.signal()
	}
}

// WritesSince lists the writes after a resource version, until the lab next changes.
// It fails with 410 for a version that is forgotten, or is from a future that was left behind.
func (l *Lab) WritesSince(version uint64) ([]model.Change, error) {
	if l.askedAt.IsZero() {
		l.floor = l.Cluster().Version()
		l.history.Observe(l.observe)
	}
	l.askedAt = time.Now()
	if version < l.floor {
		return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", version, l.floor))
	}
	first := sort.Search(len(l.journal), func(i int) bool { return l.journal[i].Version > version })
	return l.journal[first:], l.Cluster().CheckVersion(version)
}

// Watch queues the writes to a selection that come after a resource version.
func (l *Lab) Watch(selection model.Selection, version uint64) (*Watch, error) {
	missed, err := l.WritesSince(version)
	if err != nil {
		return nil, err
	}
	if l.tendFeed(); len(l.watches) >= mostWatches {
		return nil, apierrors.NewTooManyRequests(fmt.Sprintf("a lab serves at most %d watches at once", mostWatches), 1)
	}
	watch := &Watch{Ready: make(chan struct{}, 1), selection: selection}
	for _, change := range missed {
		watch.offer(News{change, l.Cluster().Now().Time})
	}
	l.watches = append(l.watches, watch)
	return watch, nil
}

func (l *Lab) observe(change model.Change) {
	if change.Before == nil && change.After == nil {
		l.journal, l.floor = nil, change.Version
		l.endWatches(apierrors.NewResourceExpired("the cluster has gone back in time; list it again"))
		return
	}
	if len(l.journal) == 2*journalLength {
		l.floor, l.journal = l.journal[journalLength-1].Version, slices.Clone(l.journal[journalLength:])
	}
	l.journal = append(l.journal, change)
	for _, watch := range l.watches {
		watch.offer(News{change, l.Cluster().Now().Time})
	}
}

func (l *Lab) endWatches(reason error) {
	for _, watch := range l.watches {
		watch.End(reason)
	}
	l.watches = nil
}

// tendFeed forgets the watches that have ended, and the journal once nobody needs it.
func (l *Lab) tendFeed() {
	if l.Cluster().APIStopped() {
		l.endWatches(nil)
	}
	if l.watches = slices.DeleteFunc(l.watches, (*Watch).isOver); len(l.watches) > 0 {
		l.askedAt = time.Now()
	} else if !l.askedAt.IsZero() && time.Since(l.askedAt) > journalLife {
		l.history.Observe(nil)
		l.feed = feed{}
	}
}
