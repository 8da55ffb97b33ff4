package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// measureRunaways has the hall take lessons beside labs that run away, and are made anew whenever a limit has stopped them.
func measureRunaways(ctx context.Context, p *program, plan plan) error {
	return p.hall(ctx, plan, func(ctx context.Context, clicks *delays) error {
		group, ctx := errgroup.WithContext(ctx)
		for _, manifest := range runaways {
			for _, asLink := range []bool{false, true} {
				group.Go(func() error { return p.newBrowser(0).runAway(ctx, manifest, asLink) })
			}
		}
		used, err := p.watch(ctx)
		fmt.Printf("%d labs beside %d that run away: click to frame %s; %s\n", plan.learners, 2*len(runaways), clicks.drain(), used)
		return errors.Join(err, group.Wait())
	})
}

var runaways = []string{
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: many}, spec: {replicas: 1000000, selector: {matchLabels: {app: many}},
  template: {metadata: {labels: {app: many}}, spec: {containers: [{name: c, image: nginx}]}}}}`,
	`{apiVersion: v1, kind: Pod, metadata: {name: bomb},
  spec: {containers: [{name: c, image: busybox, command: [sh, -c, "f() { f | f & }; while true; do f; done"]}]}}`,
	`{apiVersion: batch/v1, kind: CronJob, metadata: {name: tick}, spec: {schedule: "* * * * *", jobTemplate: {spec: {template:
  {spec: {restartPolicy: Never, containers: [{name: c, image: busybox, command: ["true"]}]}}}}}}`,
}

// runAway runs a manifest for a year: before a viewer who never reads, or in a scenario that opens at the year's end.
func (b browser) runAway(ctx context.Context, manifest string, asLink bool) error {
	start := map[bool]string{false: "0s", true: "8760h"}[asLink]
	file, _ := json.Marshal(fmt.Sprintf("{version: 1, start: %s, nodes: [{name: a}], commands: [{at: 0s, apply: [%s]}]}", start, manifest)) // text
	for rest(ctx, time.Second) {
		lab, err := b.post(ctx, "/api/labs", `{"file": `+string(file)+`}`)
		if err == nil && !asLink {
			if _, err = b.dial(ctx, "/labs/"+lab.ID+"/live"); err == nil {
				_, err = b.post(ctx, "/api/labs/"+lab.ID+"/advance", `{"for": "8760h"}`)
			}
		}
		if err != nil && ctx.Err() == nil && !strings.Contains(err.Error(), "--max-") {
			return err
		}
	}
	return nil
}
