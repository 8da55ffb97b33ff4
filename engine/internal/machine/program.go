package machine

import (
	"path"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// program is what a process runs. It is never changed, so that a process is only a position in it.
type program struct {
	code []instruction
	// onTerm is where the program goes on at SIGTERM. At 0 it has no handler, and as process 1 it ignores the signal.
	onTerm int
	ports  []int32
	paths  []string
	cpu    int64
	memory int64
	// assumed names the image or the command whose behaviour is a guess.
	assumed string
}

type opcode int

const (
	opSleep        opcode = iota // for operand milliseconds
	opIdle                       // until a signal comes
	opListen                     // on the program's ports
	opClose                      // the ports
	opStatus                     // sets the last command's exit status
	opExit                       // with operand, or with the last status if that is negative
	opJump                       // to operand
	opJumpIfOK                   // to operand
	opJumpIfFailed               // to operand
)

type instruction struct {
	op      opcode
	operand int64
}

// Launch is what the runtime is told about a container.
type Launch struct {
	Pod     model.Ref
	Name    string
	Image   Image
	Command []string
	Args    []string
	// Ports are those that the manifest declares or probes.
	Ports []int32
	// Readiness is what the readiness probe asks, for the fault that fails it.
	Readiness Request
	// Finishes is set where the manifest expects the container to end by itself.
	Finishes bool
	// Configured is set where mounted files may change the image's ports and pages.
	Configured bool
}

// programFor decides what a container does. What is not modelled is assumed to work, and marked.
func programFor(launch Launch) *program {
	profile := launch.Image.profile
	argv := slices.Concat(launch.Command, launch.Args)
	// Unless the image is known, args alone may be meant for an entry point of its own.
	replacesCommand := len(launch.Command) > 0 || len(argv) > 0 && profile != unknownImage
	if replacesCommand && path.Base(argv[0]) != profile.binary {
		code, unmodelled := compileCommand(argv)
		if unmodelled == "" {
			return &program{code: code, memory: mebibyte / 2}
		}
		return assumedProgram(launch, unmodelled, launch.Finishes)
	}
	switch {
	case profile.shell:
		return &program{code: []instruction{{opExit, 0}}}
	case profile == unknownImage:
		return assumedProgram(launch, launch.Image.Repository, launch.Finishes)
	case launch.Configured:
		return assumedProgram(launch, launch.Image.Repository, false)
	}
	return serverProgram(profile, profile.ports)
}

func assumedProgram(launch Launch, what string, finishes bool) *program {
	assumed := serverProgram(unknownImage, slices.Concat(launch.Ports, launch.Image.profile.ports))
	assumed.assumed = what
	if finishes {
		assumed.code, assumed.onTerm = []instruction{{opSleep, int64(2 * model.Second)}, {opExit, 0}}, 1
	}
	return assumed
}

func serverProgram(profile *profile, ports []int32) *program {
	return &program{
		code: []instruction{
			{opSleep, int64(profile.startup)}, {op: opListen}, {op: opIdle},
			{op: opClose}, {opSleep, int64(profile.shutdown)}, {opExit, 0},
		},
		onTerm: 3,
		ports:  ports, paths: profile.paths, cpu: profile.cpu, memory: profile.memory,
	}
}

// crashingProgram is what a container runs under the crash-loop fault.
var crashingProgram = &program{code: []instruction{{opSleep, 300}, {opExit, 1}}}
