package kubelet

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/network"
	"github.com/kubestep/kubestep/engine/model"
)

type hookKind int

const (
	postStart hookKind = iota
	preStop
)

// hookRun is a lifecycle hook that is under way. A container has one at a time.
type hookRun struct {
	handler *v1.LifecycleHandler
	kind    hookKind
	// failure is that of a request whose answer is on its way.
	failure string
}

func hooksOf(spec *v1.Container) v1.Lifecycle { return ptr.Deref(spec.Lifecycle, v1.Lifecycle{}) }

func hookPurpose(i int) string { return hookDone + strconv.Itoa(i) }

// runHook starts a hook. Its end is always a step of its own, however little time it takes.
func (p *podWork) runHook(i int, handler *v1.LifecycleHandler, kind hookKind) {
	p.cancelHook(i)
	spec, hook, took := p.spec(i), hookRun{handler: handler, kind: kind}, model.Millisecond
	if kind == postStart {
		p.tell(model.Major, "postStart", "container", spec.Name)
	}
	switch {
	case handler.Sleep != nil:
		took = api.Seconds(handler.Sleep.Seconds)
	case handler.Exec != nil:
		run, _ := p.run(i)
		if result, ended := machine.Exec(p.w, run, handler.Exec.Command, p.timer(hookPurpose(i))); ended {
			hook.failure = p.execFailure(i, handler.Exec.Command, result)
		} else {
			took = machine.Never
		}
	case handler.HTTPGet != nil:
		// Any answer will do, whatever its status.
		answer := network.Send(p.w, p.addressOf(handler.HTTPGet.Host), getRequest(spec, handler.HTTPGet))
		if took = max(took, answer.Took); answer.Err != nil {
			hook.failure = p.getFailure(i, handler.HTTPGet, answer.Err)
		}
	default:
		hook.failure = "cannot run handler: invalid handler"
	}
	if p.containers[i].hook = hook; took < machine.Never {
		p.arm(hookPurpose(i), p.w.Now()+took, [...]string{"post-start", "pre-stop"}[kind])
	}
}

func (p *podWork) execFailure(i int, argv []string, result machine.ExecResult) string {
	err := result.Err
	if err == nil && result.ExitCode == 0 {
		return ""
	}
	if err == nil {
		err = fmt.Errorf("command '%s' exited with %d: ", strings.Join(argv, " "), result.ExitCode)
	}
	return fmt.Sprintf("Exec lifecycle hook (%v) for Container %q in Pod %q failed - error: %v, message: %q",
		argv, p.spec(i).Name, p.fullName(), err, result.Output)
}

func (p *podWork) getFailure(i int, get *v1.HTTPGetAction, err error) string {
	return fmt.Sprintf("HTTP lifecycle hook (%s) for Container %q in Pod %q failed - error: Get %q: %v",
		get.Path, p.spec(i).Name, p.fullName(), urlOf(get, p.addressOf(get.Host), getRequest(p.spec(i), get)), err)
}

func (p *podWork) cancelHook(i int) {
	if p.containers[i].hook.handler != nil {
		p.containers[i].hook = hookRun{}
		machine.CancelExec(p.w, p.timer(hookPurpose(i)))
		p.w.Cancel(p.timer(hookPurpose(i)))
	}
}

// hookEnded takes the result of the i-th container's hook.
func (p *podWork) hookEnded(i int) {
	hook := p.containers[i].hook
	if hook.handler == nil {
		return
	}
	if result, ended := machine.TakeExec(p.w, p.timer(hookPurpose(i))); ended && hook.handler.Exec != nil {
		hook.failure = p.execFailure(i, hook.handler.Exec.Command, result)
	}
	p.cancelHook(i)
	if hook.kind == postStart {
		p.postStartEnded(i, hook.failure)
	} else {
		p.preStopEnded(i, hook.failure)
	}
}

// cutHooksShort ends the hooks of containers that have ended under them. A command dies with its container by itself.
func (p *podWork) cutHooksShort() {
	for i := range p.containers {
		hook := &p.containers[i].hook
		if hook.handler == nil || hook.handler.Exec != nil {
			continue
		}
		if run, _ := p.run(i); !run.Running {
			if get := hook.handler.HTTPGet; get != nil {
				hook.failure = p.getFailure(i, get, errors.New("EOF"))
			}
			p.w.Arm(p.timer(hookPurpose(i)), p.w.Now())
		}
	}
}
