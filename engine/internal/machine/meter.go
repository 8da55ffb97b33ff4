package machine

import (
	"cmp"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// meter adds up CPU time, as a cgroup does. It is written only when the rate changes, so a steady load costs nothing.
type meter struct {
	// rate is in millicores, and total in microseconds of a core up to since.
	rate, total int64
	since       model.Time
}

func (m meter) read(now model.Time) int64 { return m.total + m.rate*int64(now-m.since) }

func (m meter) at(now model.Time, rate int64) meter { return meter{rate, m.read(now), now} }

// Counter is what a kubelet can tell of a running container, or of its whole machine.
type Counter struct {
	Pod       model.Ref
	Container string
	StartedAt model.Time
	// CPU is the microseconds of a core used since the start, and Memory the bytes in use now.
	CPU, Memory int64
}

type containerMeter struct {
	meter
	*setting
	startedAt model.Time
	load      load
	weight    int64
}

var (
	// containerMeters has a row for each running container. It is apart from containers, whose rows are written from stale copies.
	containerMeters = sim.NewTable[containerMeter]()
	hostMeters      = sim.NewTable[meter]()
)

// meterLoad has the meters follow a change in a container's load, which its machine's sum already holds.
func (c Container) meterLoad(w *sim.World, before, now load) {
	m, found := containerMeters.Get(w, c.id)
	if !found {
		m = containerMeter{setting: c.setting, startedAt: c.StartedAt, weight: c.weight()}
	}
	if m.meter, m.load = m.at(w.Now(), now.cpu), now; c.Running {
		containerMeters.Set(w, c.id, m)
	} else {
		containerMeters.Delete(w, c.id)
	}
	total, cores := loads.At(w, c.host).cpu, hosts.At(w, c.host).cores
	if max(total, total-now.cpu+before.cpu) > cores {
		ShareOut(w, c.host)
	} else if now.cpu != before.cpu {
		hostMeters.Set(w, c.host, hostMeters.At(w, c.host).at(w.Now(), total))
	}
}

// ShareOut sets the rates of all meters on a machine. One container's load changes them all while the machine is busy,
// and so does a change in its size.
func ShareOut(w *sim.World, host string) {
	meters, left := containerMeters.Values(w, host+"/"), hosts.At(w, host).cores
	hostMeters.Set(w, host, hostMeters.At(w, host).at(w.Now(), min(loads.At(w, host).cpu, left)))
	slices.SortStableFunc(meters, func(a, b containerMeter) int { return cmp.Compare(a.load.cpu*b.weight, b.load.cpu*a.weight) })
	var weights int64
	for _, m := range meters {
		weights += m.weight
	}
	for _, m := range meters {
		rate := min(m.load.cpu, left*m.weight/weights)
		if left, weights = left-rate, weights-m.weight; rate != m.rate {
			m.meter = m.at(w.Now(), rate)
			containerMeters.Set(w, m.id, m)
		}
	}
}

// Counters reads the meters of a machine and of its running containers. Those of one Pod come together.
func Counters(w *sim.World, host string) (whole Counter, running []Counter) {
	for _, m := range containerMeters.Scan(w, host+"/") {
		running = append(running, Counter{m.launch.Pod, m.launch.Name, m.startedAt, m.read(w.Now()), m.load.memory})
	}
	return Counter{CPU: hostMeters.At(w, host).read(w.Now()), Memory: hosts.At(w, host).inUse(w).Memory}, running
}
