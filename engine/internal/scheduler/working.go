package scheduler

import (
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// finding is a rule with its values. One that fails has the changes that might satisfy it.
type finding struct {
	model.Finding
	fixes []fix
}

// note is a finding that does not fail. values are pairs of name and text.
func note(key string, values ...string) finding {
	return finding{Finding: model.Finding{Reason: reason(key, values...)}}
}

// rule is a finding whose key ends in ".holds" or ".fails".
func rule(key string, holds bool, values ...string) finding {
	if holds {
		return note(key+".holds", values...)
	}
	f := note(key+".fails", values...)
	f.Fails = true
	return f
}

func (f finding) fixedBy(fixes ...fix) finding {
	f.fixes = append(f.fixes, fixes...)
	return f
}

func reason(key string, values ...string) model.Reason {
	why := model.Reason{Key: key, Values: make(map[string]string, len(values)/2)}
	for pair := range slices.Chunk(values, 2) {
		why.Values[pair[0]] = pair[1]
	}
	return why
}

func published(findings []finding) []model.Finding {
	plain := make([]model.Finding, len(findings))
	for i, f := range findings {
		plain[i] = f.Finding
	}
	return plain
}

// namesOf lists the first few of some Pods.
func namesOf(pods []*podInfo) string {
	const most = 3
	var names []string
	for _, p := range pods[:min(len(pods), most)] {
		names = append(names, p.pod.Name)
	}
	if len(pods) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// working explains a decision by asking the plugins again.
type working struct {
	*cycle
	tried    []*nodeInfo
	decision *model.Decision
}

func (k working) Requests() []model.Finding { return published(explainRequests(k.podInfo)) }

func (k working) Filter(plugin string, node int) []model.Finding {
	for _, check := range k.prepare() {
		if check.plugin == plugin {
			return published(k.explain(check, k.tried[node]))
		}
	}
	return nil
}

// explain gives a filter's findings, and says so where it is the nominated Pods that make it refuse.
func (c *cycle) explain(check *check, node *nodeInfo) []finding {
	if crowded := c.withRivals(node); crowded != nil && check.refuse(crowded) != nil {
		findings := check.explain(crowded)
		if check.refuse(node) == nil {
			held := note("rule.nominated", "pods", namesOf(c.rivals[node.node.Name]))
			held.Fails = true
			findings = append(findings, held)
		}
		return findings
	}
	return check.explain(node)
}

func (k working) Score(plugin string, node int) []model.Finding {
	column := slices.IndexFunc(k.decision.Scorers, func(s model.Scorer) bool { return s.Name == plugin })
	fitting := fittingOf(k.decision, k.tried)
	at := slices.Index(fitting, k.tried[node])
	if column < 0 || at < 0 {
		return nil
	}
	rated, weight := pluginNamed(plugin).score(k.cycle, fitting), int64(k.decision.Scorers[column].Weight)
	score := int64(rated.scores[at])
	return published(append(rated.explain(at), note("math.weight", "score", sim.Number(score), "weight", sim.Number(weight), "result", sim.Number(score*weight))))
}

func (k working) Obstacles() [][]model.Finding {
	checks, obstacles := k.prepare(), make([][]model.Finding, len(k.tried))
	for i, node := range k.tried {
		obstacles[i] = published(k.obstacles(checks, node))
	}
	return obstacles
}

func (c *cycle) obstacles(checks []*check, node *nodeInfo) []finding {
	var found []finding
	for _, check := range checks {
		found = append(found, c.explain(check, node)...)
	}
	return slices.DeleteFunc(found, func(f finding) bool { return !f.Fails })
}
