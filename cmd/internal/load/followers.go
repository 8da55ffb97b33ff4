package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// measureFollowers counts from the teacher's click, which is before the frame is even made.
func measureFollowers(ctx context.Context, p *program, plan plan) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	teacher := p.newBrowser(0)
	code, stage, err := teacher.teach(ctx)
	if err != nil {
		return err
	}
	var frames delays
	var clicked atomic.Pointer[time.Time]
	arrivals := make(chan error, plan.learners)
	for number := range plan.learners {
		live, err := p.newBrowser(number).follow(ctx, code, number)
		if err != nil {
			return err
		}
		go func() {
			for ctx.Err() == nil {
				_, _, err := live.Read(ctx)
				if at := clicked.Load(); err == nil && at != nil {
					frames.add(time.Since(*at))
				}
				select {
				case arrivals <- err:
				case <-ctx.Done():
				}
			}
		}()
	}
	const stepsAtATime = 25
	for step, end := 0, time.Now().Add(plan.length); time.Now().Before(end) && rest(ctx, 200*time.Millisecond); step++ {
		clicked.Store(new(time.Now()))
		err := stage.send(ctx, []string{`{"do": "step"}`, `{"do": "back"}`}[step/stepsAtATime%2])
		for left := plan.learners; left > 0 && err == nil; left-- {
			select {
			case err = <-arrivals:
			case <-ctx.Done():
			}
		}
		if err != nil {
			return err
		}
	}
	fmt.Printf("%d followers of one lab: the teacher's click to their frame %s; %.0f MB\n", plan.learners, frames.drain(), p.megabytes())
	return nil
}

func (b browser) teach(ctx context.Context) (code string, stage socket, err error) {
	lab, err := b.newLab(ctx, "")
	if err != nil {
		return "", stage, err
	}
	class, err := b.post(ctx, "/api/labs/"+lab+"/class", "")
	if err != nil {
		return "", stage, err
	}
	var news struct{ View string }
	desk, err := b.dial(ctx, "/c/"+class.Code+"/live")
	if err == nil {
		err = desk.read(ctx, &news)
	}
	if err == nil {
		stage, err = b.dial(ctx, "/labs/"+news.View[len("teacher/"):]+"/live")
	}
	if err == nil {
		go desk.drain(ctx)
		go stage.drain(ctx)
	}
	return class.Code, stage, err
}

func (s socket) drain(ctx context.Context) {
	for s.read(ctx, &struct{}{}) == nil {
		continue
	}
}

func (b browser) follow(ctx context.Context, code string, number int) (live socket, err error) {
	if _, err := b.post(ctx, "/c/"+code+"/join", fmt.Sprintf(`{"name": "Learner %d"}`, number)); err != nil {
		return live, err
	}
	news, err := b.dial(ctx, "/c/"+code+"/live")
	if err != nil {
		return live, err
	}
	go news.drain(ctx)
	if live, err = b.dial(ctx, "/labs/class-"+code+"/live"); err == nil {
		err = live.read(ctx, &frame{})
	}
	return live, err
}
