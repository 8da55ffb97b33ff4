package kubelet

import (
	"fmt"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	sandboxTime = 600 * model.Millisecond
	// networkRetry is how soon a Pod is synced again while the runtime has no network.
	networkRetry = 2 * model.Second

	noNetwork = "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady " +
		"message:Network plugin returns error: cni plugin not initialized"
)

// hasNetwork reports whether the runtime can give the Pod a network. Without one the kubelet does nothing for
// the Pod, not even restart a container.
func (p *podWork) hasNetwork() bool {
	const reason = "NetworkNotReady"
	if p.pod.Spec.HostNetwork || !p.runsInto(CNIMissing) {
		if p.networkObstacle.Reason == reason {
			p.networkObstacle = model.Obstacle{}
		}
		return true
	}
	if p.networkObstacle.Reason != reason && !p.sandbox().Up {
		p.tell(model.Major, "networkNotReady")
	}
	p.networkFailed(reason, "network is not ready: "+noNetwork)
	p.w.Arm(p.timer(retryDue), p.w.Now()+networkRetry)
	return false
}

func (p *podWork) networkFailed(reason, message string) {
	p.networkObstacle = model.Obstacle{Reason: reason, Message: message}
	p.podEvents().warn(reason, message)
}

func (p *podWork) createSandbox() {
	switch {
	case p.networkObstacle.Reason != "":
		p.tell(model.Minor, "sandboxRetry")
	case p.sandbox().Attempt > 0:
		p.tell(model.Major, "sandboxAgain")
		p.podEvents().normal("SandboxChanged", "Pod sandbox changed, it will be killed and re-created.")
	case p.pod.Spec.HostNetwork:
		p.tell(model.Major, "sandboxOnHost")
	default:
		p.tell(model.Major, "sandbox")
	}
	p.begin(creatingSandbox, 0, p.w.Now()+sandboxTime, "sandbox")
}

func (p *podWork) sandboxCreated() {
	key, failure := "cniFailed", "failed to set bridge addr: could not add IP address to \"cni0\": permission denied"
	if onHost := p.pod.Spec.HostNetwork; onHost || !p.runsInto(CNIFails) {
		if machine.StartSandbox(p.w, p.host, p.key, onHost) {
			p.networkObstacle, p.again = model.Obstacle{}, true
			p.continueRound(0)
			return
		}
		subnet := strings.TrimSuffix(machine.HostNamed(p.w, p.host).PodCIDR(), "0/24")
		key, failure = "noAddress", fmt.Sprintf("failed to allocate for range 0: no IP addresses available in range set: %[1]s1-%[1]s254", subnet)
	}
	p.tell(newsIf(p.networkObstacle.Reason == ""), key)
	p.networkFailed("FailedCreatePodSandBox", fmt.Sprintf("Failed to create pod sandbox: rpc error: code = Unknown desc = "+
		"failed to setup network for sandbox %q: plugin type=\"bridge\" failed (add): %s", p.w.HexID("sandbox", p.key, sim.Number(p.w.Now())), failure))
	p.failed = true
	p.endRound()
}
