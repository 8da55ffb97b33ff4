package machine

import (
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// role is what one process uses and serves.
type role struct {
	pid int
	// cpu is in millicores, memory in bytes, and growth in bytes a second.
	cpu, memory, growth int64
	ports               []int32
	// guessed is set if the ports are only those that the manifest names.
	guessed bool
	site    site
	// busyUntil is when the CPU work of its requests is done, and answeredBy when the last of them is answered.
	busyUntil, answeredBy model.Time
}

const (
	// unknownProcess has the role of whatever a command that is not modelled has left running.
	unknownProcess = 0
	highestPort    = 65535
)

func (c Container) roleOf(pid int) int {
	return slices.IndexFunc(c.roles, func(r role) bool { return r.pid == pid })
}

func (s *system) changeRole(pid int, change func(*role)) {
	update(s.w, s.id, func(c *Container) {
		if c.roles = slices.Clone(c.roles); c.roleOf(pid) < 0 {
			c.roles = append(c.roles, role{pid: pid})
		}
		change(&c.roles[c.roleOf(pid)])
	})
}

// buffer counts the writes that an app has taken and not yet put on disk.
type buffer struct {
	perSecond int
	since     model.Time
	single    int
}

func (b buffer) count(now model.Time) int {
	return b.single + int(model.Time(b.perSecond)*(now-b.since)/model.Second)
}
