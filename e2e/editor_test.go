package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: shop\n"
	openTab  = `#files [aria-pressed="true"]`
)

// edits waits until the editor shows a text, which has to be short enough for all of it to be drawn.
func (l *learner) edits(want string) {
	l.t.Helper()
	const read = `(yaml) => yaml.value ?? [...yaml.children].map((line) => line.querySelector(".cm-placeholder") ? "" : line.textContent).join("\n")`
	require.EventuallyWithT(l.t, func(t *assert.CollectT) {
		text, err := l.page.Locator("#yaml").Evaluate(read, nil)
		assert.NoError(t, err)
		assert.Equal(t, want, text)
	}, patience*time.Millisecond, 50*time.Millisecond)
}

func (l *learner) pressKeys(keys ...string) {
	for _, key := range keys {
		l.must(l.page.Keyboard().Press(key))
	}
}

func (l *learner) openCodeMirror() {
	if _, err := os.Stat("../web/internal/assets/bundled/codemirror.js"); err != nil {
		l.t.Skip(`CodeMirror is not bundled; "make test" does that`)
	}
	l.click("#add")
	l.counts(".cm-editor", 1)
}

// dropFile drops bytes on the page, as a file from the desktop.
func (l *learner) dropFile(name, content string) {
	var bytes []any
	for _, b := range []byte(content) {
		bytes = append(bytes, int(b))
	}
	_, err := l.page.Evaluate(`([name, bytes]) => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
		for (const type of ["dragenter", "drop"]) document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true }));
	}`, []any{name, bytes})
	l.must(err)
}

func TestCodeMirrorLoadsOnDemandAndIndentsWithSpaces(t *testing.T) {
	l := visit(t, start(t).url)
	loaded, err := l.page.Evaluate(`performance.getEntriesByType("resource").some((entry) => entry.name.includes("codemirror"))`)
	require.NoError(t, err)
	assert.Equal(t, false, loaded)
	l.openCodeMirror()

	before := l.picture()
	l.must(l.page.Keyboard().Type("spec:\n"))
	l.pressKeys("Tab", "s", ":", " ", "1", "ArrowLeft", "ArrowRight", "Enter", "b")
	l.edits("spec:\n  s: 1\n  b")
	assert.Equal(t, before, l.picture(), "typing has pressed the page's own keys")

	key := l.page.Locator(`.cm-line span:text-is("spec")`)
	l.must(expect.Locator(key).ToHaveCSS("color", "rgb(39, 72, 184)"))
	l.must(l.page.EmulateMedia(playwright.PageEmulateMediaOptions{ColorScheme: playwright.ColorSchemeDark}))
	l.must(expect.Locator(key).ToHaveCSS("color", "rgb(157, 180, 255)"))

	l.pressKeys("Escape")
	l.counts("#apply:focus", 1)
	l.pressKeys("Escape")
	l.counts("#editor:visible", 0)

	l.click("#add")
	l.pressKeys("c")
	l.open(l.page.URL())
	l.click("#add")
	l.edits("spec:\n  s: 1\n  bc")
}

func TestAPasteIsRepairedAndItsNamespaceCreated(t *testing.T) {
	l := newLearner(t, playwright.BrowserNewContextOptions{Locale: new("zh-CN")})
	l.open(start(t).url)
	l.openCodeMirror()
	l.fill("#yaml", strings.ReplaceAll(settings, "\n", " "))
	l.pressKeys("Control+Enter")
	l.sees("#results", "第 1 行换行丢失了")
	l.counts(".cm-line.bad", 1)
	l.pressKeys("x")
	l.counts(".cm-line.bad", 0)

	l.fill("#yaml", "```yaml\n"+strings.Replace(settings, "name: settings", "name：settings", 1))
	l.click("#apply")
	l.sees("#results", "kubectl create namespace shop.*第 6 行这个命名空间还不存在.*第 1 行已忽略代码块标记.*第 5 行全角的冒号")
	l.sees(".cm-line.bad", "namespace: shop")
	l.sees(".cm-gutterElement.bad", "^6$")
	l.counts(".cm-line.waiting", 2)
	l.press("创建并应用")
	l.sees("#results", `namespace/shop created\s+configmap/settings created`)
	l.counts(".cm-line.bad", 0)
	l.click(`button:text-is("修正文件")`)
	l.edits(settings)
}

func TestFilesAreDroppedRenamedAndDeleted(t *testing.T) {
	l := inScenario(t, "empty")
	powerShell := "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(settings, "\n", "\r\n"), ""), "\x00") + "\x00"
	l.dropFile("我的 app (1).yaml", powerShell)
	l.sees(openTab, `^我的-app-1\.yaml$`)
	l.edits(settings)
	l.dropFile("我的 app (1).yaml", "# another")
	l.sees(openTab, `^我的-app-1-2\.yaml$`)
	l.dropFile("gbk.yaml", "a: b\n# \xc4\xe3\xba\xc3")
	l.sees("#results", "gbk.yaml · Line 2 · This is not UTF-8")

	for _, c := range [][3]string{
		{"我的-app-1.yaml", "#results", "Another file has this name"},
		{"a b", "#results", "A file name has up to 100"},
		{"notes.yaml", openTab, "^notes.yaml$"},
	} {
		l.click("#file-rename")
		l.fill("#file-name", c[0])
		l.pressKeys("Enter")
		l.sees(c[1], c[2])
	}
	l.click("#file-delete")
	l.edits(settings)
	l.click(`button:text-is("Undo")`)
	l.edits("# another")

	l.click("#new")
	l.click(`[data-example="Job"]`)
	l.press("Apply")
	l.sees("#results", "job.batch/report created")
	l.click("#file-delete")
	l.sees("#results", "job.yaml is deleted")

	l.open(l.page.URL())
	l.click("#add")
	l.sees("#files", `^mine\.yamlnotes\.yaml我的-app-1\.yaml$`)
}

func TestWithoutCodeMirrorTheEditorIsATextArea(t *testing.T) {
	l := newLearner(t, playwright.BrowserNewContextOptions{})
	l.must(l.page.Route("**/codemirror.js*", func(route playwright.Route) {
		assert.NoError(t, route.Fulfill(playwright.RouteFulfillOptions{Status: new(http.StatusNotFound)}))
	}))
	l.open(start(t).url)
	l.click("#add")
	l.must(l.page.Keyboard().Type("apiVersion: v1\nkind: ConfigMap\nmetadata:\n"))
	l.pressKeys("Tab")
	l.must(l.page.Keyboard().Type("name: “settings”\nnamespace: shop"))
	l.pressKeys("Control+Enter")
	l.sees("#gutter .bad", "^5$")
	l.sees("#gutter .waiting", "^4$")
	l.press("Create and apply")
	l.sees("#results", "configmap/settings created")
	l.click(`button:text-is("Repair the file")`)
	l.edits(strings.Replace(settings, "settings", `"settings"`, 1))
	l.counts("textarea#yaml", 1)
}
