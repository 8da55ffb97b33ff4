package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/engine/model"
)

// version is set by "make dist". Any other build has the one that Go records.
var version string

func describeBuild() string {
	recorded := ""
	if build, known := debug.ReadBuildInfo(); known {
		recorded = strings.Trim(build.Main.Version, "()")
	}
	return fmt.Sprintf("kubestep %s, simulating Kubernetes %s (%s, %s/%s)\n",
		cmp.Or(version, recorded, "devel"), model.KubernetesVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and that of the Kubernetes which it simulates",
		Example: "  kubestep version",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(command.OutOrStdout(), describeBuild())
			return err
		},
	}
}
