package kubeapi

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
)

func TestKeysBecomeLines(t *testing.T) {
	line := &lineDiscipline{raw: true}
	inputs, echo := line.take("lx\x7fs\x1b[A")
	assert.Empty(t, inputs)
	assert.Equal(t, "lx\b \bs", echo)
	inputs, _ = line.take(" /\rwrong\x15x\x04\x03\x04")
	assert.Equal(t, []model.Input{{Text: "ls /\n"}, {Interrupt: true}, {End: true}}, inputs)
	assert.Equal(t, "a\r\n", line.show("a\n"))
}
