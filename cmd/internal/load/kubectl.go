package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

func measureKubectl(ctx context.Context, p *program, _ plan) error {
	const learners, rounds = 30, 10
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	terminals := make([]socket, learners)
	for i := range terminals {
		b := p.newBrowser(i)
		lab, err := b.newLab(ctx, "")
		if err == nil {
			_, err = b.post(ctx, "/api/labs/"+lab+"/advance", `{"for": "1m"}`)
		}
		if err == nil {
			terminals[i], err = b.openTerminal(ctx, lab)
		}
		if err != nil {
			return err
		}
	}
	for _, count := range []int{1, learners} {
		var answers delays
		for round := 0; round < rounds && rest(ctx, time.Second); round++ {
			var group errgroup.Group
			began := time.Now()
			for _, terminal := range terminals[:count] {
				group.Go(func() error { return terminal.run(ctx, "kubectl get pods") })
			}
			if err := group.Wait(); err != nil {
				return err
			}
			answers.add(time.Since(began))
		}
		fmt.Printf("kubectl get pods, %d at once: until the last answer %s\n", count, answers.drain())
	}
	return nil
}
