package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server"
)

// loadScenario takes a built-in scenario, which has no file, or else reads one.
func loadScenario(name string) (scenarios.Scenario, *scenarios.File, error) {
	scenario, unknown := scenarios.Named(name)
	if unknown == nil {
		return scenario, nil, nil
	}
	file, err := loadFile(name)
	if errors.Is(err, os.ErrNotExist) && !strings.ContainsAny(name, `./\`) {
		err = unknown
	}
	return file.Scenario, &file, err
}

func loadFile(path string) (scenarios.File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return scenarios.File{}, err
	}
	file, err := server.ReadScenario(path, data)
	if errors.Is(err, scenarios.ErrNewer) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return file, err
}

// loadFolder reads a folder's scenario files in the order of their names, and reports what is wrong with all of them.
func loadFolder(folder string) (all []scenarios.Scenario, err error) {
	if folder == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("--scenarios: %w", err)
	}
	var errs []error
	owners := map[string]string{}
	for _, entry := range entries {
		path, extension := filepath.Join(folder, entry.Name()), filepath.Ext(entry.Name())
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(extension)) {
			continue
		}
		file, err := loadFile(path)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		scenario := file.Scenario
		scenario.Name = cmp.Or(scenario.Name, strings.TrimSuffix(strings.TrimSuffix(entry.Name(), extension), ".kubestep"))
		if _, err := scenarios.Named(scenario.Name); err == nil {
			owners[scenario.Name] = "a built-in scenario"
		}
		if owner := owners[scenario.Name]; owner != "" {
			taken := fmt.Errorf("%s has the name %q already; give this one another name", owner, scenario.Name)
			errs = append(errs, scenarios.Problems{file.Place(scenarios.Within(taken, "name"), 0)})
		}
		if scenario.Title.In("en") == "" {
			scenario.Title = scenarios.Text{"en": scenario.Name}
		}
		all, owners[scenario.Name] = append(all, scenario), path
	}
	if len(all)+len(errs) == 0 {
		return nil, fmt.Errorf("--scenarios: %s has no .yaml, .yml or .json file", folder)
	}
	return all, errors.Join(errs...)
}
