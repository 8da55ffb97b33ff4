package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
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

// dump is the objects of some files. Unlike manifests they come from a program, and may be of any size.
type dump struct {
	objects []json.RawMessage
	origins []string
}

func (d *dump) read(file string, data []byte) error {
	// PowerShell redirects kubectl's output as UTF-16.
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(encoding.Nop.NewDecoder()))
	decoder, before := yaml.NewYAMLOrJSONDecoder(text, 4096), len(d.objects)
	for number := 1; ; number++ {
		var document json.RawMessage
		origin := fmt.Sprintf("%s, document %d", file, number)
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
		d.add(document, origin)
	}
	if len(d.objects) == before {
		return fmt.Errorf("%s holds no objects", file)
	}
	return nil
}

func (d *dump) add(document json.RawMessage, origin string) {
	var list struct {
		Kind  string
		Items []json.RawMessage
	}
	if json.Unmarshal(document, &list) == nil && strings.HasSuffix(list.Kind, "List") {
		for i, item := range list.Items {
			d.objects, d.origins = append(d.objects, item), append(d.origins, fmt.Sprintf("%s, item %d", origin, i+1))
		}
	} else if len(document) > 0 && string(document) != "null" {
		d.objects, d.origins = append(d.objects, document), append(d.origins, origin)
	}
}

// locate says where each refused object came from.
func (d *dump) locate(err error) error {
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) {
		return err
	}
	var located []error
	for _, cause := range joined.Unwrap() {
		if refusal, ok := errors.AsType[*model.ObjectError](cause); ok {
			cause = fmt.Errorf("%s: %w", d.origins[refusal.Index], cause)
		}
		located = append(located, cause)
	}
	return errors.Join(located...)
}

// attempt is a decision as -o json prints it.
type attempt struct {
	Pod       string                    `json:"pod"`
	Namespace string                    `json:"namespace"`
	Feasible  []string                  `json:"feasible"`
	Scores    map[string]map[string]int `json:"scores"`
	Totals    map[string]int            `json:"totals"`
	Best      []string                  `json:"best"`
	Message   string                    `json:"message,omitempty"`
	Nominated string                    `json:"nominated,omitempty"`
	Victims   []string                  `json:"victims,omitempty"`
}

func attemptOf(d *model.Decision) attempt {
	a := attempt{
		Pod: d.Pod.Name, Namespace: d.Pod.Namespace, Message: d.Message,
		Feasible: []string{}, Best: []string{}, Scores: map[string]map[string]int{}, Totals: map[string]int{},
	}
	for node, name := range d.Nodes {
		if d.Refusals[node] != nil {
			continue
		}
		if a.Feasible = append(a.Feasible, name); len(d.Scorers) > 0 {
			a.Scores[name], a.Totals[name] = map[string]int{}, d.Total(node)
		}
		for i, score := range d.Row(node) {
			a.Scores[name][d.Scorers[i].Name] = int(score)
		}
	}
	for _, node := range d.Best() {
		a.Best = append(a.Best, d.Nodes[node])
	}
	var victims []model.Victim
	a.Nominated, victims = d.Nominated()
	for _, victim := range victims {
		a.Victims = append(a.Victims, victim.Pod.Name)
	}
	slices.Sort(a.Victims)
	return a
}
