package network

import (
	"maps"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	mostFailures = 20
	// calm is how long no request must fail for all to be well again.
	calm = 5 * model.Second
)

func counter(t *model.Tally, result model.Result) *int {
	switch result {
	case model.Served:
		return &t.Served
	case model.ClientError:
		return &t.ClientError
	case model.ServerError:
		return &t.ServerError
	case model.Refused:
		return &t.Refused
	case model.Reset:
		return &t.Reset
	case model.TimedOut:
		return &t.TimedOut
	case model.NoEndpoints:
		return &t.NoEndpoints
	}
	return &t.UnknownName
}

// record counts requests of a stream that have ended.
func (f *flow) record(w *sim.World, s *stream, count int) {
	*counter(&f.ended, s.result) += count
	*counter(&f.sample.Tally, s.result) += count
	if s.result == model.Served {
		f.sample.latencies, f.sample.worst = f.sample.latencies+s.took*model.Time(count), max(f.sample.worst, s.took)
		if f.order.count == 1 && s.schedule == f.schedule {
			w.Tell(model.Major, f.target, "traffic.served", "name", f.target.Name, "took", s.took.String())
		}
		return
	}
	f.failed, f.failedAt, f.failures = f.failed+count, w.Now(), slices.Clone(f.failures)
	weight := model.Major
	for i := range f.failures {
		// A slow flow over many Pods meets the same trouble only now and then.
		known, gap := &f.failures[i], calm+model.Time(s.doors*s.backends/s.ownDoors/s.rate)*model.Second
		if w.Now()-known.To > gap || known.Result != s.result || known.Why.Key != s.why.Key {
			continue
		}
		if weight = model.Minor; known.Why.Values["pod"] == s.why.Values["pod"] || len(f.failures) == mostFailures {
			known.To, known.Count = w.Now(), known.Count+count
			return
		}
	}
	failure := model.Failure{From: w.Now(), To: w.Now(), Count: count, Result: s.result, Status: s.status, Why: s.why, Cause: s.cause.ForReport(), Path: s.path}
	f.failures = append(f.failures[max(len(f.failures)+1-mostFailures, 0):], failure)
	if !w.WouldTell(weight) {
		return
	}
	values := []string{"result", string(s.result)}
	for _, name := range slices.Sorted(maps.Keys(s.why.Values)) {
		values = append(values, name, s.why.Values[name])
	}
	w.Tell(weight, f.target, s.why.Key, values...)
	if s.pod.Name != "" {
		w.Saw(s.pod)
	}
	w.Blame(f.cause)
	w.Blame(s.cause)
}

// tellRecovery says when requests have stopped failing.
func (f *flow) tellRecovery(w *sim.World) {
	if f.failed == 0 || !f.sending() || w.Now()-f.failedAt < calm || f.latency == 0 {
		return
	}
	if !slices.ContainsFunc(f.streams, func(s stream) bool { return s.result != model.Served }) {
		w.Tell(model.Major, f.target, "traffic.recovered", "name", f.target.Name, "count", sim.Number(f.failed))
		w.Blame(f.mended)
		f.failed, f.mended = 0, sim.Cause{}
	}
}

// finish closes the books of a flow whose last request has ended.
func (f *flow) finish(w *sim.World) {
	f.closeSample(w, w.Now())
	f.failed = 0
	w.Cancel(f.work(finishing))
}

// credits holds, by a flow's key, a space and a Pod's, the results of the streams that are done.
var credits = sim.NewTable[model.FlowPod]()

func creditKey(target, pod model.Ref) string { return target.String() + " " + api.KeyOf(pod) }

func (f *flow) credit(w *sim.World, s *stream) {
	if api.Pods.Get(w, api.KeyOf(s.pod)) != nil {
		key := creditKey(f.target, s.pod)
		credits.Set(w, key, credited(credits.At(w, key), s, s.upTo(s.end)))
	}
}

func credited(pod model.FlowPod, s *stream, count int) model.FlowPod {
	if pod.Pod = s.pod; s.result == model.Served {
		pod.Served += count
	} else {
		pod.Failed += count
	}
	return pod
}

// forgetCredits drops the results of a Pod that is gone.
func forgetCredits(w *sim.World, change model.Change) {
	if change.After == nil {
		for _, f := range flows.Values(w, "") {
			credits.Delete(w, creditKey(f.target, change.Ref))
		}
	}
}

// Flows reports on all traffic.
func Flows(w *sim.World) (all []model.Flow) {
	for _, f := range flows.Scan(w, "") {
		report := model.Flow{Target: f.target, Traffic: f.Traffic, Sending: f.sending(), Ended: f.ended, Latency: f.latency, Failures: f.failures}
		pods := map[string]model.FlowPod{}
		for _, pod := range credits.Scan(w, f.target.String()+" ") {
			pods[api.KeyOf(pod.Pod)] = pod
		}
		for i := range f.streams {
			s := &f.streams[i]
			pod := credited(pods[api.KeyOf(s.pod)], s, s.endedBy(f.counted))
			if s.end == endless {
				pod.Share, pod.Failing = pod.Share+int(s.share(whole)), pod.Failing || s.result != model.Served
			}
			pod.InFlight += s.inFlight(f.counted)
			pods[api.KeyOf(s.pod)], report.InFlight = pod, report.InFlight+s.inFlight(f.counted)
		}
		for _, key := range slices.Sorted(maps.Keys(pods)) {
			if key != "" {
				report.Pods = append(report.Pods, pods[key])
			}
		}
		all = append(all, report)
	}
	return all
}
