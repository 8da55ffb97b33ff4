// Package e2e drives the real program in a real browser.
package e2e

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/require"

	// The program is built by TestMain; this tells go test that a change to it outdates the results.
	_ "github.com/kubestep/kubestep/server"
)

var (
	//go:embed browsers.txt
	browserNames string

	binary  string
	browser playwright.Browser
)

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (code int, err error) {
	folder, err := os.MkdirTemp("", "kubestep-e2e")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	binary = filepath.Join(folder, "kubestep")
	// Without symbols it links much sooner, and a panic still names its lines.
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "../cmd/kubestep").CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, output)
	}
	driver, err := startDriver()
	if err != nil {
		return 0, fmt.Errorf("the browser's driver does not start; \"make test\" sets it up: %w", err)
	}
	defer func() { err = errors.Join(err, driver.Stop()) }()
	if browser, err = launch(driver); err != nil {
		return 0, err
	}
	return m.Run(), browser.Close()
}

// startDriver uses the playwright-core that npm installed, so that nothing is downloaded.
func startDriver() (*playwright.Playwright, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, err
	}
	cli, err := filepath.Abs("../node_modules/playwright-core/cli.js")
	if err := errors.Join(err, os.Setenv("PLAYWRIGHT_NODEJS_PATH", node), os.Setenv("PLAYWRIGHT_CLI_PATH", cli)); err != nil {
		return nil, err
	}
	return playwright.Run()
}

func launch(driver *playwright.Playwright) (playwright.Browser, error) {
	for name := range strings.Lines(os.Getenv("KUBESTEP_CHROMIUM") + "\n" + browserNames) {
		if path, err := exec.LookPath(strings.TrimSpace(name)); err == nil {
			return driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
				ExecutablePath: &path, Args: []string{"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"},
			})
		}
	}
	return nil, errors.New("no Chromium or Chrome was found; install one, or set KUBESTEP_CHROMIUM to its path")
}

// program is a running kubestep.
type program struct {
	t       testing.TB
	data    string
	url     string
	process *exec.Cmd
}

// start gives a test a program of its own, which lets it run beside the others.
func start(t *testing.T) *program {
	t.Parallel()
	return serve(t)
}

func serve(t testing.TB) *program {
	p := &program{t: t, data: t.TempDir()}
	p.listen("127.0.0.1:0")
	t.Cleanup(func() { require.NoError(t, p.stop(os.Interrupt)) })
	return p
}

func (p *program) listen(address string) {
	// Work is measured by the wall clock, so a busy machine would reach its usual limit.
	p.process = exec.Command(binary, "--addr", address, "--data", p.data, "--max-work", "600")
	p.process.Stderr = os.Stderr
	output, err := p.process.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, p.process.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(p.t, err)
	p.url = strings.TrimSpace(strings.TrimPrefix(line, "kubestep is at "))
}

func (p *program) stop(signal os.Signal) error {
	return errors.Join(p.process.Process.Signal(signal), p.process.Wait())
}

// restart ends the program with a signal, and starts it again at the same address.
func (p *program) restart(signal os.Signal) {
	if err := p.stop(signal); signal != os.Kill {
		require.NoError(p.t, err)
	}
	p.listen(strings.TrimPrefix(p.url, "http://"))
}
