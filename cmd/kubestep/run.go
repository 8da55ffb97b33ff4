package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

const mostNodes = 5000

// runLimits are far above those of a hosted lab, as a run keeps no history and has the machine to itself.
var runLimits = model.Limits{Objects: 100_000, Events: 100_000, Steps: 500_000_000, KeptSteps: 500_000_000}

type runOptions struct {
	files  []string
	nodes  int
	length string
	seed   uint64
	output string
}

func newRun() *cobra.Command {
	var options runOptions
	command := &cobra.Command{
		Use:   "run [SCENARIO]",
		Short: "Run a scenario or manifests without a server, and print what happened",
		Long: "Run a scenario or manifests without a server, and print the narrated steps and a table of the Pods.\n" +
			"SCENARIO is the name of a built-in one or the path of a file; without it the cluster is empty.",
		Example: `  kubestep run bad-rollout --for 15m
  kubestep run -f web.yaml --nodes 10
  kubestep run -f web.yaml -o json`,
		Args: cobra.MaximumNArgs(1),
		RunE: options.run,
	}
	flags := command.Flags()
	flags.StringArrayVarP(&options.files, "filename", "f", nil, "manifests to apply, or - for standard input; may be repeated")
	flags.IntVar(&options.nodes, "nodes", 0, "number of nodes, in place of the scenario's")
	flags.StringVar(&options.length, "for", "5m", "simulated time to run, from where the scenario opens")
	flags.Uint64Var(&options.seed, "seed", 0, "seed for names and ties, in place of the scenario's")
	flags.StringVarP(&options.output, "output", "o", "", "json prints a v1 List of every object")
	return command
}

func (o *runOptions) run(command *cobra.Command, args []string) error {
	length, err := model.ParseTime(o.length)
	if err != nil {
		return fmt.Errorf("--for: %w", err)
	}
	if o.output != "" && o.output != "json" {
		return fmt.Errorf("-o is %q, and the only format is json", o.output)
	}
	scenario, err := o.scenario(command, args)
	if err != nil {
		return err
	}
	scenario = scenario.Varied()
	setup := scenario.Setup()
	setup.Limits = runLimits
	defer tuneRuntime(len(setup.Nodes))()
	records, _ := scenario.Records()
	cluster, err := engine.NewCluster(setup, records...)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(command.OutOrStdout(), 64<<10)
	r := &runner{command: command, cluster: cluster, out: out, narrates: o.output == "", assumed: map[string]bool{}}
	r.recorded, r.digest, r.digestAt = scenario.Digest != "", scenario.Digest, *cmp.Or(scenario.DigestAt, &scenario.Start)
	if r.runTo(scenario.Start); r.failure == nil {
		r.applyFiles(o.files)
	}
	if r.failure == nil {
		r.runTo(model.EndOf(scenario.Start.Time + length))
		r.printResult()
	}
	return errors.Join(r.failure, out.Flush())
}

func (o *runOptions) scenario(command *cobra.Command, args []string) (scenarios.Scenario, error) {
	scenario, _, err := loadScenario(append(args, "empty")[0])
	if command.Flags().Changed("seed") {
		scenario.Seed = o.seed
	}
	if command.Flags().Changed("nodes") {
		if o.nodes < 0 || o.nodes > mostNodes {
			return scenario, fmt.Errorf("--nodes must be between 0 and %d", mostNodes)
		}
		scenario.Nodes = make([]model.NodeSetup, o.nodes)
		for i := range scenario.Nodes {
			scenario.Nodes[i] = model.NodeSetup{Name: fmt.Sprint("node-", i+1), Zone: "zone-" + string(rune('a'+i%3))}
		}
	}
	return scenario, err
}

// readFile stops far beyond any size that is accepted, so that an endless input is refused too.
func readFile(command *cobra.Command, name string) ([]byte, error) {
	const enough = 64 << 20
	if name == "-" {
		return io.ReadAll(io.LimitReader(command.InOrStdin(), enough))
	}
	if strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://") {
		return nil, fmt.Errorf("%s: kubestep fetches nothing; download the file and give its path", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, enough))
	return data, errors.Join(err, file.Close())
}
