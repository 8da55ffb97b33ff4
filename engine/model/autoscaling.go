package model

import (
	"math"
	"strconv"
)

// Autoscaling is the arithmetic of one pass of an autoscaler.
type Autoscaling struct {
	At, Next Time
	Target   Ref
	// Current is the target's spec.replicas before the pass, and Desired after it.
	Current, Desired int32
	Min, Max         int32
	// Error says why the pass could not decide.
	Error string

	// Metrics is empty if Current is 0 or outside Min and Max, which settles the matter.
	Metrics []MetricSum
	// Recommended is the most that any metric asks for, and Stabilized is that after a look back over Window.
	Recommended, Stabilized int32
	Window                  Time
	// Recent are the recommendations within Window, the oldest first and this one last.
	Recent []int32
	// HeldUntil is when the earlier recommendation that stands in the way leaves the window.
	HeldUntil Time
	// Limit is the reason of the ScalingLimited condition, if something keeps Desired from Stabilized.
	Limit string
}

// MetricSum is how one metric leads to a number of replicas.
type MetricSum struct {
	// Name is a resource, such as "cpu", or a custom metric.
	Name, Container string
	Error           string
	// Percent is set if Value and Target are percentages of the requests. Otherwise they are, like all amounts here,
	// thousandths of a core or of a byte.
	Percent       bool
	Value, Target int64
	Pods          []PodShare
	// First is the sum over the Pods that were measured. Second, if there is one, takes a cautious guess at the others.
	First  Ratio
	Second *Ratio
	// Verdict is "scale", "tolerated", or "doubtful" if the guess leaves the direction in doubt.
	Verdict  string
	Replicas int32
}

// Ratio is an average over some Pods, and that divided by the target.
type Ratio struct {
	Pods   int32
	Value  int64
	Factor float64
}

// PodShare is one Pod in a MetricSum.
type PodShare struct {
	Name string
	// Standing is "measured", "missing" or "unready".
	Standing      string
	Used, Request int64
	// Assumed is set if Used is the guess of the second sum.
	Assumed bool
}

// ReplicaWrite is a change to a workload's spec.replicas.
type ReplicaWrite struct {
	At       Time
	By       Actor
	Replicas int32
}

// Format writes a Value or a Target of the metric as kubectl would: "62%", "150m" or "48Mi".
func (m MetricSum) Format(value int64) string {
	if m.Percent {
		return strconv.FormatInt(value, 10) + "%"
	}
	return m.Amount(value)
}

// Amount writes what a Pod uses or requests.
func (m MetricSum) Amount(thousandths int64) string {
	const mebibyte = 1000 << 20
	if m.Name == "cpu" {
		return strconv.FormatInt(thousandths, 10) + "m"
	}
	return strconv.FormatFloat(math.Round(float64(thousandths)*10/mebibyte)/10, 'f', -1, 64) + "Mi"
}
