package view

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Mark is a command on the timeline.
type Mark struct {
	At    model.Moment
	Fault bool
	// Tip is What with the time before it.
	What, Tip string
}

// Marks lists the commands of the present branch, those ahead too, and what chaos has done.
func (s *Scene) Marks() []Mark {
	const most = 100
	done, ahead := s.History.Entries()
	var marks []Mark
	if s.concealed {
		return nil
	}
	strikes := s.History.Furthest().Chaos().Strikes
	for _, entry := range slices.Concat(s.Script[:min(len(s.Script), most)], done[max(len(done)-most, 0):], ahead[:min(len(ahead), most)], strikes) {
		marks = append(marks, s.mark(entry))
	}
	return marks
}

func (s *Scene) mark(entry model.Entry) Mark {
	after, what := entry.At, describeCommand(s.words, entry.Command)
	if !after.IsEnd() {
		after.Steps++
	}
	return Mark{At: after, Fault: entry.Fault != "", What: what, Tip: Clock(after.Time) + "  " + what}
}

func describeCommand(w words.Words, command model.Command) string {
	switch {
	case command.Fault != "":
		return w.Say("break."+command.Fault) + ": " + command.Target
	case command.Chaos != nil && command.Chaos.Off:
		return w.Say("chaos.off")
	case command.Chaos != nil:
		return w.Say("chaos.on")
	case command.Scheduler != nil:
		return w.Say("settings.title")
	case len(command.Resize) > 0:
		return w.Say("nodeForm.resize") + ": " + command.Target
	case command.Traffic != nil && command.Traffic.Rate == 0:
		return w.Say("traffic.stop") + ": " + command.Target
	case command.Traffic != nil:
		return w.Say("traffic.start") + ": " + command.Target
	case len(command.Apply) == 1 && kubectlFor(command) == "kubectl apply -f -":
		var object metav1.PartialObjectMetadata
		_ = json.Unmarshal(command.Apply[0], &object) // what has no name shows none
		return "kubectl apply: " + object.Kind + " " + object.Name
	case command.Cure == model.CureAll:
		return w.Say("faults.cureAll")
	case command.Cure != "":
		return w.Say("break."+command.Cure+".cure") + ": " + command.Target
	}
	return kubectlFor(command) + requestLine(command)
}
