package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web"
)

// runner drives a cluster for the run command. Its output is buffered, and reports its errors when it is flushed.
type runner struct {
	command  *cobra.Command
	cluster  *engine.Cluster
	out      io.Writer
	narrates bool
	// recorded is set for a scenario that was saved from a lab. It runs on past a command that no longer applies.
	recorded bool
	// digest is the one that the cluster had at digestAt, until it has been compared.
	digest   string
	digestAt model.Moment
	failure  error
	// assumed holds the guesses that have been warned of.
	assumed map[string]bool
}

func (r *runner) fail(err error) { r.failure = errors.Join(r.failure, err) }

func (r *runner) runTo(until model.Moment) {
	if saved := r.digest; saved != "" && !until.Before(r.digestAt) {
		r.digest = ""
		if r.runTo(r.digestAt); r.failure != nil {
			return
		}
		if r.cluster.Digest() != saved {
			r.command.PrintErrln("Warning: the cluster does not look as it did when this scenario was saved")
		}
	}
	ctx := r.command.Context()
	for step := r.cluster.Step(until); step != nil && ctx.Err() == nil; step = r.cluster.Step(until) {
		r.narrate(step)
		r.warnOfGuesses(step)
		if refused := step.Why.Key == "user.refused"; refused && r.recorded {
			r.command.PrintErrf("Warning: the command at %s no longer applies: %s\n", step.At.Time, step.Why.Values["error"])
		} else if refused {
			r.fail(fmt.Errorf("the command at %s was refused: %s", step.At.Time, step.Why.Values["error"]))
		}
	}
	r.fail(ctx.Err())
	r.fail(r.cluster.Halted())
}

func (r *runner) narrate(step *model.Step) {
	if r.narrates && step.Weight == model.Major {
		clock, who, sentence := web.Narrate("en", step)
		_, _ = fmt.Fprintf(r.out, "%s  %-21s  %s\n", clock, who, sentence)
	}
}

// warnOfGuesses names each image and command that is not modelled, when a container first starts with it.
func (r *runner) warnOfGuesses(step *model.Step) {
	if step.Actor.Name != model.Kubelet || step.Subject.Kind != "Pod" {
		return
	}
	object, found := r.cluster.Get(step.Subject)
	pod, isPod := object.(*v1.Pod)
	if !found || !isPod || pod.Status.PodIP == "" && pod.Status.Phase == v1.PodPending {
		return
	}
	for _, container := range r.cluster.Sandbox(pod).Containers {
		if what := container.Assumed; what != "" && !r.assumed[what] {
			r.assumed[what] = true
			r.command.PrintErrf("Warning: %s: %q is not simulated, and is assumed to work\n", step.Subject, what)
		}
	}
}

func (r *runner) applyFiles(names []string) {
	for _, name := range names {
		r.fail(r.applyFile(name))
	}
}

func (r *runner) applyFile(name string) error {
	data, err := readFile(r.command, name)
	if err != nil {
		return err
	}
	manifests, err := scenarios.ReadManifests(name, data)
	if err != nil {
		return err
	}
	for _, note := range manifests.Notes {
		r.command.PrintErrln("Warning:", note)
	}
	step, outcome, err := r.cluster.Apply(manifests.Command())
	if problems := manifests.Problems(err); problems != nil {
		err = nil
		for _, problem := range problems {
			err = errors.Join(err, problem)
		}
	}
	if err != nil {
		return err
	}
	r.narrate(step)
	for _, warning := range outcome.Warnings {
		r.command.PrintErrln("Warning:", warning)
	}
	return nil
}

// printObjects prints a v1 List item by item, since that of a large cluster takes more memory than the cluster does.
func (r *runner) printObjects() {
	_, _ = io.WriteString(r.out, "{\n    \"apiVersion\": \"v1\",\n    \"items\": [")
	const indent = "        "
	separator := "\n" + indent
	for _, object := range r.cluster.List("", "") {
		item, err := json.MarshalIndent(object, indent, "    ")
		r.fail(err)
		_, _ = fmt.Fprintf(r.out, "%s%s", separator, item)
		separator = ",\n" + indent
	}
	_, _ = io.WriteString(r.out, "\n    ],\n    \"kind\": \"List\"\n}\n")
}

func (r *runner) printResult() {
	if !r.narrates {
		r.printObjects()
		return
	}
	pods := r.cluster.List("Pod", "")
	if len(pods) == 0 {
		_, _ = fmt.Fprintln(r.out, "\nNo Pods.")
		return
	}
	table, columns := r.cluster.Table("Pod", pods), tabwriter.NewWriter(r.out, 0, 0, 3, ' ', 0)
	elsewhere := len(r.cluster.List("Pod", "default")) < len(pods)
	printRow := func(namespace string, cells []string) {
		if elsewhere {
			cells = append([]string{namespace}, cells...)
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	var header []string
	for _, column := range table.ColumnDefinitions {
		header = append(header, strings.ToUpper(column.Name))
	}
	_, _ = fmt.Fprintln(r.out)
	printRow("NAMESPACE", header)
	for i, row := range table.Rows {
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, fmt.Sprint(cell))
		}
		printRow(pods[i].GetNamespace(), cells)
	}
	r.fail(columns.Flush())
}
