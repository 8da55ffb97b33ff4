package view

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/kubestep/kubestep/engine/model"
)

func number[N ~int | ~int32 | ~int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// Clock is a time as "06:10", or "1:06:10" from the first hour on.
func Clock(t model.Time) string {
	minutes, seconds := t%model.Hour/model.Minute, t%model.Minute/model.Second
	if t >= model.Hour {
		return fmt.Sprintf("%d:%02d:%02d", t/model.Hour, minutes, seconds)
	}
	return fmt.Sprintf("%02d:%02d", minutes, seconds)
}

// asJSON is a command or a patch, as a button carries it.
func asJSON(value any) string {
	encoded, _ := json.Marshal(value) // plain data
	return string(encoded)
}

func scaleCommand(ref model.Ref, replicas int32) string {
	return asJSON(model.Command{Target: ref.String(), Patch: fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)})
}

func cureCommand(fault model.ActiveFault) string {
	return asJSON(model.Command{Cure: fault.Name, Target: fault.Target.String()})
}
