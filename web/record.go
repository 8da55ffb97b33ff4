package web

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/web/internal/view"
)

// Download is a file for a browser to save.
type Download struct {
	Name, ContentType string
	Body              []byte
}

// Record exports what has happened to the Pod that a target names, or with "" in the whole lab, as "json" or "markdown".
// uid, if it is given, picks one of several Pods that have had the name.
func Record(language string, state State, format, target, uid string) (Download, error) {
	switch {
	case format != "json" && format != "markdown":
		return Download{}, fmt.Errorf("the format is %.40q, and must be json or markdown", format)
	case target == "" && uid != "":
		return Download{}, fmt.Errorf("the uid %.40q needs the name of its Pod too, like pod=pod/NAME", uid)
	}
	scene := view.NewScene(language, state)
	record, err := scene.Export(target, types.UID(uid))
	if err != nil {
		return Download{}, err
	}
	name := "experiment"
	if record.Pod != "" {
		name = strings.ReplaceAll(record.Pod, "/", "-")
	}
	if format == "markdown" {
		return Download{name + ".md", "text/markdown; charset=utf-8", []byte(scene.Markdown(record))}, nil
	}
	body, err := json.MarshalIndent(record, "", "  ")
	return Download{name + ".json", "application/json", append(body, '\n')}, err
}
