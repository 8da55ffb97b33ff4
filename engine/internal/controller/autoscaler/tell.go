package autoscaler

import (
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// tell narrates a change of size, and any other outcome when it is not that of the pass before.
func (p *pass) tell() {
	p.noteOverwriting()
	sum, key, overwritten := p.sum, p.outcome(), p.overwritten
	if sum.Desired != sum.Current {
		p.overwritten = nil
	}
	isNews := sum.Desired != sum.Current || key != p.told && (key != "content" || !strings.HasPrefix(p.told, "scale"))
	if p.told = key; !isNews {
		return
	}
	values := []string{
		"name", p.hpa.Name, "kind", sum.Target.Kind, "target", sum.Target.Name, "from", sim.Number(sum.Current), "to", sim.Number(sum.Desired),
		"recommended", sim.Number(sum.Recommended), "min", sim.Number(sum.Min), "max", sim.Number(sum.Max), "window", sim.Number(sum.Window), "error", sum.Error,
	}
	if at := slices.IndexFunc(sum.Metrics, func(m model.MetricSum) bool { return m.Error == "" && m.Replicas == sum.Recommended }); at >= 0 {
		metric := sum.Metrics[at]
		values = append(values, "metric", metric.Name, "value", metric.Format(metric.Value), "goal", metric.Format(metric.Target))
	}
	p.blameLoad()
	if overwritten != nil {
		p.w.Blame(overwritten.cause)
	}
	p.w.Tell(model.Major, model.RefOf(p.hpa), "autoscaler."+key, values...)
}

// blameLoad names the fault that has the Pods use more, or the cure that has lately had them use less.
func (p *pass) blameLoad() {
	_, down := p.windows()
	for _, metric := range p.sum.Metrics {
		affliction := machine.BurnsCPU
		if strings.Contains(metric.Name, "memory") {
			affliction = machine.LeaksMemory
		}
		for _, pod := range p.pods {
			if key := machine.PodKey(pod.Spec.NodeName, pod.UID); metric.Replicas > p.sum.Current {
				machine.BlameAffliction(p.w, key, affliction)
			} else if metric.Replicas < p.sum.Current {
				machine.BlameRelief(p.w, key, affliction, p.w.Now()-down-model.Minute)
			}
		}
	}
}

// overwriting is someone else's write over the size that the autoscaler had settled on.
type overwriting struct {
	stamped
	cause sim.Cause
}

// noteOverwriting remembers such a write for as long as taking it back can take: readings of the new Pods, and a window.
func (p *pass) noteOverwriting() {
	if p.last != nil && p.last.Target == p.sum.Target && p.last.Error == "" && p.last.Desired != p.sum.Current {
		p.overwritten = &overwriting{stamped{p.w.Now(), p.last.Desired}, writersByTarget.At(p.w, p.sum.Target.String()).cause}
	} else if _, down := p.windows(); p.overwritten != nil && p.w.Now() > p.overwritten.at+down+model.Minute {
		p.overwritten = nil
	}
}

func (p *pass) outcome() string {
	sum := p.sum
	switch {
	case sum.Error != "":
		return p.failure()
	case sum.Current == 0:
		return "off"
	case sum.Current > sum.Max:
		return "scaleToMax"
	case sum.Current < sum.Min:
		return "scaleToMin"
	case sum.Desired != sum.Current:
		return p.move()
	case sum.HeldUntil != 0 && sum.Recommended < sum.Current:
		return "holdsUp"
	case sum.HeldUntil != 0 && sum.Recommended > sum.Current && sum.Current < sum.Max:
		return "holdsDown"
	case sum.Limit == "TooManyReplicas" || sum.Recommended > sum.Max:
		return "capped"
	case sum.Limit == "ScaleUpLimit" || sum.Limit == "ScaleDownLimit":
		return "paced"
	}
	return "content"
}

func (p *pass) move() string {
	switch sum := p.sum; {
	case p.overwritten != nil && (sum.Desired > sum.Current) == (p.overwritten.count > sum.Current):
		return "scaleBack"
	case sum.Desired > sum.Current && sum.Recommended < sum.Desired, sum.Desired < sum.Current && sum.Stabilized != sum.Recommended && sum.Stabilized == sum.Desired:
		return "scaleToRecent"
	case sum.Desired < sum.Current && sum.Limit == "ScaleDownLimit":
		return "scaleDownPaced"
	case sum.Desired < sum.Current:
		return "scaleDown"
	case sum.Desired == sum.Recommended:
		return "scaleUp"
	case sum.Desired == sum.Max:
		return "scaleUpCapped"
	}
	return "scaleUpPaced"
}

// failure picks the words for what went wrong, which are plainer than Kubernetes' own.
func (p *pass) failure() string {
	for _, known := range [][2]string{
		{"missing request", "noRequest"}, {"multiple HPAs", "rivals"}, {"custom metrics API", "noAdapter"}, {"external metrics API", "noAdapter"},
		{"unable to handle", "noServer"}, {"no metrics returned from", "noReadings"}, {"did not receive metrics", "noReadings"},
	} {
		if strings.Contains(p.sum.Error, known[0]) {
			return known[1]
		}
	}
	return "fails"
}
