package kubeapi

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

const (
	longestWatchSeconds = 60 * 60
	// watchPatience is how long a client may take to read what it is sent.
	watchPatience = 30 * time.Second
)

type event struct {
	Type   watch.EventType `json:"type"`
	Object any             `json:"object"`
}

func (x exchange) watch(selection model.Selection) error {
	version, err := x.number("resourceVersion")
	seconds, badTimeout := x.number("timeoutSeconds")
	if err := cmp.Or(err, badTimeout); err != nil {
		return err
	}
	var initial []model.Object
	var now model.Time
	var feed *lab.Watch
	err = x.inLab(func(l *lab.Lab) (err error) {
		cluster := l.Cluster()
		if x.flag("sendInitialEvents") || version == 0 && x.query("sendInitialEvents") == "" {
			initial, version = x.selected(cluster, selection, nil), 0
		}
		version, now = cmp.Or(version, cluster.Version()), cluster.Now().Time
		feed, err = l.Watch(selection, version)
		return err
	})
	if err != nil && !apierrors.IsResourceExpired(err) {
		return err
	}
	x.w.Header().Set("Content-Type", "application/json")
	if err != nil {
		x.emit(now, event{watch.Error, statusOf(err)})
		return nil
	}
	defer feed.End(nil)
	for _, object := range initial {
		x.emit(now, event{watch.Added, x.present(selection, object, now)})
	}
	if x.flag("sendInitialEvents") {
		x.emit(now, event{watch.Bookmark, endOfInitialEvents(selection, version)})
	}
	x.follow(selection, feed, time.Duration(min(cmp.Or(seconds, longestWatchSeconds), longestWatchSeconds))*time.Second)
	return nil
}

func endOfInitialEvents(selection model.Selection, version uint64) model.Object {
	mark := selection.Empty()
	mark.GetObjectKind().SetGroupVersionKind(selection.Resource().GroupVersionKind)
	mark.SetResourceVersion(strconv.FormatUint(version, 10))
	mark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	return mark
}

func (x exchange) follow(selection model.Selection, feed *lab.Watch, length time.Duration) {
	control, timeout := http.NewResponseController(x.w), time.After(length)
	for control.Flush() == nil {
		_ = control.SetWriteDeadline(time.Time{}) // a writer with no deadlines is one of our own
		select {
		case <-feed.Ready:
		case <-timeout:
			return
		case <-x.Closing:
			return
		case <-x.r.Context().Done():
			return
		}
		_ = control.SetWriteDeadline(time.Now().Add(watchPatience))
		batch, ended, reason := feed.Take()
		for _, news := range batch {
			kind, object := eventOf(selection, news.Change)
			x.emit(news.At, event{kind, x.present(selection, object, news.At)})
		}
		if reason != nil {
			x.emit(0, event{watch.Error, statusOf(reason)})
		}
		if ended {
			return
		}
	}
}

// eventOf is a write as the selection sees it: an object that stops matching is deleted from it.
func eventOf(selection model.Selection, change model.Change) (watch.EventType, model.Object) {
	switch {
	case !selection.Matches(change.Before):
		return watch.Added, change.After
	case selection.Matches(change.After):
		return watch.Modified, change.After
	}
	last := change.Before.DeepCopyObject().(model.Object)
	last.SetResourceVersion(strconv.FormatUint(change.Version, 10))
	return watch.Deleted, last
}

func (x exchange) emit(now model.Time, e event) {
	_, _ = x.w.Write(x.encodeAt(now, e)) // the next flush notices a client that has gone
}
