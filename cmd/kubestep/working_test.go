package main

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web"
)

func requireWords(t *testing.T, reason model.Reason) {
	for _, language := range []string{"en", "zh"} {
		_, _, sentence := web.Narrate(language, &model.Step{Why: reason})
		require.NotEmpty(t, sentence, reason.Key)
		require.NotRegexp(t, `\{\w+(:\w+)?\}`, sentence, reason.Key)
	}
}

func TestTheWorkingOfEveryRecordedCellAgreesWithIt(t *testing.T) {
	for _, c := range slices.Concat(recordedCases(t, "scheduler"), recordedCases(t, "budgets")) {
		t.Run(c.Name, func(t *testing.T) {
			var manifests dump
			require.NoError(t, manifests.read("", []byte(c.manifests())))
			decisions, err := engine.Schedule(manifests.objects)
			require.NoError(t, err)
			d := decisions[0]
			obstacles := d.Working.Obstacles()
			for node, refusal := range d.Refusals {
				assert.Equal(t, refusal != nil, len(obstacles[node]) > 0, d.Nodes[node])
				checkFilters(t, d, node)
				for i := 0; refusal == nil && i < len(d.Scorers); i++ {
					lines := d.Working.Score(d.Scorers[i].Name, node)
					assert.Equal(t, strconv.Itoa(int(d.Row(node)[i])), lines[len(lines)-1].Values["result"])
					for _, line := range lines {
						requireWords(t, line.Reason)
					}
				}
			}
			remedies := d.Working.Remedies()
			assert.Equal(t, d.Chosen < 0, len(remedies) > 0, "a Pod has remedies if it fits nowhere")
			for _, remedy := range remedies {
				for _, change := range remedy.Changes {
					requireWords(t, change.Reason)
				}
			}
		})
	}
}

// checkFilters holds that the first filter with a failing rule is the one that refused the node.
func checkFilters(t *testing.T, d *model.Decision, node int) {
	var failing []string
	for _, filter := range d.Filters {
		findings := d.Working.Filter(filter, node)
		require.NotEmpty(t, findings, filter)
		for _, finding := range findings {
			if requireWords(t, finding.Reason); finding.Fails {
				failing = append(failing, filter)
			}
		}
	}
	if refusal := d.Refusals[node]; refusal != nil {
		require.Contains(t, failing, refusal.Filter)
		assert.True(t, refusal.Early || failing[0] == refusal.Filter)
	}
}
