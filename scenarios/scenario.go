// Package scenarios is the format in which clusters are written down and shared, and the scenarios that are built in.
// It reads and writes bytes, and may replay a cluster to check them; it opens no file and no connection.
package scenarios

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios/internal/source"
)

// formatVersion is the newest version of the format that this program reads, and the one that it writes.
const formatVersion = 1

// ErrNewer refuses a scenario or a link in a format that this program does not know yet.
var ErrNewer = errors.New("a newer kubestep will open it")

var errNoVersion = errors.New(`this is not a scenario: it needs the line "version: 1"`)

// Text is a sentence by language, "en" or "zh".
type Text map[string]string

// In is the text in a language, or else in the one that it has.
func (t Text) In(language string) string { return cmp.Or(t[language], t["en"], t["zh"]) }

// Scenario is a seed, nodes, files and timed commands. A link is one too.
type Scenario struct {
	Version int    `json:"version"`
	Name    string `json:"name,omitempty"`
	Title   Text   `json:"title,omitempty"`
	// Try says in a line what to do with it.
	Try      Text              `json:"try,omitempty"`
	Seed     uint64            `json:"seed,omitempty"`
	Nodes    []model.NodeSetup `json:"nodes,omitempty"`
	Images   []model.Image     `json:"images,omitempty"`
	Files    map[string]string `json:"files,omitempty"`
	Commands []model.Entry     `json:"commands,omitempty"`

	Lesson   *Lesson   `json:"lesson,omitempty"`
	Variants []Variant `json:"variants,omitempty"`
	// Progress has an entry for each beat that has begun.
	Progress []Progress `json:"progress,omitempty"`

	// Hidden conceals faults, reasons and causes, as an unsolved challenge does.
	Hidden bool `json:"hidden,omitempty"`

	// Breakpoints pause the clock, and with Follow, Step stops only at the steps that this picks.
	Breakpoints []model.Breakpoint `json:"breakpoints,omitempty"`
	Follow      model.Breakpoint   `json:"follow,omitzero"`

	// Start is the moment at which the scenario opens. Without it, that is before the first step.
	Start model.Moment `json:"start,omitzero"`
	// Phase is how much is shown of a scheduling cycle that ends at Start.
	Phase model.Phase `json:"phase,omitempty"`
	// AllPhases has Step stop at every phase of scheduling.
	AllPhases bool `json:"allPhases,omitempty"`
	// Digest is the cluster's digest at DigestAt, or else at Start, to tell whether a later engine replays it differently.
	Digest   string        `json:"digest,omitempty"`
	DigestAt *model.Moment `json:"digestAt,omitempty"`
}

// Parse reads a scenario from YAML or JSON. A command that only names a file gets that file's objects.
func Parse(data []byte) (Scenario, error) {
	encoded, err := source.ReadStrictly(data)
	if err != nil {
		return Scenario{}, err
	}
	var header struct {
		Version int    `json:"version"`
		Kind    string `json:"kind"`
	}
	switch err := json.Unmarshal(encoded, &header); {
	case err != nil:
		return Scenario{}, fmt.Errorf("this is not a scenario: %w", err)
	case header.Kind != "":
		return Scenario{}, fmt.Errorf("this is a manifest for a %s, and not a scenario", header.Kind)
	case header.Version < 1:
		return Scenario{}, errNoVersion
	case header.Version > formatVersion:
		return Scenario{}, fmt.Errorf("this scenario has format version %d and this kubestep reads up to %d; %w", header.Version, formatVersion, ErrNewer)
	}
	var scenario Scenario
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&scenario); err != nil {
		return Scenario{}, fmt.Errorf("the scenario is not valid: %w", err)
	}
	return scenario, cmp.Or(scenario.checkBreakpoints(), scenario.resolveFiles())
}

func (s *Scenario) checkBreakpoints() error {
	for i, breakpoint := range s.Breakpoints {
		if _, err := engine.Matcher(breakpoint); err != nil {
			return Within(fmt.Errorf("breakpoint %d: %w", i+1, err), "breakpoints", i)
		}
	}
	if _, err := engine.Matcher(s.Follow); err != nil && s.Follow != (model.Breakpoint{}) {
		return Within(fmt.Errorf("follow: %w", err), "follow")
	}
	return nil
}

func (s *Scenario) resolveFiles() error {
	for i := range s.Commands {
		if err := readFile(&s.Commands[i].Command, s.Files); err != nil {
			return Within(fmt.Errorf("command %d: %w", i+1, err), "commands", i)
		}
	}
	for i, variant := range s.Variants {
		for j := range variant.Commands {
			if err := readFile(&variant.Commands[j].Command, variant.Files, s.Files); err != nil {
				return Within(fmt.Errorf("variant %d, command %d: %w", i+1, j+1, err), "variants", i, "commands", j)
			}
		}
	}
	return nil
}

// readFile gives a command that only names a file that file's objects, from the first of the sets that has it.
func readFile(command *model.Command, sets ...map[string]string) error {
	if command.File == "" || len(command.Apply) > 0 {
		return nil
	}
	for _, files := range sets {
		if text, found := files[command.File]; found {
			manifests, err := ReadManifests(command.File, []byte(text))
			if err == nil {
				command.Apply = manifests.Command().Apply
			}
			return err
		}
	}
	return fmt.Errorf("it applies the file %q, which the scenario does not have", command.File)
}

// Setup is the cluster that the scenario begins with, and its script.
func (s Scenario) Setup() model.Setup {
	return model.Setup{Seed: s.Seed, Nodes: s.Nodes, Images: s.Images, Script: s.commands(true)}
}

// Records turns the commands that someone gave, as opposed to the script, into a history that stands at Start.
func (s Scenario) Records() ([]model.Record, model.Bookmark) {
	var records []model.Record
	bookmark := model.Bookmark{At: s.Start}
	for i, entry := range s.commands(false) {
		records = append(records, model.Record{ID: i + 1, Parent: i, Entry: entry})
		bookmark.Tip, bookmark.End = i+1, model.Moment{Time: entry.At.Time, Steps: entry.At.Steps + 1}
	}
	return records, bookmark
}

// WithEntries is the scenario with its script, and with these commands in place of any others.
func (s Scenario) WithEntries(entries []model.Entry) Scenario {
	s.Commands = append(s.commands(true), entries...)
	return s
}

func (s Scenario) commands(scripted bool) []model.Entry {
	entries := slices.DeleteFunc(slices.Clone(s.Commands), func(entry model.Entry) bool { return entry.At.IsEnd() != scripted })
	slices.SortStableFunc(entries, func(a, b model.Entry) int { return a.At.Compare(b.At) })
	return entries
}
