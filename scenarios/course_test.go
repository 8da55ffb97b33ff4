package scenarios_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/scenarios"
)

func TestTheDocsLeadFromEveryTopicToTheLessonsThatShowIt(t *testing.T) {
	const topics = 134
	shownBy := map[int][]string{}
	for _, chapter := range scenarios.Course() {
		for _, scenario := range chapter.Scenarios {
			if scenario.Lesson != nil {
				for _, topic := range scenario.Lesson.Shows {
					shownBy[topic] = append(shownBy[topic], scenario.Name)
				}
			}
		}
	}
	page, err := os.ReadFile("../docs/course.md")
	require.NoError(t, err)
	rows := regexp.MustCompile(`(?m)^\| (\d+) \| .+ \| (.+) \|$`).FindAllStringSubmatch(string(page), -1)
	require.Len(t, rows, topics)
	require.Len(t, shownBy, topics)
	for i, row := range rows {
		var listed []string
		for _, link := range regexp.MustCompile(`\[(.+?)\]\((.+?)\)`).FindAllStringSubmatch(row[2], -1) {
			listed = append(listed, link[1])
			assert.FileExists(t, filepath.Join("../docs", link[2]))
		}
		assert.Equal(t, strconv.Itoa(i+1), row[1])
		assert.Equal(t, shownBy[i+1], listed, row[0])
	}
}

func TestEveryBuiltinNameOpensItsOwnScenario(t *testing.T) {
	for _, chapter := range scenarios.Course() {
		for _, scenario := range chapter.Scenarios {
			named, err := scenarios.Named(scenario.Name)
			require.NoError(t, err)
			assert.Equal(t, scenario.Title, named.Title)
			assert.NotEmpty(t, scenario.Title["zh"], scenario.Name)
			assert.NotEmpty(t, scenario.Try["zh"], scenario.Name)
		}
	}
}
