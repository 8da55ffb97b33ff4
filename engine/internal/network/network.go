// Package network carries requests to the processes that really run, whatever the API says of them.
package network

import (
	"fmt"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Send delivers a request to an address and returns the HTTP status, or the error that a Go client would give.
func Send(w *sim.World, ip string, request machine.Request) (int, error) {
	pod, reachable := machine.PodAt(w, ip)
	if !reachable {
		return 0, fmt.Errorf("dial tcp %s:%d: connect: no route to host", ip, request.Port)
	}
	status, connected := machine.Serve(w, pod, request)
	if !connected {
		return 0, fmt.Errorf("dial tcp %s:%d: connect: connection refused", ip, request.Port)
	}
	return status, nil
}
