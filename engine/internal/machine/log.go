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
	longestLine  = 4096
)

// journal is the log of one run. Its full pages are shared between copies, so that adding a line copies little.
type journal struct {
	pages  [][]model.LogLine
	latest []model.LogLine
	count  int
	// unended is the start of a line whose newline has not come.
	unended string
}

var journals = sim.NewTable[journal]()

func (c Container) journalKey(run Run) string { return c.key() + "/" + run.ID }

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

func (j *journal) add(at model.Time, text string) {
	j.count++
	if j.latest = append(j.latest, model.LogLine{Number: j.count, At: at, Text: text}); len(j.latest) == linesPerPage {
		j.pages, j.latest = append(slices.Clip(j.pages[max(len(j.pages)+1-pagesPerLog, 0):]), j.latest), nil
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
