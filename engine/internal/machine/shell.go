package machine

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	longestScript = 16 << 10
	// assumedTaskTime is how long a task that is not modelled takes.
	assumedTaskTime = 2 * model.Second
)

var sleepUnits = map[string]model.Time{"": model.Second, "s": model.Second, "m": model.Minute, "h": model.Hour, "d": 24 * model.Hour}

// compiler turns a command into instructions. In its methods, last says that nothing follows in the script.
type compiler struct {
	// finishes is set where the container is expected to end by itself.
	finishes bool

	code []instruction
	// assumed names the first thing that is not modelled, and guesses counts them all.
	assumed string
	guesses int
	// endsInGuess is set if the last command is one of them.
	endsInGuess bool
}

func (c *compiler) commandLine(argv []string) {
	switch shell := path.Base(argv[0]); {
	case !slices.Contains([]string{"sh", "bash", "ash", "dash"}, shell):
		c.tool(argv, true)
	case len(argv) == 1:
		// A shell with no input ends at once.
	case len(argv) >= 3 && argv[1] == "-c":
		script := argv[2]
		if script == "--" && len(argv) > 3 {
			script = argv[3]
		}
		c.script(script, shell)
	default:
		c.assume(shell+" "+argv[1], true)
	}
}

func (c *compiler) emit(op opcode, operand int64) int {
	c.code = append(c.code, instruction{op, operand})
	return len(c.code) - 1
}

// land makes the jump at index go to the next instruction emitted.
func (c *compiler) land(index int) { c.code[index].operand = int64(len(c.code)) }

// assume stands in for a command that is not modelled. It succeeds, and opens the ports, as it may be what serves them.
// The last command is the container's real job: a task that takes a moment, or a server.
func (c *compiler) assume(what string, last bool) {
	c.assumed, c.guesses, c.endsInGuess = cmp.Or(c.assumed, what), c.guesses+1, c.endsInGuess || last
	switch {
	case !last:
		c.emit(opListen, 0)
	case c.finishes:
		c.emit(opSleep, int64(assumedTaskTime))
	default:
		c.emit(opSleep, int64(unknownImage.startup))
		c.emit(opListen, 0)
		c.emit(opIdle, 0)
	}
	c.emit(opStatus, 0)
}

func (c *compiler) script(text, shell string) {
	if len(text) <= longestScript {
		if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
			c.statements(file.Stmts, true)
			return
		}
	}
	c.assume(shell, true)
}

func (c *compiler) statements(statements []*syntax.Stmt, last bool) {
	for i, statement := range statements {
		c.statement(statement, last && i == len(statements)-1)
	}
}

func (c *compiler) statement(statement *syntax.Stmt, last bool) {
	if statement.Background || statement.Negated {
		c.assume("sh", last)
		return
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		c.call(command, last)
	case *syntax.Block:
		c.statements(command.Stmts, last)
	case *syntax.BinaryCmd:
		c.binary(command, last)
	case *syntax.WhileClause:
		c.loop(command, last)
	default:
		c.assume("sh", last)
	}
}

func (c *compiler) binary(command *syntax.BinaryCmd, last bool) {
	skip, modelled := map[syntax.BinCmdOperator]opcode{syntax.AndStmt: opJumpIfFailed, syntax.OrStmt: opJumpIfOK}[command.Op]
	if !modelled {
		c.assume(command.Op.String(), last)
		return
	}
	// In "server || exit 1" the server is the last command, as long as it works.
	c.statement(command.X, last && command.Op == syntax.OrStmt)
	over := c.emit(skip, 0)
	c.statement(command.Y, last)
	c.land(over)
}

func (c *compiler) loop(loop *syntax.WhileClause, last bool) {
	top, guesses, leave := len(c.code), c.guesses, opJumpIfFailed
	if loop.Until {
		leave = opJumpIfOK
	}
	// A guess at the condition could keep the loop going for ever, so then the whole loop is the guess.
	if c.statements(loop.Cond, false); c.guesses > guesses {
		c.code = c.code[:top]
		c.assume("sh", last)
		return
	}
	out := c.emit(leave, 0)
	c.statements(loop.Do, false)
	c.emit(opJump, int64(top))
	c.land(out)
	c.emit(opStatus, 0)
}

func (c *compiler) call(call *syntax.CallExpr, last bool) {
	if len(call.Args) == 0 {
		c.emit(opStatus, 0)
		return
	}
	// A word with quotes or expansions has no literal form; tools that need its value are then assumed.
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		argv[i] = word.Lit()
	}
	c.tool(argv, last)
}

func (c *compiler) tool(argv []string, last bool) {
	if argv[0] == "" {
		c.assume("sh", last)
	} else if name := path.Base(argv[0]); !c.knownTool(name, argv[1:]) {
		c.assume(name, last)
	}
}

// knownTool compiles a command, if it is modelled with these arguments.
func (c *compiler) knownTool(name string, args []string) bool {
	switch {
	case slices.Contains([]string{"true", ":", "echo", "printf", "date", "hostname", "env", "printenv"}, name):
		c.emit(opStatus, 0)
	case name == "false":
		c.emit(opStatus, 1)
	case name == "exit" && len(args) == 0:
		c.emit(opExit, -1)
	case name == "exit":
		code, err := strconv.ParseUint(args[0], 10, 8)
		if err != nil {
			return false
		}
		c.emit(opExit, int64(code))
	case name == "sleep" && len(args) == 1:
		return c.sleep(args[0])
	case name == "tail" && slices.Equal(args, []string{"-f", "/dev/null"}):
		c.emit(opIdle, 0)
	default:
		return false
	}
	return true
}

func (c *compiler) sleep(text string) bool {
	digits := strings.TrimRight(text, "smhd")
	number, err := strconv.ParseFloat(digits, 64) // which reads "infinity" too
	unit, known := sleepUnits[text[len(digits):]]
	if valid := err == nil && known && number >= 0; !valid {
		return false
	}
	if length := number * float64(unit); length < float64(Never) {
		c.emit(opSleep, int64(length))
		c.emit(opStatus, 0)
	} else {
		c.emit(opIdle, 0)
	}
	return true
}
