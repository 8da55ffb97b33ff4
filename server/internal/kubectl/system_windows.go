package kubectl

import (
	"os"
	"syscall"
	"time"
)

func ownProgram() (string, error) { return os.Executable() }

// detached keeps a child from the server's console.
func detached() *syscall.SysProcAttr {
	const detachedProcess = 0x8
	return &syscall.SysProcAttr{CreationFlags: detachedProcess}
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
