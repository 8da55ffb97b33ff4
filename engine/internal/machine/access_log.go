package machine

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/model"
)

// timeMark stands for the time in a line of a journal, so that the lines of a probe can share one text. No line could hold it otherwise.
const timeMark = "\n"

func withTime(line string, at model.Time) string {
	if before, after, marked := strings.Cut(line, timeMark); marked {
		return before + at.Stamp().Format("02/Jan/2006:15:04:05 -0700") + after
	}
	return line
}

// logRequest notes a request in the access log, if there is one. Any server complains of a dependency that it cannot reach.
// plain is set if it did no more than add line, if there is one, to the journal.
func (s *system) logRequest(from Client, log, target string, answer Answer) (line string, plain bool) {
	const longestTarget = 200
	if len(target) > longestTarget {
		target = fmt.Sprintf("%.*s", longestTarget, target)
	}
	if answer.Lacks != "" {
		now := s.Now().Stamp().Format(time.TimeOnly)
		s.Emit(shell.MainJob, 1, fmt.Sprintf("%s GET %s: %d, cannot reach %s\n", now, target, answer.Status, answer.Lacks))
	}
	if log == "" {
		return "", answer.Lacks == ""
	}
	line = from.IP + " - - [" + timeMark + `] "GET ` + target + ` HTTP/1.1" ` +
		strconv.Itoa(answer.Status) + " " + strconv.Itoa(len(answer.Body)) + ` "-" "` + from.Agent + `"`
	switch {
	case s.mountOf(log) != nil:
		_ = s.Write(log, shell.File{Text: withTime(line, s.Now()) + "\n"}, true) // a server goes on without its log
	case len(s.jobs) == 0 && strings.Count(line, timeMark) == 1 && len(line) < longestLine && addLine(s.w, s.journal, line):
		return line, answer.Lacks == ""
	default:
		s.Emit(shell.MainJob, 1, withTime(line, s.Now())+"\n")
	}
	return "", false
}
