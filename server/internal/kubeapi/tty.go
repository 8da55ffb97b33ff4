package kubeapi

import (
	"regexp"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	ctrlC     = 0x03
	ctrlD     = 0x04
	ctrlU     = 0x15
	backspace = 0x08
	rubout    = 0x7f
)

// cursorKeys are what arrows and the like send. A container's shell has no use for them.
var cursorKeys = regexp.MustCompile(`\x1b(\[[0-9;]*|O)?[@-~]?`)

// lineDiscipline does what a terminal's driver does: it gathers keys into lines, so that one line is one command.
// A nil one passes everything through.
type lineDiscipline struct {
	// raw is set for a client that shows only what it is sent.
	raw     bool
	pending []rune
}

// take returns the input that keys complete, and their echo.
func (d *lineDiscipline) take(keys string) (inputs []model.Input, echo string) {
	if d == nil {
		return []model.Input{{Text: keys}}, ""
	}
	var echoed strings.Builder
	erase := func(count int) {
		count = min(count, len(d.pending))
		d.pending = d.pending[:len(d.pending)-count]
		echoed.WriteString(strings.Repeat("\b \b", count))
	}
	for _, key := range cursorKeys.ReplaceAllString(keys, "") {
		switch {
		case key == '\r', key == '\n':
			inputs, d.pending = append(inputs, model.Input{Text: string(d.pending) + "\n"}), nil
			echoed.WriteString("\r\n")
		case key == ctrlC:
			inputs, d.pending = append(inputs, model.Input{Interrupt: true}), nil
			echoed.WriteString("^C\r\n")
		case key == ctrlD && len(d.pending) == 0:
			inputs = append(inputs, model.Input{End: true})
		case key == ctrlU:
			erase(len(d.pending))
		case key == backspace, key == rubout:
			erase(1)
		case (key >= ' ' || key == '\t') && len(d.pending) < largestInput:
			d.pending = append(d.pending, key)
			echoed.WriteRune(key)
		}
	}
	if !d.raw {
		return inputs, ""
	}
	return inputs, echoed.String()
}

func (d *lineDiscipline) show(text string) string {
	if d == nil || !d.raw {
		return text
	}
	return strings.ReplaceAll(text, "\n", "\r\n")
}
