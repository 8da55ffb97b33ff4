package e2e

import "testing"

func TestWorkloadsAreDrawnAndDriven(t *testing.T) {
	l := inScenario(t, "daemonset")
	l.counts(`#controllers [data-tile="ready"]`, 2)
	l.counts(`#controllers [data-tile="barred"]`, 1)
	l.inspect(".workload")
	l.press("Restart")
	l.stepUntil("deletes the old Pod on node-1")
	l.counts(`#controllers [data-tile="leaving"]`, 1)

	l.pick("cronjob")
	l.stepUntil("The policy is Forbid")
	l.stepUntil("was due at 09:10 UTC")
	l.sees("#controllers .tiles", `✓ 09:05\s*09:10`)
}
