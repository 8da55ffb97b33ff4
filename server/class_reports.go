package server

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"net/http"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/web"
)

func (s *server) classNotes(w http.ResponseWriter, r *http.Request, t seat) error {
	var items []web.NotedItem
	for _, item := range t.room.Class().Plan {
		scenario, _ := s.scenarioOfItem(item) // a break has none
		if item.Title != nil {
			scenario.Title = item.Title
		}
		items = append(items, web.NotedItem{Minutes: item.Minutes, Scenario: scenario})
	}
	setHTML(w)
	return web.WriteNotes(w, languageOf(r), items)
}

// cellText keeps a spreadsheet from taking a text for a formula, a number or a date.
func cellText(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r0123456789.＝＋－＠", []rune(text)[0]) {
		return "'" + text
	}
	return text
}

func (s *server) classResults(w http.ResponseWriter, r *http.Request, t seat) error {
	c := t.room.Class()
	rows := [][]string{{"nickname", "work", "outcome", "part", "parts", "hints"}}
	for _, member := range c.Members {
		if member.Removed {
			continue
		} else if len(member.Works) == 0 {
			rows = append(rows, []string{cellText(member.Name), "", "", "", "", ""})
		}
		for _, work := range member.Works {
			rows = append(rows, []string{
				cellText(member.Name), cellText(work.Title.In(languageOf(r))), cmp.Or(work.Outcome, "begun"),
				strconv.Itoa(work.Beat), strconv.Itoa(work.Beats), strconv.Itoa(work.Hints),
			})
		}
	}
	// Without the mark, some spreadsheets misread Chinese.
	table := bytes.NewBufferString("\ufeff")
	_ = csv.NewWriter(table).WriteAll(rows) // a Buffer takes everything
	writeFile(w, web.Download{Name: "class-" + c.Code + ".csv", ContentType: "text/csv; charset=utf-8", Body: table.Bytes()})
	return nil
}
