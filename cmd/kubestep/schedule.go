package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/web"
)

type scheduleOptions struct {
	files  []string
	output string
}

func newSchedule() *cobra.Command {
	var options scheduleOptions
	command := &cobra.Command{
		Use:   "schedule -f FILE",
		Short: "Explain where the scheduler would put each Pod that has no node, or why nowhere",
		Long: "Take Nodes, bound Pods and the like as they are, run no controller, and explain one scheduling attempt\n" +
			"for each Pod that has no node.",
		Example: `  kubestep schedule -f nodes.yaml -f pod.yaml
  kubectl get nodes,pods,replicasets,statefulsets,services,pdb,namespaces -A -o yaml | kubestep schedule -f -`,
		Args: cobra.NoArgs,
		RunE: options.run,
	}
	command.Flags().StringArrayVarP(&options.files, "filename", "f", nil, "manifests or a dump, or - for standard input; may be repeated")
	command.Flags().StringVarP(&options.output, "output", "o", "", "json prints an array with an entry for each Pod")
	return command
}

func (o *scheduleOptions) run(command *cobra.Command, _ []string) error {
	if o.output != "" && o.output != "json" {
		return fmt.Errorf("-o is %q, and the only format is json", o.output)
	}
	if len(o.files) == 0 {
		return errors.New("name a file with -f, or standard input with -f -")
	}
	var d dump
	for _, name := range o.files {
		data, err := readFile(command, name)
		if err == nil {
			err = d.read(name, data)
		}
		if err != nil {
			return err
		}
	}
	decisions, err := engine.Schedule(d.objects)
	if err != nil {
		return d.locate(err)
	}
	out := bufio.NewWriter(command.OutOrStdout())
	if o.output == "json" {
		attempts := make([]attempt, len(decisions))
		for i, decision := range decisions {
			attempts[i] = attemptOf(decision)
		}
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "    ")
		err = encoder.Encode(attempts)
	} else {
		_, err = out.WriteString(web.Explain("en", decisions))
	}
	return errors.Join(err, out.Flush())
}
