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

// journal is the log of one run. Its full pages are shared between copies, so that adding a line copies little.
type journal struct {
	pages  [][]model.LogLine
	latest []model.LogLine
	// count is of all lines, and size of the bytes in those that are kept.
	count, size int
	// unended is the start of a line whose newline has not come.
	unended string
}

var journals = sim.NewTable[journal]()

func (c Container) journalKey(run Run) string { return c.id + "/" + run.ID }

// log adds to the log of the present run.
func (c Container) log(w *sim.World, text string) {
	key := c.journalKey(c.Run)
	j := journals.At(w, key)
	j.latest, text, j.unended = slices.Clip(j.latest), j.unended+text, ""
	for line := range strings.Lines(text) {
		content, ended := strings.CutSuffix(line, "\n")
		for len(content) > longestLine {
			j.add(w.Now(), content[:longestLine])
			content = content[longestLine:]
		}
		if ended {
			j.add(w.Now(), content)
		} else {
			j.unended = content
		}
	}
	journals.Set(w, key, j)
}

// endLog keeps a last line that has no newline.
func (c Container) endLog(w *sim.World) {
	if journals.At(w, c.journalKey(c.Run)).unended != "" {
		c.log(w, "\n")
	}
}

func (j *journal) add(at model.Time, text string) {
	j.count, j.size = j.count+1, j.size+len(text)
	if j.latest = append(j.latest, model.LogLine{Number: j.count, At: at, Text: strings.Clone(text)}); len(j.latest) < linesPerPage {
		return
	}
	j.pages, j.latest = append(slices.Clip(j.pages), j.latest), nil
	for len(j.pages) > pagesPerLog || j.size > longestLog && len(j.pages) > 1 {
		for _, line := range j.pages[0] {
			j.size -= len(line.Text)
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
	for _, page := range append(slices.Clip(j.pages), j.latest) {
		if len(page) > 0 {
			log.Lines = append(log.Lines, page[min(max(after+1-page[0].Number, 0), len(page)):]...)
		}
	}
	return log
}
