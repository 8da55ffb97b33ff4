package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const soundLesson = `version: 1
nodes:
- name: a
  cpu: "2"
files:
  pod.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: c, image: nginx}]
commands:
- {at: 0s, file: pod.yaml}
start: 10s
lesson:
  beats:
  - say: {en: It may stay}
    point: [pod/p]
    predict:
    - {text: {en: It goes}, when: [{objects: pod/p, count: 0}]}
    - {text: {en: It stays}, right: true, when: [{objects: pod/p}]}
    until:
    - elapsed: 5s
    - objects: pod/p
      where:
        ready: true
  - say:
      en: Now **delete** [it](pod/p).
    solution:
    - wait: 1s
    - delete: pod/p
    until: [{objects: pod/p, count: 0}]
variants:
- explain: {en: One}
- commands:
  - {at: 5s, fault: crash, target: pod/p}
  solution:
  - wait: 2s
`

func TestWhatIsWrongWithAFileIsToldByLine(t *testing.T) {
	cases := [][3]string{
		{"version: 1", "versio: 1", `1: unknown field "versio"; did you mean "version"?`},
		{"    point:", "    piont:", `18: unknown field "piont"; did you mean "point"?`},
		{"    point:", "    highlight:", `18: unknown field "highlight"; the fields here are say, point,`},
		{`cpu: "2"`, "cpu: 2", "4: cpu must be text"},
		{`cpu: "2"`, "cpu: many", `3: node "a": its cpu`},
		{"start: 10s", "start: 10", "14: start must be a moment"},
		{"start: 10s", "start: 10s\nstart: 5s", `15: key "start" already set`},
		{"start: 10s", "start: 10s\n  seed: 1", "15: mapping values are not allowed"},
		{"{en: It may stay}", "It may stay", "17: say needs its language"},
		{"It may stay", "Well, will it", `17: "will it" is neither en nor zh`},
		{"It may stay", "Will it stay?", "17: between braces or brackets, a value with a ? needs quotes"},
		{"fault: crash, target: pod/p", "chaos: {off: true}", `36: YAML reads off as false`},
		{"file: pod.yaml", "file: web.yaml", `13: command 1: it applies the file "web.yaml"`},
		{"    kind: Pod", "    kind:Pod", "8: pod.yaml: a space must follow"},
		{"image: nginx", "imag: nginx", "11: pod.yaml: "},
		{"crash, target: pod/p", "crash, target: pod/q", "36: variant 2: the command at 5s is refused"},
		{"ready: true", "phase: Running", `26: beat 1: until: condition 2: "phase" is no field`},
		{"ready: true", "ready: false", "24: variant 1: beat 1: it is not done after"},
		{"pod/p, count: 0}]}", "pod/p}]}", "20: variant 1: beat 1: answer 1 is not marked right"},
		{"delete: pod/p", "delete: pod/q", "31: variant 2: beat 2: "},
		{"- delete: pod/p", "- wait: 3s", "35: variant 2: beat 2: it is not done"},
		{"wait: 2s", "wait: soon", `38: variant 2: beat 2: "soon" is not a length`},
		{"**delete**", "**delete", "28: beat 2: Double asterisks"},
		{"**delete**", "先**删除。**再", "28: beat 2: Double asterisks"},
		{"**delete**", "`delete", "28: beat 2: A backtick"},
		{"(pod/p)", "(http://example.test)", `28: beat 2: The link to "http://example.test" leads nowhere`},
		{"(pod/p)", "(pod p)", "28: beat 2: A link here cannot be read"},
		{"{en: One}", `{en: "![One](one.png)"}`, "34: variant 1: A lesson shows no images"},
	}
	t.Chdir(t.TempDir())
	args := []string{"test"}
	for i, c := range cases {
		require.Contains(t, soundLesson, c[0])
		args = append(args, fmt.Sprintf("%d.yaml", i))
		require.NoError(t, os.WriteFile(args[i+1], []byte(strings.Replace(soundLesson, c[0], c[1], 1)), 0o600))
	}
	marks := strings.Replace(soundLesson, "**delete**", "`**`, \\*\\*, 2 * 3 or <b>, and **delete**", 1)
	require.NoError(t, os.WriteFile("sound.yaml", []byte("\ufeff"+strings.ReplaceAll(marks, "\n", "\r\n")), 0o600))
	out, _, err := kubestep(t, "", append(args, "sound.yaml")...)
	require.EqualError(t, err, fmt.Sprintf("%d of %d failed", len(cases), len(cases)+1), out)
	assert.Contains(t, out, "ok   sound.yaml\n")
	for i, c := range cases {
		assert.Contains(t, "\n"+out, fmt.Sprintf("\n%d.yaml:%s", i, c[2]))
	}
}

func TestAFolderIsCheckedAsAWhole(t *testing.T) {
	folder := t.TempDir()
	put := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	_, err := loadFolder(folder)
	require.ErrorContains(t, err, "has no .yaml")
	put("week-1.kubestep.yaml", soundLesson)
	put("notes.txt", "not a scenario")
	all, err := loadFolder(folder)
	require.NoError(t, err)
	require.Len(t, all, 1)
	assert.Equal(t, "week-1", all[0].Name)
	assert.Equal(t, "week-1", all[0].Title.In("zh"))

	put("x.yml", "version: 1\nname: week-1\n")
	put("y.json", "{\n\t\"version\": 1,\n\t\"sead\": 1\n}")
	put("z.yaml", "version: 1\nname: empty\n")
	_, _, err = kubestep(t, "", "serve", "--addr", "127.0.0.1:0", "--data", t.TempDir(), "--scenarios", folder)
	require.Error(t, err)
	assert.Regexp(t, `x.yml:2: .*week-1.kubestep.yaml has the name "week-1" already.*\n.*y.json:3: .*"seed".*\n.*z.yaml:2: a built-in scenario has`, err.Error())
}
