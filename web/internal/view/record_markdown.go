package view

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/kubestep/kubestep/web/internal/words"
)

var (
	// markdownMarks would end a cell, or begin emphasis, code, HTML, a link, mathematics or a mention.
	markdownMarks = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`,
		"#", `\#`, "$", `\$`, "@", `\@`, "://", `\://`, "www.", `www\.`,
	)
	plainCode = regexp.MustCompile(`^[\w./:=…-]+$`)
)

// markdownText keeps a text as text, and on one line.
func markdownText(text string) string {
	return markdownMarks.Replace(strings.Map(func(letter rune) rune {
		if unicode.IsControl(letter) || unicode.In(letter, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return letter
	}, text))
}

// markdownSentence sets plain names as code. It drops emphasis, whose marks do not work beside Chinese punctuation.
func markdownSentence(sentence words.Sentence) string {
	var text strings.Builder
	for _, piece := range sentence {
		if piece.Style == words.Code && plainCode.MatchString(piece.Text) {
			text.WriteString("`" + piece.Text + "`")
		} else {
			text.WriteString(markdownText(piece.Text))
		}
	}
	return text.String()
}

// markdownFile is a document under way.
type markdownFile struct {
	strings.Builder
	words words.Words
}

// table begins a section. A column's name is the end of its message's key.
func (m *markdownFile) table(title string, columns ...string) {
	m.WriteString("\n## " + m.words.Say(title) + "\n\n")
	var names []string
	for _, column := range columns {
		names = append(names, m.words.Say("lanes.column."+column))
	}
	m.row(names...)
	m.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
}

func (m *markdownFile) row(cells ...string) {
	m.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

// Markdown lays out what Export has returned.
func (s *Scene) Markdown(record *Record) string {
	m := &markdownFile{words: s.words}
	fmt.Fprintf(&m.Builder, "# %s\n\n%s\n\n", markdownText(record.Title), s.words.Say("lanes.span", "from", exactClock(record.From), "to", exactClock(record.To)))
	for _, figure := range record.Summary {
		fmt.Fprintf(&m.Builder, "- %s\n", s.words.Say("lanes.pair", "label", figure.Label, "text", markdownText(figure.Text)))
	}
	for _, note := range s.omissions(record.Omitted) {
		fmt.Fprintf(&m.Builder, "- %s\n", note)
	}
	m.table("lanes.states", "lane", "from", "to", "state", "detail")
	for _, lane := range record.Lanes {
		for _, stretch := range lane.Stretches {
			name := markdownText(s.fullLaneName(lane))
			m.row(name, exactClock(stretch.From), exactClock(stretch.To), markdownText(s.stretchText(lane, stretch)), markdownText(stretch.Message))
		}
	}
	m.requests(record.Lanes)
	m.table("lanes.log", "time", "lane", "who", "what")
	for _, entry := range record.Entries {
		what := markdownSentence(entry.sentence)
		if entry.Kind == kindEvent && record.Pod == "" {
			what = markdownText(entry.Object) + ": " + what
		}
		if entry.Count > 1 {
			what += " (" + s.repeats(entry) + ")"
		}
		m.row(exactClock(entry.Time), s.kindText(entry), markdownText(entry.Who), what)
	}
	return m.String()
}

// requests has a row for each time in which all were served, or some failed.
func (m *markdownFile) requests(lanes []*RecordLane) {
	begun := false
	for _, lane := range lanes {
		var runs []RecordRequests
		for _, next := range lane.Requests {
			if last := len(runs) - 1; last >= 0 && runs[last].To == next.From && (runs[last].Failed > 0) == (next.Failed > 0) {
				runs[last] = RecordRequests{runs[last].From, next.To, runs[last].Served + next.Served, runs[last].Failed + next.Failed}
			} else {
				runs = append(runs, next)
			}
		}
		for _, run := range runs {
			if !begun {
				begun = true
				m.table("lanes.group.traffic", "target", "from", "to", "served", "failed")
			}
			m.row(markdownText(lane.Object), Clock(run.From), Clock(run.To), number(run.Served), number(run.Failed))
		}
	}
}

func (s *Scene) fullLaneName(lane *RecordLane) string {
	if lane.Kind == kindEndpoint {
		return s.words.Say("lanes.endpointOf", "service", lane.Name)
	} else if lane.Object != "" {
		return lane.Object
	}
	return lane.Name
}
