package view

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

const autoscalerKind = "HorizontalPodAutoscaler"

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

// Scaler is an autoscaler's row, above the workload that it scales.
type Scaler struct {
	Target, Name string
	Tip          string
	Attention    Attention
	// Gauge is the metric that asks for the most. Without one, Badge says why.
	Gauge  *ScalerGauge
	Badge  *Badge
	Bounds string
	Timer  *Timer
	// Writer is who last wrote the workload's replicas.
	Writer *ReplicaWriter
}

// ScalerGauge is a metric against its target, which lies at half of the bar. Fill is in percent.
type ScalerGauge struct {
	Metric, Value, Goal string
	Fill                int
	Tone                Tone
}

// ReplicaWriter is one write to a workload's replicas.
type ReplicaWriter struct {
	At              model.Time
	Clock, Who, Tip string
	Replicas        string
	ByHand          bool
}

// ScalerBounds is the form for minReplicas and maxReplicas.
type ScalerBounds struct{ Min, Max string }

// attachScalers gives each workload its autoscalers, and returns those whose target is not drawn.
func (s *Scene) attachScalers(workloads []Workload) (loose []Scaler) {
	for _, hpa := range shown(s, byArrival[*autoscaler](s.cluster, autoscalerKind)) {
		row, target := s.scaler(hpa), engine.ScaleTarget(hpa)
		at := slices.IndexFunc(workloads, func(w Workload) bool { return w.Target == target.String() })
		if at < 0 {
			row.Name = hpa.Name
			loose = append(loose, row)
			continue
		}
		if writers := s.replicaWriters(target); len(writers) > 0 {
			row.Writer = &writers[0]
		}
		workloads[at].Scalers = append(workloads[at].Scalers, row)
	}
	return loose
}

func (s *Scene) scaler(hpa *autoscaler) Scaler {
	ref := model.RefOf(hpa)
	least, most := number(*hpa.Spec.MinReplicas), number(hpa.Spec.MaxReplicas)
	row := Scaler{
		Target: ref.String(), Attention: s.attention[ref], Bounds: least + "–" + most, Timer: s.timer(ref),
		Tip: s.words.Say("scaler.tip", "name", hpa.Name, "min", least, "max", most),
	}
	sum := s.cluster.Autoscaling(ref)
	if row.Gauge = gaugeOf(sum); row.Gauge == nil {
		row.Badge = s.scalerStatus(sum)
	}
	return row
}

func gaugeOf(sum *model.Autoscaling) *ScalerGauge {
	if sum == nil || sum.Error != "" {
		return nil
	}
	at := slices.IndexFunc(sum.Metrics, func(m model.MetricSum) bool { return m.Error == "" && m.Replicas == sum.Recommended })
	if at < 0 {
		return nil
	}
	metric := sum.Metrics[at]
	gauge := &ScalerGauge{metric.Name, metric.Format(metric.Value), metric.Format(metric.Target), int(min(metric.First.Factor*50, 100)), Good}
	if metric.First.Factor > 1 && metric.Verdict != "tolerated" {
		gauge.Tone = Waiting
	}
	return gauge
}

func (s *Scene) scalerStatus(sum *model.Autoscaling) *Badge {
	key, tone := "active", Good
	switch {
	case sum == nil:
		key, tone = "new", Leaving
	case sum.Error != "" && len(sum.Metrics) > 0:
		key, tone = "blind", Waiting
	case sum.Error != "":
		key, tone = "stuck", Bad
	case sum.Current == 0:
		key, tone = "off", Leaving
	case len(sum.Metrics) == 0 || sum.Limit == "TooManyReplicas":
		key, tone = "bounded", Waiting
	}
	return &Badge{Text: s.words.Say("scaler." + key), Tone: tone, Tip: s.words.Say("scaler." + key + ".tip")}
}

// replicaWriters lists who wrote a workload's replicas, the latest first.
func (s *Scene) replicaWriters(workload model.Ref) (writers []ReplicaWriter) {
	for _, write := range slices.Backward(s.cluster.ReplicaWrites(workload)) {
		writer := ReplicaWriter{At: write.At, Clock: Clock(write.At), Who: Who(s.words, write.By), Replicas: number(write.Replicas), ByHand: write.By.Name == model.User}
		if write.By.Name == model.Autoscaler {
			writer.Who = s.words.Say("actor." + model.Autoscaler + ".chip")
		}
		writer.Tip = s.words.Say("scaler.writer.tip", "who", writer.Who, "replicas", writer.Replicas, "clock", writer.Clock)
		writers = append(writers, writer)
	}
	return writers
}

