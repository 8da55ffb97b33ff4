package main

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheVersionIsACommandAndAFlag(t *testing.T) {
	for _, form := range []string{"version", "--version"} {
		out, _, err := kubestep(t, "", form)
		require.NoError(t, err)
		assert.Regexp(t, `^kubestep \S+, simulating Kubernetes v1\.34\.\d+ \(go1.+, \w+/\w+\)\n$`, out)
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range append(newRoot().Commands(), newRoot()) {
		require.NotEmpty(t, command.Example, command.Name())
		for line := range strings.Lines(command.Example) {
			line, _, _ = strings.Cut(line, "#")
			_, args, named := strings.Cut(line, "kubestep")
			require.True(t, named, line)
			found, rest, err := newRoot().Find(strings.Fields(args))
			require.NoError(t, err, line)
			require.NoError(t, found.ParseFlags(rest), line)
			assert.NoError(t, found.ValidateArgs(found.Flags().Args()), line)
		}
	}
}

func TestAMistakeOnTheCommandLineSaysWhatToDo(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = taken.Close() })
	for line, want := range map[string]string{
		"--addr " + taken.Addr().String(): `^port \d+ is taken, .* --addr 127\.0\.0\.1:\d+$`,
		"--addr 8080":                     `must be a host and a port`,
		"--addr 127.0.0.1:70000":          `must be a host and a port`,
		"run --nods 3":                    `unknown flag: --nods; see kubestep run --help`,
		"shedule":                         `(?s)unknown command "shedule".*Did you mean.*schedule`,
	} {
		_, _, err := kubestep(t, "", strings.Fields(line)...)
		require.Error(t, err, line)
		assert.Regexp(t, want, err.Error())
	}
}
