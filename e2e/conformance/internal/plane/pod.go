package plane

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// A start and a stop take long enough for the controllers to see them as steps of their own.
	startTime = time.Second
	stopTime  = 500 * time.Millisecond
	shortRun  = time.Second

	killed     = 137
	terminated = 143
)

// program is the state of a Pod's one container. The images are those that testdata/lab.yaml defines for kubestep.
type program struct {
	image, address       string
	pullable, unready    bool
	admitted, started    time.Time
	signalled, completed time.Time
	code, restarts       int32
}

// Exit ends the program of a running Pod with a code.
func (k *Kubelets) Exit(pod *v1.Pod, code int32) {
	k.change(pod.UID, func(p *program) { p.exit(pod, code) })
}

// SetReady decides what the readiness probe of a running Pod finds.
func (k *Kubelets) SetReady(pod *v1.Pod, ready bool) {
	k.change(pod.UID, func(p *program) { p.unready = !ready })
}

func (k *Kubelets) change(pod types.UID, change func(*program)) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.programs[pod] == nil {
		k.addresses++
		k.programs[pod] = &program{admitted: time.Now(), address: fmt.Sprintf("10.244.%d.%d", k.addresses/250, k.addresses%250+1)}
	}
	change(k.programs[pod])
}

func (k *Kubelets) tendPod(ctx context.Context, pod *v1.Pod) {
	if !k.isUp(pod.Spec.NodeName) {
		return
	}
	pods := k.client.CoreV1().Pods(pod.Namespace)
	if pod.Status.Phase == v1.PodSucceeded || pod.Status.Phase == v1.PodFailed {
		if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 0 {
			_ = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
		}
		return
	}
	next := pod.DeepCopy()
	k.change(pod.UID, func(p *program) {
		p.advance(pod)
		p.report(next)
	})
	if !equality.Semantic.DeepEqual(next.Status, pod.Status) {
		_, _ = pods.UpdateStatus(ctx, next, metav1.UpdateOptions{})
	}
}

func (p *program) advance(pod *v1.Pod) {
	if p.image == "" {
		name, tag, _ := strings.Cut(strings.TrimPrefix(pod.Spec.Containers[0].Image, "story/"), ":")
		p.image, p.pullable, p.unready = name, tag != "broken", name == "unready"
	}
	switch running := !p.started.IsZero(); {
	case !p.completed.IsZero():
	case pod.DeletionTimestamp != nil && p.signalled.IsZero():
		p.signalled = time.Now()
	case pod.DeletionTimestamp != nil && time.Since(p.signalled) < stopTime:
	case pod.DeletionTimestamp != nil && (!running || time.Now().After(pod.DeletionTimestamp.Time) && p.image == "stubborn"):
		p.exit(pod, killed)
	case pod.DeletionTimestamp != nil && p.image == "task":
		p.exit(pod, terminated)
	case pod.DeletionTimestamp != nil && p.image != "stubborn":
		p.exit(pod, 0)
	case !running && p.pullable && time.Since(p.admitted) >= startTime:
		p.started = time.Now()
	case running && p.image == "succeeds" && time.Since(p.started) >= shortRun:
		p.exit(pod, 0)
	case running && p.image == "fails" && time.Since(p.started) >= shortRun:
		p.exit(pod, 1)
	}
}

func (p *program) exit(pod *v1.Pod, code int32) {
	policy := pod.Spec.RestartPolicy
	if pod.DeletionTimestamp == nil && (policy == v1.RestartPolicyAlways || policy == v1.RestartPolicyOnFailure && code != 0) {
		p.restarts, p.started = p.restarts+1, time.Now()
	} else {
		p.code, p.completed = code, time.Now()
	}
}

func stamp(at time.Time) metav1.Time { return metav1.NewTime(at).Rfc3339Copy() }

// report writes the program's state into a Pod's status.
func (p *program) report(pod *v1.Pod) {
	status, spec := &pod.Status, pod.Spec.Containers[0]
	container := v1.ContainerStatus{Name: spec.Name, Image: spec.Image, RestartCount: p.restarts}
	switch {
	case !p.completed.IsZero():
		container.State.Terminated = &v1.ContainerStateTerminated{ExitCode: p.code, FinishedAt: stamp(p.completed)}
		if status.Phase = v1.PodSucceeded; p.code != 0 {
			status.Phase = v1.PodFailed
		}
	case !p.started.IsZero():
		status.Phase, container.Ready = v1.PodRunning, !p.unready
		container.State.Running = &v1.ContainerStateRunning{StartedAt: stamp(p.started)}
	default:
		container.State.Waiting = &v1.ContainerStateWaiting{Reason: "ContainerCreating"}
	}
	if time.Since(p.admitted) >= startTime {
		status.PodIP, status.PodIPs = p.address, []v1.PodIP{{IP: p.address}}
	}
	status.StartTime, status.ContainerStatuses = new(stamp(p.admitted)), []v1.ContainerStatus{container}
	ready := v1.PodCondition{Type: v1.PodReady, Status: v1.ConditionFalse, LastTransitionTime: stamp(time.Now())}
	if container.Ready {
		ready.Status = v1.ConditionTrue
	}
	if at := slices.IndexFunc(status.Conditions, func(c v1.PodCondition) bool { return c.Type == v1.PodReady }); at < 0 {
		status.Conditions = append(status.Conditions, ready)
	} else if status.Conditions[at].Status != ready.Status {
		status.Conditions[at] = ready
	}
}
