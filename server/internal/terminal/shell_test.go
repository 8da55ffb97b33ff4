package terminal_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/terminal"
)

// habits are command lines, and what they print when run one after another.
var habits = [][2]string{
	{`echo 'a  $b' "c  d" e\ f   g`, "a  $b c  d e f g\n"},
	{`name=web; export do="-o yaml"; echo ${name}-1 $do "${none:-x}" ${#name}`, "web-1 -o yaml x 3\n"},
	{`echo "[$(echo a; echo b)]" $(echo c; echo d) $((2 + 3))`, "[a\nb] c d 5\n"},
	{`false && echo no; true && echo yes; false || echo $?; ! true; echo $?`, "yes\n1\n1\n"},
	{"cat <<EOF\n$name \\$name\nEOF", "web $name\n"},
	{"cat <<'EOF'\n$name \\$name\nEOF", "$name \\$name\n"},
	{"cat <<-EOF | wc -c\n\tab\n\tEOF", "3\n"},
	{`echo one > f; echo two >> f; cat f; cat < f | wc -l; base64 <<< hi`, "one\ntwo\n2\naGkK\n"},
	{`cat none 2> e; cat e; cat none 2>&1 | wc -l; cat none &> /dev/null; rm e`, "cat: none: No such file or directory\n1\n"},
	{`cp f g; mv g h.yaml; touch 空.txt; ls; echo *.yaml; rm h.yaml 空.txt; ls -l f`, "f\nh.yaml\nweb.yaml\n空.txt\nh.yaml web.yaml\n       8 f\n"},
	{`for i in {1..2} $(seq 5 6); do echo -n $i; done; while true; do echo !; break; done`, "1256!\n"},
	{`if grep -q nginx web.yaml; then echo a; else echo b; fi; if false; then :; elif false; then :; else echo c; fi`, "a\nc\n"},
	{`(name=inner); echo $name | tee t; cat t`, "web\nweb\n"},
	{`seq 20 | head -2; seq 20 | tail -n 1; seq 3 | tail -n +3; while true; do echo y; done | head -n1`, "1\n2\n20\n3\ny\n"},
	{`seq 3 | grep -B -1 -C -1 2`, "2\n"},
	{`seq 30 | grep -A1 -B1 -w '5\|20'`, "4\n5\n6\n--\n19\n20\n21\n"},
	{`grep -in KIND web.yaml; grep -c app: web.yaml; grep -oE '[0-9]+\.[0-9]+' web.yaml; seq 3 | grep -v 2; echo 'a+b' | grep a+b`, "2:kind: Deployment\n2\n1.27\n1\n3\na+b\n"},
	{`echo -e 'b 10\na 9\nb 10' > s; sort s | uniq -c; sort -k2 -nru s`, "      1 a 9\n      2 b 10\nb 10\na 9\n"},
	{`echo -n 密码 | base64 | base64 -d`, "密码"},
	{`alias ll='ls -l'; ll f # a comment`, "       8 f\n"},
}

func TestTheHabitsOfAShell(t *testing.T) {
	y := newTypist(t)
	for _, habit := range habits {
		assert.Equal(t, habit[1], y.says(habit[0]), habit[0])
	}
}

func TestAnUnfinishedCommandAsksForMore(t *testing.T) {
	y := newTypist(t)
	for _, lines := range [][]string{{"cat <<EOF", "a", "EOF"}, {`echo \`, "a"}, {"echo a |", "cat"}, {"for i in a", "do echo $i", "done"}} {
		for _, line := range lines[:len(lines)-1] {
			y.begin(line)
			y.await(terminal.More)
		}
		assert.Equal(t, "a\n", y.says(lines[len(lines)-1]))
	}
	y.begin(`echo "never closed`)
	y.await(terminal.More)
	y.Interrupt()
	y.finish()
	assert.Equal(t, "b\n", y.says("echo b"))
}

func TestACommandReadsWhatIsTyped(t *testing.T) {
	y := newTypist(t)
	y.begin("cat > typed.txt")
	y.await(terminal.Note)
	require.NoError(t, y.Type("first\r\nsecond\n"))
	y.EndInput()
	y.finish()
	y.inLab(func(l *lab.Lab) { assert.Equal(t, "first\nsecond\n", l.Files()["typed.txt"]) })

	y.begin("kubectl create -f -")
	y.await(terminal.Note)
	require.NoError(t, y.Type(webManifest))
	y.EndInput()
	printed, _ := y.finish()
	assert.Equal(t, "deployment.apps/web created\n", printed)
}

func TestInterruptingKeepsWhatWasWritten(t *testing.T) {
	y := newTypist(t)
	y.begin("{ echo kept; echo started >&2; sleep 100; echo never; } > log; echo never")
	y.awaitText("started")
	y.Interrupt()
	printed, code := y.finish()
	assert.Equal(t, 130, code)
	assert.NotContains(t, printed, "never")
	assert.Equal(t, "kept\n", y.says("cat log"))
}

func TestWatchShowsTheLatestOutput(t *testing.T) {
	y := newTypist(t)
	y.begin(`watch -n 0.5 'ls | wc -l'`)
	assert.Equal(t, "Every 0.5s: ls | wc -l\n\n1\n", y.await(terminal.Redraw).Text)
	y.anotherTab().says("touch second")
	y.awaitText("\n2\n")
}

func TestViOpensTheEditor(t *testing.T) {
	y := newTypist(t)
	for _, answer := range []*string{new("saved\n"), nil} {
		y.begin("vi notes.txt")
		assert.Equal(t, "notes.txt", y.await(terminal.Edit).Name)
		y.Edited(answer)
		y.finish()
		assert.Equal(t, "saved\n", y.says("cat notes.txt"))
	}
}

func TestTabCompletes(t *testing.T) {
	y := newTypist(t).withWeb()
	for line, want := range map[string]string{
		"kube":                          "kubectl ",
		"cat we":                        "web.yaml ",
		"k apply -f w":                  "web.yaml ",
		"k rollo":                       "rollout ",
		"k get deploy":                  "deployments.apps ",
		"ls | kubectl scale deploy w":   "web ",
		"k describe deploy/":            "deploy/web ",
		"k cordon node-":                "node-1 ,node-2 ,node-3 ",
		"k get pods --show-l":           "--show-labels ",
		"k get pods -n kube-p":          "kube-public ",
		"k get pods --namespace=kube-s": "kube-system ",
	} {
		y.Complete(t.Context(), line)
		assert.Equal(t, want, strings.Join(y.await(terminal.Completions).Choices, ","), line)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	y := newTypist(t)
	for line, cause := range map[string]string{
		"jq .":                          "jq: command not found",
		"echo )":                        "sh: 1:6",
		"sleep 1 &":                     "open another tab",
		"f() { f; }":                    "no functions",
		"head -n x web.yaml":            "invalid number of lines",
		"grep '\\(' web.yaml":           "missing closing )",
		"echo x | base64 -d":            "invalid input",
		"rm none":                       "none: No such file",
		"ls --colour":                   "unknown flag",
		"echo x > 'a b'":                `"a b" is not a file name`,
		"echo /w== | base64 -d > bytes": "UTF-8 text only",
	} {
		y.fails(line, cause)
	}
}

func TestACommandOfANodeLeadsToTheNodesDetails(t *testing.T) {
	y := newTypist(t)
	for line, note := range map[string]string{"journalctl -u kubelet": "onNode", "python3": "unknown"} {
		y.begin(line)
		assert.Equal(t, note, y.await(terminal.Note).Text)
		y.finish()
	}
}
