// Command kubestep is a step debugger for Kubernetes, made for teaching. It holds the flags and the wiring: it
// reads files and prints, and leaves all else to the packages below it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubestep/kubestep/scenarios"
)

func main() {
	// kubectl links the profiler, which then samples allocations that nobody reads.
	runtime.MemProfileRate = 0
	// On Windows a double click serves, where cobra would only say to open a console.
	cobra.MousetrapHelpText = ""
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
	root.Long = "kubestep is a step debugger for Kubernetes, made for teaching. It simulates a cluster, which you step, rewind\n" +
		"and break in a browser. Without a command it serves, and prints the address to open.\n" +
		`"kubestep serve --help" has the flags for hosting.`
	root.Example = `  kubestep                        # then open http://127.0.0.1:8080
  kubestep --addr 0.0.0.0:8080    # serve a room
  kubestep run -f web.yaml        # tell what a cluster does with a manifest`
	root.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"addr", "data", "scenarios"}, flag.Name)
	})
	// Cobra then refuses any argument itself, and suggests the command that was meant.
	root.Args = nil
	root.Version = describeBuild()
	root.SetVersionTemplate("{{.Version}}")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.SilenceUsage, root.SilenceErrors, root.CompletionOptions.DisableDefaultCmd = true, true, true
	root.AddCommand(newServe(), newRun(), newSchedule(), newTest(), newVersion())
	return root
}
