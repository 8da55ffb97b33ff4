// Package metrics is metrics-server. It scrapes each kubelet's counters, and serves the rate between the last two scrapes.
// It reads the machines, and writes readings and no object.
package metrics

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/internal/trend"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// Resolution is the time between two scrapes.
	Resolution = 15 * model.Second
	// firstScrape keeps the scrapes clear of the round times at which scenarios give their commands.
	firstScrape = 12_500 * model.Millisecond
	// youngest is the least age at which a container's start can stand in for an earlier sample.
	youngest = 10 * model.Second
)

var (
	// Actor is metrics-server.
	Actor = sim.Actor{Name: model.MetricsServer, Act: scrape, Start: start, Stop: stop}

	nextScrape = sim.Work{Actor: model.Actor{Name: model.MetricsServer}, Purpose: "scrape"}
	// samples holds the latest scrape of each node that answered it.
	samples = sim.NewTable[sample]()
)

type sample struct {
	at      model.Time
	whole   machine.Counter
	running []machine.Counter
}

// Begin has metrics-server watch the nodes that a cluster begins with, as if it had done so for long.
func Begin(w *sim.World) {
	for name := range api.Nodes.All(w) {
		samples.Set(w, name, sample{at: firstScrape - Resolution})
		api.Readings.Set(w, name, api.NodeReadings{Node: model.Reading{At: firstScrape - Resolution, Window: Resolution}})
	}
	api.SetMetricsReady(w, true)
	w.Arm(nextScrape, firstScrape)
}

func start(w *sim.World) { w.Arm(nextScrape, w.Now()+sim.Hop) }

// stop loses the samples, which were only in memory.
func stop(w *sim.World) {
	for _, name := range samples.Keys(w, "") {
		forget(w, name)
	}
	api.SetMetricsReady(w, false)
	trend.NoteScrape(w, true)
}

func forget(w *sim.World, node string) {
	samples.Delete(w, node)
	api.Readings.Delete(w, node)
}

func scrape(w *sim.World, _ sim.Work) {
	changed := false
	for _, name := range samples.Keys(w, "") {
		if api.Nodes.Get(w, name) == nil || !answers(w, name) {
			forget(w, name)
			changed = true
		}
	}
	for name := range api.Nodes.All(w) {
		if answers(w, name) {
			changed = scrapeNode(w, name) || changed
		}
	}
	trend.NoteScrape(w, changed)
	w.Arm(nextScrape, w.Now()+Resolution)
}

// answers reports whether a node's kubelet can be asked.
func answers(w *sim.World, node string) bool { return machine.Facts(w, node).DialFailure() == "" }

// scrapeNode reports whether the Pods' CPU reads differently from last time.
func scrapeNode(w *sim.World, name string) bool {
	last, known := samples.Get(w, name)
	now := sample{at: w.Now()}
	now.whole, now.running = machine.Counters(w, name)
	samples.Set(w, name, now)

	readings := api.NodeReadings{Pods: podReadings(last, now)}
	if known {
		readings.Node = model.Reading{At: now.at, Window: now.at - last.at, Usage: usage(now.whole, last.whole.CPU, now.at-last.at)}
		api.SetMetricsReady(w, true)
	}
	before := api.Readings.At(w, name).Pods
	api.Readings.Set(w, name, readings)
	return !slices.EqualFunc(before, readings.Pods, func(a, b api.PodReading) bool { return a.Pod == b.Pod && a.NanoCPU == b.NanoCPU })
}

func usage(counter machine.Counter, earlierCPU int64, window model.Time) model.Usage {
	return model.Usage{NanoCPU: (counter.CPU - earlierCPU) * 1_000_000 / int64(window), Memory: counter.Memory}
}

// podReadings leaves out a Pod that has a container with nothing to compare its counter with.
func podReadings(last, now sample) []api.PodReading {
	readings := make([]api.PodReading, 0, len(now.running))
	for rest := now.running; len(rest) > 0; {
		reading, whole := api.PodReading{Pod: rest[0].Pod, Reading: model.Reading{At: now.at}}, true
		for ; len(rest) > 0 && rest[0].Pod == reading.Pod; rest = rest[1:] {
			earlierCPU, since, found := last.baseline(rest[0], now.at)
			if whole = whole && found; whole {
				used := usage(rest[0], earlierCPU, now.at-since)
				reading.Containers = append(reading.Containers, model.ContainerUsage{Name: rest[0].Container, Usage: used})
				reading.NanoCPU, reading.Memory, reading.Window = reading.NanoCPU+used.NanoCPU, reading.Memory+used.Memory, max(reading.Window, now.at-since)
			}
		}
		if whole {
			readings = append(readings, reading)
		}
	}
	return readings
}

// baseline is an earlier value of a container's counter: that of this sample, or the 0 with which it started.
func (s sample) baseline(counter machine.Counter, now model.Time) (cpu int64, since model.Time, found bool) {
	for _, earlier := range s.running {
		if earlier.StartedAt == counter.StartedAt && earlier.Pod == counter.Pod && earlier.Container == counter.Container {
			return earlier.CPU, s.at, true
		}
	}
	age := now - counter.StartedAt
	return 0, counter.StartedAt, youngest <= age && age < Resolution
}
