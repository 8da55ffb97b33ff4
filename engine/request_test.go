package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// drawRequest is a write as kubectl or helm would send it. Many are refused, as they would be.
func drawRequest(t *rapid.T, s *story) model.Request {
	deployment := model.Address{APIVersion: "apps/v1", Resource: "deployments", Namespace: "default", Name: "web"}
	pod := model.Address{APIVersion: "v1", Resource: "pods", Namespace: "default", Name: "none"}
	if pods := s.pods(); len(pods) > 0 {
		pod.Name = pods[rapid.IntRange(0, len(pods)-1).Draw(t, "pod")].Name
	}
	part := func(address model.Address, subresource string) model.Address {
		address.Subresource = subresource
		return address
	}
	replicas := rapid.IntRange(0, 4).Draw(t, "replicas")
	request := rapid.SampledFrom([]model.Request{
		{Verb: "patch", PatchType: "apply", Address: deployment, Body: asJSON(web(replicas, "", ""))},
		{Verb: "patch", PatchType: "apply", Address: deployment, Body: asJSON(web(replicas, "", readinessProbe)), Force: true},
		{Verb: "update", Address: deployment, Body: asJSON(web(replicas, "minReadySeconds: 3,", ""))},
		{Verb: "patch", PatchType: "merge", Address: part(deployment, "scale"), Body: asJSON(fmt.Sprintf("{spec: {replicas: %d}}", replicas))},
		{Verb: "patch", PatchType: "merge", Address: part(pod, "status"), Body: asJSON("{status: {conditions: null, containerStatuses: null}}")},
		{Verb: "patch", PatchType: "json", Address: pod, Body: asJSON("[{op: remove, path: /metadata/ownerReferences}]")},
		{Verb: "create", Address: part(pod, "eviction"), Body: asJSON("{metadata: {name: " + pod.Name + "}}")},
		{Verb: "create", Address: part(pod, "binding"), Body: asJSON("{metadata: {name: " + pod.Name + "}, target: {name: node-2}}")},
		{Verb: "delete", Address: model.Address{APIVersion: "v1", Resource: "pods", Namespace: "default", LabelSelector: "app=web"}},
	}).Draw(t, "request")
	request.FieldManager = rapid.SampledFrom([]string{"kubectl", "helm"}).Draw(t, "manager")
	return request
}

func TestRandomRequestsReplayToTheSameBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStory(t)
		var records []model.Record
		keep := func(record model.Record, _ model.Bookmark) error {
			records = append(records, record)
			return nil
		}
		for range rapid.IntRange(1, 12).Draw(t, "requests") {
			command, before := model.Command{Request: new(drawRequest(t, s))}, snapshot(s.Cluster())
			_, wouldFail := s.Cluster().DryRun(command)
			require.Equal(t, before, snapshot(s.Cluster()), "a dry run changes nothing")
			_, err := s.Apply(command, keep)
			require.Equal(t, wouldFail, err)
			s.run(rapid.SampledFrom([]model.Time{0, 12, 2 * second, 20 * second}).Draw(t, "wait"))
		}
		replayed, err := engine.RestoreHistory(threeNodes, records, s.Bookmark())
		require.NoError(t, err)
		require.Equal(t, snapshot(s.Cluster()), snapshot(replayed.Cluster()))
		for _, object := range s.Cluster().List("", "") {
			for _, entry := range object.GetManagedFields() {
				require.True(t, entry.Time == nil || model.TimeOf(entry.Time.Time) <= s.now(), "the wall clock has got into %s", object.GetName())
			}
		}
	})
}
