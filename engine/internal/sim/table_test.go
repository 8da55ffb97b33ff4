package sim

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine/model"
)

var tested = NewTable[int]()

func TestEachCopyOfAWorldKeepsItsOwnRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		worlds, wanted := []*World{NewWorld(1, model.Limits{})}, []map[string]int{{}}
		for value := range 100 {
			i, key := rapid.IntRange(0, len(worlds)-1).Draw(t, "world"), rapid.SampledFrom([]string{"", "a", "b", "c"}).Draw(t, "key")
			w, rows := worlds[i], wanted[i]
			want, exists := rows[key]
			switch rapid.SampledFrom([]string{"get", "set", "delete", "copy", "scan"}).Draw(t, "move") {
			case "get":
				got, found := tested.Get(w, key)
				require.Equal(t, []any{want, exists}, []any{got, found})
			case "set":
				tested.Set(w, key, value)
				rows[key] = value
			case "delete":
				require.Equal(t, exists, tested.Delete(w, key))
				delete(rows, key)
			case "scan":
				require.Equal(t, slices.Sorted(maps.Keys(rows)), tested.Keys(w, ""))
			case "copy":
				worlds, wanted = append(worlds, w.Copy()), append(wanted, maps.Clone(rows))
			}
			require.Equal(t, len(rows), tested.Len(w))
		}
		for i, w := range worlds {
			require.Equal(t, wanted[i], maps.Collect(tested.Scan(w, "")))
		}
	})
}
