package machine

import "github.com/kubestep/kubestep/engine/internal/sim"

// severed holds the machines that are cut off from the control plane, and everyone while the API server is stopped.
var severed = sim.NewTable[struct{}]()

// everyone is no machine's name.
const everyone = ""

// HearsAPI reports whether anything on a machine could reach the API server now.
func HearsAPI(w *sim.World, host string) bool {
	return hosts.At(w, host).Powered && !IsCutOff(w, host) && !APIStopped(w)
}

// IsCutOff reports whether a machine's link to the control plane is cut. Its links to other machines are not.
func IsCutOff(w *sim.World, host string) bool { return host != everyone && severed.Has(w, host) }

// APIStopped reports whether the API server's process is stopped.
func APIStopped(w *sim.World) bool { return severed.Has(w, everyone) }

// SetCutOff cuts or mends a machine's link to the control plane.
func SetCutOff(w *sim.World, host string, cut bool) {
	if cut {
		severed.Set(w, host, struct{}{})
	} else {
		severed.Delete(w, host)
	}
}

// SetAPIStopped stops or starts the API server's process.
func SetAPIStopped(w *sim.World, stopped bool) { SetCutOff(w, everyone, stopped) }
