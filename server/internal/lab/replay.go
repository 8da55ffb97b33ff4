package lab

import (
	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// replay rebuilds a lab's history, and reports whether the cluster has come out other than it was.
func replay(setup model.Setup, kept storage.Lab) (history *engine.History, differs bool, err error) {
	bookmark, seen := kept.Position.Bookmark, kept.Fingerprint
	if seen.Digest != "" {
		bookmark.At = seen.At
	}
	if history, err = engine.RestoreHistory(setup, kept.Records, bookmark); err != nil {
		return nil, false, err
	}
	differs = seen.Digest != "" && seen.Digest != history.Cluster().Digest()
	// Only running the commands that lie ahead shows which of them no longer apply.
	if _, ahead := history.Entries(); len(ahead) > 0 {
		last := ahead[len(ahead)-1].At
		history.Seek(model.Moment{Time: last.Time, Steps: last.Steps + 1})
	}
	history.Seek(kept.Position.At)
	return history, differs, nil
}

func fingerprintOf(scenario scenarios.Scenario) storage.Fingerprint {
	if scenario.DigestAt != nil {
		return storage.Fingerprint{At: *scenario.DigestAt, Digest: scenario.Digest}
	}
	return storage.Fingerprint{At: scenario.Start, Digest: scenario.Digest}
}

func (l *Lab) fingerprint() storage.Fingerprint {
	return storage.Fingerprint{At: l.Cluster().Now(), Digest: l.Cluster().Digest()}
}

// FreezeAtStart is Freeze for a scenario that opens where the lab did, with every command ahead.
func (l *Lab) FreezeAtStart() scenarios.Scenario {
	// A lesson is to be done again, and not watched.
	if fresh := l.scenario; fresh.Lesson != nil {
		fresh.Progress = nil
		return fresh
	}
	frozen := l.Freeze()
	frozen.DigestAt = new(frozen.Start)
	frozen.Start, frozen.Phase = l.scenario.Start, model.WholeStep
	for _, entry := range frozen.Commands {
		if !entry.At.IsEnd() && entry.At.Before(frozen.Start) {
			frozen.Start = entry.At
		}
	}
	return frozen
}
