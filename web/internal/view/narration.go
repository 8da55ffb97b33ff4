package view

import (
	"encoding/json"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Narration is the sentence at the top: who acted, and why.
type Narration struct {
	Who      string
	Tone     Tone
	Sentence words.Sentence
	Hint     string
}

// Who is an actor's full name.
func Who(w words.Words, actor model.Actor) string {
	return w.Say("actor."+actor.Name, "node", actor.Node)
}

// Narration tells of the latest major step, or of what to do if there is none.
func (s *Scene) Narration() Narration {
	if err := s.cluster.Halted(); err != nil {
		return Narration{Who: s.words.Say("say.halted"), Tone: Bad, Sentence: s.words.Rich("say.halt", "error", err.Error())}
	}
	if s.step == nil {
		return s.invitation()
	}
	narration := Narration{Who: Who(s.words, s.step.Actor), Tone: Acting, Sentence: s.words.Reason(s.reason())}
	if s.step.Actor.Name == model.ChaosMode && s.step.Why.Key != "chaos.cures" {
		narration.Tone = Bad
	}
	if s.step.Command != nil {
		narration.Tone = Leaving
		if s.step.Command.Fault != "" {
			narration.Tone = Bad
		}
		if !s.Playing && s.step.At == s.cluster.Now() {
			narration.Hint = s.words.Say("say.hint")
		}
	}
	if s.Hit != nil {
		narration.Hint = s.words.Say("breakpoint.hit", "condition", s.condition(*s.Hit).String())
	}
	return narration
}

func (s *Scene) invitation() Narration {
	narration := Narration{Who: s.words.Say("say.ready"), Tone: Good}
	switch upcoming := s.upcomingDeployment(); {
	case s.concealed:
		narration.Who, narration.Tone, narration.Sentence = s.words.Say("lesson.detective"), Waiting, s.words.Rich("lesson.detect")
	case len(s.Scenario.Progress) == 1 && s.Opening:
		narration.Sentence = s.words.Rich("lesson.begin")
	case s.AtRest && s.Scenario.Follow != model.Breakpoint{}:
		narration.Who, narration.Sentence = s.words.Say("say.resting"), s.words.Rich("follow.rest", "name", s.followed())
	case upcoming != nil:
		narration.Sentence = s.words.Rich("say.upcoming", "kind", "Deployment", "name", upcoming.name,
			"wanted", number(upcoming.replicas), "image", upcoming.image)
	case len(s.cluster.Upcoming()) > 0:
		narration.Sentence = s.words.Rich("say.scripted")
	case len(s.podsByNode)+len(s.sets)+len(s.pictured) == 0:
		narration.Sentence = s.words.Rich("say.empty")
	case s.AtRest:
		narration.Who, narration.Sentence = s.words.Say("say.resting"), s.words.Rich("say.rest")
	default:
		narration.Sentence = s.words.Rich("say.begin")
	}
	return narration
}

type plannedDeployment struct {
	name, image string
	replicas    int32
}

// upcomingDeployment is the Deployment that the script is about to create, or nil.
func (s *Scene) upcomingDeployment() *plannedDeployment {
	upcoming := s.cluster.Upcoming()
	if len(upcoming) == 0 || len(upcoming[0].Apply) == 0 || len(s.sets) > 0 {
		return nil
	}
	// Only the fields that are shown are decoded: a link's manifest has not been screened yet.
	var manifest struct {
		Kind     string
		Metadata struct{ Name string }
		Spec     struct {
			Replicas *int32
			Template struct {
				Spec struct{ Containers []struct{ Image string } }
			}
		}
	}
	err := json.Unmarshal(upcoming[0].Apply[0], &manifest)
	if err != nil || manifest.Kind != "Deployment" || manifest.Spec.Replicas == nil || len(manifest.Spec.Template.Spec.Containers) == 0 {
		return nil
	}
	return &plannedDeployment{manifest.Metadata.Name, manifest.Spec.Template.Spec.Containers[0].Image, *manifest.Spec.Replicas}
}

// Motion is how the step being told of travels: from its actor, through the API server if it wrote, to those it woke.
type Motion struct {
	// Key changes whenever there is something new to show.
	Key   string   `json:"key"`
	From  string   `json:"from,omitempty"`
	Wrote bool     `json:"wrote,omitempty"`
	To    []string `json:"to,omitempty"`
	// Echoes are what the terminal shows for the commands that have just been given.
	Echoes []Echo `json:"echoes,omitempty"`
}

// Motion names elements of the page by their ids.
func (s *Scene) Motion() Motion {
	if s.step == nil {
		return Motion{}
	}
	motion := Motion{Key: s.step.At.String() + string(s.Phase), From: actorID(s.step.Actor), Wrote: len(s.writes()) > 0}
	if s.step.At == s.cluster.Now() {
		motion.Echoes = s.echoes()
	}
	for _, woken := range s.step.Woke {
		if motion.Wrote {
			motion.To = append(motion.To, actorID(woken))
		}
	}
	return motion
}
