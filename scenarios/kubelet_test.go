package scenarios_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

func TestTheKubeletsScenariosShowWhatTheyPromise(t *testing.T) {
	for name, c := range map[string]struct {
		then []model.Command
		// want matches each Pod's name, status word, ready containers and restarts, three minutes on.
		want string
	}{
		"stuck-at-each-stage": {nil, `^healthy Running 1 0;no-config CreateContainerConfigError 0 0;no-image \w*Pull\w* 0 0;` +
			`no-network ContainerCreating 0 0;no-volume ContainerCreating 0 0;$`},
		"three-probes":     {nil, `^impatient \w+ \d [3-9];patient Running 1 0;$`},
		"init-and-sidecar": {[]model.Command{{Fault: "lose-sandbox", Target: "pod/journal"}}, `^journal Running 2 2;$`},
		"ways-to-stop":     {nil, `^(\w+ Running 1 0;){4}$`},
		"out-of-memory": {
			[]model.Command{{Fault: "fill-memory", Target: "node/node-1"}},
			`^no-request Running 1 0;over-request ContainerStatusUnknown 0 1;within-request Running 1 0;$`,
		},
		"env-or-file": {nil, `^reader Running 1 0;$`},
	} {
		t.Run(name, func(t *testing.T) {
			all := scenarios.Builtin()
			history, err := engine.NewHistory(all[slices.IndexFunc(all, func(s scenarios.Scenario) bool { return s.Name == name })].Setup())
			require.NoError(t, err)
			history.Seek(model.EndOf(model.Minute))
			for _, command := range c.then {
				_, err = history.Apply(command, nil)
				require.NoError(t, err)
			}
			history.Seek(model.EndOf(3 * model.Minute))
			var rows strings.Builder
			for _, pod := range history.Cluster().List("Pod", "") {
				summary := engine.Summarize(pod.(*v1.Pod))
				fmt.Fprintf(&rows, "%s %s %d %d;", pod.GetName(), summary.Status, summary.Ready, summary.Restarts)
			}
			assert.Regexp(t, c.want, rows.String())
		})
	}
}
