// Command kubestep is a step debugger for Kubernetes, made for teaching.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/scenarios"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		// Editors look for FILE:LINE: at the start of a line.
		if _, placed := errors.AsType[scenarios.Problems](err); !placed {
			fmt.Fprint(os.Stderr, "kubestep: ")
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// newRoot is the program, which serves unless it is told to do something else.
func newRoot() *cobra.Command {
	root := newServe()
	root.Use, root.Short = "kubestep", "A step debugger for Kubernetes, made for teaching"
	root.SilenceUsage, root.SilenceErrors, root.CompletionOptions.DisableDefaultCmd = true, true, true
	root.AddCommand(newServe(), newRun(), newSchedule(), newTest())
	return root
}
