package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// classroom is a teacher and three learners: one in English, one in Chinese, and one with a phone.
type classroom struct {
	server         *program
	code           string
	teacher        *learner
	ada, bo, phone *learner
}

func openClass(t *testing.T) classroom {
	c := classroom{server: start(t)}
	c.teacher = visit(t, c.server.url)
	c.teacher.click("#scenario")
	c.teacher.leaving(func() { c.teacher.click("#start-class") })
	c.teacher.sees("#arrivals", "Only this computer")
	c.code = c.teacher.text("#class-code")
	c.ada = c.join(t, "Ada", playwright.BrowserNewContextOptions{})
	c.teacher.sees("#arrivals", "1 joined")
	c.bo = c.join(t, "小波", playwright.BrowserNewContextOptions{Locale: new("zh-CN")})
	c.phone = c.join(t, "=1+<b>", playwright.BrowserNewContextOptions{Viewport: &playwright.Size{Width: 390, Height: 760}})
	return c
}

func (c classroom) join(t *testing.T, name string, options playwright.BrowserNewContextOptions) *learner {
	l := newLearner(t, options)
	l.goTo(c.server.url + "/join")
	l.fill(`[name="code"]`, strings.ToLower(c.code))
	l.fill(`[name="name"]`, name)
	l.key("Enter")
	l.in("following")
	return l
}

func (c classroom) learners() []*learner { return []*learner{c.ada, c.bo, c.phone} }

// in waits until the page has a role in the class, and shows its lab and its class.
func (l *learner) in(role string) {
	l.t.Helper()
	l.must(l.page.Locator(`html[data-role="` + role + `"] body[data-frame] #class-status`).WaitFor())
}

// does clicks the button of an action in the class.
func (l *learner) does(action string) {
	l.t.Helper()
	l.click(`[data-class*='"do":"` + action + `"']:visible`)
}

func (l *learner) tab(url string) *learner {
	page, err := l.page.Context().NewPage()
	l.must(err)
	other := &learner{l.t, page}
	other.goTo(url)
	return other
}

func TestClassFollowsPredictsAndSurvivesARestart(t *testing.T) {
	c := openClass(t)
	teacher, address := c.teacher, c.server.url+"/c/"+c.code
	teacher.click("#ready-plans button")
	teacher.sees("#plan-total", "^90 min")
	teacher.click("#add-moment button")
	teacher.sees("#plan li:last-child", "From apply to Ready")
	teacher.click("#plan li:last-child .item-raise")
	teacher.sees("#plan li:nth-last-child(2)", "From apply to Ready")
	teacher.sees("#roster", "=1\\+<b>")
	teacher.photograph("class-desk")
	teacher.tab(address+"/notes").sees("#notes .noted-choice.right", ".")

	teacher.click(`#plan button:text-is("Replaced or restarted")`)
	c.bo.sees("#lesson", "删除")
	teacher.sees("#plan-steps", "3/16")
	teacher.inspect(".node .pod")
	c.ada.counts(".pod.shown-by-teacher", 1)
	c.ada.inspect(".service")
	c.ada.key("ArrowRight")
	c.ada.sees("#toast", "Only the teacher")

	projector := teacher.tab(address + "?projector")
	projector.in("projector")
	projector.sees("#invitation", c.code)
	projector.must(projector.page.Locator("#class-buttons .primary").WaitFor(playwright.LocatorWaitForOptions{State: playwright.WaitForSelectorStateAttached}))
	projector.photograph("class-projector")
	projector.key("PageDown")
	for i, l := range c.learners() {
		l.click("#poll button:nth-child(" + []string{"1", "2", "2"}[i] + ")")
		l.counts("#poll .chosen", 1)
	}
	teacher.sees("#poll-count", "3 of 3")
	c.phone.photograph("class-phone")

	news := teacher.attribute("body", "data-news")
	c.server.restart(os.Kill)
	teacher.must(teacher.page.Locator(`body:not([data-news="` + news + `"])`).WaitFor())
	_, err := c.ada.page.Reload()
	c.ada.must(err)
	c.ada.counts("#poll .chosen", 1)
	teacher.does("reveal")
	projector.sees("#poll", `(?s)1.*2.*0`)
	projector.photograph("class-tally")
	c.bo.counts("#poll .right", 0)
	teacher.sees("#class-buttons", "outcome")
	teacher.does("reveal")
	c.ada.counts("#poll .wrong", 1)
	teacher.counts(`#play[data-do="pause"]`, 1)
	_, err = teacher.page.Locator("#speed").SelectOption(playwright.SelectOptionValues{Values: &[]string{"20"}})
	teacher.must(err)
	c.bo.sees("#explanation", "ReplicaSet")
	c.bo.photograph("class-following-zh")

	teacher.does("close")
	teacher.click("#own-question summary")
	teacher.fill(`#own-question [name="text"]`, "Clear so far?")
	teacher.fill(`#own-question textarea`, "*Yes\nNo")
	teacher.click("#own-question button")
	c.phone.sees("#poll", `(?s)Clear so far\?\s*Yes\s*No`)

	teacher.click("#open-desk")
	teacher.click("#private-link")
	teacher.must(expect.Locator(teacher.page.Locator("#link-private")).Not().ToHaveValue(""))
	link, err := teacher.page.Locator("#link-private").InputValue()
	require.NoError(t, err)
	elsewhere := newLearner(t, playwright.BrowserNewContextOptions{})
	elsewhere.goTo(link)
	elsewhere.in("teacher")
	assert.Equal(t, address, elsewhere.page.URL())

	rehearsal := teacher.tab(address + "?as=learner")
	rehearsal.fill(`[name="name"]`, "Me")
	rehearsal.key("Enter")
	rehearsal.in("following")
}

