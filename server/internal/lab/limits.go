package lab

import (
	"cmp"
	"encoding/json"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/storage"
)

func (h *Hub) clusterLimits() model.Limits {
	most := h.limits.Of
	return model.Limits{Objects: most(limit.Objects), Nodes: most(limit.Nodes), Steps: most(limit.Steps), KeptSteps: most(limit.KeptSteps)}
}

func (h *Hub) checkFiles(files map[string]string) error {
	size := 0
	for _, text := range files {
		size += len(text)
	}
	return cmp.Or(h.limits.Check(limit.Files, len(files)), h.limits.CheckBytes(limit.FileSize, size))
}

func (h *Hub) checkHistory(commands, size int) error {
	return cmp.Or(h.limits.Check(limit.Commands, commands), h.limits.CheckBytes(limit.History, size))
}

func sizeOf(records []model.Record) int {
	encoded, _ := json.Marshal(records) // plain data
	return len(encoded)
}

// addRecords stores commands if the history has room for them.
func (l *Lab) addRecords(records []model.Record, position storage.Position, seen storage.Fingerprint) error {
	commands, size := l.commands+len(records), l.commandBytes+sizeOf(records)
	if err := l.hub.checkHistory(commands, size); err != nil {
		return err
	} else if l.hub.pressure() >= full {
		return l.hub.limits.Refuse(limit.Memory)
	}
	l.pacer.leaveLane() // waiting for the disk needs no turn
	err := l.store.AddRecords(l.id, records, position, seen)
	if err == nil {
		l.commands, l.commandBytes = commands, size
	}
	return err
}
