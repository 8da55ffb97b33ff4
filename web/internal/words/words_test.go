package words

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/kubestep/kubestep/engine"
)

// messagesOf reads a language's files. Of plural forms it keeps the general one.
func messagesOf(t *testing.T, language string) map[string]string {
	messages := map[string]string{}
	paths, err := fs.Glob(files, "messages/*."+language+".yaml")
	require.NoError(t, err)
	for _, path := range paths {
		data, err := files.ReadFile(path)
		require.NoError(t, err)
		var file map[string]any
		require.NoError(t, yaml.Unmarshal(data, &file))
		for key, message := range file {
			if forms, plural := message.(map[string]any); plural {
				message = forms["other"]
			}
			messages[key] = message.(string)
		}
	}
	return messages
}

func TestBothLanguagesHaveTheSameMessagesAndValues(t *testing.T) {
	english, chinese := messagesOf(t, "en"), messagesOf(t, "zh")
	require.ElementsMatch(t, slices.Collect(maps.Keys(english)), slices.Collect(maps.Keys(chinese)))
	marks := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(markup.FindAllString(text, -1))))
	}
	for key, text := range english {
		assert.Equal(t, marks(text), marks(chinese[key]), key)
		assert.Zero(t, strings.Count(chinese[key], "`")%2+strings.Count(chinese[key], "**")%2, key)
	}
}

func TestEveryFaultHasItsWords(t *testing.T) {
	messages := messagesOf(t, "en")
	for _, fault := range engine.Faults() {
		keys := []string{"fault.NAME", "break.NAME", "break.NAME.tip"}
		if fault.Lasts {
			keys = append(keys, "cure.NAME", "break.NAME.active", "break.NAME.cure")
		}
		for _, key := range keys {
			assert.Contains(t, messages, strings.Replace(key, "NAME", fault.Name, 1))
		}
	}
}

func TestMarksInAValueStayText(t *testing.T) {
	const name = "**`{kind}`**"
	assert.Equal(t, Sentence{{"You change Pod ", Plain}, {name, Code}, {".", Plain}}, In("en").Rich("user.changed", "kind", "Pod", "name", name))
}

func TestPluralsAndUnits(t *testing.T) {
	assert.Equal(t, "Restarted once, inside the same Pod.", In("en").Say("pod.restarts.tip", "count", "1"))
	assert.Equal(t, "Restarted 2 times, inside the same Pod.", In("en").Say("pod.restarts.tip", "count", "2"))
	assert.Equal(t, "1 queued", In("en").Say("plane.queued", "count", "1"))
	assert.Contains(t, In("zh").Say("eviction.counting", "node", "n", "patience", "300000"), "300 秒")
}

func TestSplitName(t *testing.T) {
	for name, want := range map[string][2]string{
		"web-6ddfbccd46-s975n": {"web-…-", "s975n"},
		"my-app-x2vzq":         {"my-app-", "x2vzq"},
		"my-nginx":             {"", "my-nginx"},
		"payments-reconciliation-worker-europe-west-canary-6bcf58bf6x4t4": {"payments-reconciliation-wo…", "6x4t4"},
	} {
		prefix, suffix := SplitName(name)
		assert.Equal(t, want, [2]string{prefix, suffix})
	}
}

func TestShortImages(t *testing.T) {
	assert.Equal(t, "nginx:1.27, …/shop:v1, a/b@…", ShortImages("nginx:1.27, registry.example.test/team/shop:v1, a/b@sha256:0123abcd"))
}

func TestEachMessageReadAloneIsWhatItsWholeFileSays(t *testing.T) {
	for _, language := range []string{"en", "zh"} {
		messages := messagesOf(t, language)
		require.ElementsMatch(t, slices.Collect(maps.Keys(messages)), slices.Collect(maps.Keys(entries())))
		for key, text := range messages {
			require.Equal(t, text, form{language: language, key: key}.text(), key)
		}
	}
}
