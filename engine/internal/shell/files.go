package shell

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// stat looks at a file. One that the model lacks makes the tool's outcome a guess, and gives ErrUnknown.
func (c *Call) stat(name string) (File, error) {
	c.turn.Work += 2
	f, err := c.turn.system.Stat(c.process.resolve(name))
	if errors.Is(err, ErrUnknown) {
		c.turn.system.Assume(c.process.job, c.process.resolve(name))
		c.process.guessed = true
	}
	return f, err
}

// report fails the tool for an error that is certain.
func (c *Call) report(err error, format, name string) {
	if err != nil && !errors.Is(err, ErrUnknown) {
		c.Fail(1, format+": %v", name, err)
	}
}

func (c *Call) store(name string, f File, appending bool) error {
	c.turn.Work += 4
	c.turn.changed = true
	return c.turn.system.Write(c.process.resolve(name), f, appending)
}

func cat(c *Call) int {
	_, names, known := c.Options("")
	if !known {
		return c.Unsure()
	}
	text, ended := c.input(names)
	return until(ended, c.Print(text))
}

func tee(c *Call) int {
	options, names, known := c.Options("a")
	if !known || len(names) > 8 {
		return c.Unsure()
	}
	text, ended := c.input(nil)
	if c.Memo.Count++; text != "" || c.Memo.Count == 1 {
		for _, name := range names {
			c.report(c.Save(name, text, options["a"] != "" || c.Memo.Count > 1), "%s", name)
		}
	}
	return until(ended, c.Print(text))
}

func touch(c *Call) int {
	_, names, known := c.Options("a m")
	if !known {
		return c.Unsure()
	}
	for _, name := range names {
		if err := c.store(name, File{}, true); !errors.Is(err, ErrIsDirectory) {
			c.report(err, "%s", name)
		}
	}
	return 0
}

func remove(c *Call) int {
	options, names, known := c.Options("f|force r|R|recursive v")
	if !known {
		return c.Unsure()
	}
	for _, name := range names {
		c.turn.Work += 4
		switch f, err := c.turn.system.Stat(c.process.resolve(name)); {
		case errors.Is(err, ErrNotFound) && options["f"] != "":
		case f.Directory && options["r"] == "":
			c.Fail(1, "'%s' is a directory", name)
		case err != nil && !errors.Is(err, ErrUnknown):
			c.report(err, "can't remove '%s'", name)
		default:
			c.report(c.turn.system.Remove(c.process.resolve(name)), "can't remove '%s'", name)
		}
	}
	return 0
}

func makeDirectory(c *Call) int {
	options, names, known := c.Options("p|parents m= v")
	if !known {
		return c.Unsure()
	}
	for _, name := range names {
		c.report(c.makeDirectory(c.process.resolve(name), options["p"] != ""), "can't create directory '%s'", name)
	}
	return 0
}

func (c *Call) makeDirectory(name string, parents bool) error {
	const longestPath = 1024
	switch f, err := c.turn.system.Stat(name); {
	case len(name) > longestPath:
		return Errno("File name too long")
	case err == nil && f.Directory && parents:
		return nil
	case err == nil:
		return Errno("File exists")
	case parents && name != "/":
		if err := c.makeDirectory(path.Dir(name), true); err != nil {
			return err
		}
	}
	return c.store(name, File{Directory: true}, false)
}

