// Command load measures a kubestep under the load of a lecture hall. It starts the program itself, on loopback,
// and can be aimed at nothing else. Memory and processor time are read from /proc, and so on Linux only.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"
)

// plan is how much load a row makes.
type plan struct {
	learners int
	length   time.Duration
}

var rows = map[string]func(context.Context, *program, plan) error{
	"labs": measureLabs, "followers": measureFollowers, "kubectl": measureKubectl, "runaways": measureRunaways, "soak": soak,
}

func main() {
	var p plan
	binary := flag.String("binary", "bin/kubestep", "the program to measure")
	flag.IntVar(&p.learners, "learners", 300, "how many there are, up to 1000")
	flag.DurationVar(&p.length, "for", time.Minute, "how long each row runs, up to 1h")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: load [flags] [labs] [followers] [kubectl] [runaways] [soak]")
		flag.PrintDefaults()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *binary, p, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary string, p plan, names []string) error {
	if p.learners < 1 || p.learners > 1000 || p.length <= 0 || p.length > time.Hour {
		return errors.New("-learners must be from 1 to 1000, and -for at most 1h")
	} else if len(names) == 0 {
		names = []string{"labs", "followers", "kubectl", "runaways"}
	}
	for _, name := range names {
		if rows[name] == nil {
			return fmt.Errorf("there is no row %q; see -help", name)
		}
	}
	for _, name := range names {
		server, err := start(binary)
		if err != nil {
			return err
		}
		if err := errors.Join(rows[name](ctx, server, p), server.stop(), ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
