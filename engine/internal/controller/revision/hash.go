package revision

import (
	"encoding/json"
	"hash/fnv"
	"strconv"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
)

// Hash names a template. It has the form of a real hash but not its value: it is taken over JSON
// with sorted keys and without empty values, so that no change to the API types can rename a Pod.
func Hash(template *v1.PodTemplateSpec, collisions int32) string {
	var tree any
	encoded, _ := json.Marshal(template) // API types always encode
	_ = json.Unmarshal(encoded, &tree)
	canonical, _ := json.Marshal([]any{withoutEmpty(tree), collisions})
	hash := fnv.New32a()
	_, _ = hash.Write(canonical)
	return rand.SafeEncodeString(strconv.FormatUint(uint64(hash.Sum32()), 10))
}

func withoutEmpty(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if value[key] = withoutEmpty(child); value[key] == nil {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	case []any:
		for i, child := range value {
			value[i] = withoutEmpty(child)
		}
	}
	return value
}
