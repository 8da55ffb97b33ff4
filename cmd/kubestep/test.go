package main

import (
	"fmt"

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
		RunE: testScenarios,
	}
}

func testScenarios(command *cobra.Command, names []string) error {
	var all []scenarios.Scenario
	for _, name := range names {
		scenario, err := loadScenario(name)
		if err != nil {
			return err
		}
		all = append(all, scenario)
	}
	if len(all) == 0 {
		for _, chapter := range scenarios.Course() {
			for _, scenario := range chapter.Scenarios {
				all, names = append(all, scenario), append(names, scenario.Name)
			}
		}
	}
	failed := 0
	err := server.Rehearse(command.Context(), all, func(i int, flaws []server.Flaw) {
		if len(flaws) == 0 {
			_, _ = fmt.Fprintln(command.OutOrStdout(), "ok  ", names[i])
			return
		}
		failed++
		for _, flaw := range flaws {
			_, _ = fmt.Fprintf(command.OutOrStdout(), "FAIL %s: %s\n", names[i], flaw)
		}
	})
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %d failed", failed, len(all))
	}
	return err
}
