package terminal_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKubectlRollsSetsOutAndBack(t *testing.T) {
	t.Parallel()
	for kind, done := range map[string]string{"StatefulSet": "partitioned roll out complete: 1 new pods", "DaemonSet": `daemon set "web" successfully rolled out`} {
		y := newTypist(t)
		y.says(fmt.Sprintf(`echo '{"apiVersion": "apps/v1", "kind": %q, "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}},`+
			`"template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "web", "image": "nginx:1.27"}]}}}}' | k apply -f -`, kind))
		rollout := func(verb string) string { return "k rollout " + verb + " " + kind + "/web" }
		assert.Contains(t, y.saysOnceTimePasses(rollout("status")), done)
		y.says("k set image " + kind + "/web web=nginx:1.28")
		assert.Contains(t, y.saysOnceTimePasses(rollout("status")), done)
		y.plays([][2]string{
			{rollout("history"), `1 +<none>\n2 +<none>`},
			{rollout("history --revision=1"), `Image:\s+nginx:1\.27`},
			{rollout("undo --to-revision=2"), `skipped rollback \(current template already matches revision 2\)`},
			{rollout("undo"), `rolled back`},
		})
		assert.Contains(t, y.saysOnceTimePasses(rollout("status")), done)
		y.plays([][2]string{{rollout("history"), `CAUSE\n2 +<none>\n3 +<none>`}, {"k get " + kind + " -o wide", `nginx:1\.27`}})
	}
}
