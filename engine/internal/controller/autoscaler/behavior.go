package autoscaler

import (
	"math"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	usualDownWindow     = 5 * model.Minute
	longestPolicyPeriod = 30 * model.Minute
)

// within returns a copy of the entries that are younger than length.
func (p *pass) within(entries []stamped, length model.Time) []stamped {
	return slices.DeleteFunc(slices.Clone(entries), func(entry stamped) bool { return entry.at <= p.w.Now()-length })
}

func (p *pass) windows() (up, down model.Time) {
	behavior := p.hpa.Spec.Behavior
	if behavior == nil {
		return 0, usualDownWindow
	}
	up, down = api.Seconds(*behavior.ScaleUp.StabilizationWindowSeconds), usualDownWindow
	if seconds := behavior.ScaleDown.StabilizationWindowSeconds; seconds != nil {
		down = api.Seconds(*seconds)
	}
	return up, down
}

// stabilize goes only as far as every recommendation of the window has gone.
// Without a behavior it takes the highest of them, even where that is more than there is now.
func (p *pass) stabilize() {
	sum, plain := p.sum, p.hpa.Spec.Behavior == nil
	up, down := p.windows()
	rising := !plain && sum.Recommended >= sum.Current
	if sum.Window, sum.Stabilized = down, sum.Recommended; rising {
		sum.Window = up
	}
	for _, earlier := range p.within(p.recommendations, sum.Window) {
		count := earlier.count
		sum.Recent = append(sum.Recent, count)
		if rising {
			count = max(count, sum.Current)
		} else if !plain {
			count = min(count, sum.Current)
		}
		if count != sum.Recommended && (count == sum.Stabilized || rising == (count < sum.Stabilized)) {
			sum.Stabilized, sum.HeldUntil = count, p.passAt(earlier.at+sum.Window)
		}
	}
	sum.Recent = append(sum.Recent, sum.Recommended)
	p.recommendations = append(p.within(p.recommendations, max(up, down)), stamped{p.w.Now(), sum.Recommended})
	switch {
	case sum.Stabilized == sum.Recommended:
		p.set(autoscalingv2.AbleToScale, true, "ReadyForNewScale", "recommended size matches current size")
	case rising:
		p.set(autoscalingv2.AbleToScale, true, "ScaleUpStabilized", "recent recommendations were lower than current one, applying the lowest recent recommendation")
	default:
		p.set(autoscalingv2.AbleToScale, true, "ScaleDownStabilized", "recent recommendations were higher than current one, applying the highest recent recommendation")
	}
	if max(sum.Recommended, sum.Min) == sum.Stabilized || min(sum.Recommended, sum.Max) == sum.Stabilized {
		sum.HeldUntil = 0 // the end of the window will change nothing
	}
}

var limitMessages = map[string]string{
	"ScaleUpLimit":    "the desired replica count is increasing faster than the maximum scale rate",
	"ScaleDownLimit":  "the desired replica count is decreasing faster than the maximum scale rate",
	"TooManyReplicas": "the desired replica count is more than the maximum replica count",
	"TooFewReplicas":  "the desired replica count is less than the minimum replica count",
}

// limit keeps the change within its rate, and the size within its bounds.
func (p *pass) limit() {
	sum := p.sum
	least, most := int32(0), max(2*min(sum.Current, math.MaxInt32/2), 4)
	var rules *autoscalingv2.HPAScalingRules
	if behavior := p.hpa.Spec.Behavior; behavior != nil {
		least, most = sum.Current-p.allowance(behavior.ScaleDown, -1), sum.Current+p.allowance(behavior.ScaleUp, 1)
		if rules = behavior.ScaleDown; sum.Stabilized > sum.Current {
			rules = behavior.ScaleUp
		}
	}
	switch {
	case sum.Stabilized > most && most < sum.Max:
		sum.Desired, sum.Limit = most, "ScaleUpLimit"
		p.awaitPolicy(rules)
	case sum.Stabilized > sum.Max:
		sum.Desired, sum.Limit = sum.Max, "TooManyReplicas"
	case sum.Stabilized < least && least > sum.Min:
		sum.Desired, sum.Limit = least, "ScaleDownLimit"
		p.awaitPolicy(rules)
	case sum.Stabilized < sum.Min:
		sum.Desired, sum.Limit = sum.Min, "TooFewReplicas"
	default:
		sum.Desired = sum.Stabilized
		p.set(autoscalingv2.ScalingLimited, false, "DesiredWithinRange", "the desired count is within the acceptable range")
		return
	}
	p.set(autoscalingv2.ScalingLimited, true, sum.Limit, limitMessages[sum.Limit])
}

// allowance is how many Pods the rules of one direction, 1 or -1, let come or go now.
// Each policy counts from the size that there was at the start of its period.
func (p *pass) allowance(rules *autoscalingv2.HPAScalingRules, direction float64) int32 {
	current := float64(p.sum.Current)
	var allowed []float64
	for _, policy := range rules.Policies {
		start := current
		for _, move := range p.within(p.moves, api.Seconds(policy.PeriodSeconds)) {
			start -= float64(move.count)
		}
		change := direction * float64(policy.Value)
		bound := start + change
		if policy.Type == autoscalingv2.PercentScalingPolicy {
			bound = start * (1 + change/100)
		}
		allowed = append(allowed, min(max(math.Ceil(direction*bound)-float64(direction*current), 0), math.MaxInt32-current))
	}
	switch *rules.SelectPolicy {
	case autoscalingv2.DisabledPolicySelect:
		return 0
	case autoscalingv2.MinChangePolicySelect:
		return int32(slices.Min(allowed))
	default:
		return int32(slices.Max(allowed))
	}
}

// awaitPolicy notes when the first of the moves that now use up an allowance leaves its period.
func (p *pass) awaitPolicy(rules *autoscalingv2.HPAScalingRules) {
	if rules == nil || p.sum.Desired != p.sum.Current || *rules.SelectPolicy == autoscalingv2.DisabledPolicySelect {
		return
	}
	for _, policy := range rules.Policies {
		period := api.Seconds(policy.PeriodSeconds)
		if moves := p.within(p.moves, period); len(moves) > 0 {
			if due := p.passAt(moves[0].at + period); p.freedAt == 0 || due < p.freedAt {
				p.freedAt = due
			}
		}
	}
}
