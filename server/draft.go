package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/web"
)

// A draft is the text of a scenario that is being written. The browser keeps it, and sends it with each request.

const (
	schemaPath       = "/scenario.schema.json"
	longestRehearsal = time.Minute
)

var (
	errRehearsing = refuse(http.StatusTooManyRequests, "draft.busy", "the server is testing another lesson; try again in a moment")
	errTooLong    = refuse(http.StatusUnprocessableEntity, "draft.slow", `the test takes more than a minute; download the file, and run "kubestep test" on it`)
)

func serveSchema(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(scenarios.Schema()) // a client that has gone cannot be told
}

// newDraft writes the lab's present down as a scenario, with a first beat.
func (s *server) newDraft(w http.ResponseWriter, r *http.Request, id string) error {
	frozen, err := s.export(r, id, (*lab.Lab).Freeze)
	if err != nil {
		return err
	} else if frozen.Concealed() {
		return lab.ErrConcealed
	}
	name, err := s.store.Name(id)
	if err != nil {
		return err
	}
	situation, same := frozen.Scripted()
	title, firstBeat := web.NewLesson(languageOf(r), name)
	situation.Title = title
	text, err := scenarios.Format(situation)
	if err == nil {
		draft := "# yaml-language-server: $schema=" + origin(r) + schemaPath + "\n" + string(text) + firstBeat
		writeJSON(w, http.StatusOK, map[string]any{"text": draft, "same": same, "opens": situation.Start.Time})
	}
	return err
}

type preview struct {
	// HTML is the beat at the cursor. It is empty, as is all but Problems, while the draft cannot be read.
	HTML      string             `json:"html,omitempty"`
	BeatLines []int              `json:"beatLines,omitempty"`
	FileName  string             `json:"fileName,omitempty"`
	Problems  scenarios.Problems `json:"problems,omitempty"`
}

func (s *server) previewDraft(w http.ResponseWriter, r *http.Request, id string) error {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	file, err := scenarios.Read("", text)
	if problems, unread := errors.AsType[scenarios.Problems](err); unread {
		writeJSON(w, http.StatusOK, preview{Problems: problems})
		return nil
	} else if err != nil {
		return err
	}
	draft, unplayable := file.Scenario, invalid(file.Scenario)
	reply := preview{BeatLines: file.BeatLines(), FileName: fileNameOf(r, draft), Problems: problemsOf(file, append(misprints(draft), unplayable...))}
	if draft.Lesson != nil && len(unplayable) == 0 {
		var html strings.Builder
		line, _ := strconv.Atoi(r.URL.Query().Get("line")) // without one it is the first beat
		beat, field := file.BeatAt(line)
		if err := s.hub.Do(r.Context(), id, func(l *lab.Lab) error { return l.WritePreview(&html, languageOf(r), draft.Varied(), beat, field) }); err != nil {
			return err
		}
		reply.HTML = html.String()
	}
	writeJSON(w, http.StatusOK, reply)
	return nil
}

// rehearseDraft plays one draft at a time, as a rehearsal starts programs of its own.
func (s *server) rehearseDraft(w http.ResponseWriter, r *http.Request, _ string) error {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	file, err := scenarios.Read("", text)
	problems, unread := errors.AsType[scenarios.Problems](err)
	if err != nil && !unread {
		return err
	} else if !unread {
		if problems, err = s.rehearseFile(r.Context(), file); err != nil {
			return err
		}
	}
	writeJSON(w, http.StatusOK, preview{Problems: problems})
	return nil
}

func (s *server) rehearseFile(ctx context.Context, file scenarios.File) (problems scenarios.Problems, err error) {
	if !s.rehearsing.TryLock() {
		return nil, errRehearsing
	}
	defer s.rehearsing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, longestRehearsal)
	defer cancel()
	err = rehearseWithin(ctx, s.limits, []scenarios.Scenario{file.Scenario}, func(_ int, flaws []Flaw) { problems = problemsOf(file, flaws) })
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errTooLong
	}
	return problems, err
}

func (s *server) shareDraft(w http.ResponseWriter, r *http.Request, _ string) error {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	scenario, err := openFile("", string(text))
	if err == nil {
		scenario.Progress = nil
		writeJSON(w, http.StatusOK, s.offerOf(r, scenario, string(text)))
	}
	return err
}
