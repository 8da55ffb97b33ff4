package view

import "github.com/kubestep/kubestep/engine/model"

// Controls is the state of the buttons that move time.
type Controls struct {
	Playing bool
	Speed   float64
	CanBack bool
	CanSkip bool
	// Beckon draws the eye to Step.
	Beckon bool
}

// Controls works out the buttons.
func (s *Scene) Controls() Controls {
	commanded := s.step != nil && s.step.Command != nil && s.step.At == s.cluster.Now()
	return Controls{
		Playing: s.Playing, Speed: s.Speed, CanBack: s.cluster.Now() != model.Moment{}, CanSkip: !s.AtRest || len(s.waits) > 0,
		Beckon: !s.Playing && (commanded || s.step == nil && len(s.cluster.Upcoming()) > 0),
	}
}
