package kubectl

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const memoryPollPeriod = 100 * time.Millisecond

// process is a child, as its parent sees it. It serves one job.
type process struct {
	command *exec.Cmd
	pipes   pipes
	// ended is closed when it has exited, and its folder is gone.
	ended chan struct{}
}

func start() (*process, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	childIn, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	in, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, childIn.Close(), out.Close())
	}
	folder := filepath.Join(os.TempDir(), "kubestep-"+rand.Text())
	p := &process{pipes: pipes{in: in, out: out}, ended: make(chan struct{}), command: &exec.Cmd{
		Path: program, Args: []string{"kubectl", folder}, Stdin: childIn, Stdout: childOut, SysProcAttr: detached(),
		// The collector's work is wasted on a process that is about to end.
		Env: []string{roleVariable + "=" + kubectlRole, "GOGC=400", "GOMEMLIMIT=256MiB"},
	}}
	if err := errors.Join(p.command.Start(), childIn.Close(), childOut.Close()); err != nil {
		return nil, errors.Join(fmt.Errorf("kubectl could not be started: %w", err), p.pipes.Close())
	}
	go func() {
		_ = p.command.Wait()     // run looks at the exit code
		_ = p.pipes.Close()      // the server may have closed them
		_ = os.RemoveAll(folder) // it is in the system's temporary folder
		close(p.ended)
	}()
	return p, nil
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) end() {
	_ = p.command.Process.Kill() // it may have exited
	<-p.ended
}

func (p *process) run(ctx context.Context, job Job, limits Limits, endTurn func()) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	desk := &desk{job: job, limits: limits, endTurn: endTurn, done: ctx, results: make(chan Result, 1), asked: map[string]time.Time{}}
	server := &http.Server{Handler: desk, Protocols: overHTTP2(), ErrorLog: log.New(io.Discard, "", 0)}
	_ = server.Serve(&oneConnection{Conn: p.pipes}) // it returns as soon as it has accepted
	defer desk.close()
	defer p.end()
	defer cancel()
	poll := time.NewTicker(memoryPollPeriod)
	defer poll.Stop()
	for {
		select {
		case result := <-desk.results:
			return result, nil
		case <-ctx.Done():
			return Result{}, context.Cause(ctx)
		case <-p.ended:
			return Result{}, p.abruptEnd()
		case <-poll.C:
			// The child watches its own heap, but cannot while it fills one huge allocation.
			if residentMemory(p.command.Process.Pid) > 2*limits.Memory {
				return Result{}, ErrMemory
			}
		}
	}
}

func (p *process) abruptEnd() error {
	switch state := p.command.ProcessState; state.ExitCode() {
	case exitMemory:
		return ErrMemory
	case exitCPU:
		return ErrCPU
	default:
		return fmt.Errorf("kubectl ended abruptly (%s)", state)
	}
}
