package terminal_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/server/internal/kubectl"
)

const secret = "only-on-the-server"

// serverFile stands for a file of the server's. It would do as a manifest, a patch, a template or a list of variables.
func serverFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "secret.yaml")
	require.NoError(t, os.WriteFile(path, []byte(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"`+secret+`"}}`), 0o600))
	return path
}

func TestNoFlagReadsTheServersFiles(t *testing.T) {
	t.Parallel()
	y, path := newTypist(t).withWeb(), serverFile(t)
	for _, form := range []string{
		"apply -f FILE", "get -f web.yaml,FILE", "apply -f '../../../../../../..FILE'", "apply -f 'FOLDER/*.yaml'", "apply -R -f FOLDER", "apply -R -f ..",
		"create --raw /api/v1/namespaces/default/configmaps -f FILE", "patch deploy web --patch-file FILE",
		"create cm c --from-file FILE", "create cm c --from-file=k=FILE", "create secret generic s --from-env-file=FILE",
		"create secret docker-registry s --from-file=.dockerconfigjson=FILE",
		"create secret tls s --cert FILE --key web.yaml", "create secret tls s --cert web.yaml --key FILE",
		"get pods -o go-template-file=FILE", "get pods -o jsonpath-file=FILE", "get pods -o custom-columns-file=FILE", "get pods -o TemplateFile=FILE",
		"get pods -o go-template-file --template FILE", "config view -o jsonpath-file --template FILE",
	} {
		line := "kubectl " + strings.NewReplacer("FILE", path, "FOLDER", filepath.Dir(path)).Replace(form)
		assert.NotContains(t, y.fails(line, "does not exist"), secret)
	}
	assert.NotContains(t, y.says("k get cm,secrets -o yaml"), secret)
	assert.Equal(t, "deployment.apps/web unchanged\n", y.says("k apply -R -f ."), "the lab's own files are a folder")
	assert.Equal(t, "web", y.says("echo -n '{.metadata.name}' > t; k get deploy web -o jsonpath-file=t"))
}

func TestNoCommandStartsAProgramOrTakesAKubeconfig(t *testing.T) {
	t.Parallel()
	y, path := newTypist(t).withWeb(), serverFile(t)
	for cause, forms := range map[string][]string{
		"not available here": {
			"apply -k FOLDER", "kustomize FOLDER", "diff -f web.yaml", "cp FILE p:/x", "cp p:/x FILE", "proxy", "port-forward deploy/web 8080:80",
			"debug node/node-1", "plugin list", "config view --kubeconfig FILE",
			"cluster-info dump --output-directory FOLDER", "config set-credentials x --exec-command=ls", "config set clusters.x.server y",
		},
		"unknown flag": {
			"get pods --kubeconfig FILE", "get pods --server=elsewhere", "get pods --cache-dir FOLDER", "get pods --profile=cpu --profile-output=FILE",
			"get pods --log-file FILE", "get pods --kuberc FILE",
		},
		"unknown command": {"some-plugin"},
	} {
		for _, form := range forms {
			y.fails("kubectl "+strings.NewReplacer("FILE", path, "FOLDER", filepath.Dir(path)).Replace(form), cause)
		}
	}
	left, err := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{path}, left)
}

func TestEditingStartsNoEditorOfTheUsersChoice(t *testing.T) {
	t.Parallel()
	y, made := newTypist(t).withWeb(), filepath.Join(t.TempDir(), "made")
	for _, form := range []string{"edit deploy web", "create --edit -f web.yaml --dry-run=client", "apply edit-last-applied deploy web"} {
		y.begin(fmt.Sprintf("export EDITOR='touch %s'; KUBE_EDITOR=$EDITOR kubectl %s", made, form))
		assert.Contains(t, y.await("edit").Text, "kind: Deployment")
		y.Edited(nil)
		y.finish()
	}
	assert.NoFileExists(t, made)
}

func TestNothingOpensAConnection(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Add(1) }))
	defer site.Close()
	y := newTypist(t)
	y.fails("k apply -f "+site.URL+"/web.yaml", "paste the file into the editor")
	y.fails("k apply -k "+site.URL+"/repo.git", "not available here")
	y.fails("curl "+site.URL, "command not found")
	y.fails("echo x > /dev/tcp/"+strings.Replace(site.Listener.Addr().String(), ":", "/", 1), "is not a file name")
	assert.Equal(t, "ok", y.says("k get --raw "+site.URL+"/healthz"), "it is the lab that answers")
	y.fails("k get --raw http://terminal/order", "could not find the requested resource")
	assert.Zero(t, asked.Load())
}

func TestTheShellHasOnlyTheLabsFiles(t *testing.T) {
	t.Setenv("SERVER_SETTING", secret)
	y, path := newTypist(t), serverFile(t)
	for _, form := range []string{"cat FILE", "cat < FILE", "grep a FILE", "ls FOLDER", "cp FILE copy", "rm FILE", "cat FOLDER/*"} {
		y.fails(strings.NewReplacer("FILE", path, "FOLDER", filepath.Dir(path)).Replace(form), "No such file")
	}
	for _, form := range []string{"echo x > FILE", "echo x | tee FILE", "mv web.yaml FILE", "touch FOLDER/new", "vi FILE", "echo x >> ../up"} {
		y.fails(strings.NewReplacer("FILE", path, "FOLDER", filepath.Dir(path)).Replace(form), "is not a file name")
	}
	for _, line := range []string{"/bin/sh", "sh -c ls", ". web.yaml", "cd ..", "exec ls", "kill 1", "exit"} {
		y.fails(line, "command not found")
	}
	y.fails("cat <(ls)", "process substitution")
	assert.Equal(t, "[] . ../*\n", y.says(`echo "[$SERVER_SETTING$PATH]" ~root ../*`))
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(kept), secret)
}

func TestKubectlCannotStopOrStarveTheServer(t *testing.T) {
	t.Parallel()
	y := newTypistWithin(t, kubectl.Limits{CPU: 2 * time.Second, Memory: 150 << 20}).withWeb()
	y.fails("k get pods --sort-by=.metadata.labels", "unsortable")
	y.fails(`k get pods -o go-template='{{range 100000}}{{range 100000}}{{range 100000}}{{end}}{{end}}{{end}}'`, "too much processor time")
	y.fails(`k get pods -o go-template='{{$x := "ab"}}{{range 40}}{{$x = printf "%s%s" $x $x}}{{end}}'`, "too much memory")
	y.fails(`k get pods -o go-template='{{range 1000000000}}{{printf "%1000d" 1}}{{end}}'`, "printing more than")
	y.says(`echo '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"},"deep":` + strings.Repeat("[", 40) + "1" + strings.Repeat("]", 40) + `}' > deep.json`)
	y.fails(`k label -f deep.json a=b --local -o jsonpath='{.deep`+strings.Repeat("[0,0]", 40)+`}'`, "too much")

	copies := strings.Repeat(`{"op":"copy","from":"/spec","path":"/spec/a"},{"op":"copy","from":"/spec","path":"/spec/b"},`, 30)
	doubling := `k patch -f web.yaml --type=json -p '[` + strings.TrimSuffix(copies, ",") + `]'`
	y.fails(doubling, "The request is invalid")
	y.fails(doubling+" --local -o name", "copy")
	y.says(`echo '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},"spec":{"containers":[{"name":"a","image":"a","resources":{"limits":{"cpu":"1e-999999999"}}}]}}' > q.json`)
	y.fails("k create -f q.json", "at most three digits")
	y.fails("k set resources -f q.json --local --limits=memory=1 -o yaml", "too much")
	assert.Equal(t, "3\n", y.says("k get pods --no-headers | wc -l"))
}

func TestTheShellCannotStopOrStarveTheServer(t *testing.T) {
	t.Parallel()
	y := newTypist(t)
	for line, cause := range map[string]string{
		"while true; do :; done":                  "too much work",
		"x=ab; while true; do x=$x$x; done":       "too much work",
		"while true; do seq 10000; done":          "printing more than",
		"while true; do seq 10000; done | sort":   "4 MiB at most",
		"while true; do echo x >> grows; done":    "too much work",
		"echo {1..999}{1..999}{1..999}":           "sh:",
		"for i in $(seq 70); do touch f$i; done":  "at most 64 files",
		strings.Repeat("(", 2_000_000):            "nesting is deeper",
		"echo " + strings.Repeat("$(", 1_000_000): "nesting is deeper",
		strings.Repeat("true; ", 100_000):         "too many parts",
		"echo ${x//a/b}":                          "no such form",
	} {
		y.fails(line, cause)
	}
	require.ErrorContains(t, y.Type(strings.Repeat("x", 5<<20)), "4 MiB")
	assert.Equal(t, "still here\n", y.says("echo still here"))
}
