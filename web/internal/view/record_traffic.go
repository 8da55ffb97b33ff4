package view

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/model"
)

// RecordRequests counts those that ended after From, and up to To.
type RecordRequests struct {
	From   model.Time `json:"fromMs"`
	To     model.Time `json:"toMs"`
	Served int        `json:"served"`
	Failed int        `json:"failed"`
}

// failureKey is what a run of failures has in common with the step that told of its start.
type failureKey struct {
	target   model.Ref
	from     model.Time
	why, pod string
}

func (r *recorder) requestLanes(wanted func(model.Ref) bool) (lanes []*RecordLane) {
	for _, flow := range r.known.Flows() {
		if wanted(flow.Target) {
			r.requests[flow.Target] = &RecordLane{Kind: kindRequests, Name: flow.Target.String(), Object: flow.Target.String()}
			lanes = append(lanes, r.requests[flow.Target])
		}
	}
	return lanes
}

// noteSending begins the stretch of a single request. Those of a steady flow are only counted.
func (r *recorder) noteSending(step *model.Step) {
	if lane := r.requests[step.Subject]; lane != nil && step.Command != nil && step.Command.Traffic != nil && step.Command.Traffic.Rate > 0 {
		if lane.leave(step.At.Time); step.Command.Traffic.Count == 1 {
			lane.enter(step.At, RecordStretch{State: "in-flight", Tone: Waiting})
		}
	}
}

// endWaiting gives a single request its result.
func (r *recorder) endWaiting(step *model.Step) {
	if lane := r.requests[step.Subject]; lane != nil && lane.open {
		request := &lane.Stretches[len(lane.Stretches)-1]
		request.Reason, request.Tone = cmp.Or(step.Why.Values["result"], string(model.Served)), cmp.Or(turnOf(step), Good)
		lane.leave(step.At.Time)
	}
}

func (r *recorder) noteAnswer(step *model.Step) {
	if lane := r.requests[step.Subject]; lane != nil {
		r.endWaiting(step)
		entry := r.add(entryOf(step), lane)
		entry.Reason, entry.Tone = step.Why.Values["result"], cmp.Or(entry.Tone, Good)
		r.failures[failureKey{step.Subject, step.At.Time, step.Why.Key, step.Why.Values["pod"]}] = entry
	}
}

// noteFailures adds how long each run went on, and those that began in a step that told of another.
func (r *recorder) noteFailures(wanted func(model.Failure) bool) {
	for _, flow := range r.known.Flows() {
		for _, run := range flow.Failures {
			lane, entry := r.requests[flow.Target], r.failures[failureKey{flow.Target, run.From, run.Why.Key, run.Why.Values["pod"]}]
			if lane == nil || !wanted(run) {
				continue
			}
			if entry == nil {
				entry = r.add(&RecordEntry{
					At: model.EndOf(run.From), Kind: kindRequests, Object: lane.Object, Reason: string(run.Result), Tone: Bad,
					actor: model.Actor{Name: model.Clients}, sentence: r.failureSentence(run),
				}, lane)
			}
			if run.Count > 1 {
				entry.Count, entry.Last = run.Count, run.To
			}
		}
	}
}

// noteRequests counts those of the seconds that the record touches.
func (r *recorder) noteRequests() {
	first, last := r.From/model.Second*model.Second, (r.To+model.Second-1)/model.Second*model.Second
	for target, lane := range r.requests {
		for _, sample := range r.known.FlowSeries(target, 0) {
			from, to := max(sample.From, first), min(sample.To, last)
			part := func(count int) int { return count * int(to-from) / int(sample.To-sample.From) }
			if from < to && sample.Served+sample.Failed() > 0 {
				lane.Requests = append(lane.Requests, RecordRequests{from, to, part(sample.Served), part(sample.Failed())})
			}
		}
	}
}

func (l *RecordLane) tally() (served, failed int) {
	for _, requests := range l.Requests {
		served, failed = served+requests.Served, failed+requests.Failed
	}
	return served, failed
}

func (r *recorder) sumUpRequests() {
	var served, failed int
	for _, lane := range r.requests {
		good, bad := lane.tally()
		served, failed = served+good, failed+bad
	}
	if len(r.requests) > 0 {
		r.figure("served", number(served), "")
		r.count("failed", failed)
	}
	if len(r.requests) > 0 && r.Pod != "" {
		r.Summary[len(r.Summary)-2].Label = r.words.Say("lanes.figure.servedByAll")
	}
}

