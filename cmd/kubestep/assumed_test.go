package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunWarnsOnceOfEachGuess(t *testing.T) {
	manifest := pod + "  - {name: b, image: example.com/app}\n  - {name: c, image: busybox, command: [sh, -c, 'migrate up; exit 1']}\n"
	_, warnings, err := kubestep(t, manifest, "run", "-f", "-")
	require.NoError(t, err)
	assert.Equal(t, []string{
		`Warning: pod/p: "example.com/app" is not simulated, and is assumed to work`,
		`Warning: pod/p: "migrate" is not simulated, and is assumed to work`,
	}, strings.Split(strings.TrimSpace(warnings), "\n"))
}
