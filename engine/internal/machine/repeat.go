package machine

import "github.com/kubestep/kubestep/engine/internal/sim"

// Repeat stands for a request that was answered well and at once, and left no trace but a line in a log.
// Until the world is stirred, making it again comes to the same. Most probes are of this kind.
type Repeat struct {
	stirred       int
	journal, line string
}

func (a *Answer) offerRepeat(w *sim.World, from Client, server Container, line string) {
	if from.Repeats && a.Status == StatusOK && a.Took == 0 {
		a.Repeat = &Repeat{w.Stirred(), server.journal, line}
	}
}

// Again makes the request once more, unless it might now fare differently, and reports whether it has. r may be nil.
func (r *Repeat) Again(w *sim.World) bool {
	return r != nil && r.stirred == w.Stirred() && (r.line == "" || addLine(w, r.journal, r.line))
}
