// Package autoscaler is the controller of HorizontalPodAutoscalers. It polls: nothing but its own timer wakes it.
// It reads metrics, and writes its own status and its target's scale.
package autoscaler

import (
	"fmt"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Period is the time between two passes over one autoscaler, and before the first.
const Period = 15 * model.Second

type (
	autoscaler = autoscalingv2.HorizontalPodAutoscaler
	condition  = autoscalingv2.HorizontalPodAutoscalerCondition
)

var (
	// Actor is the horizontal Pod autoscaler.
	Actor = sim.Actor{Name: model.Autoscaler, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.Autoscaler}
	events = api.Recorder{Component: "horizontal-pod-autoscaler"}

	memories = sim.NewTable[memory]()
)

// memory is what the controller keeps of an autoscaler between passes. It is lost when the controller is.
type memory struct {
	recommendations, moves []stamped
	last                   *model.Autoscaling
	// selector is that of the target, by which two autoscalers of the same Pods find each other.
	selector labels.Selector
	// told is what the latest pass came to, so that a state is narrated only when it begins.
	told        string
	overwritten *overwriting
}

// stamped is a number of replicas, or a change in it.
type stamped struct {
	at    model.Time
	count int32
}

// Latest is the arithmetic of an autoscaler's last pass, or nil.
func Latest(w *sim.World, key string) *model.Autoscaling { return memories.At(w, key).last }

func timer(key, purpose string) sim.Work { return sim.Work{Actor: self, Key: key, Purpose: purpose} }

const nextPass = "pass"

func start(w *sim.World) {
	for _, key := range memories.Keys(w, "") {
		memories.Delete(w, key)
	}
	for key := range api.Autoscalers.All(w) {
		w.Arm(timer(key, nextPass), w.Now()+Period)
	}
}

func watch(w *sim.World, change model.Change) {
	noteWrite(w, change)
	switch before, after, ok := api.Autoscalers.Changed(change); {
	case !ok:
	case after == nil:
		w.CancelKey(self, api.Key(before))
		memories.Delete(w, api.Key(before))
	case before == nil:
		w.ArmShown(timer(api.Key(after), nextPass), w.Now()+Period, change.Ref, "first-pass")
	}
}

// pass is one look at one autoscaler.
type pass struct {
	w   *sim.World
	hpa *autoscaler
	memory
	status autoscalingv2.HorizontalPodAutoscalerStatus
	sum    *model.Autoscaling
	// pods are those that it has measured.
	pods []*v1.Pod
	// freedAt is when a policy that holds the change back allows more.
	freedAt model.Time
}

func act(w *sim.World, work sim.Work) {
	if work.Purpose != nextPass {
		return // the other timers are only there to be seen
	}
	hpa := api.Autoscalers.Get(w, work.Key)
	p := pass{w: w, hpa: hpa, memory: memories.At(w, work.Key), status: hpa.Status, sum: &model.Autoscaling{
		At: w.Now(), Next: w.Now() + Period, Target: api.ScaleTarget(hpa), Min: *hpa.Spec.MinReplicas, Max: hpa.Spec.MaxReplicas,
	}}
	p.status.Conditions = slices.Clone(p.status.Conditions)
	p.run()
	p.tell()
	if !equality.Semantic.DeepEqual(p.status, hpa.Status) {
		w.Tell(model.Minor, model.RefOf(hpa), "autoscaler.status", "name", hpa.Name)
		api.Autoscalers.Update(w, hpa, func(next *autoscaler) { next.Status = p.status })
	}
	p.last = p.sum
	memories.Set(w, work.Key, p.memory)
	w.Autoscaled(p.sum)
	w.Arm(work, p.sum.Next)
	p.showWait("stabilization", p.sum.HeldUntil)
	p.showWait("policy", p.freedAt)
}

func (p *pass) run() {
	sum := p.sum
	scale, err := scaleOf(p.w, p.hpa)
	if err != nil {
		sum.Error = err.Error()
		events.Warn(p.w, p.hpa, "FailedGetScale", sum.Error)
		p.set(autoscalingv2.AbleToScale, false, "FailedGetScale", "the HPA controller was unable to get the target's current scale: "+sum.Error)
		return
	}
	p.w.Saw(sum.Target)
	p.set(autoscalingv2.AbleToScale, true, "SucceededGetScale", "the HPA controller was able to get the target's current scale")
	sum.Current, sum.Desired = scale.Spec.Replicas, scale.Spec.Replicas
	p.status.CurrentReplicas, p.status.CurrentMetrics = sum.Current, nil
	if p.recommendations == nil {
		// With no past to go by, the present size counts as a recommendation.
		p.recommendations = []stamped{{p.w.Now(), sum.Current}}
	}
	reason, err := p.decide(scale)
	if err != nil {
		sum.Error = err.Error()
		events.Warn(p.w, p.hpa, "FailedComputeMetricsReplicas", sum.Error)
		return
	}
	if sum.Desired != sum.Current {
		p.rescale(reason)
	}
	p.status.DesiredReplicas = sum.Desired
}

// decide works out the desired size, and returns the reason that an event would give for it.
func (p *pass) decide(scale *autoscalingv1.Scale) (string, error) {
	sum := p.sum
	switch {
	case sum.Current == 0:
		p.set(autoscalingv2.ScalingActive, false, "ScalingDisabled", "scaling is disabled since the replica count of the target is zero")
		return "", nil
	case sum.Current > sum.Max:
		sum.Desired = sum.Max
		return "Current number of replicas above Spec.MaxReplicas", nil
	case sum.Current < sum.Min:
		sum.Desired = sum.Min
		return "Current number of replicas below Spec.MinReplicas", nil
	}
	leading, err := p.recommend(scale.Status.Selector)
	if err != nil {
		return "", err
	}
	p.stabilize()
	p.limit()
	switch {
	case sum.Recommended > sum.Current:
		return leading + " above target", nil
	case sum.Recommended < sum.Current:
		return "All metrics below target", nil
	}
	return "", nil
}

func (p *pass) rescale(reason string) {
	sum := p.sum
	if err := setScale(p.w, p.hpa, sum.Desired); err != nil {
		events.Warn(p.w, p.hpa, "FailedRescale", fmt.Sprintf("New size: %d; reason: %s; error: %v", sum.Desired, reason, err))
		p.set(autoscalingv2.AbleToScale, false, "FailedUpdateScale", "the HPA controller was unable to update the target scale: "+err.Error())
		sum.Error, sum.Desired = err.Error(), sum.Current
		return
	}
	p.set(autoscalingv2.AbleToScale, true, "SucceededRescale", fmt.Sprintf("the HPA controller was able to update the target scale to %d", sum.Desired))
	events.Normal(p.w, p.hpa, "SuccessfulRescale", fmt.Sprintf("New size: %d; reason: %s", sum.Desired, reason))
	p.status.LastScaleTime = new(api.Now(p.w))
	if p.hpa.Spec.Behavior != nil {
		p.moves = append(p.within(p.moves, longestPolicyPeriod), stamped{p.w.Now(), sum.Desired - sum.Current})
	}
}

func (p *pass) set(what autoscalingv2.HorizontalPodAutoscalerConditionType, holds bool, reason, message string) {
	next := condition{Type: what, Status: v1.ConditionFalse, Reason: reason, Message: message, LastTransitionTime: api.Now(p.w)}
	if holds {
		next.Status = v1.ConditionTrue
	}
	at := slices.IndexFunc(p.status.Conditions, func(c condition) bool { return c.Type == what })
	if at < 0 {
		p.status.Conditions = append(p.status.Conditions, next)
		return
	}
	if before := p.status.Conditions[at]; before.Status == next.Status {
		next.LastTransitionTime = before.LastTransitionTime
	}
	p.status.Conditions[at] = next
}

// showWait shows a countdown to due, or none for 0.
func (p *pass) showWait(what string, due model.Time) {
	work := timer(api.Key(p.hpa), what)
	if armed := p.w.Armed(work); due == 0 {
		p.w.Cancel(work)
	} else if armed == nil || armed.Due != due {
		p.w.ArmShown(work, due, model.RefOf(p.hpa), what)
	}
}

// passAt is the time of the first pass that is not before t.
func (p *pass) passAt(t model.Time) model.Time {
	return p.w.Now() + (t-p.w.Now()+Period-1)/Period*Period
}
