package machine

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

const longestScript = 16 << 10

// compiler turns a shell script into instructions. It stops at the first thing that it does not model.
type compiler struct {
	code       []instruction
	unmodelled string
}

// compileCommand compiles a container's command, or names the first thing in it that is not modelled.
func compileCommand(argv []string) (code []instruction, unmodelled string) {
	var c compiler
	switch shell := path.Base(argv[0]); {
	case !slices.Contains([]string{"sh", "bash", "ash", "dash"}, shell):
		c.tool(argv)
	case len(argv) == 1:
		// A shell with no input ends at once.
	case len(argv) >= 3 && argv[1] == "-c":
		script := argv[2]
		if script == "--" && len(argv) > 3 {
			script = argv[3]
		}
		c.script(script, shell)
	default:
		c.unmodelled = shell + " " + argv[1]
	}
	c.emit(opExit, -1)
	return c.code, c.unmodelled
}

func (c *compiler) emit(op opcode, operand int64) int {
	c.code = append(c.code, instruction{op, operand})
	return len(c.code) - 1
}

// land makes the jump at index go to the next instruction emitted.
func (c *compiler) land(index int) { c.code[index].operand = int64(len(c.code)) }

func (c *compiler) giveUp(what string) {
	if c.unmodelled == "" {
		c.unmodelled = what
	}
}

func (c *compiler) script(text, shell string) {
	if len(text) > longestScript {
		c.giveUp(shell)
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		c.giveUp(shell)
		return
	}
	c.statements(file.Stmts)
}

func (c *compiler) statements(statements []*syntax.Stmt) {
	for _, statement := range statements {
		if statement.Background || statement.Negated {
			c.giveUp("sh")
		}
		c.command(statement.Cmd)
	}
}

func (c *compiler) command(command syntax.Command) {
	switch command := command.(type) {
	case *syntax.CallExpr:
		c.call(command)
	case *syntax.Block:
		c.statements(command.Stmts)
	case *syntax.BinaryCmd:
		skip, modelled := map[syntax.BinCmdOperator]opcode{syntax.AndStmt: opJumpIfFailed, syntax.OrStmt: opJumpIfOK}[command.Op]
		c.statements([]*syntax.Stmt{command.X})
		if !modelled {
			c.giveUp(command.Op.String())
		}
		over := c.emit(skip, 0)
		c.statements([]*syntax.Stmt{command.Y})
		c.land(over)
	case *syntax.WhileClause:
		top, leave := len(c.code), opJumpIfFailed
		if command.Until {
			leave = opJumpIfOK
		}
		c.statements(command.Cond)
		out := c.emit(leave, 0)
		c.statements(command.Do)
		c.emit(opJump, int64(top))
		c.land(out)
		c.emit(opStatus, 0)
	default:
		c.giveUp("sh")
	}
}

func (c *compiler) call(call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		c.emit(opStatus, 0)
		return
	}
	// A word with quotes or expansions has no literal form; tools that need its value then give up.
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		argv[i] = word.Lit()
	}
	c.tool(argv)
}

func (c *compiler) tool(argv []string) {
	switch name, args := path.Base(argv[0]), argv[1:]; {
	case slices.Contains([]string{"true", ":", "echo", "printf", "date", "hostname", "env", "printenv"}, name):
		c.emit(opStatus, 0)
	case name == "false":
		c.emit(opStatus, 1)
	case name == "exit" && len(args) == 0:
		c.emit(opExit, -1)
	case name == "exit":
		code, err := strconv.ParseUint(args[0], 10, 8)
		if err != nil {
			c.giveUp(name)
		}
		c.emit(opExit, int64(code))
	case name == "sleep" && len(args) == 1:
		c.sleep(args[0])
	case name == "tail" && slices.Equal(args, []string{"-f", "/dev/null"}):
		c.emit(opIdle, 0)
	case argv[0] == "":
		c.giveUp("sh")
	default:
		c.giveUp(name)
	}
}

func (c *compiler) sleep(length string) {
	if length == "infinity" {
		c.emit(opIdle, 0)
		return
	}
	if !strings.ContainsAny(length, "smh") {
		length += "s"
	}
	duration, err := time.ParseDuration(length)
	if err != nil || duration < 0 {
		c.giveUp("sleep")
	}
	c.emit(opSleep, duration.Milliseconds())
	c.emit(opStatus, 0)
}
