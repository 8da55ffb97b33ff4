package terminal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/server/internal/lab"
)

var errNoOperand = errors.New("missing operand")

// eachInput visits the named files, or the standard input if there are none.
func (c call) eachInput(names []string, visit func(name string, in io.Reader) error) error {
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		in := c.in
		if name != "-" {
			text, err := c.readFile(c.ctx, name)
			if err != nil {
				return err
			}
			in = strings.NewReader(text)
		}
		if err := visit(name, in); err != nil {
			return err
		}
	}
	return nil
}

// readAll joins the inputs, for a tool that needs all of them before it can say anything.
func (c call) readAll(names []string) (string, error) {
	all := &capture{budget: c.budget}
	err := c.eachInput(names, func(_ string, in io.Reader) error {
		_, err := io.Copy(all, in)
		return err
	})
	return all.text.String(), err
}

// eachLine visits lines as they come, without their ends, until visit returns false.
// What visit writes is sent on whenever the input pauses, so that a watch can be filtered.
func (c call) eachLine(in io.Reader, visit func(line string, out io.Writer) bool) error {
	out := bufio.NewWriter(c.out)
	lines := bufio.NewScanner(flushFirst{in, out})
	lines.Buffer(nil, longestText)
	for lines.Scan() && c.ctx.Err() == nil && visit(lines.Text(), out) {
		continue
	}
	return errors.Join(lines.Err(), out.Flush())
}

type flushFirst struct {
	in  io.Reader
	out *bufio.Writer
}

func (f flushFirst) Read(b []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(b)
}

func cat(c call) error {
	names, err := c.operands()
	if err != nil {
		return err
	}
	return c.eachInput(names, func(_ string, in io.Reader) error {
		_, err := io.Copy(c.out, in)
		return err
	})
}

func ls(c call) error {
	long := c.flags.BoolP("long", "l", false, "show sizes")
	for short, name := range map[string]string{"a": "all", "h": "human-readable", "1": "one"} {
		c.flags.BoolP(name, short, false, "changes nothing here")
	}
	names, err := c.operands()
	files, unread := c.files(c.ctx)
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	if len(names) == 0 || plainName(names[0]) == "." || plainName(names[0]) == "" {
		names = slices.Sorted(maps.Keys(files))
	}
	var listing strings.Builder
	for _, name := range names {
		if text, exists := files[plainName(name)]; !exists {
			err = noSuchFile(name)
		} else if *long {
			fmt.Fprintf(&listing, "%8d %s\n", len(text), name)
		} else {
			listing.WriteString(name + "\n")
		}
	}
	return errors.Join(c.print(listing.String()), err)
}

func rm(c call) error {
	force := c.flags.BoolP("force", "f", false, "ignore missing files")
	c.flags.BoolP("recursive", "r", false, "changes nothing here")
	names, err := c.operands()
	if err == nil && len(names) == 0 {
		err = errNoOperand
	}
	if err != nil {
		return err
	}
	return c.changeFiles(c.ctx, func(l *lab.Lab) (err error) {
		for _, name := range names {
			if _, exists := l.Files()[plainName(name)]; exists {
				err = errors.Join(err, l.RemoveFile(plainName(name)))
			} else if !*force && err == nil {
				err = noSuchFile(name)
			}
		}
		return err
	})
}

func cp(c call) error {
	if len(c.args) != 2 {
		return errors.New("name one file, and its new name")
	}
	text, err := c.readFile(c.ctx, c.args[0])
	if err != nil {
		return err
	}
	return c.writeFile(c.ctx, c.args[1], text, false)
}

func mv(c call) error {
	if err := cp(c); err != nil || plainName(c.args[0]) == plainName(c.args[1]) {
		return err
	}
	return c.changeFiles(c.ctx, func(l *lab.Lab) error { return l.RemoveFile(plainName(c.args[0])) })
}

func (c call) writeEach(names []string, text string, appending bool) error {
	for _, name := range names {
		if err := c.writeFile(c.ctx, name, text, appending); err != nil {
			return err
		}
	}
	return nil
}

func touch(c call) error {
	if len(c.args) == 0 {
		return errNoOperand
	}
	return c.writeEach(c.args, "", true)
}

func tee(c call) error {
	appending := c.flags.BoolP("append", "a", false, "add to the files")
	names, err := c.operands()
	if err != nil {
		return err
	}
	kept := &capture{budget: c.budget}
	_, err = io.Copy(io.MultiWriter(kept, c.out), c.in)
	return errors.Join(err, c.writeEach(names, kept.text.String(), *appending))
}

// editFile opens the page's editor, under the names that people's fingers know.
func editFile(c call) error {
	if len(c.args) != 1 {
		return errors.New("name one file to edit")
	}
	// A bad name is refused before anything has been typed.
	if err := c.writeFile(c.ctx, c.args[0], "", true); err != nil {
		return err
	}
	text, err := c.readFile(c.ctx, c.args[0])
	if err != nil {
		return err
	}
	if edited, saved := c.edit(c.ctx, c.args[0], text); saved {
		return c.writeFile(c.ctx, c.args[0], edited, false)
	}
	return nil
}
