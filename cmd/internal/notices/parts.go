package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	noticeName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-_.][\w-]+)*$|-licen[cs]e$`)
	npmPackage = regexp.MustCompile(`^.*node_modules/(@[^/]+/)?[^/]+`)
)

// parts has the notices of each part, by its name and version and then by their paths in it.
type parts map[string]map[string]string

// add takes the notices of a folder that is used and of those above it, as code that a part has copied brings its own.
func (p parts) add(name, root, used string) error {
	if p[name] == nil {
		p[name] = map[string]string{}
	}
	for folder := used; ; folder = filepath.Dir(folder) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || filepath.Ext(entry.Name()) == ".go" || !noticeName.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			p[name][filepath.ToSlash(path[len(root)+1:])] = strings.TrimSpace(string(text))
		}
		if len(folder) <= len(root) {
			return nil
		}
	}
}

// goLines runs the go command, and splits each line of its output at the tabs.
func goLines(env []string, args ...string) (lines [][]string, err error) {
	command := exec.CommandContext(context.Background(), "go", args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := command.Output()
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return lines, err
}

func (p parts) addGo() error {
	lines, err := goLines(nil, "env", "GOVERSION", "GOROOT")
	if err != nil {
		return err
	}
	return p.add("Go "+strings.TrimPrefix(lines[0][0], "go"), lines[1][0], lines[1][0])
}

func (p parts) addModules(platform string) error {
	system, arch, _ := strings.Cut(platform, "/")
	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	lines, err := goLines([]string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}, "list", "-deps", "-f", format, "./cmd/kubestep")
	for _, line := range lines {
		err = cmp.Or(err, p.add(line[0], line[1], line[2]))
	}
	return err
}

func (p parts) addBundle(metafile string) error {
	var bundle struct{ Inputs map[string]any }
	if err := readJSON(metafile, &bundle); err != nil {
		return err
	}
	for input := range bundle.Inputs {
		folder := filepath.FromSlash(npmPackage.FindString(input))
		if folder == "" {
			continue
		}
		var about struct{ Name, Version string }
		err := readJSON(filepath.Join(folder, "package.json"), &about)
		if err := cmp.Or(err, p.add(about.Name+" "+about.Version, folder, folder)); err != nil {
			return err
		}
	}
	return nil
}

// write prints each text once, under all the files that have it. A part without a notice cannot be shipped.
func (p parts) write(w io.Writer) error {
	var texts []string
	holders := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if len(p[name]) == 0 {
			return fmt.Errorf("%s has no licence file", name)
		}
		for _, path := range slices.Sorted(maps.Keys(p[name])) {
			text := p[name][path]
			if holders[text] == nil {
				texts = append(texts, text)
			}
			holders[text] = append(holders[text], name+": "+path)
		}
	}
	var out strings.Builder
	out.WriteString("kubestep contains the following software of others, under these terms.\n")
	for _, text := range texts {
		rule := strings.Repeat("=", 80)
		fmt.Fprintf(&out, "\n%s\n%s\n%s\n\n%s\n", rule, strings.Join(holders[text], "\n"), rule, text)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
