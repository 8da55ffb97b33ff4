package plane

import (
	"errors"
	"os"
	"os/exec"
	"slices"
)

type process struct {
	name    string
	command *exec.Cmd
	ended   chan struct{}
}

// Log is the path of the file that a program of the plane prints to.
func (p *Plane) Log(program string) string { return p.path(program + ".log") }

func (p *Plane) run(program string, arguments ...string) error {
	log, err := os.Create(p.Log(program))
	if err != nil {
		return err
	}
	command := exec.Command(program, arguments...)
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, endWithParent()
	if err := command.Start(); err != nil {
		return errors.Join(err, log.Close())
	}
	started := &process{program, command, make(chan struct{})}
	go func() {
		_ = command.Wait() // it ends by being killed, or else its log says why
		close(started.ended)
	}()
	p.processes = append(p.processes, started)
	return log.Close()
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *Plane) tail(program string) []byte {
	log, _ := os.ReadFile(p.Log(program)) // it only adds to another error
	return log[max(len(log)-2000, 0):]
}

// Stop ends the plane's programs at once, since nothing of theirs is kept.
func (p *Plane) Stop() {
	for _, running := range slices.Backward(p.processes) {
		_ = running.command.Process.Kill() // it may have ended already
		<-running.ended
	}
}
