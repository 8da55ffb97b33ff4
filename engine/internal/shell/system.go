// Package shell runs the processes of one container on the simulated clock: a small POSIX shell and the common tools.
// A process is plain data, and nothing is ever really executed.
//
// What is not modelled is a guess. A guess succeeds, and so does whatever is worked out from its output.
package shell

import (
	"errors"

	"github.com/kubestep/kubestep/engine/model"
)

// Bounds on what a script can make the simulator hold or do.
const (
	longestScript = 64 << 10
	longestText   = 256 << 10
	mostProcesses = 64
	mostFrames    = 100
	mostVariables = 256
	// workPerTurn is counted in instructions, and in bytesPerWork of text.
	workPerTurn  = 5000
	bytesPerWork = 64
)

// Never is longer than any cluster lives, and can still be added to a time.
const Never = 100 * 365 * 24 * model.Hour

// MainJob is the job of process 1. A job is a process that was started from outside, with its descendants.
const MainJob = ""

// System is the container around the processes. Paths are absolute and clean.
type System interface {
	Now() model.Time
	// Choose gives the container's nth random number.
	Choose(n int) uint64
	Stat(path string) (File, error)
	// List names what is in a directory, in order.
	List(path string) []string
	Write(path string, f File, appending bool) error
	Remove(path string) error

	// Emit takes what a job writes to its stdout (1) or stderr (2).
	Emit(job string, fd int, text string)
	// Find says what the container has under a command's name. With the zero Command it is up to the shell.
	Find(name string) Command
	// Assume is told of each guess.
	Assume(job, what string)
	// StandIn is what runs in place of a command that is not modelled and is the container's real job.
	StandIn() *Program
	// Hold says how many bytes of memory a process has taken.
	Hold(pid int, bytes int64)
	// Exited is told of each process that ends.
	Exited(exit Exit)
}

// File is a file or a directory.
type File struct {
	Directory bool
	// Bulk counts bytes before Text that take up room and are not kept.
	Bulk int64
	Text string
}

// Size is the file's length in bytes.
func (f File) Size() int64 { return f.Bulk + int64(len(f.Text)) }

// Command is a program of the image, a tool of the system's, or something that is certainly not there.
type Command struct {
	Program *Program
	Tool    Tool
	Missing bool
}

// Exit is the end of a process.
type Exit struct {
	PID  int
	Job  string
	Code int
	// Leader is set for the first process of its job, and Guessed if the code is a guess.
	Leader, Guessed bool
}

// Errno is an error in the words of the C library.
type Errno string

func (e Errno) Error() string { return string(e) }

// Errors of the file system.
const (
	ErrNotFound     Errno = "No such file or directory"
	ErrReadOnly     Errno = "Read-only file system"
	ErrIsDirectory  Errno = "Is a directory"
	ErrNotDirectory Errno = "Not a directory"
	ErrNoSpace      Errno = "No space left on device"
	ErrBusy         Errno = "Device or resource busy"
)

// ErrUnknown is for a file that the model lacks, and that a real container may well have.
var ErrUnknown = errors.New("not modelled")

// unmodelled is the error of syntax that is valid and has no behaviour here, or of passing a bound.
type unmodelled string

func (u unmodelled) Error() string { return string(u) }