func list(c *Call) int {
	options, names, known := c.Options("l a|A 1 h t r d color")
	if !known {
		return c.Unsure()
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	for _, name := range names {
		f, err := c.stat(name)
		switch c.report(err, "%s", name); {
		case c.turn.Work > 4*workPerTurn:
			return c.Unsure()
		case err != nil:
		case !f.Directory || options["d"] != "":
			c.Print(describe(name, f, options["l"] != ""))
		default:
			if len(names) > 1 {
				c.Print(name + ":\n")
			}
			for _, entry := range c.turn.system.List(c.process.resolve(name)) {
				if inner, _ := c.stat(path.Join(name, entry)); entry[0] != '.' || options["a"] != "" { // List has just named it
					c.Print(describe(entry, inner, options["l"] != ""))
				}
			}
		}
	}
	return 0
}

func describe(name string, f File, long bool) string {
	mode, size := "-rw-r--r--", f.Size()
	if f.Directory {
		mode, size = "drwxr-xr-x", 4096
	}
	if long {
		return fmt.Sprintf("%s    1 root     root     %9d %s\n", mode, size, name)
	}
	return name + "\n"
}

// copyFiles is cp and mv.
func copyFiles(c *Call) int {
	options, names, known := c.Options("r|R|a f p v L")
	if !known || len(names) < 2 {
		return c.Unsure()
	}
	destination := c.process.resolve(names[len(names)-1])
	into, _ := c.turn.system.Stat(destination) // it need not exist
	for _, name := range names[:len(names)-1] {
		from, to := c.process.resolve(name), destination
		if into.Directory && path.Base(name) != "." {
			to = path.Join(to, path.Base(from))
		}
		switch f, err := c.stat(name); {
		case err != nil:
			c.report(err, "can't stat '%s'", name)
		case f.Directory && c.Name == "cp" && options["r"] == "":
			c.Fail(1, "omitting directory '%s'", name)
		case from == "/" || strings.HasPrefix(to+"/", from+"/"):
			c.Fail(1, "can't copy '%s' into itself", name)
		default:
			if err = c.copyTree(from, to); err == nil && c.Name == "mv" {
				err = c.turn.system.Remove(from)
			}
			c.report(err, "can't create '%s'", to)
		}
	}
	return 0
}

func (c *Call) copyTree(from, to string) error {
	f, err := c.stat(from)
	switch {
	case c.turn.Work > 4*workPerTurn:
		c.Unsure()
		return ErrUnknown
	case err != nil:
		return err
	case !f.Directory:
		return c.store(to, f, false)
	}
	err = c.makeDirectory(to, true)
	for _, name := range c.turn.system.List(from) {
		if err == nil {
			err = c.copyTree(path.Join(from, name), path.Join(to, name))
		}
	}
	return err
}

// dd is modelled for making a file of a given size, and for taking up memory.
func dd(c *Call) int {
	operands := map[string]string{}
	for _, arg := range c.Args {
		name, value, _ := strings.Cut(arg, "=")
		operands[name] = value
	}
	block, validBlock := ParseSize(cmp.Or(operands["bs"], "512"))
	blocks, validCount := ParseSize(operands["count"])
	if !validBlock || !validCount || !slices.Contains(endlessFiles, operands["if"]) || float64(block)*float64(blocks) > 1<<44 {
		return c.Unsure()
	}
	c.turn.system.Hold(c.PID(), block)
	if operands["of"] == "" {
		// It holds its block for as long as nobody reads.
		if c.Memo.Count++; c.Memo.Count > 1 || c.process.fds[1].kind != piping {
			return c.Unsure()
		}
		c.Print(strings.Repeat("\x00", pipeCapacity+1))
		return Pending
	}
	if operands["of"] != "/dev/null" {
		if err := c.store(operands["of"], File{Bulk: block * blocks}, false); err != nil {
			return c.Fail(1, "can't open '%s': %v", operands["of"], err)
		}
	}
	c.Warn(fmt.Sprintf("%[1]d+0 records in\n%[1]d+0 records out\n", blocks))
	return 0
}

var endlessFiles = []string{"/dev/zero", "/dev/urandom", "/dev/random"}

func allocate(c *Call) int {
	options, names, known := c.Options("l=")
	size, valid := ParseSize(options["l"])
	if !known || !valid || len(names) != 1 {
		return c.Unsure()
	}
	c.report(c.store(names[0], File{Bulk: size}, false), "can't open '%s'", names[0])
	return 0
}
