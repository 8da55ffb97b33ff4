package machine

import (
	"cmp"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	core     = 1000
	mebibyte = 1 << 20
	// leastMemory is what a container takes whose processes ask for none.
	leastMemory = mebibyte / 2
)

// load is the CPU that is asked for within the limits, in millicores, and the memory that is used, in bytes.
type load struct{ cpu, memory int64 }

// loads holds the sum for each machine.
var loads = sim.NewTable[load]()

// store keeps a container, and its machine's load in step with it.
func (c Container) store(w *sim.World) {
	var now load
	if c.Running {
		now = load{cpu: c.withinLimit(c.wantedCPU(w)), memory: c.leaked}
		for _, r := range c.roles {
			now.memory += r.memory
		}
		now.memory = max(now.memory, leastMemory)
		if limit := c.launch.MemoryLimit; limit > 0 && now.memory > limit {
			now.memory, c.overLimit = limit, true
		}
	}
	if before := containers.At(w, c.id).counted; now != before {
		total := loads.At(w, c.host)
		loads.Set(w, c.host, load{total.cpu + now.cpu - before.cpu, total.memory + now.memory - before.memory})
		c.meterLoad(w, before, now)
		if now.memory != before.memory {
			usageChanged(w, c.host)
		}
	}
	c.counted, c.overLimit = now, c.overLimit && c.Running
	containers.Set(w, c.id, c)
	noteEnding(w, c.podKey)
	w.Stir()
}

func (c Container) wantedCPU(w *sim.World) int64 {
	wanted := c.burning + c.demand
	if c.spinning {
		wanted += core
	}
	for _, r := range c.roles {
		if wanted += r.cpu; r.busyUntil > w.Now() {
			wanted += core
		}
	}
	return wanted
}

func (c Container) withinLimit(cpu int64) int64 { return min(cpu, cmp.Or(c.launch.CPULimit, cpu)) }

// weight is a container's claim on a busy machine. Without a request it has the least that the kernel knows.
func (c Container) weight() int64 { return min(max(c.launch.CPURequest, 2), 256*core) }

// share is the CPU that the container gets if it wants so much. A busy machine shares its cores out by requests,
// and what one container leaves of its share goes to the others.
func (c Container) share(w *sim.World, wanted int64) int64 {
	wanted = c.withinLimit(wanted)
	left := hosts.At(w, c.host).cores
	if wanted == 0 || loads.At(w, c.host).cpu-c.counted.cpu+wanted <= left {
		return wanted
	}
	type claim struct{ wanted, weight int64 }
	var others []claim
	weights := c.weight()
	for id, other := range containers.Scan(w, c.host+"/") {
		if id != c.id && other.counted.cpu > 0 {
			others, weights = append(others, claim{other.counted.cpu, other.weight()}), weights+other.weight()
		}
	}
	slices.SortStableFunc(others, func(a, b claim) int { return cmp.Compare(a.wanted*b.weight, b.wanted*a.weight) })
	for _, other := range others {
		if other.wanted > left*other.weight/weights {
			break
		}
		left, weights = left-other.wanted, weights-other.weight
	}
	return min(wanted, max(left*c.weight()/weights, 1))
}

// slowed is how long work takes that would take length on a core of its own.
func (c Container) slowed(w *sim.World, length model.Time) model.Time {
	wanted := max(c.wantedCPU(w), core)
	return model.Time(min(float64(length)*float64(wanted)/float64(c.share(w, wanted)), float64(Never)))
}

// keepGrowing arms the next rise of a container's memory, if it has one coming.
func (c Container) keepGrowing(w *sim.World) {
	grows := c.suffers(w, LeaksMemory) || slices.ContainsFunc(c.roles, func(r role) bool { return r.growth > 0 })
	if grows && w.Armed(c.work(growing)) == nil {
		w.Arm(c.work(growing), w.Now()+model.Second)
	}
}

func (c Container) grow(w *sim.World) {
	c.roles = slices.Clone(c.roles)
	for i := range c.roles {
		c.roles[i].memory += c.roles[i].growth
	}
	if c.suffers(w, LeaksMemory) {
		// A leak reaches a limit in half a minute. It slows down as the machine fills, so that a kubelet has time to notice.
		host := hosts.At(w, c.host)
		pace := max((host.memory-host.inUse(w).Memory)/20, 4*mebibyte)
		c.leaked += min(pace, max(cmp.Or(c.launch.MemoryLimit/30, pace), 1))
	}
	c.store(w)
	c.keepGrowing(w)
}

func (c Container) killForMemory(w *sim.World, key string, values ...string) {
	c.blame(w, LeaksMemory)
	c.tell(w, key, values...)
	finish(w, c.id, killedCode, "OOMKilled")
	Relist(w, c.host, c.podKey)
}

// relieveHost is the kernel's answer to containers that take more memory than their machine has: it kills the largest.
func relieveHost(w *sim.World, name string) {
	for size := hosts.At(w, name).memory; loads.At(w, name).memory > max(size, 0); {
		largest := slices.MaxFunc(containers.Values(w, name+"/"), func(a, b Container) int { return cmp.Compare(a.counted.memory, b.counted.memory) })
		largest.killForMemory(w, "nodeOutOfMemory", "node", name)
	}
}

func byteSize(bytes int64) string { return resource.NewQuantity(bytes, resource.BinarySI).String() }

var cpuForm = regexp.MustCompile(`^\d{1,6}(m|\.\d{1,3})?$`)

// parseCPU reads an amount such as 50m or 1.5, in millicores.
func parseCPU(text string) (int64, bool) {
	if !cpuForm.MatchString(text) {
		return 0, false
	}
	amount := resource.MustParse(text)
	return amount.MilliValue(), true
}
