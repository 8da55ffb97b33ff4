package machine

import (
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// HostOf returns the machine that has an address, or whose Pods take theirs from its range.
func HostOf(w *sim.World, ip string) (Host, bool) {
	if holder, found := addresses.Get(w, ip); found {
		name, _, _ := strings.Cut(holder, "/")
		return hosts.Get(w, name)
	}
	first := ip[:strings.LastIndexByte(ip, '.')+1] + "0"
	for _, host := range hosts.Scan(w, "") {
		if host.podIP(0) == first {
			return host, true
		}
	}
	return Host{}, false
}

// PodAt names the Pod that really has an address of its own, and says whether one does.
func PodAt(w *sim.World, ip string) (model.Ref, bool) {
	if holder := addresses.At(w, ip); strings.Contains(holder, "/") {
		for _, c := range containers.Scan(w, holder+"/") {
			return c.launch.Pod, true
		}
	}
	return model.Ref{}, false
}

// Refusal says why nobody takes a connection to an address: as the last word of a message key, with the ports that are open.
func Refusal(w *sim.World, ip string) (why string, open []int32, cause sim.Cause) {
	why = "starting"
	for _, c := range containers.Scan(w, addresses.At(w, ip)+"/") {
		if c.ip != ip {
			continue
		}
		open = append(open, c.ports()...)
		switch {
		case c.terminated && len(c.ports()) == 0:
			return "terminated", nil, c.signalled
		case !c.Running && (c.ExitCode != 0 || len(c.launch.Ports) > 0):
			why, cause = "down", c.Ended
		case why == "starting":
			cause = c.delay(w)
		}
	}
	if slices.Sort(open); len(open) > 0 && why == "starting" {
		return "otherPort", slices.Compact(open), sim.Cause{}
	}
	return why, nil, cause
}

func (c Container) ports() (ports []int32) {
	for _, r := range c.roles {
		ports = append(ports, r.ports...)
	}
	return ports
}
