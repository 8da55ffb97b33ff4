package scenarios

import (
	"embed"
	"fmt"
	"path"
	"strings"
	"sync"
)

// A folder is a chapter. The numbers of folders and files give the order.
//
//go:embed course
var courseFiles embed.FS

// Chapter is a part of the course: lessons, the challenges or the showcases.
type Chapter struct {
	Name      string
	Scenarios []Scenario
}

var course = sync.OnceValue(func() (chapters []Chapter) {
	folders, _ := courseFiles.ReadDir("course") // embedded
	for _, folder := range folders {
		_, name, _ := strings.Cut(folder.Name(), "-")
		chapter := Chapter{Name: name}
		files, _ := courseFiles.ReadDir(path.Join("course", folder.Name()))
		for _, file := range files {
			data, _ := courseFiles.ReadFile(path.Join("course", folder.Name(), file.Name()))
			scenario, err := Parse(data)
			if err != nil {
				panic(fmt.Sprintf("%s: %v", file.Name(), err))
			}
			chapter.Scenarios = append(chapter.Scenarios, scenario)
		}
		chapters = append(chapters, chapter)
	}
	return chapters
})

// Course lists the built-in lessons and challenges. They are shared, and must not be changed in place.
func Course() []Chapter { return course() }
