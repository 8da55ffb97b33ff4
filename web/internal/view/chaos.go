package view

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

var chaosRef = model.Ref{Kind: model.ComponentKind, Name: model.ChaosMode}

// ChaosSwitch is the dock's way to the chaos mode. Timer runs while that is on.
type ChaosSwitch struct {
	Target string
	Timer  *Timer
}

// ChaosPanel has the chaos mode's settings, and what it has done.
type ChaosPanel struct {
	Timer                *Timer
	Every, Lasts, Faults []ChaosChoice
	Seed                 string
	// Stop is the command that switches it off, while it is on.
	Stop    string
	Strikes []Mark
}

// ChaosChoice is one value of a setting.
type ChaosChoice struct {
	Value, Label string
	Chosen       bool
}

func (s *Scene) chaosSwitch() ChaosSwitch { return ChaosSwitch{chaosRef.String(), s.timer(chaosRef)} }

func (s *Scene) chaosPanel() *ChaosPanel {
	const mostStrikes = 12
	chaos := s.cluster.Chaos()
	panel := &ChaosPanel{
		Timer: s.timer(chaosRef), Seed: strconv.FormatUint(chaos.Settings.Seed, 10), Faults: s.chaosFaults(chaos.Settings.Faults),
		Every: chaosLengths(chaos.Settings.Every, "20s", "1m", "5m"), Lasts: chaosLengths(chaos.Settings.Lasts, "15s", "45s", "2m", "7m"),
	}
	if chaos.On {
		panel.Stop = asJSON(model.Command{Chaos: &model.ChaosSettings{Off: true}})
	}
	for _, strike := range slices.Backward(chaos.Strikes[max(len(chaos.Strikes)-mostStrikes, 0):]) {
		strike.Target = shortName(path.Base(strike.Target))
		panel.Strikes = append(panel.Strikes, s.mark(strike))
	}
	return panel
}

// chaosLengths offers some lengths of time, of which the second is the default, and the one in force if that is another.
func chaosLengths(inForce string, lengths ...string) (choices []ChaosChoice) {
	if inForce = cmp.Or(inForce, lengths[1]); !slices.Contains(lengths, inForce) {
		lengths = append(lengths, inForce)
	}
	for _, length := range lengths {
		choices = append(choices, ChaosChoice{length, length, length == inForce})
	}
	return choices
}

// chaosFaults offers the faults of a kind of target together, and then each fault alone. A value is names with commas between.
func (s *Scene) chaosFaults(inForce []string) []ChaosChoice {
	choices := []ChaosChoice{{Label: s.words.Say("chaos.faults.usual")}}
	var all []string
	var singles []ChaosChoice
	byTarget := map[string][]string{}
	for _, fault := range engine.Faults() {
		all, byTarget[fault.Target] = append(all, fault.Name), append(byTarget[fault.Target], fault.Name)
		singles = append(singles, ChaosChoice{Value: fault.Name, Label: s.words.Say("break." + fault.Name)})
	}
	for _, kind := range []string{"Pod", "Node"} {
		choices = append(choices, ChaosChoice{Value: strings.Join(byTarget[kind], ","), Label: s.words.Say("chaos.faults." + kind)})
	}
	choices = append(append(choices, ChaosChoice{Value: strings.Join(all, ","), Label: s.words.Say("chaos.faults.all")}), singles...)
	value := strings.Join(inForce, ",")
	at := slices.IndexFunc(choices, func(choice ChaosChoice) bool { return choice.Value == value })
	if at < 0 {
		return append(choices, ChaosChoice{value, strings.Join(inForce, ", "), true})
	}
	choices[at].Chosen = true
	return choices
}
