package source

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestThePageHasWordsForEveryCause(t *testing.T) {
	value := regexp.MustCompile(`\{\w+\}`)
	for _, language := range []string{"en", "zh"} {
		data, err := os.ReadFile("../../../web/internal/words/messages/editor." + language + ".yaml")
		require.NoError(t, err)
		var words map[string]string
		require.NoError(t, yaml.Unmarshal(data, &words))
		for cause, message := range messages {
			said := words["client.yaml."+string(cause)]
			assert.NotEmpty(t, said, cause)
			assert.Subset(t, value.FindAllString(message, -1), value.FindAllString(said, -1), cause)
		}
	}
}