// leadingTo tells the Services that have ever selected a Pod, and the Ingresses that have led to those.
func (r *recorder) leadingTo(pod *v1.Pod) func(model.Ref) bool {
	leads, behind := map[model.Ref]bool{}, map[model.Ref][]string{}
	for _, step := range r.History.Reached() {
		for _, change := range step.Changes {
			switch object := change.After.(type) {
			case *v1.Service:
				selects := len(object.Spec.Selector) > 0 && labels.SelectorFromSet(object.Spec.Selector).Matches(labels.Set(pod.Labels))
				leads[change.Ref] = leads[change.Ref] || selects && object.Namespace == pod.Namespace
			case *discoveryv1.EndpointSlice:
				if endpointFor(object, pod) != nil {
					leads[model.Ref{Kind: "Service", Namespace: object.Namespace, Name: object.Labels[discoveryv1.LabelServiceName]}] = true
				}
			case *networkingv1.Ingress:
				behind[change.Ref] = append(behind[change.Ref], backendNames(object)...)
			}
		}
	}
	return func(target model.Ref) bool {
		return leads[target] || slices.ContainsFunc(behind[target], func(name string) bool {
			return leads[model.Ref{Kind: "Service", Namespace: target.Namespace, Name: name}]
		})
	}
}

func backendNames(ingress *networkingv1.Ingress) (names []string) {
	add := func(backend *networkingv1.IngressBackend) {
		if backend != nil && backend.Service != nil {
			names = append(names, backend.Service.Name)
		}
	}
	add(ingress.Spec.DefaultBackend)
	for _, rule := range ingress.Spec.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			add(&path.Backend)
		}
	}
	return names
}

func endpointFor(slice *discoveryv1.EndpointSlice, pod *v1.Pod) *discoveryv1.Endpoint {
	for i := 0; slice != nil && i < len(slice.Endpoints); i++ {
		if target := slice.Endpoints[i].TargetRef; target != nil && target.UID == pod.UID {
			return &slice.Endpoints[i]
		}
	}
	return nil
}

// noteEndpoint follows how each Service lists the Pod.
func (b *biographer) noteEndpoint(at model.Moment, change model.Change) {
	slice, _ := change.After.(*discoveryv1.EndpointSlice)
	endpoint, lane := endpointFor(slice, b.last), b.listedBy[change.Ref.Name]
	stretch := RecordStretch{State: "not-ready", Tone: Waiting}
	switch {
	case endpoint == nil && lane == nil:
		return
	case endpoint == nil:
		stretch.State = "unlisted"
		lane.leave(at.Time)
		delete(b.listedBy, change.Ref.Name)
	case ptr.Deref(endpoint.Conditions.Ready, true):
		stretch = RecordStretch{State: "ready", Tone: Good}
	case ptr.Deref(endpoint.Conditions.Terminating, false):
		stretch = RecordStretch{State: "terminating", Tone: Leaving}
	}
	if lane == nil {
		lane = b.endpointLane(slice.Labels[discoveryv1.LabelServiceName])
		b.listedBy[change.Ref.Name] = lane
	}
	if endpoint == nil || lane.enter(at, stretch) {
		b.add(&RecordEntry{
			At: at, Kind: kindEndpoint, Object: lane.Object, Reason: stretch.State, actor: model.Actor{Name: model.EndpointSlices},
			sentence: b.words.Rich("lanes.endpoint."+stretch.State, "service", lane.Name),
		})
	}
}

func (b *biographer) endpointLane(service string) *RecordLane {
	if at := slices.IndexFunc(b.endpoints, func(l *RecordLane) bool { return l.Name == service }); at >= 0 {
		return b.endpoints[at]
	}
	lane := &RecordLane{Kind: kindEndpoint, Name: service, Object: model.Ref{Kind: "Service", Namespace: b.ref.Namespace, Name: service}.String()}
	b.endpoints = append(b.endpoints, lane)
	return lane
}

// noteFarewells adds when those who send the Pod requests learned that it is going.
func (b *biographer) noteFarewells() {
	for _, f := range b.known.Farewells() {
		if f.Pod != b.ref || !b.hasNameAt(model.EndOf(f.Marked)) {
			continue
		}
		note := func(at model.Time, actor, key string) {
			if at != 0 {
				b.add(&RecordEntry{
					At: model.EndOf(at), Kind: kindEndpoint, Object: f.Service.String(), Who: b.actorLabel(actor), sentence: b.words.Rich(key, "service", f.Service.Name),
				}, b.endpointLane(f.Service.Name))
			}
		}
		note(f.Ingress, model.IngressProxy, "lanes.farewell.ingress")
		note(f.LastTable, model.KubeProxy, "lanes.farewell.tables")
	}
}
