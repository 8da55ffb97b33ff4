package kubectl

import (
	"os"
	"syscall"
	"time"
)

func ownProgram() (string, error) { return os.Executable() }

// detached gives a child a hidden console of its own. With none at all, its editor would open a window.
func detached() *syscall.SysProcAttr {
	const createNoWindow = 0x08000000
	return &syscall.SysProcAttr{CreationFlags: createNoWindow}
}

func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // neither call fails for a process's own handle
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	ticks := func(t syscall.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return 100 * (ticks(kernel) + ticks(user))
}

func residentMemory(int) uint64 { return 0 }
