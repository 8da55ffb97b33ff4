// Package kubectl runs the real kubectl for strangers. The library exits, leaks and can be made to loop, so each command
// has a process of its own: this program again, with an empty environment and a pair of pipes as its only way out.
package kubectl

import (
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/kubestep/kubestep/server/internal/limit"
)

const (
	// warmProcesses are started ahead, since starting takes longer than most commands.
	warmProcesses = 2
	// longestTurn is how long a command that does not seem to wait keeps others from starting.
	longestTurn = time.Second
)

// Why a command was stopped.
var (
	ErrMemory = errors.New("the command was stopped for using too much memory")
	ErrCPU    = errors.New("the command was stopped for using too much processor time")
)

// Limits bound one command.
type Limits struct {
	CPU    time.Duration
	Memory uint64
}

// UsualLimits are several times what the largest lab needs.
var UsualLimits = Limits{CPU: 10 * time.Second, Memory: 384 << 20}

// Job is one run of kubectl.
type Job struct {
	Args      []string
	Namespace string
	// Files is all that a file name can mean.
	Files map[string]string
	// API is all that a request can reach.
	API http.Handler

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Edit has a person edit a text, and returns it unchanged if they cancel.
	Edit func(ctx context.Context, text string) string
	// Waiting is called once the command is seen to wait for the cluster.
	Waiting func()
	// Attached is called when it connects to a process in a container.
	Attached func()
}

// Result is how a command ended.
type Result struct {
	Code int
	// Namespace is the one that the command has made current, if any.
	Namespace string
	// Files are those that it left behind: the copy of an edit that was refused.
	Files map[string]string
}

// Runner runs commands, a few at a time. Those that only wait do not count among the few.
type Runner struct {
	limits   Limits
	settings limit.Settings
	turns    chan struct{}
	alive    limit.Counts

	mutex    sync.Mutex
	warm     []*process
	starting int
	closed   bool
	tending  sync.WaitGroup
}

// NewRunner returns a runner that has started no process yet.
func NewRunner(limits Limits, settings limit.Settings) *Runner {
	return &Runner{limits: limits, settings: settings, turns: make(chan struct{}, runtime.NumCPU()+1)}
}

// Running counts the commands that have a process.
func (r *Runner) Running() int { return r.alive.Total() }

// Run runs a command until it ends, or ctx does. It has stopped writing by the time that it returns.
func (r *Runner) Run(ctx context.Context, job Job) (Result, error) {
	select {
	case r.turns <- struct{}{}:
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
	endTurn := sync.OnceFunc(func() { <-r.turns })
	defer endTurn()
	release, err := r.alive.Hold("", r.settings, limit.Kubectls)
	if err != nil {
		return Result{}, err
	}
	defer release()
	p, err := r.take()
	if err != nil {
		return Result{}, err
	}
	defer r.Warm()
	defer time.AfterFunc(longestTurn, endTurn).Stop()
	return p.run(ctx, job, r.limits, endTurn)
}

func (r *Runner) take() (*process, error) {
	r.mutex.Lock()
	for len(r.warm) > 0 {
		p := r.warm[0]
		if r.warm = r.warm[1:]; !p.hasEnded() {
			r.mutex.Unlock()
			return p, nil
		}
	}
	r.mutex.Unlock()
	return start()
}

// Warm starts processes for the commands to come.
func (r *Runner) Warm() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for ; !r.closed && len(r.warm)+r.starting < warmProcesses; r.starting++ {
		r.tending.Go(func() {
			p, err := start() // a command that starts its own will report the cause
			r.mutex.Lock()
			defer r.mutex.Unlock()
			if r.starting--; err == nil {
				r.warm = append(r.warm, p)
			}
		})
	}
}

// Close ends the processes that have no command.
func (r *Runner) Close() {
	r.mutex.Lock()
	r.closed = true
	r.mutex.Unlock()
	r.tending.Wait()
	for _, p := range r.warm {
		p.end()
	}
}
