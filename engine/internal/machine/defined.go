package machine

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"mvdan.cc/sh/v3/syntax"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// definedImages holds a scenario's own images by their full names, with a tag or without.
var definedImages = sim.NewTable[*profile]()

// DefineImage adds an image to the registry, in place of any built-in one of that name.
func DefineImage(w *sim.World, image model.Image) error {
	named, err := reference.ParseNormalizedNamed(image.Name)
	if err != nil {
		return err
	}
	if definedImages.Has(w, named.String()) {
		return errors.New("it is defined twice")
	}
	size, valid := shell.ParseSize(cmp.Or(image.Size, "20Mi"))
	if !valid {
		return fmt.Errorf("its size, %q, is not a size such as 80Mi", image.Size)
	}
	script, err := serverScript(image)
	if err != nil {
		return err
	}
	p := &profile{Size: size, Ports: image.Ports, Command: []string{"app"}, Programs: map[string]string{"app": script}, private: image.Private}
	if image.Script != "" {
		p.Command = []string{"sh", "-c", image.Script}
	}
	if len(image.Tags) > 0 {
		// A tag has no slash, and QuoteMeta leaves slashes alone.
		p.tags = regexp.MustCompile("^(" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(strings.Join(image.Tags, "/"), "")), "/", "|") + ")$")
	}
	definedImages.Set(w, named.String(), p)
	return p.compile()
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func checkImage(image model.Image) error {
	for _, field := range [][2]string{{"startup", image.Startup}, {"shutdown", image.Shutdown}} {
		if _, valid := shell.ParseLength(cmp.Or(field[1], "0")); !valid {
			return fmt.Errorf("its %s, %q, is not a length of time such as 5s", field[0], field[1])
		}
	}
	if _, valid := shell.ParseSize(cmp.Or(image.Memory, "0")); !valid {
		return fmt.Errorf("its memory, %q, is not a size such as 64Mi", image.Memory)
	}
	if _, valid := parseCPU(cmp.Or(image.CPU, "0")); !valid {
		return fmt.Errorf("its cpu, %q, is not an amount such as 50m or 2", image.CPU)
	}
	if at := slices.IndexFunc(image.RequiredEnv, func(name string) bool { return !syntax.ValidName(name) }); at >= 0 {
		return fmt.Errorf("%q is not the name of a variable", image.RequiredEnv[at])
	}
	if at := slices.IndexFunc(image.Ports, func(port int32) bool { return port < 1 || port > highestPort }); at >= 0 {
		return fmt.Errorf("%d is not a port", image.Ports[at])
	}
	return nil
}

func serverScript(image model.Image) (string, error) {
	if err := checkImage(image); err != nil {
		return "", err
	}
	var lines []string
	add := func(format string, values ...any) { lines = append(lines, fmt.Sprintf(format, values...)) }
	for _, name := range image.RequiredEnv {
		add(`[ -n "$%[1]s" ] || { sleep 0.2; echo 'fatal: %[1]s is not set' >&2; exit 1; }`, name)
	}
	if !image.IgnoresTerm {
		add("trap %s TERM INT", quoted("@close; @drain; sleep "+cmp.Or(image.Shutdown, "0.2")+"; exit 0"))
	}
	cpu, _ := parseCPU(cmp.Or(image.CPU, "2m")) // checkImage has read it
	add("@use cpu=%d memory=%s; sleep %s", cpu, cmp.Or(image.Memory, "16Mi"), cmp.Or(image.Startup, "0.02"))
	add("@serve paths=%s", quoted(strings.Join(image.Paths, " ")))
	for _, port := range image.Ports {
		add("@listen %[1]d || { echo 'fatal: port %[1]d is in use' >&2; exit 1; }", port)
	}
	for _, line := range image.Logs {
		add(`printf '%%s\n' %s`, quoted(line))
	}
	add("@idle")
	return strings.Join(lines, "\n"), nil
}
