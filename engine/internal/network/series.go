package network

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	samplesPerPage = 16
	// mostPages bounds a flow's series. Beyond that its older half becomes coarser.
	mostPages = 128
)

// sample is what has ended in a span of time.
type sample struct {
	from, to model.Time
	model.Tally
	// latencies is the sum for those that were served.
	latencies, worst model.Time
}

// series is a flow's samples. Its full pages are shared between copies, so that adding one copies little.
type series struct {
	pages  [][]sample
	latest []sample
}

var allSeries = sim.NewTable[series]()

func (s sample) plus(next sample) sample {
	s.to, s.latencies, s.worst = next.to, s.latencies+next.latencies, max(s.worst, next.worst)
	s.Served, s.ClientError, s.ServerError, s.Refused = s.Served+next.Served, s.ClientError+next.ClientError, s.ServerError+next.ServerError, s.Refused+next.Refused
	s.Reset, s.TimedOut, s.NoEndpoints, s.UnknownName = s.Reset+next.Reset, s.TimedOut+next.TimedOut, s.NoEndpoints+next.NoEndpoints, s.UnknownName+next.UnknownName
	return s
}

func (s sample) mean() model.Time { return s.latencies / model.Time(max(s.Served, 1)) }

// continues reports whether next is more of the same: all served, at the same rate and latency.
func (s sample) continues(next sample) bool {
	return s.to == next.from && s.Failed()+next.Failed() == 0 && s.worst == next.worst && s.mean() == next.mean() &&
		s.Served*int(next.to-next.from) == next.Served*int(s.to-s.from)
}

// closeSample ends the second that now lies in.
func (f *flow) closeSample(w *sim.World, now model.Time) {
	done, key := f.sample, f.target.String()
	done.to = (now + model.Second - 1) / model.Second * model.Second
	done.from, f.sample = done.to-model.Second, sample{}
	if done.Served > 0 || done.Failed() > 0 {
		f.latency = done.mean()
	}
	all := allSeries.At(w, key)
	if last := len(all.latest) - 1; last >= 0 && (all.latest[last].to == done.to || all.latest[last].continues(done)) {
		all.latest = append(slices.Clip(all.latest[:last]), all.latest[last].plus(done))
	} else {
		all = all.with(done)
	}
	allSeries.Set(w, key, all)
}

func (s series) with(next sample) series {
	if len(s.latest) == samplesPerPage {
		s.pages, s.latest = append(slices.Clip(s.pages), s.latest), nil
	}
	if s.latest = append(slices.Clip(s.latest), next); len(s.pages) < mostPages {
		return s
	}
	var coarse []sample
	for pair := range slices.Chunk(slices.Concat(s.pages[:mostPages/2]...), 2) {
		coarse = append(coarse, pair[0].plus(pair[1]))
	}
	s.pages = append(slices.Collect(slices.Chunk(coarse, samplesPerPage)), s.pages[mostPages/2:]...)
	return s
}

// Series lists what the traffic to a target has come to since a time, second by second. Seconds that are alike, or long past, come as one.
func Series(w *sim.World, target model.Ref, since model.Time) (samples []model.FlowSample) {
	all := allSeries.At(w, target.String())
	for _, page := range append(slices.Clip(all.pages), all.latest) {
		for _, s := range page {
			if s.to > since {
				samples = append(samples, model.FlowSample{From: s.from, To: s.to, Tally: s.Tally, MeanLatency: s.mean(), WorstLatency: s.worst})
			}
		}
	}
	return samples
}
