package view

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine/model"
)

// Manifest is an object as YAML, with what is wished told apart from what is observed.
type Manifest struct {
	Parts []ManifestPart
	// Changed says who made the change that is highlighted.
	Changed string
}

// ManifestPart is the spec, the status, or the rest.
type ManifestPart struct {
	Name, About string
	Runs        []ManifestRun
}

// ManifestRun is lines that the last write changed, or did not.
type ManifestRun struct {
	Text    string
	Changed bool
}

func yamlLines(object model.Object) []string {
	plain := object.DeepCopyObject().(model.Object)
	plain.SetManagedFields(nil)
	encoded, _ := yaml.Marshal(plain) // API types always encode
	return slices.Collect(strings.Lines(string(encoded)))
}

func (s *Scene) manifest(object model.Object) *Manifest {
	const mostCompared = 2000
	m, lines := &Manifest{}, yamlLines(object)
	changed := make([]bool, len(lines))
	if step, before := s.lastWrite(object); before != nil && len(lines) <= mostCompared {
		m.Changed = s.words.Say("manifest.changed", "who", Who(s.words, step.Actor), "clock", Clock(step.At.Time))
		for _, op := range difflib.NewMatcherWithJunk(yamlLines(before), lines, false, nil).GetOpCodes() {
			for i := op.J1; i < op.J2; i++ {
				changed[i] = op.Tag != 'e' && !strings.HasPrefix(lines[i], "  resourceVersion:")
			}
		}
	}
	for first, i := 0, 0; i < len(lines); i++ {
		if key, _, _ := strings.Cut(lines[i], ":"); i == 0 || key == "spec" || key == "status" {
			m.Parts = append(m.Parts, ManifestPart{Name: key, About: s.words.Say("manifest." + key)})
		}
		if next := i + 1; next == len(lines) || changed[next] != changed[i] || strings.HasPrefix(lines[next], "spec:") || strings.HasPrefix(lines[next], "status:") {
			part := &m.Parts[len(m.Parts)-1]
			part.Runs, first = append(part.Runs, ManifestRun{strings.Join(lines[first:next], ""), changed[i]}), next
		}
	}
	return m
}

// lastWrite finds the kept step that left an object as it is, and how the object was before it.
func (s *Scene) lastWrite(object model.Object) (*model.Step, model.Object) {
	const mostSteps = 20_000
	steps, ref := s.History.Steps(), model.RefOf(object)
	for _, step := range slices.Backward(steps[max(len(steps)-mostSteps, 0):]) {
		if at := slices.IndexFunc(step.Changes, func(change model.Change) bool { return change.Ref == ref }); at >= 0 {
			if !slices.ContainsFunc(step.Changes, func(change model.Change) bool { return change.After == object }) {
				break
			}
			return step, step.Changes[at].Before
		}
	}
	return nil, nil
}