func (s *Scene) autoscalerDetails(d *Details, hpa *autoscaler) {
	ref, target := model.RefOf(hpa), engine.ScaleTarget(hpa)
	sum := s.cluster.Autoscaling(ref)
	d.Status, d.Writers = s.scalerStatus(sum), s.replicaWriters(target)
	d.About, d.Bounds = d.Status.Tip, &ScalerBounds{number(*hpa.Spec.MinReplicas), number(hpa.Spec.MaxReplicas)}
	if d.Arithmetic = s.arithmetic(sum); sum != nil && !s.actor(model.Actor{Name: model.Autoscaler}).Stopped && sum.Next >= s.cluster.Now().Time {
		d.Arithmetic.Next = &Timer{Label: s.words.Say("sum.next"), Tip: s.words.Say("wait.tip"), From: sum.At, Due: sum.Next}
	}
	scaled := Fact{Label: s.words.Say("fact.scales"), Value: target.Kind + " " + target.Name}
	if _, exists := s.cluster.Get(target); exists {
		scaled.Target = target.String()
	}
	d.Facts = append(d.Facts, scaled)
	for _, condition := range hpa.Status.Conditions {
		d.Facts = append(d.Facts, Fact{Label: string(condition.Type), Value: string(condition.Status) + " " + condition.Reason})
	}
}

// scalingDetails adds to a workload that can be scaled who has done so, and its autoscaler or the offer of one.
func (s *Scene) scalingDetails(d *Details, workload model.Object) {
	ref, managed := model.RefOf(workload), false
	for _, hpa := range byArrival[*autoscaler](s.cluster, autoscalerKind) {
		if engine.ScaleTarget(hpa) == ref {
			managed, d.ActionsNote = true, s.words.Say("scaler.overrules")
			d.Facts = append(d.Facts, Fact{s.words.Say("fact.autoscaler"), hpa.Name, model.RefOf(hpa).String()})
		}
	}
	if writers := s.replicaWriters(ref); managed || len(writers) > 1 {
		d.Writers = writers
	}
	hpa := usualAutoscaler(ref)
	if _, taken := s.cluster.Get(model.RefOf(hpa)); !managed && !taken && controllerOf(workload) == "" {
		command := applyCommand(hpa)
		d.Actions = append(d.Actions, Action{Label: s.words.Say("details.autoscale"), Tip: s.words.Say("details.autoscale.tip"), Command: command})
	}
}

// usualAutoscaler is what the command line of autoscaleLine makes.
func usualAutoscaler(target model.Ref) *autoscaler {
	return &autoscaler{
		TypeMeta:   metav1.TypeMeta{APIVersion: "autoscaling/v2", Kind: autoscalerKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: target.Namespace, Name: target.Name},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: target.Kind, Name: target.Name},
			MinReplicas:    new(int32(1)), MaxReplicas: 10,
			Metrics: []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
				Name: v1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(50))},
			}}},
		},
	}
}

// autoscaleLine is the command line for what usualAutoscaler makes, or "" for any other manifest.
func autoscaleLine(manifest json.RawMessage) string {
	// Only names are decoded: a link's manifest has not been screened yet.
	var given struct {
		Metadata struct{ Namespace, Name string }
		Spec     struct{ ScaleTargetRef struct{ Kind string } }
	}
	_ = json.Unmarshal(manifest, &given) // what is not an autoscaler differs below
	target := model.Ref{Kind: given.Spec.ScaleTargetRef.Kind, Namespace: given.Metadata.Namespace, Name: given.Metadata.Name}
	if string(manifest) != asJSON(usualAutoscaler(target)) {
		return ""
	}
	line := fmt.Sprintf("kubectl autoscale %s --cpu=50%% --min=1 --max=10", shellWord(strings.ToLower(target.Kind)+"/"+target.Name))
	if target.Namespace != metav1.NamespaceDefault {
		line += " -n " + shellWord(target.Namespace)
	}
	return line
}
