package lab

import (
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// Switch goes to another branch, at the same time of the clock.
func (l *Lab) Switch(branch int) error {
	err := l.history.Switch(branch)
	if err == nil {
		l.moved(model.WholeStep)
	}
	return err
}

// Repeat gives commands of other branches on this one too. They are on disk before this returns.
func (l *Lab) Repeat(records []int) error {
	err := l.history.Repeat(records, func(added []model.Record, bookmark model.Bookmark) error {
		position := l.position()
		position.Bookmark, position.Phase = bookmark, model.WholeStep
		// The present may be about to change, so it has no fingerprint yet.
		return l.addRecords(added, position, storage.Fingerprint{})
	})
	if err == nil {
		l.moved(model.WholeStep)
	}
	return err
}
