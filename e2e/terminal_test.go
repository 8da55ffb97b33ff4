package e2e

import (
	"os"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
)

const (
	shownConsole = ".console:not([hidden])"
	commandLine  = shownConsole + " .line"
	printed      = shownConsole + " .output"
)

func (l *learner) key(name string) { l.must(l.page.Keyboard().Press(name)) }

func (l *learner) enter(line string) {
	l.fill(commandLine, line)
	l.key("Enter")
}

func (l *learner) lineReads(text string) {
	l.t.Helper()
	l.must(expect.Locator(l.page.Locator(commandLine)).ToHaveValue(text))
}

func (l *learner) awaitPrompt() {
	l.must(l.page.Locator(shownConsole + `[data-state="prompt"]`).WaitFor())
}

func atTerminal(t *testing.T, server *program, locale string) *learner {
	l := newLearner(t, playwright.BrowserNewContextOptions{Locale: &locale})
	l.begin(server, "empty")
	l.click(`[data-tab="terminal"]`)
	return l
}

func TestTheTerminalDrivesTheCluster(t *testing.T) {
	server := start(t)
	for locale, paused := range map[string]string{"en": "the clock is paused", "zh": "时钟已暂停"} {
		l := atTerminal(t, server, locale)
		l.enter("kubectl create deployment web --image=nginx:1.27 --replicas=9")
		l.sees("#step", "POST /apis/apps/v1/namespaces/default/deployments")

		l.click("#terminal-add")
		l.enter("k rollout status deploy/web")
		l.must(l.page.Locator(shownConsole + " .progress").GetByText(paused).WaitFor())
		_, err := l.page.Locator("#speed").SelectOption(playwright.SelectOptionValues{Values: &[]string{"60"}})
		l.must(err)
		l.click(shownConsole + ` [data-do="play"]`)
		l.sees(printed, "successfully rolled out")
		l.causing(func() { l.click("#play") })

		l.click(".terminal-tab .name")
		l.fill(commandLine, "k get deploy w")
		l.key("Tab")
		l.lineReads("k get deploy web ")
		l.key("Enter")
		l.sees(printed, `web +9/9`)
		l.counts(readyPods, 9)
		found, err := l.page.Evaluate(misfits)
		l.must(err)
		assert.Empty(t, found, "nine Pods stay in view beside the terminal")
		l.photograph("terminal-" + locale)

		l.awaitPrompt()
		l.inspect(readyPods)
		l.click(`#actions [data-command*="delete"]`)
		l.sees(printed+" .clicked", `kubectl delete pod/web-`)
	}
}

func TestTheTerminalHasTheKeysOfAShell(t *testing.T) {
	server := start(t)
	l := atTerminal(t, server, "en")
	l.enter(`echo '<img src=x onerror=alert(1)>' | tee tag.txt`)
	l.sees(printed+" .out", "<img src=x")
	l.counts(printed+" img", 0)

	l.enter("k get pods -w")
	l.must(l.page.Locator(`.console[data-state="waiting"]`).WaitFor())
	l.key("Control+c")
	l.awaitPrompt()
	l.key("ArrowUp")
	l.lineReads("k get pods -w")

	for _, line := range []string{"k create ns shop && k config set-context --current --namespace=shop && cat > p.yaml <<EOF", "kind: Pod", "EOF"} {
		l.enter(line)
	}
	l.sees(shownConsole+" .prompt", `\(shop\) \$`)
	l.click("#add")
	l.sees("#files", "p.yaml")

	l.enter("k create cm c && k edit cm c")
	l.click("#once-cancel")
	l.sees(printed, "Edit cancelled, no changes made")

	server.restart(os.Interrupt)
	l.open(l.page.URL())
	l.click(`[data-tab="terminal"]`)
	l.enter("k get cm c -o jsonpath={.metadata.namespace}; cat p.yaml")
	l.sees(printed, "shopkind: Pod")
}

func TestThePageOffersAKubeconfig(t *testing.T) {
	l := atTerminal(t, start(t), "en")
	l.click("#kubeconfig")
	download, err := l.page.ExpectDownload(func() error { return l.page.Locator("#kubeconfig-file").Click() })
	l.must(err)
	path, err := download.Path()
	l.must(err)
	kubeconfig, err := os.ReadFile(path)
	l.must(err)
	(&outsider{t: t}).using(string(kubeconfig)).says("cordon node-2")
	l.sees("#say", "You cordon node-2")
}
