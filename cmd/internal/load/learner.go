package main

import (
	"context"
	"errors"
	"html"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/kubestep/kubestep/scenarios"
)

const (
	actionPeriod = 5 * time.Second
	// A learner goes on to another lesson after about three minutes, and runs kubectl once in each.
	actionsPerLesson = 36
)

var (
	mainButton   = regexp.MustCompile(`id="lesson-main"[^>]*data-send="([^"]+)"`)
	answerButton = regexp.MustCompile(`<button class="prose[^>]*data-send="([^"]+)"`)
)

func lessons() (names []string) {
	for _, chapter := range scenarios.Course() {
		for _, scenario := range chapter.Scenarios {
			if scenario.Lesson != nil {
				names = append(names, scenario.Name)
			}
		}
	}
	return names
}

type frame struct {
	Error   string
	Parts   []struct{ ID, HTML string }
	arrived time.Time
}

// page is what a learner sees of a lab.
type page struct {
	socket
	frames  chan frame
	playing bool
	lesson  string
}

func (b browser) openPage(ctx context.Context, lab string) (*page, error) {
	live, err := b.dial(ctx, "/labs/"+lab+"/live")
	if err != nil {
		return nil, err
	}
	p := &page{socket: live, frames: make(chan frame)}
	go func() {
		defer close(p.frames)
		for next := (frame{}); live.read(ctx, &next) == nil; next = (frame{}) {
			next.arrived = time.Now()
			select {
			case p.frames <- next:
			case <-ctx.Done():
			}
		}
	}()
	return p, p.show(<-p.frames)
}

func (p *page) show(next frame) error {
	if next.arrived.IsZero() {
		return errors.New("a page has lost its connection")
	} else if next.Error != "" {
		return errors.New(next.Error)
	}
	for _, part := range next.Parts {
		switch part.ID {
		case "controls":
			p.playing = strings.Contains(part.HTML, `data-do="pause"`)
		case "lesson":
			p.lesson = part.HTML
		}
	}
	return nil
}

func (p *page) watch(length time.Duration) error {
	for over := time.After(length); ; {
		select {
		case next := <-p.frames:
			if err := p.show(next); err != nil {
				return err
			}
		case <-over:
			return nil
		}
	}
}

// click does what the lesson offers, and says how long its frame took. A lab that plays gets a Step,
// whose frame can be told from the others because it shows the lab paused.
func (p *page) click(ctx context.Context) (time.Duration, error) {
	message, wasPlaying := `{"do": "play"}`, p.playing
	if wasPlaying {
		message = `{"do": "step"}`
	} else if found := answerButton.FindStringSubmatch(p.lesson); found != nil {
		message = html.UnescapeString(found[1])
	} else if found := mainButton.FindStringSubmatch(p.lesson); found != nil {
		message = html.UnescapeString(found[1])
	}
	clicked := time.Now()
	if err := p.send(ctx, message); err != nil {
		return 0, err
	}
	for {
		next := <-p.frames
		if err := p.show(next); err != nil || next.arrived.After(clicked) && (!wasPlaying || !p.playing) {
			return next.arrived.Sub(clicked), err
		}
	}
}

// learn takes one lesson after another until ctx ends.
func (p *program) learn(ctx context.Context, number int, clicks *delays) (err error) {
	b, names, chance := p.newBrowser(number), lessons(), rand.New(rand.NewPCG(uint64(number), 0))
	rest(ctx, time.Duration(chance.Int64N(int64(actionPeriod))))
	for taken := 0; err == nil; taken++ {
		err = b.takeLesson(ctx, names[(number+taken)%len(names)], chance, clicks)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (b browser) takeLesson(ctx context.Context, name string, chance *rand.Rand, clicks *delays) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	lab, err := b.newLab(ctx, name)
	if err != nil {
		return err
	}
	page, err := b.openPage(ctx, lab)
	if err != nil {
		return err
	}
	terminal, err := b.openTerminal(ctx, lab)
	typed := make(chan error, 1)
	for left, typeAt := actionsPerLesson/2+chance.IntN(actionsPerLesson), 1+chance.IntN(actionsPerLesson); err == nil && left > 0; left-- {
		if left == typeAt {
			// Some lessons stop the API server.
			go func() { typed <- terminal.run(ctx, "kubectl get pods || true") }()
		}
		var delay time.Duration
		if err = page.watch(actionPeriod); err == nil {
			delay, err = page.click(ctx)
		}
		if err == nil {
			clicks.add(delay)
		}
		if len(typed) > 0 {
			err = errors.Join(err, <-typed)
		}
	}
	// One lab in ten is left for the server to take out of memory.
	if err == nil && chance.IntN(10) > 0 {
		_, err = call(ctx, http.MethodDelete, b.url+"/api/labs/"+lab, b.header, "")
	}
	return err
}