func TestClassWorksHandsOnAndAtHome(t *testing.T) {
	c := openClass(t)
	teacher := c.teacher
	teacher.key("Escape")
	teacher.click("#scenario")
	teacher.click(`[data-scenario="traffic"]`)
	c.ada.counts(".service", 1)
	teacher.sees("#lab-title", "What the users see")
	teacher.does("hands-on")
	for _, l := range c.learners() {
		l.in("working")
	}
	teacher.click("#hide-fault summary")
	_, err := teacher.page.Locator("#hide-fault select").SelectOption(playwright.SelectOptionValues{Values: &[]string{"power-off node/node-2"}})
	teacher.must(err)
	teacher.click("#hide-fault button")
	c.ada.sees("#say", "The cause is hidden")
	c.ada.counts(".node.off, #faults .fault", 0)
	c.ada.click(`[data-tab="terminal"]`)
	c.ada.awaitPrompt()
	c.ada.enter("kubectl get pdos")
	c.bo.does("hand")
	teacher.sees(".stuck", "小波")
	teacher.sees(".stuck + .stuck", `(?s)Ada.*doesn't have a resource type "pdos"`)
	teacher.photograph("class-teacher")
	c.ada.photograph("class-working")

	projector := teacher.tab(c.server.url + "/c/" + c.code + "?projector")
	teacher.click(".stuck + .stuck")
	teacher.in("looking")
	teacher.does("project")
	projector.in("projecting")
	projector.sees("#class-status", "Ada")
	assert.NotRegexp(t, "pdos|ower", projector.text("#class")+projector.text("#picture")+projector.text("#say"))
	teacher.click(`#class-buttons a`)
	teacher.does("unhide")
	c.bo.counts(".node.off", 1)
	teacher.does("call-back")
	projector.in("projector")
	c.ada.in("following")
	c.ada.click("#my-works summary")
	c.ada.does("return")
	c.ada.in("working")
	c.ada.counts(".node.off", 1)
	c.ada.does("follow")
	c.ada.in("following")
	c.ada.does("fork")
	c.ada.in("working")
	c.ada.counts(".node.off", 0)

	teacher.click("#open-desk")
	_, err = teacher.page.Locator("#add-lesson select").SelectOption(playwright.SelectOptionValues{Values: &[]string{"no-answer"}})
	teacher.must(err)
	teacher.click("#add-lesson button")
	teacher.page.OnDialog(func(dialog playwright.Dialog) { assert.NoError(t, dialog.Accept()) })
	teacher.click("#learner-2 .remove")
	c.bo.counts("#join", 1)
	teacher.click("#lock-class")
	teacher.sees("#lock-class", "Unlock")
	c.bo.fill(`[name="name"]`, "又来了")
	c.bo.key("Enter")
	c.bo.sees("#join-problem", "锁定")
	teacher.click("#end-class")

	c.phone.does("homework")
	c.phone.in("working")
	c.phone.causing(func() {
		c.phone.must(c.phone.page.Locator(`#lesson [data-send*="solution"]`).DispatchEvent("click", nil))
	})
	teacher.sees("#learner-3", "All Ready, and no answer · Given up")
	results, err := teacher.page.Context().Request().Get(c.server.url + "/c/" + c.code + "/results.csv")
	require.NoError(t, err)
	table, err := results.Text()
	require.NoError(t, err)
	assert.Contains(t, table, `'=1+<b>,"All Ready, and no answer",given-up,1,1,0`)
	assert.NotContains(t, table, "小波")
	teacher.click("#learner-3 .their-labs a")
	teacher.in("looking")
	teacher.leaving(func() { teacher.click("#their-replay") })
	teacher.sees("#explanation", "Service")
}
