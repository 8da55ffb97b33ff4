package scenarios_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/scenarios"
)

const article = `apiVersion: v1
kind: Pod
metadata:
  name: web # the name
  labels: {app: web, tier: "1"}
spec:
  containers:
  - name: web
    image: nginx:1.27
    command: ["sh", '-c', "echo a, b"]
    env:
    - name: PORT
      value: "80"
    args:
    - |
      echo one

      echo two
  - name: side
    image: busybox
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
`

func replacing(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
}

func indentingWith(unit string) func(string) string {
	return func(text string) string {
		return regexp.MustCompile(`(?m)^(  )+`).ReplaceAllStringFunc(text, func(indent string) string { return strings.Repeat(unit, len(indent)/2) })
	}
}

var (
	indented = replacing(`(?m)^(.)`, "    $1")
	curled   = replacing(`"([^"\n]*)"`, "“$1”")
	fenced   = func(text string) string { return "```yaml\n" + text + "\n```\n" }
)

// damages are what happens to a manifest on its way through a web page, with the notes that they bring to the article.
var damages = []struct {
	name, notes string
	do          func(string) string
}{
	{"fence", "repaired-fence 1", fenced},
	{"closing fence", "repaired-fence 27", func(text string) string { return text + "\n```" }},
	{"chat answer", "repaired-prose 1, repaired-fence 2", func(text string) string {
		return "Here it is:\n" + fenced(strings.Replace(text, "\n---\n", "\n```\n然后：\n~~~yml\n", 1)) + "Run:\n```sh\nkubectl apply -f x\n```"
	}},
	{"indented fence", "repaired-fence 1, repaired-margin 2", func(text string) string { return indented(fenced(text)) }},
	{"margin", "repaired-margin 1", indented},
	{"margin of tabs", "repaired-margin 1", replacing(`(?m)^(.)`, "\t$1")},
	{"margin but for the first line", "repaired-margin 1", func(text string) string { return strings.TrimLeft(indented(text), " ") }},
	{"first line indented", "repaired-margin 1", func(text string) string { return " " + text }},
	{"non-breaking indentation", "repaired-spaces 4", indentingWith("\u00a0\u00a0")},
	{"alternating indentation", "repaired-spaces 4", indentingWith("\u00a0 ")},
	{"full-width indentation", "repaired-spaces 4", indentingWith("\u3000")},
	{"only non-breaking spaces", "repaired-spaces 1", replacing(" ", "\u00a0")},
	{"non-breaking after colons", "repaired-spaces 1", replacing(`(?m)^([ -]*\w+): `, "$1:\u00a0")},
	{"trailing non-breaking", "repaired-spaces 1", replacing(`(?m)^(kind.*|apiVersion.*|---)$`, "$1\u00a0")},
	{"invisible", "repaired-spaces 2", replacing(`(?m)^(kind: .*)$`, "\u200b$1\u200b")},
	{"files joined with their marks", "repaired-spaces 22", replacing(`(?m)^---\n`, "---\n\ufeff")},
	{"tabs", "repaired-tabs 4", indentingWith("\t")},
	{"one tab", "repaired-tabs 25", replacing(`  name: shop`, "\tname: shop")},
	{"curly quotes", "repaired-quotes 5", func(text string) string { return replacing(`'(-c)'`, "‘$1’")(curled(text)) }},
	{"full-width colons", "repaired-punctuation 1", replacing(`(?m)^([ -]*\w+):( |$)`, "$1：")},
	{"full-width everywhere", "repaired-punctuation 1", func(text string) string { return replacing(`(["']), `, "$1，")(strings.ReplaceAll(text, ":", "：")) }},
	{"dashes", "repaired-punctuation 8", replacing(`(?m)^( *)- `, "$1– ")},
	{"all at once", "repaired-fence 1, repaired-margin 2, repaired-spaces 5, repaired-quotes 6", func(text string) string {
		return indented(fenced(curled(indentingWith("\u00a0\u00a0")(text))))
	}},
}

func TestPastesAreRepairedAndSaySo(t *testing.T) {
	want := objectsOf(t, read(t, article))
	for _, damage := range damages {
		t.Run(damage.name, func(t *testing.T) {
			manifests := read(t, damage.do(article))
			assert.Equal(t, want, objectsOf(t, manifests))
			assert.Equal(t, damage.notes, placesOf(manifests.Notes...))

			again := read(t, manifests.Repaired)
			assert.Equal(t, want, objectsOf(t, again))
			assert.Empty(t, again.Notes)
		})
	}
}

func TestJSONIsRepairedToo(t *testing.T) {
	const text = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Namespace\",\n  \"metadata\": {\"name\": \"a\"}\n}"
	assert.Equal(t, objectsOf(t, read(t, text)), objectsOf(t, read(t, fenced(curled(indentingWith("\u00a0")(text))))))
}

