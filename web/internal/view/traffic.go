package view

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// TrafficPanel sends requests to a Service or an Ingress, and says what has come of them.
type TrafficPanel struct {
	Asked     model.Traffic
	ToIngress bool
	Send      string
	Stop      *Action

	Results  []ResultCount
	Summary  string
	Backends []Backend
	// Unlisted counts the backends that there is no room for.
	Unlisted string
	Failures []Failure
}

// ResultCount is how many requests have ended in one way, and their Part of all in thousandths.
type ResultCount struct {
	Label, Count string
	Tone         Tone
	Part         int
}

// Backend is a Pod that is listed as an endpoint, or that requests have gone to.
type Backend struct {
	Target         string
	Prefix, Suffix string
	Colour         int
	State          *Badge
	Served, Failed int
	// Part is its requests, in hundredths of those of the busiest.
	Part int
}

// Failure is a run of failed requests, with the way that one of them took and what led to it.
type Failure struct {
	ID, Count string
	At        model.Moment
	Clock     string
	Sentence  words.Sentence
	Note      words.Sentence
	Path      []Hop
	Causes    []Line
}

// Hop is a place on a request's way.
type Hop struct{ Label, Value, Target string }

func (s *Scene) trafficPanel(ref model.Ref, endpoints []Endpoint) *TrafficPanel {
	panel := &TrafficPanel{Asked: model.Traffic{Rate: usualRate}, ToIngress: ref.Kind == "Ingress", Send: s.words.Say("traffic.start")}
	flow := s.flowTo(ref)
	if flow == nil {
		flow = &model.Flow{}
	} else if panel.Asked = flow.Traffic; flow.Traffic.Count == 1 {
		panel.Asked.Rate = usualRate
	}
	if flow.Sending {
		panel.Send, panel.Stop = s.words.Say("traffic.change"), new(s.stopTraffic(ref))
	}
	panel.Results = s.results(flow.Ended)
	if flow.InFlight > 0 {
		panel.Summary = s.words.Say("traffic.inFlight", "count", number(flow.InFlight)) + " "
	}
	if flow.Latency > 0 {
		panel.Summary += s.words.Say("traffic.latency", "took", flow.Latency.String())
	}
	const mostBackends = 12
	if panel.Backends = s.backends(endpoints, flow.Pods); len(panel.Backends) > mostBackends {
		panel.Backends, panel.Unlisted = panel.Backends[:mostBackends], s.words.Say("traffic.more", "count", number(len(panel.Backends)-mostBackends))
	}
	for _, failure := range slices.Backward(flow.Failures) {
		panel.Failures = append(panel.Failures, s.failure(failure))
	}
	return panel
}

func (s *Scene) results(ended model.Tally) (results []ResultCount) {
	all := ended.Served + ended.Failed()
	add := func(result model.Result, count int, tone Tone) {
		if count > 0 {
			results = append(results, ResultCount{s.words.Say("result." + string(result)), number(count), tone, max(1000*count/all, 15)})
		}
	}
	add(model.Served, ended.Served, Good)
	add(model.ClientError, ended.ClientError, Bad)
	add(model.ServerError, ended.ServerError, Bad)
	add(model.Refused, ended.Refused, Bad)
	add(model.Reset, ended.Reset, Bad)
	add(model.TimedOut, ended.TimedOut, Bad)
	add(model.NoEndpoints, ended.NoEndpoints, Bad)
	add(model.UnknownName, ended.UnknownName, Bad)
	return results
}

func (s *Scene) backends(endpoints []Endpoint, parts []model.FlowPod) []Backend {
	var all []Backend
	places, busiest := map[model.Ref]int{}, 1
	add := func(pod model.Ref, address string) *Backend {
		backend := Backend{Suffix: address}
		if object, found := s.cluster.Get(pod); found {
			backend.Target, backend.Colour = pod.String(), s.colourOf(object.(*v1.Pod))
		}
		if pod.Name != "" {
			backend.Prefix, backend.Suffix = words.SplitName(pod.Name)
		}
		places[pod], all = len(all), append(all, backend)
		return &all[len(all)-1]
	}
	for _, endpoint := range endpoints {
		add(endpoint.Pod, endpoint.Address).State = s.endpointState(endpoint)
	}
	for _, part := range parts {
		if _, listed := places[part.Pod]; !listed {
			add(part.Pod, "")
		}
		backend := &all[places[part.Pod]]
		backend.Served, backend.Failed, busiest = part.Served, part.Failed, max(busiest, part.Served+part.Failed)
	}
	for i := range all {
		all[i].Part = 100 * (all[i].Served + all[i].Failed) / busiest
	}
	return all
}

func (s *Scene) endpointState(endpoint Endpoint) *Badge {
	state, tone := "unready", Waiting
	switch {
	case endpoint.Terminating && endpoint.Serving:
		state, tone = "leaving", Leaving
	case endpoint.Terminating:
		state, tone = "terminating", Leaving
	case endpoint.Ready:
		state, tone = "ready", Good
	}
	return &Badge{Text: s.words.Say("endpoint." + state), Tone: tone, Tip: s.words.Say("endpoint." + state + ".tip")}
}

func (s *Scene) resultOf(failure model.Failure) string {
	if failure.Status != 0 {
		return "HTTP " + number(failure.Status)
	}
	return s.words.Say("result." + string(failure.Result))
}

func (s *Scene) failureSentence(failure model.Failure) words.Sentence {
	values := map[string]string{"result": string(failure.Result)}
	maps.Copy(values, failure.Why.Values)
	return s.words.Reason(model.Reason{Key: failure.Why.Key, Values: values})
}

func (s *Scene) failure(run model.Failure) Failure {
	failure := Failure{
		ID: "failure-" + number(run.From) + "-" + string(run.Result) + "-" + run.Why.Values["pod"], Count: "×" + number(run.Count),
		At: model.EndOf(run.From), Clock: Clock(run.From), Sentence: s.failureSentence(run), Note: s.words.Rich(run.Why.Key + ".note"),
	}
	for _, hop := range run.Path {
		drawn := Hop{Label: s.words.Say("hop."+hop.Role, "name", shortName(hop.Object.Name)), Value: hop.Address}
		if _, found := s.cluster.Get(hop.Object); found {
			drawn.Target = hop.Object.String()
		}
		failure.Path = append(failure.Path, drawn)
	}
	failure.Path = append(failure.Path, Hop{Label: s.resultOf(run)})
	if steps := s.History.Steps(); run.Cause > 0 {
		cause := steps[run.Cause-1]
		failure.Causes = s.chain(append([]*model.Step{cause}, s.History.Why(cause)...))
	}
	return failure
}
