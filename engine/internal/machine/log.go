package machine

import (
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	linesPerPage = 16
	pagesPerLog  = 64
	longestLine  = 16 << 10
	longestLog   = 128 << 10
)

// journal is the log of one run. Its lines are shared between copies, so that adding one copies little.
type journal struct {
	// pages has the last line of each full page, and latest that of the page that is being filled.
	pages  []*logLine
	latest *logLine
	// count is of all lines, and size of the bytes in those that are kept.
	count, size int
	// unended is the start of a line whose newline has not come.
	unended string
}

type logLine struct {
	at   model.Time
	text string
	// earlier is the line before it on its page.
	earlier *logLine
}

var journals = sim.NewTable[journal]()

func (c Container) journalKey(run Run) string { return c.id + "/" + run.ID }

// log adds to the log of the present run.
func (c *setting) log(w *sim.World, text string) {
	j := journals.At(w, c.journal)
	text, j.unended = j.unended+text, ""
	for line := range strings.Lines(text) {
		content, ended := strings.CutSuffix(line, "\n")
		for len(content) > longestLine {
			j.add(w.Now(), strings.Clone(content[:longestLine]))
			content = content[longestLine:]
		}
		if ended {
			j.add(w.Now(), strings.Clone(content))
		} else {
			j.unended = content
		}
	}
	journals.Set(w, c.journal, j)
}

// addLine adds a whole line as it is, unless another has been begun, and reports whether it has.
func addLine(w *sim.World, key, line string) bool {
	j := journals.At(w, key)
	if j.unended != "" {
		return false
	}
	j.add(w.Now(), line)
	journals.Set(w, key, j)
	return true
}

// endLog keeps a last line that has no newline.
func (c Container) endLog(w *sim.World) {
	if journals.At(w, c.journal).unended != "" {
		c.log(w, "\n")
	}
}

func (j *journal) add(at model.Time, text string) {
	j.count, j.size = j.count+1, j.size+len(text)
	if j.latest = (&logLine{at, text, j.latest}); j.count%linesPerPage != 0 {
		return
	}
	j.pages, j.latest = append(slices.Clip(j.pages), j.latest), nil
	for len(j.pages) > pagesPerLog || j.size > longestLog && len(j.pages) > 1 {
		for line := j.pages[0]; line != nil; line = line.earlier {
			j.size -= len(line.text)
		}
		j.pages = j.pages[1:]
	}
}

// LogOf returns the lines after number after of a container's present or previous run.
func LogOf(w *sim.World, c Container, previous bool, after int) model.Log {
	run := c.Run
	if previous {
		run = c.Previous
	}
	log, j := model.Log{Run: run.ID, Running: c.Running && !previous}, journals.At(w, c.journalKey(run))
	number := j.count
	for _, line := range slices.Backward(append(slices.Clip(j.pages), j.latest)) {
		for ; line != nil && number > after; line, number = line.earlier, number-1 {
			log.Lines = append(log.Lines, model.LogLine{Number: number, At: line.at, Text: withTime(line.text, line.at)})
		}
	}
	slices.Reverse(log.Lines)
	return log
}
