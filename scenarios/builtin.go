package scenarios

import (
	"embed"
	"fmt"
	"strings"
	"sync"
)

// The files' names give the order of the menu, their first digits the topics, and what follows the dash the scenarios' names.
//
//go:embed builtin/*.yaml
var builtinFiles embed.FS

var topicNames = map[byte]string{
	'1': "basics", '2': "basics", '3': "nodes", '4': "workloads", '5': "scheduling", '6': "pods", '7': "storage", '8': "traffic", '9': "own",
}

// Topic is a heading of the menu, with its built-in scenarios.
type Topic struct {
	Name      string
	Scenarios []Scenario
}

func nameOfBuiltin(file string) string {
	_, name, _ := strings.Cut(strings.TrimSuffix(file, ".yaml"), "-")
	return name
}

// builtinByName reads each file when it is first asked for.
var builtinByName = map[string]func() Scenario{}

func init() {
	files, _ := builtinFiles.ReadDir("builtin") // embedded
	for _, file := range files {
		builtinByName[nameOfBuiltin(file.Name())] = sync.OnceValue(func() Scenario {
			data, _ := builtinFiles.ReadFile("builtin/" + file.Name())
			scenario, err := Parse(data)
			if err != nil {
				panic(fmt.Sprintf("%s: %v", file.Name(), err))
			}
			return scenario
		})
	}
}

var topics = sync.OnceValue(func() (all []Topic) {
	files, _ := builtinFiles.ReadDir("builtin") // embedded
	for _, file := range files {
		if name := topicNames[file.Name()[0]]; len(all) == 0 || all[len(all)-1].Name != name {
			all = append(all, Topic{Name: name})
		}
		last := &all[len(all)-1]
		last.Scenarios = append(last.Scenarios, builtinByName[nameOfBuiltin(file.Name())]())
	}
	return all
})

var builtin = sync.OnceValue(func() (all []Scenario) {
	for _, topic := range topics() {
		all = append(all, topic.Scenarios...)
	}
	return all
})

// Topics is Builtin by topic.
func Topics() []Topic { return topics() }

// Builtin lists the built-in scenarios, the one for a first visit first. They are shared, and must not be changed in place.
func Builtin() []Scenario { return builtin() }

// Named returns a built-in scenario.
func Named(name string) (Scenario, error) {
	if read := builtinByName[name]; read != nil {
		return read(), nil
	}
	var names []string
	for _, scenario := range builtin() {
		names = append(names, scenario.Name)
	}
	for _, chapter := range course() {
		for _, scenario := range chapter.Scenarios {
			if scenario.Name == name {
				return scenario, nil
			}
		}
	}
	return Scenario{}, fmt.Errorf("there is no scenario %q; apart from the course, the scenarios are %s", name, strings.Join(names, ", "))
}
