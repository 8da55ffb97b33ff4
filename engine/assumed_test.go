package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
)

func TestOnlyWhatIsNotModelledIsAssumed(t *testing.T) {
	probed := func(container string) string {
		return barePod("p", "containers: [{name: app, "+container+", readinessProbe: {tcpSocket: {port: 6380}}}]")
	}
	const up = "1/1 Running 0"
	for _, c := range []struct{ manifest, row, assumed string }{
		{script("Never", "touch /tmp/ok; sleep 3600"), up, ""},
		{script("Never", "echo hi | jq .; exit 1"), "0/1 Error 0", "jq"},
		{script("Never", "git clone a && cp a/b /tmp"), "0/1 Completed 0", "git"},
		{script("Never", "while ! ping db; do sleep 2; done"), "0/1 Completed 0", "ping"},
		{script("Never", "sleep 1d"), up, ""},
		{script("Never", "sleep 1e30d"), up, ""},
		{script("Always", "migrate && serve"), up, "migrate"},
		{script("Always", "serve || exit 1"), up, "serve"},
		{probed(`image: python, command: [python3, app.py]`), up, "python3"},
		{probed(`image: python, command: [sh, -c, "pip install a && python3 init.py && python app.py"]`), up, "pip"},
		{probed(`image: node, args: [server.js]`), up, "server.js"},
		{barePod("p", "containers: [{name: app, image: python, stdin: true}]"), up, ""},
		{barePod("p", `restartPolicy: Never, containers: [{name: app, image: busybox, command: ["sleep 100"]}]`), "0/1 StartError 0", ""},
		{barePod("p", `restartPolicy: Never, containers: [{name: app, image: shop, command: ["/bin/sh -c serve"]}]`), "0/1 StartError 0", ""},
		{probed(`image: busybox, command: [sh, -c, "serve & sleep infinity"]`), up, "serve"},
		{probed(`image: redis, command: [redis-server, --port, "6380"]`), up, ""},
		{probed(`image: redis, args: [redis-server, /etc/redis.conf]`), up, "redis-server /etc/redis.conf"},
		{probed(`image: redis, command: [redis-server]`), "0/1 Running 0", ""},
		{probed(`image: nginx, command: [nginx, -g, "daemon off;"]`), "0/1 Running 0", ""},
	} {
		s := running(t, c.manifest)
		assert.Equal(t, c.row, row(s.pod("p")), c.manifest)
		assert.Equal(t, c.assumed, s.Cluster().Sandbox(s.pod("p")).Containers[0].Assumed, c.manifest)
	}
}

func TestADaysSleepTakesADay(t *testing.T) {
	s := running(t, script("Never", "sleep 1d"))
	assert.InDelta(t, int64(24*model.Hour), int64(s.Ahead().At.Time), float64(10*second))
}

func TestRejectedPodsPileUpAtTwentyASecond(t *testing.T) {
	s := running(t, strings.Replace(web(5, "", "resources: {requests: {cpu: 2}},"), "{containers:", "{nodeName: node-1, containers:", 1))
	before := len(s.pods())
	s.run(10 * second)
	assert.InDelta(t, 200, len(s.pods())-before, 3)
	assert.Equal(t, 2, s.rows()["1/1 Running 0"])
}
