// Package network carries requests to the processes that really run, whatever the API says of them.
// It holds DNS, kube-proxy, the Ingress proxy and the clients that send traffic.
// It reads the API and the machines, and writes no object.
package network

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Send delivers a kubelet's request to an address. The answer says how long it takes, and it is for the caller to wait
// or give up. Its error is in the words of a Go client.
func Send(w *sim.World, ip string, request machine.Request) machine.Answer {
	answer := machine.Serve(w, machine.Client{IP: machine.ProbeSource(ip), Agent: "kube-probe/1.34", Repeats: true}, ip, request)
	if errors.Is(answer.Err, machine.ErrRefused) {
		// What has a process not listening yet may lie before the last probe.
		if why, _, cause := machine.Refusal(w, ip); why != "terminated" {
			w.Blame(cause)
		}
	}
	if answer.Err != nil {
		answer.Err = fmt.Errorf("dial tcp %s:%d: connect: %w", ip, request.Port, answer.Err)
	}
	return answer
}

// Cluster is the network as a container sees it.
type Cluster struct{}

var clusterRange = netip.MustParsePrefix("10.0.0.0/8")

func within(prefix netip.Prefix, ip string) bool {
	address, err := netip.ParseAddr(ip)
	return err == nil && prefix.Contains(address)
}

const (
	// outsidePage is what every address outside the cluster answers. None is ever contacted.
	outsidePage = "<html><body>kubestep answers for everything outside the cluster, and has fetched nothing.</body></html>\n"
	// kernelPatience is how long Linux tries to connect.
	kernelPatience = 127 * model.Second
	// searchTime is how long a machine asks who has an address before it says that nobody does.
	searchTime = 3 * model.Second
)

// reply is what comes of a request, with what a learner is told if that is a failure.
type reply struct {
	machine.Answer
	// result is set where the answer does not show it.
	result model.Result
	why    model.Reason
}

func because(key string, values ...string) model.Reason {
	why := model.Reason{Key: "request." + key, Values: map[string]string{}}
	for pair := range slices.Chunk(values, 2) {
		why.Values[pair[0]] = pair[1]
	}
	return why
}

func dropped(cause sim.Cause, key string, values ...string) *reply {
	return &reply{Answer: machine.Answer{Err: machine.ErrDropped, Took: kernelPatience, Cause: cause}, why: because(key, values...)}
}

func refused(cause sim.Cause, key string, values ...string) *reply {
	return &reply{Answer: machine.Answer{Err: machine.ErrRefused, Cause: cause}, why: because(key, values...)}
}

// Carry delivers a container's request.
func (Cluster) Carry(w *sim.World, from machine.Client, ip string, request machine.Request) machine.Answer {
	way := steer(w, peerOf(w, from), from.Host, ip, request)
	if way.end != nil {
		return way.end.Answer
	}
	if way.sticky {
		return way.follow(w, from, way.favourite(w, from.IP), request).Answer
	}
	return way.follow(w, from, way.backends[machine.Pick(w, from, len(way.backends))], request).Answer
}

// follow takes a request to one of the backends.
func (f fork) follow(w *sim.World, from machine.Client, to backend, request machine.Request) *reply {
	from.IP, request.Port = f.source.ip, to.port
	answer := deliver(w, f.source, from, to, request)
	if f.ingress != nil {
		answer.proxy()
	}
	return answer
}

func deliver(w *sim.World, source peer, from machine.Client, to backend, request machine.Request) *reply {
	if barred := barrier(w, source, to.ip, to.port); barred != nil {
		return barred
	}
	if !within(clusterRange, to.ip) {
		return &reply{Answer: machine.Answer{Status: machine.StatusOK, Body: outsidePage}}
	}
	host, known := machine.HostOf(w, to.ip)
	if !known {
		return dropped(sim.Cause{}, "nowhere", "address", to.ip)
	} else if !host.Powered {
		return dropped(w.Silence(sim.Heartbeat(host.Name)), "nodeOff", "pod", to.name(), "node", host.Name)
	}
	answer := &reply{Answer: machine.Serve(w, from, to.ip, request)}
	if answer.Err != nil || answer.Status >= 400 || answer.Took >= machine.Never {
		answer.explain(w, to)
	}
	return answer
}

// explain finds out what is wrong with a server that has not answered well.
func (r *reply) explain(w *sim.World, to backend) {
	switch pod := to.name(); {
	case errors.Is(r.Err, machine.ErrNoRoute):
		r.Took, r.Cause, r.why = searchTime, departureOf(w, to.pod), because("gone", "pod", pod)
	case r.Err != nil:
		why, open, cause := machine.Refusal(w, to.ip)
		ports := fmt.Sprint(open)
		r.Cause, r.why = cause, because(why, "pod", pod, "port", sim.Number(to.port), "open", ports[1:len(ports)-1])
	case r.Took >= machine.Never:
		r.why = because("hangs", "pod", pod)
	case r.Lacks != "":
		r.why = because("lacks", "pod", pod, "address", r.Lacks)
	default:
		r.why = because("status", "pod", pod, "status", sim.Number(r.Status))
	}
}
