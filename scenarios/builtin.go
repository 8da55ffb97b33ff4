package scenarios

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

// The files' numbers give the order of the menu.
//
//go:embed builtin/*.yaml
var builtinFiles embed.FS

var builtin = sync.OnceValue(func() []Scenario {
	paths, _ := fs.Glob(builtinFiles, "builtin/*.yaml") // the pattern is well formed
	all := make([]Scenario, len(paths))
	for i, path := range paths {
		data, err := builtinFiles.ReadFile(path)
		if err == nil {
			all[i], err = Parse(data)
		}
		if err != nil {
			panic(fmt.Sprintf("%s: %v", path, err))
		}
	}
	return all
})

// Builtin lists the built-in scenarios, the one for a first visit first. They are shared, and must not be changed in place.
func Builtin() []Scenario { return builtin() }

// Named returns a built-in scenario.
func Named(name string) (Scenario, error) {
	var names []string
	for _, scenario := range builtin() {
		if scenario.Name == name {
			return scenario, nil
		}
		names = append(names, scenario.Name)
	}
	return Scenario{}, fmt.Errorf("there is no scenario %q; the scenarios are %s", name, strings.Join(names, ", "))
}
