package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server"
)

func newTest() *cobra.Command {
	return &cobra.Command{
		Use:   "test [SCENARIO]...",
		Short: "Play lessons with their solutions, and check what they expect",
		Long: "Play lessons and challenges with their solutions, through the real kubectl, and check what they expect.\n" +
			"SCENARIO is the name of a built-in one or the path of a file; without any, the whole course is played.",
		Example: `  kubestep test                            # the whole course
  kubestep test apply-and-relay
  kubestep test week-1.yaml week-2.yaml`,
		RunE: testScenarios,
	}
}

func testScenarios(command *cobra.Command, names []string) error {
	if len(names) == 0 {
		for _, chapter := range scenarios.Course() {
			for _, scenario := range chapter.Scenarios {
				names = append(names, scenario.Name)
			}
		}
	}
	failed := 0
	report := func(name string, wrong error) {
		if wrong == nil {
			_, _ = fmt.Fprintln(command.OutOrStdout(), "ok  ", name)
			return
		}
		failed++
		_, _ = fmt.Fprintf(command.OutOrStdout(), "%v\nFAIL %s\n", wrong, name)
	}
	var all []scenarios.Scenario
	var files []*scenarios.File
	var played []string
	for _, name := range names {
		if scenario, file, err := loadScenario(name); err != nil {
			report(name, err)
		} else {
			all, files, played = append(all, scenario), append(files, file), append(played, name)
		}
	}
	err := server.Rehearse(command.Context(), all, func(i int, flaws []server.Flaw) {
		var wrong []error
		for _, flaw := range flaws {
			if files[i] == nil {
				wrong = append(wrong, fmt.Errorf("%s: %s", played[i], flaw))
			} else {
				wrong = append(wrong, scenarios.Problems{flaw.In(*files[i])})
			}
		}
		wrong = slices.CompactFunc(wrong, func(a, b error) bool { return a.Error() == b.Error() })
		report(played[i], errors.Join(wrong...))
	})
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %d failed", failed, len(names))
	}
	return err
}
