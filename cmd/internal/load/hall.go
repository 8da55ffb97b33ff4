package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// hall has the learners take lessons for as long as observe runs.
func (p *program) hall(ctx context.Context, plan plan, observe func(context.Context, *delays) error) error {
	ctx, cancel := context.WithTimeout(ctx, plan.length)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	var clicks delays
	for number := range plan.learners {
		group.Go(func() error { return p.learn(ctx, number, &clicks) })
	}
	group.Go(func() error { return observe(ctx, &clicks) })
	return group.Wait()
}

func measureLabs(ctx context.Context, p *program, plan plan) error {
	return p.hall(ctx, plan, func(ctx context.Context, clicks *delays) error {
		used, err := p.watch(ctx)
		fmt.Printf("%d labs playing lessons: click to frame %s; %s\n", plan.learners, clicks.drain(), used)
		return err
	})
}

func soak(ctx context.Context, p *program, plan plan) error {
	began := time.Now()
	report := func(ctx context.Context, clicks *delays) error {
		metric, err := p.metrics(context.WithoutCancel(ctx))
		fmt.Printf("%6s  %4.0f MB  %5.0f goroutines  %4.0f labs  %s\n",
			time.Since(began).Round(time.Second), p.megabytes(), metric("go_goroutines"), metric("kubestep_open_labs"), clicks.drain())
		return err
	}
	return p.hall(ctx, plan, func(ctx context.Context, clicks *delays) (err error) {
		const lines = 20
		for err == nil && rest(ctx, plan.length/lines) {
			err = report(ctx, clicks)
		}
		return err
	})
}
