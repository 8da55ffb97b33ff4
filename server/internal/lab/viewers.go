package lab

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web"
)

const (
	// frameInterval is the least time between two frames, on average.
	frameInterval = 100 * time.Millisecond
	// redrawInterval is how long the picture may lag while only the clock and routine steps move it.
	redrawInterval = 500 * time.Millisecond
	// playBytes is about how much of a picture goes into one frame of play at a set speed. The rest follows in the next.
	playBytes = 100_000
	// backlog is how many frames a viewer may fall behind before it is dropped.
	backlog       = 32
	stepsPerFrame = 50
)

// Viewer is one open page.
type Viewer struct {
	// Frames is closed when the viewer has fallen behind or the lab has left memory. It should then join again.
	Frames chan []byte
	// Warnings says why the lab has paused by itself, if it is the server that could not go on.
	Warnings chan error
	language string
}

// audience is a lab's viewers, and what they have been sent.
type audience struct {
	viewers []*Viewer
	screens map[string]*screen
	// panels are those of the last frame, by language and name.
	panels map[string][]byte
	// stale is set when the lab has changed since the last frame.
	stale bool
	// lags is set while the last frame has told only the time.
	lags     bool
	drawnAt  time.Time
	number   int
	frameDue time.Time
	// told counts the steps that the viewers know of.
	told int
	// namespace is the one that the picture shows, or "" for all.
	namespace string
}

// screen is the page in one language, as it was last drawn.
type screen struct {
	*web.Screen
	motion any
	// unsent are the parts of that picture which no frame has had room for yet.
	unsent []web.Part
}

// take returns the parts to send next, which end with the one that fills the room.
func (s *screen) take(room int) (parts []web.Part) {
	count := 0
	for ; count < len(s.unsent) && room > 0; count++ {
		room -= len(s.unsent[count].HTML)
	}
	parts, s.unsent = s.unsent[:count], slices.Clone(s.unsent[count:])
	return parts
}

func (a *audience) hasUnsent() bool {
	for _, screen := range a.screens {
		if len(screen.unsent) > 0 {
			return true
		}
	}
	return false
}

// frame is what a viewer is sent. The first has every part; later ones have those that changed.
type frame struct {
	Number int        `json:"number"`
	Full   bool       `json:"full,omitempty"`
	Now    model.Time `json:"now"`
	End    model.Time `json:"end"`
	Steps  []stepNews `json:"steps,omitempty"`
	Parts  []web.Part `json:"parts,omitempty"`
	Motion any        `json:"motion"`
}

type stepNews struct {
	ID      int          `json:"id"`
	At      model.Moment `json:"at"`
	Actor   model.Actor  `json:"actor"`
	Major   bool         `json:"major,omitempty"`
	Subject model.Ref    `json:"subject"`
	Why     model.Reason `json:"why"`
}

// Join adds a viewer, whose first frame is ready.
func (l *Lab) Join(language string) *Viewer {
	l.stale = l.stale || l.lags
	l.publish()
	if l.screens == nil {
		l.screens = map[string]*screen{}
	}
	if l.screens[language] == nil {
		fresh := &screen{Screen: web.NewScreen(language)}
		_, fresh.motion = fresh.Update(l.state())
		l.screens[language] = fresh
	}
	first := l.newFrame()
	first.Full, first.Parts, first.Motion = true, l.screens[language].Parts(), l.screens[language].motion
	viewer := &Viewer{Frames: make(chan []byte, backlog), Warnings: make(chan error, 1), language: language}
	viewer.Frames <- first.encode()
	l.viewers = append(l.viewers, viewer)
	return viewer
}

// ShowNamespace narrows the picture to a namespace, or with "" shows all.
func (l *Lab) ShowNamespace(name string) { l.namespace, l.stale = name, true }

// Leave removes a viewer, unless it has been dropped already.
func (l *Lab) Leave(viewer *Viewer) {
	if at := slices.Index(l.viewers, viewer); at >= 0 {
		l.viewers = slices.Delete(l.viewers, at, at+1)
		close(viewer.Frames)
	}
	if !slices.ContainsFunc(l.viewers, func(other *Viewer) bool { return other.language == viewer.language }) {
		delete(l.screens, viewer.language)
	}
}

func (l *Lab) warn(cause error) {
	for _, viewer := range l.viewers {
		select {
		case viewer.Warnings <- cause:
		default: // it has one to read already
		}
	}
}

// SharedPanel is WritePanel for followers. However many ask, a panel is rendered once for each frame.
func (l *Lab) SharedPanel(language, panel string) ([]byte, error) {
	const mostKept = 100
	key := language + "/" + panel
	if l.panels == nil || l.stale || len(l.panels) >= mostKept {
		l.panels = map[string][]byte{}
	}
	if l.panels[key] == nil {
		var html bytes.Buffer
		if err := l.WritePanel(&html, language, panel); err != nil {
			return nil, err
		}
		l.panels[key] = html.Bytes()
	}
	return l.panels[key], nil
}

func (l *Lab) newFrame() frame {
	bookmark := l.history.Bookmark()
	return frame{Number: l.number, Now: bookmark.At.Time, End: bookmark.End.Time}
}

func (f frame) encode() []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // a frame is never part of a page's source
	_ = encoder.Encode(f)        // plain data
	return encoded.Bytes()
}

// hurry sends the frame that answers a click ahead of its time, unless the last one was. The next comes that much later.
func (l *Lab) hurry() {
	if l.stale && len(l.viewers) > 0 && time.Until(l.frameDue) <= frameInterval {
		_ = l.pacer.do(l.hub.longestWork(), l.publish) // a frame is sent whatever becomes of a look ahead
	}
}

// publish sends what has changed, rendered once for each language. It never waits for a viewer.
func (l *Lab) publish() { l.send(true, math.MaxInt) }

// send leaves the picture as it is unless told to draw, since drawing costs far more than a slice of play.
func (l *Lab) send(draws bool, room int) {
	steps := l.history.Steps()
	news := steps[min(max(l.told, len(steps)-stepsPerFrame), len(steps)):]
	if l.told = len(steps); !l.stale {
		return
	}
	if l.stale, l.lags = false, !draws; draws {
		l.panels, l.drawnAt = nil, time.Now()
	}
	l.frameDue = time.Now().Add(min(max(time.Until(l.frameDue), 0), frameInterval) + frameInterval)
	l.number++
	next, encoded := l.newFrame(), map[string][]byte{}
	if l.scenario.Concealed() {
		news = nil
	}
	for _, step := range news {
		next.Steps = append(next.Steps, stepNews{step.ID, step.At, step.Actor, step.Weight == model.Major, step.Subject, step.Why})
	}
	for language, screen := range l.screens {
		if draws {
			changed, motion := screen.Update(l.state())
			screen.unsent, screen.motion = append(screen.unsent, changed...), motion
		}
		next.Parts, next.Motion = screen.take(room), screen.motion
		encoded[language] = next.encode()
	}
	for _, viewer := range slices.Clone(l.viewers) {
		select {
		case viewer.Frames <- encoded[viewer.language]:
		default:
			l.Leave(viewer)
		}
	}
}
