package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

func TestConflictsComeInOneOrder(t *testing.T) {
	s := newStory(t)
	applyAs := func(manager, value string) error {
		_, err := s.Apply(model.Command{Request: &model.Request{
			Verb: "patch", PatchType: "apply", FieldManager: manager,
			Address: model.Address{APIVersion: "v1", Resource: "configmaps", Namespace: "default", Name: "shared"},
			Body:    []byte(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"shared"},"data":{"key":"` + value + `"}}`),
		}}, nil)
		return err
	}
	for _, manager := range []string{"a", "b", "c", "d"} {
		require.NoError(t, applyAs(manager, "same"))
	}
	first := applyAs("e", "other")
	require.ErrorContains(t, first, "4 conflicts")
	for range 20 {
		require.Equal(t, first, applyAs("e", "other"))
	}
}
