package terminal

import (
	"io"
	"strings"
	"testing"
)

// StubKubectl has kubectl print its arguments and its input, and start no process, for the length of a test.
func StubKubectl(t testing.TB) {
	tools["kubectl"] = func(c call) error {
		if _, err := io.Copy(c.out, c.in); err != nil {
			return err
		}
		return c.print(strings.Join(c.args, " ") + "\n")
	}
	t.Cleanup(func() { tools["kubectl"] = runKubectl })
}
