package machine

import (
	"slices"
	"strings"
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

// programFor decides what a container does. What is not modelled is assumed to work, and marked.
func programFor(launch Launch) *program {
	profile, c := launch.Image.profile, compiler{finishes: launch.Finishes}
	argv := slices.Concat(launch.Command, launch.Args)
	options, runsServer := profile.serverOptions(launch.Command, argv)
	switch {
	// Unless the image is known, args alone may be meant for an entry point of its own.
	case profile == unknownImage && len(launch.Command) == 0:
		c.assume(launch.Image.Repository, true)
	case !runsServer && len(argv) == 0:
		// The image's own command is a shell.
	case !runsServer:
		c.commandLine(argv)
	case len(options) > 0 && !slices.Equal(options, profile.options):
		c.finishes = launch.Finishes && len(launch.Ports) == 0
		c.assume(profile.binary+" "+strings.Join(options, " "), true)
	case slices.ContainsFunc(launch.Mounts, func(m Mount) bool { return !strings.HasPrefix(m.Path, "/var/run/secrets/") }):
		c.finishes = false
		c.assume(launch.Image.Repository, true)
	default:
		return serverProgram(profile)
	}
	return c.program(slices.Concat(launch.Ports, profile.ports))
}

// program ends the code. ports are those that a command which is not modelled is assumed to serve.
func (c *compiler) program(ports []int32) *program {
	c.emit(opExit, -1)
	compiled := &program{code: c.code, memory: mebibyte / 2, assumed: c.assumed}
	if c.assumed != "" {
		compiled.ports = ports
	}
	if c.endsInGuess {
		compiled.cpu, compiled.memory = unknownImage.cpu, unknownImage.memory
		compiled.shutDownAtTerm(unknownImage)
	}
	return compiled
}

func serverProgram(profile *profile) *program {
	server := &program{
		code:  []instruction{{opSleep, int64(profile.startup)}, {op: opListen}, {op: opIdle}},
		ports: profile.ports, paths: profile.paths, cpu: profile.cpu, memory: profile.memory,
	}
	server.shutDownAtTerm(profile)
	return server
}

func (p *program) shutDownAtTerm(profile *profile) {
	p.onTerm = len(p.code)
	p.code = append(p.code, instruction{op: opClose}, instruction{opSleep, int64(profile.shutdown)}, instruction{opExit, 0})
}

// crashingProgram is what a container runs under the crash-loop fault.
var crashingProgram = &program{code: []instruction{{opSleep, 300}, {opExit, 1}}}
