package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/kubestep/kubestep/server/internal/kubectl"
)

const notFound = 127

// errSilent fails a command that has nothing more to say.
var errSilent = errors.New("failed")

// call is one run of a tool.
type call struct {
	*shell
	streams
	ctx   context.Context
	args  []string
	flags *pflag.FlagSet
}

// elsewhere has the notes for commands whose work is done in another part of the page.
var elsewhere = map[string]string{"journalctl": "onNode", "ssh": "onNode", "systemctl": "onNode", "crictl": "onNode"}

// tools is all that can be run.
var tools map[string]func(call) error

func init() {
	tools = map[string]func(call) error{
		"kubectl": runKubectl, "watch": watch,
		"ls": ls, "cat": cat, "less": cat, "more": cat, "rm": rm, "cp": cp, "mv": mv, "touch": touch, "tee": tee,
		"vi": editFile, "vim": editFile, "nano": editFile,
		"echo": echo, "seq": seq, "grep": grep, "head": head, "tail": tail, "wc": wc, "sort": sortLines, "uniq": uniq, "base64": base64Tool,
		"alias": alias, "unset": unset, "sleep": sleep, "break": leaveLoop,
		"clear": func(c call) error { return c.show(Event{Type: Clear}) },
		"help":  func(c call) error { return c.show(Event{Type: Note, Text: "help"}) },
		"true":  func(call) error { return nil }, ":": func(call) error { return nil }, "false": func(call) error { return errSilent },
	}
}

func (sh *shell) call(ctx context.Context, command *syntax.CallExpr, std streams) error {
	if len(command.Args) == 0 {
		return sh.assign(ctx, command.Assigns, std)
	}
	args, err := sh.fields(ctx, command.Args, std)
	if sh.status = 0; err != nil || len(args) == 0 {
		return err
	}
	args = sh.unalias(args)
	tool, known := tools[args[0]]
	if !known {
		sh.complain(std, args[0], errors.New("command not found"))
		sh.send(Event{Type: Note, Text: cmp.Or(elsewhere[args[0]], "unknown")})
		sh.status = notFound
		return nil
	}
	ctx, done := context.WithCancel(ctx)
	defer done()
	if std.in == nil {
		std.in = &typing{Session: sh.Session, done: ctx}
	}
	c := call{shell: sh, streams: std, ctx: ctx, args: args[1:], flags: pflag.NewFlagSet(args[0], pflag.ContinueOnError)}
	c.flags.SetOutput(std.err)
	if err := tool(c); err != nil && ctx.Err() == nil && !errors.Is(err, pflag.ErrHelp) {
		sh.complain(std, args[0], err)
	}
	return nil
}

func (sh *shell) unalias(args []string) []string {
	if meaning := strings.Fields(sh.aliases[args[0]]); len(meaning) > 0 {
		if meaning[0] == "k" {
			meaning[0] = "kubectl"
		}
		return append(meaning, args[1:]...)
	}
	return args
}

// operands parses the flags that the tool has declared, and returns what is left.
func (c call) operands() ([]string, error) {
	err := c.flags.Parse(c.args)
	return c.flags.Args(), err
}

func (c call) print(text string) error {
	_, err := io.WriteString(c.out, text)
	return errors.Join(err, c.budget.spend(len(text)))
}

func (c call) show(event Event) error {
	c.send(event)
	return c.budget.spend(len(event.Text))
}

var ttyFlag = regexp.MustCompile(`^(-i?ti?|--tty(=true)?)$`)

func runKubectl(c call) error {
	files, err := c.files(c.ctx)
	if err != nil {
		return err
	}
	keys, typed := c.in.(*typing)
	interactive := typed && slices.ContainsFunc(c.args, ttyFlag.MatchString)
	if interactive {
		keys.asked = true
		defer c.setAttached(false)
	}
	api := c.api
	api.Waiting = func(waits bool) {
		if c.ctx.Err() == nil {
			c.send(Event{Type: map[bool]string{true: Waiting, false: Running}[waits]})
		}
	}
	result, err := c.kubectl(c.ctx, kubectl.Job{
		API:      api,
		Attached: func() { c.setAttached(interactive) },
		Args:     c.args, Files: files, Stdin: c.in, Stdout: c.out, Stderr: c.err,
		Waiting: func() { c.send(Event{Type: Waiting}) },
		Edit: func(ctx context.Context, text string) string {
			edited, _ := c.edit(ctx, "kubectl "+strings.Join(c.args, " "), text)
			return edited
		},
	})
	c.status = result.Code
	if result.Namespace != "" {
		err = errors.Join(err, c.SetNamespace(result.Namespace))
	}
	for name, text := range result.Files {
		err = errors.Join(err, c.writeFile(c.ctx, name, text, false))
	}
	return err
}

func (s *Session) kubectl(ctx context.Context, job kubectl.Job) (kubectl.Result, error) {
	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
	default:
		return kubectl.Result{}, fmt.Errorf("one terminal runs %d at once at most", mostAtOnce)
	}
	job.Namespace = s.Namespace()
	return s.runner.Run(ctx, job)
}
