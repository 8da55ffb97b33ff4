package scenarios

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// Scripted turns a lab that was frozen with its digest into a situation to begin from: the commands that were given
// until then become its script. A script acts at the end of an instant and a person may act within one, so the cluster
// can come out otherwise; same reports that it has not.
func (s Scenario) Scripted() (situation Scenario, same bool) {
	situation = Scenario{Version: formatVersion, Seed: s.Seed, Nodes: s.Nodes, Images: s.Images, Files: s.Files, AllPhases: s.AllPhases}
	situation.Commands, situation.Start = s.commands(true), model.EndOf(s.Start.Time)
	given := slices.DeleteFunc(s.commands(false), func(entry model.Entry) bool { return !entry.At.Before(s.Start) })
	for i := range given {
		given[i].Command = s.asWritten(given[i].Command)
	}
	for _, entry := range given {
		at := slices.IndexFunc(situation.Commands, func(other model.Entry) bool { return entry.At.Time < other.At.Time })
		if at < 0 {
			at = len(situation.Commands)
		}
		situation.Commands = slices.Insert(situation.Commands, at, model.Entry{At: model.EndOf(entry.At.Time), Command: entry.Command})
	}
	exact := situation
	exact.Start = s.Start
	for _, candidate := range []Scenario{situation, exact} {
		if candidate.opensWith(s.Digest, given) {
			return candidate, true
		}
	}
	return situation, false
}

// asWritten takes back the default namespace that the editor gave a file's objects, so that naming the file will do.
func (s Scenario) asWritten(command model.Command) model.Command {
	manifests, err := ReadManifests(command.File, []byte(s.Files[command.File]))
	if err == nil && bytes.Equal(encode(manifests.InNamespace("default").Command()), encode(command)) {
		return manifests.Command()
	}
	return command
}

// opensWith reports whether, at its start, the cluster has a digest and has taken some commands.
func (s Scenario) opensWith(digest string, given []model.Entry) bool {
	cluster, err := engine.NewCluster(s.Setup())
	if err != nil {
		return false
	}
	for step := cluster.Step(s.Start); step != nil; step = cluster.Step(s.Start) {
		if len(given) > 0 && step.Command != nil && step.Why.Key != "user.refused" && reflect.DeepEqual(*step.Command, given[0].Command) {
			given = given[1:]
		}
	}
	return len(given) == 0 && cluster.Digest() == digest
}
