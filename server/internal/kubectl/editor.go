package kubectl

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// runEditor is what kubectl edit starts as its editor: it names the file to its parent, and waits to be told that it is saved.
func runEditor(path string) {
	fmt.Println(filepath.Base(path))
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		os.Exit(exitBroken)
	}
	os.Exit(0)
}

// inOneWord is a name to start a program by. kubectl would take a path with spaces for several words.
func inOneWord(program string) (string, error) {
	folder, name := filepath.Split(program)
	switch {
	case !strings.Contains(program, " "):
		return program, nil
	case !strings.Contains(name, " "):
		return name, os.Setenv("PATH", folder)
	}
	// A browser names a second download so. Windows allows few users a symbolic link, and a hard one only on one disk.
	const link = "./editor.exe"
	if os.Symlink(program, link) == nil || os.Link(program, link) == nil {
		return link, nil
	}
	return "", fmt.Errorf("editing needs the server's program, %q, to have a name without spaces", name)
}

// provideEditor makes the page the command's editor, so that all else about editing is kubectl's own.
func (c *child) provideEditor(command *cobra.Command) error {
	// The page's lines end alike wherever the server runs.
	_ = command.Flags().Set("windows-line-endings", "false") // every command that edits has the flag
	program, err := ownProgram()
	if err == nil {
		program, err = inOneWord(program)
	}
	names, editorOut, noOut := os.Pipe()
	editorIn, saved, noIn := os.Pipe()
	if err := errors.Join(err, noOut, noIn, os.Setenv("KUBE_EDITOR", program), os.Setenv(roleVariable, editorRole)); err != nil {
		return err
	}
	os.Stdin, os.Stdout = editorIn, editorOut
	go func() {
		for lines := bufio.NewScanner(names); lines.Scan(); {
			text, err := os.ReadFile(lines.Text())
			var edited string
			c.output.flush()
			c.call(editPath, string(text), &edited)
			if errors.Join(err, os.WriteFile(lines.Text(), []byte(edited), 0o600)) != nil {
				c.abort(exitBroken)
			}
			_, _ = saved.WriteString("\n") // an editor that has gone fails the command
		}
	}()
	return nil
}

// refusedEdits are the copies that kubectl has kept of edits that it could not save.
func refusedEdits() map[string]string {
	files := map[string]string{}
	if os.Getenv(roleVariable) != editorRole {
		return files
	}
	names, _ := filepath.Glob("kubectl-edit-*") // the pattern is well formed
	for _, name := range names {
		if text, err := os.ReadFile(name); err == nil {
			files[name] = string(text)
		}
	}
	return files
}
