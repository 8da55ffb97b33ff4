package kubectl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"k8s.io/klog/v2"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"

	"github.com/kubestep/kubestep/server/internal/kubeapi"
	_ "github.com/kubestep/kubestep/server/internal/kubectl/untranslated" // for a quicker start
)

const (
	roleVariable = "KUBESTEP_ROLE"
	kubectlRole  = "kubectl"
	editorRole   = "editor"

	watchdogPeriod = 50 * time.Millisecond
)

// Any program that can run commands can also be their child, test binaries included.
func init() {
	switch role := os.Getenv(roleVariable); {
	case role == kubectlRole && len(os.Args) == 2:
		runChild(os.Args[1])
	case role == editorRole && len(os.Args) == 2:
		runEditor(os.Args[1])
	}
}

// child is the process of one command.
type child struct {
	order
	// folder is its working directory, which holds only the lab's files that the command names.
	folder    string
	transport http.RoundTripper
	output    output
	// tty is set when the command has asked for a terminal, which the library cannot see that it has.
	tty bool
	// copying is done when all that was written to os.Stderr is in the output.
	copying sync.WaitGroup
}

var (
	errNoNetwork = errors.New("this terminal opens no connections")
	// errRefused has the words by which kubectl knows a refused connection.
	errRefused = errors.New("dial tcp " + apiHost + ": connect: connection refused")
)

func runChild(folder string) {
	if os.Mkdir(folder, 0o700) != nil || os.Chdir(folder) != nil {
		os.Exit(exitBroken)
	}
	c := &child{folder: folder}
	c.output.send = func(chunks []chunk) { c.call(outputPath, chunks, nil) }
	parent := &oneConnection{Conn: pipes{in: os.Stdin, out: os.Stdout, broken: func() { c.abort(exitBroken) }}}
	c.transport = &http.Transport{Protocols: overHTTP2(), DialContext: func(context.Context, string, string) (net.Conn, error) { return parent.Accept() }}
	c.isolate()
	root := c.newRoot()
	c.call(orderPath, nil, &c.order)
	go c.watchLimits()
	os.Args = append([]string{program}, c.Args...)
	root.SetArgs(os.Args[1:])
	cmdutil.CheckErr(root.Execute())
	c.exit(0)
}

// isolate closes the ways out that the library could take by itself, and gathers what it says on the way down.
func (c *child) isolate() {
	http.DefaultTransport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, errNoNetwork }}
	null, noNull := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	strays, stderr, noPipe := os.Pipe()
	if errors.Join(noNull, noPipe, os.Setenv("TMPDIR", "."), os.Setenv("TMP", ".")) != nil {
		c.abort(exitBroken)
	}
	os.Stdin, os.Stdout, os.Stderr = null, null, stderr
	c.copying.Go(func() { _, _ = io.Copy(c.output.stream(true), strays) })
	klog.OsExit = c.exit
	cmdutil.BehaviorOnFatal(func(message string, code int) {
		if message != "" {
			_, _ = fmt.Fprintln(os.Stderr, strings.TrimSuffix(message, "\n"))
		}
		c.exit(code)
	})
}

// RoundTrip sends every request down the one connection, whatever host it names.
func (c *child) RoundTrip(r *http.Request) (*http.Response, error) {
	routed := r.Clone(r.Context())
	routed.Host, routed.URL.Scheme, routed.URL.Host = apiHost, "http", controlHost
	response, err := c.transport.RoundTrip(routed)
	if err == nil && response.Header.Get(kubeapi.RefusedHeader) != "" {
		_ = response.Body.Close() // nobody reads it
		return nil, errRefused
	}
	return response, err
}

func (c *child) open(path string, body any) io.ReadCloser {
	encoded, _ := json.Marshal(body) // plain data
	return c.stream(path, bytes.NewReader(encoded))
}

func (c *child) stream(path string, body io.Reader) io.ReadCloser {
	request, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, "http://"+controlHost+path, body)
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		c.abort(exitBroken)
	}
	return response.Body
}

func (c *child) call(path string, body, reply any) {
	answer := c.open(path, body)
	if reply != nil && json.NewDecoder(answer).Decode(reply) != nil || answer.Close() != nil {
		c.abort(exitBroken)
	}
}

// feedStdin gives the command the terminal's input. Parts of the library read os.Stdin, whatever stream they are given.
func (c *child) feedStdin() error {
	in, out, err := os.Pipe()
	os.Stdin = in
	go func() {
		_, _ = io.Copy(out, c.open(inputPath, nil)) // the command may not read it all
		_ = out.Close()
	}()
	return err
}

func (c *child) exit(code int) {
	_ = os.Stderr.Close() // it is a pipe of our own
	c.copying.Wait()
	c.output.flush()
	c.call(resultPath, Result{Code: code, Namespace: switchedNamespace(), Files: refusedEdits()}, nil)
	c.abort(code)
}

func (c *child) abort(code int) {
	_ = os.Chdir(filepath.Dir(c.folder)) // Windows removes no working directory
	_ = os.RemoveAll(c.folder)           // the parent tries too, if it is still there
	os.Exit(code)
}

func (c *child) watchLimits() {
	began := processorTime()
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(watchdogPeriod) {
		metrics.Read(memory)
		if memory[0].Value.Uint64()-memory[1].Value.Uint64() > c.Limits.Memory {
			c.abort(exitMemory)
		}
		if processorTime()-began > c.Limits.CPU {
			c.abort(exitCPU)
		}
	}
}