// ownTexts are valid entries of a ConfigMap's data, or of a container, with lookalikes that are meant.
var ownTexts = []string{
	"  a: \"x：\u00a0“y”\t\u200b\"\n  b: 'it''s ‘so’\u00a0'",
	"  a: \"one \\\" \n    key：“two”\u00a0\n```\n    three\"",
	"  a: |\n    ```yaml\n    name：“x”\u00a0\n    \tmake\n    \u3000\u3000段落\n    ---\n    ```\n  b: c",
	"  a: |\n    \u3000\u3000段落\n    \u00a0\n    – x",
	"  a: &t !!str >2-\n    \t“x”\n     y：z # “w”",
	"  a: 他说：“你好”，然后\u3000走了 # 注释：“x”",
	"  a: a long line\n    note：“goes on”\n    – and on",
	"  a: Attention\u00a0:\u00a0l’été — it’s “fine”",
	"  args:\n  - note：hello\n  - |\n    “x”\n  b:\t[注意：一，二, note：x]",
}

func TestWhatIsMeantIsLeftAlone(t *testing.T) {
	for _, own := range ownTexts {
		text := configMap + own + "\n"
		var want map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(text), &want), own)
		manifests := read(t, text)
		assert.Equal(t, want, objectsOf(t, manifests)[0])
		assert.Empty(t, manifests.Repaired, own)

		// Nor does a repair elsewhere in the document reach them.
		manifests = read(t, strings.Replace(text, "  name: a", "\u00a0\u00a0name： “a”", 1))
		assert.Equal(t, want, objectsOf(t, manifests)[0])
	}
}

func TestLookalikesThatStayInAValueAreTold(t *testing.T) {
	for data, notes := range map[string]string{
		"\u00a0\u00a0a: \"echo\u00a0hi\"":      "repaired-spaces 7, kept-lookalike 7",
		"  a: “echo ‘hi’”":                     "repaired-quotes 7, kept-lookalike 7",
		"  a: “one” and “two”":                 "kept-lookalike 7",
		"\ta: |\n\t\tall:\n\t\t\tmake":         "repaired-tabs 7, kept-lookalike 9",
		"  a: |\n    echo “hi”\n    echo “ho”": "kept-lookalike 8",
		"  a: 他说：“你好”\n  b: it’s — fine":       "",
	} {
		assert.Equal(t, notes, placesOf(read(t, configMap+data).Notes...), data)
	}
}

func TestDamagedCollectedManifestsAreNeverMisreadSilently(t *testing.T) {
	const folder = "../../shared/manifests"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("there is no collection of manifests at " + folder)
	}
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		original, err := scenarios.ReadManifests(path, data)
		require.NoError(t, err)
		assert.Empty(t, original.Repaired, path)
		for _, damage := range damages {
			manifests, err := scenarios.ReadManifests(path, []byte(damage.do(string(data))))
			if err == nil && len(manifests.Notes) == 0 {
				assert.Equal(t, objectsOf(t, original), objectsOf(t, manifests), "%s: %s", path, damage.name)
			}
		}
		return nil
	}))
}

func FuzzReadManifests(f *testing.F) {
	for _, damage := range damages {
		f.Add(damage.do(article))
	}
	for _, own := range ownTexts {
		f.Add(configMap + own)
	}
	f.Add(`{"apiVersion": "v1", "kind": "PodList", "items": [{}]} {"apiVersion": "v1", "kind": "Pod"}`)
	f.Fuzz(func(t *testing.T, text string) {
		manifests, err := scenarios.ReadManifests("f.yaml", []byte(text))
		if err != nil {
			problem, is := errors.AsType[*scenarios.Problem](err)
			require.True(t, is)
			require.NotEmpty(t, problem.Code)
			require.NotEmpty(t, problem.Message)
			return
		}
		require.NotEmpty(t, manifests.InNamespace("a").Command().Apply)
		if manifests.Repaired != "" {
			require.NotEmpty(t, manifests.Notes, "it was changed without a word")
			require.Equal(t, manifests.Command(), read(t, manifests.Repaired).Command(), "the repaired text means something else")
		}
	})
}

func BenchmarkReadManifests(b *testing.B) {
	for name, text := range map[string]string{
		"one paste":    fenced(curled(article)),
		"4 MiB":        strings.Repeat(article+"---\n", 4<<20/(len(article)+4)),
		"large object": configMap + "  a: " + strings.Repeat("x", 3<<20),
		"deep":         configMap + "  a: " + strings.Repeat("[", 500_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = scenarios.ReadManifests("f.yaml", []byte(text))
			}
		})
	}
}
