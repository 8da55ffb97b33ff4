// Package network carries requests to the processes that really run, whatever the API says of them.
package network

import (
	"fmt"
	"net/netip"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Send delivers a kubelet's request to an address. The answer says how long it takes, and it is for the caller to wait
// or give up. Its error is in the words of a Go client.
func Send(w *sim.World, ip string, request machine.Request) machine.Answer {
	answer := machine.Serve(w, machine.Client{IP: machine.ProbeSource(ip), Agent: "kube-probe/1.34"}, ip, request)
	if answer.Err != nil {
		answer.Err = fmt.Errorf("dial tcp %s:%d: connect: %w", ip, request.Port, answer.Err)
	}
	return answer
}

// Cluster is the network as a container sees it.
type Cluster struct{}

var (
	clusterRange = netip.MustParsePrefix("10.0.0.0/8")
	serviceRange = netip.MustParsePrefix("10.96.0.0/12")
)

// outsidePage is what every address outside the cluster answers. None is ever contacted.
const outsidePage = "<html><body>kubestep answers for everything outside the cluster, and has fetched nothing.</body></html>\n"

// Carry delivers a container's request. One to a Service is not routed, and is assumed to be served.
func (Cluster) Carry(w *sim.World, from machine.Client, ip string, request machine.Request) machine.Answer {
	switch address, err := netip.ParseAddr(ip); {
	case err != nil, serviceRange.Contains(address):
		return machine.Answer{Status: machine.StatusOK, Guessed: true}
	case clusterRange.Contains(address):
		return machine.Serve(w, from, ip, request)
	}
	return machine.Answer{Status: machine.StatusOK, Body: outsidePage}
}
