package terminal

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

const shortestWatchPeriod = 500 * time.Millisecond

func alias(c call) error {
	var listing strings.Builder
	if len(c.args) == 0 {
		c.args = slices.Sorted(maps.Keys(c.aliases))
	}
	for _, arg := range c.args {
		name, meaning, defines := strings.Cut(arg, "=")
		if !defines {
			fmt.Fprintf(&listing, "alias %s='%s'\n", name, c.aliases[name])
			continue
		}
		if strings.ContainsAny(meaning, "|;&<>'\"$") {
			return fmt.Errorf("%s: here an alias can stand only for plain words", name)
		}
		c.aliases[name] = meaning
		if err := fit(c.aliases, name); err != nil {
			return err
		}
	}
	return c.print(listing.String())
}

func unset(c call) error {
	if len(c.args) == 0 {
		return errNoOperand
	}
	for _, name := range c.args {
		delete(c.variables, name)
	}
	return nil
}

func leaveLoop(c call) error {
	if len(c.args) > 0 {
		return errors.New("it leaves one loop only")
	}
	c.breaking = true
	return nil
}

// sleep waits in real time, as it does beside a real cluster.
func sleep(c call) error {
	if len(c.args) != 1 {
		return errNoOperand
	}
	text := c.args[0]
	if !strings.ContainsAny(text, "smh") {
		text += "s"
	}
	length, err := time.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("invalid time interval '%s'", c.args[0])
	}
	c.pause(length)
	return nil
}

func (c call) pause(length time.Duration) {
	select {
	case <-time.After(length):
	case <-c.ctx.Done():
	}
}

// watch runs a command again and again, and shows only its latest output.
func watch(c call) error {
	seconds := c.flags.Float64P("interval", "n", 2, "seconds between runs")
	c.flags.BoolP("differences", "d", false, "changes nothing here")
	c.flags.SetInterspersed(false)
	words, err := c.operands()
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return errNoOperand
	}
	line := strings.Join(words, " ")
	script, err := parse(line)
	if err != nil {
		return err
	}
	if _, onScreen := c.out.(*screen); !onScreen {
		return errors.New("it draws on the screen, so its output cannot go elsewhere; to filter it, quote the whole command")
	}
	c.send(Event{Type: Waiting})
	period := max(time.Duration(min(*seconds, longestCommand.Seconds())*float64(time.Second)), shortestWatchPeriod)
	for ; c.ctx.Err() == nil; c.pause(period) {
		if err := c.redraw(fmt.Sprintf("Every %.1fs: %s\n\n", period.Seconds(), line), script); err != nil {
			return err
		}
	}
	return nil
}

func (c call) redraw(title string, script *syntax.File) error {
	printed := &capture{budget: c.budget}
	if c.subshell().runAll(c.ctx, script.Stmts, streams{strings.NewReader(""), printed, printed}); c.ctx.Err() != nil {
		return nil
	}
	return c.show(Event{Type: Redraw, Text: title + printed.text.String()})
}
