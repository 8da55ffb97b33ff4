package engine_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine/model"
)

// workloadOutcome is what is compared of a workload or an Event.
type workloadOutcome struct {
	Kind                  string
	Metadata              struct{ Name string }
	Status                any
	InvolvedObject        struct{ Kind, Name string }
	Type, Reason, Message string
}

// generatedValues matches times, UIDs, versions, and the minutes, hashes and suffixes in names.
var generatedValues = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z|(uid|resourceVersion):[\w-]+|-\d{8}|-[bcdf4-9]{6,10}\b|-[bcdfghjklmnpqrstvwxz24-9]{5}\b`)

func outcomeLines(outcomes []workloadOutcome) (lines []string) {
	for _, outcome := range outcomes {
		if outcome.Kind == "Event" {
			outcome.Metadata.Name = ""
		}
		if about := outcome.InvolvedObject.Kind; about != "Pod" && about != "Node" {
			lines = append(lines, generatedValues.ReplaceAllString(fmt.Sprint(outcome), "*"))
		}
	}
	return lines
}

func TestWorkloadsEndAsTheyDidOnARealControlPlane(t *testing.T) {
	var recording struct {
		Manifests []json.RawMessage
		Found     []workloadOutcome
	}
	data, err := os.ReadFile("testdata/workloads.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, &recording))
	s := newStoryOf(t, model.Setup{Seed: 1, Nodes: threeNodes.Nodes[:1]})
	s.do(model.Command{Apply: recording.Manifests})
	s.run(135 * second)

	var objects []model.Object
	for _, kind := range []string{"Job", "CronJob", "StatefulSet", "DaemonSet", "Event"} {
		objects = append(objects, s.Cluster().List(kind, "")...)
	}
	var ours []workloadOutcome
	data, err = json.Marshal(objects)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &ours))
	assert.ElementsMatch(t, outcomeLines(recording.Found), outcomeLines(ours))
}
