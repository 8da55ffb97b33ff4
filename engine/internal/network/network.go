// Package network carries requests to the processes that really run, whatever the API says of them.
package network

import (
	"fmt"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Send delivers a request to an address. The answer says how long it takes, and it is for the caller to wait or give up.
// Its error is in the words of a Go client.
func Send(w *sim.World, ip string, request machine.Request) machine.Answer {
	answer := machine.Serve(w, ip, request)
	if answer.Err != nil {
		answer.Err = fmt.Errorf("dial tcp %s:%d: connect: %w", ip, request.Port, answer.Err)
	}
	return answer
}
