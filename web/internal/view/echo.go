package view

import "slices"

const mostEchoes = 20

// Echo is a click, or a lesson's command, as kubectl would have it. Key tells it from the others.
type Echo struct {
	Key  string `json:"key"`
	Line string `json:"line"`
}

// echoes lists the commands that the history ends with. One frame may bring several, and the page passes over those that it has had.
func (s *Scene) echoes() (echoes []Echo) {
	steps, most := s.History.Steps(), mostEchoes
	if s.concealed {
		most = 1 // the one before may be the cause
	}
	for _, step := range slices.Backward(steps[max(len(steps)-most, 0):]) {
		if step.Command == nil || step.At.Time != s.step.At.Time {
			break
		}
		if line := kubectlFor(*step.Command); line != "" && step.Command.Exec == nil {
			echoes = append(echoes, Echo{step.At.String(), line})
		}
	}
	slices.Reverse(echoes)
	return echoes
}
