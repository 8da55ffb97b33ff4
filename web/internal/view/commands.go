package view

import (
	"encoding/json"
	"fmt"

	"github.com/kubestep/kubestep/engine/model"
)

type tree = map[string]any

// asJSON is a command or a patch, as a button carries it.
func asJSON(value any) string {
	encoded, _ := json.Marshal(value) // plain data
	return string(encoded)
}

func patchCommand(object model.Object, patch tree) string {
	return asJSON(model.Command{Target: model.RefOf(object).String(), Patch: json.RawMessage(asJSON(patch))})
}

func applyCommand(manifest any) string {
	return asJSON(model.Command{Apply: []json.RawMessage{json.RawMessage(asJSON(manifest))}})
}

func unlabelCommand(object model.Object, key string) string {
	return patchCommand(object, tree{"metadata": tree{"labels": tree{key: nil}}})
}

func scaleCommand(ref model.Ref, replicas int32) string {
	return asJSON(model.Command{Target: ref.String(), Patch: fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)})
}

func cureCommand(fault model.ActiveFault) string {
	return asJSON(model.Command{Cure: fault.Name, Target: fault.Target.String()})
}
