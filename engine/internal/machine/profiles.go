package machine

import (
	"embed"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine/internal/shell"
)

// profile is what an image holds, as a document in the folder images says it.
type profile struct {
	// Names are patterns for its repositories, and Tags a regular expression for the versions that exist.
	Names []string `json:"names"`
	Tags  string   `json:"tags"`
	Size  int64    `json:"size"`
	// User is set if it does not run as root.
	User       bool     `json:"user"`
	Entrypoint []string `json:"entrypoint"`
	Command    []string `json:"command"`
	Env        []string `json:"env"`
	WorkingDir string   `json:"workingDir"`
	// Ports are assumed to be served when its program is given arguments that are not modelled.
	Ports []int32 `json:"ports"`

	// Programs are scripts that stand for its binaries; verbs lists the tools that only they have.
	Programs map[string]string `json:"programs"`
	// Bare is set if it has nothing but those, and Missing names common tools that it lacks.
	Bare        bool              `json:"bare"`
	Missing     []string          `json:"missing"`
	Directories []string          `json:"directories"`
	Files       map[string]string `json:"files"`

	private  bool
	tags     *regexp.Regexp
	programs map[string]*shell.Program
	files    map[string]shell.File
}

//go:embed images
var imageFiles embed.FS

// unknownImage is assumed to be a healthy server on its declared and probed ports. The others build on it.
var unknownImage, profiles = loadProfiles()

func loadProfiles() (base *profile, known []*profile) {
	entries, _ := imageFiles.ReadDir("images") // the folder is embedded
	for _, entry := range entries {
		text, _ := imageFiles.ReadFile("images/" + entry.Name())
		for document := range strings.SplitSeq(string(text), "\n---\n") {
			p := &profile{}
			err := yaml.UnmarshalStrict([]byte(document), p)
			if err == nil {
				err = p.compile()
			}
			if err != nil {
				panic(fmt.Errorf("images/%s: %w", entry.Name(), err))
			}
			if p.Names == nil {
				base = p
			} else {
				known = append(known, p)
			}
		}
	}
	return base, known
}

func (p *profile) compile() (err error) {
	if p.Tags != "" {
		// An official image also has the plain variants, and any variant of a version, such as "-alpine".
		p.tags = regexp.MustCompile(`^(latest|alpine[\d.]*|buster|bullseye|bookworm|trixie|` + p.Tags + `)(-[a-z].*)?$`)
	}
	p.programs, p.files = map[string]*shell.Program{}, map[string]shell.File{"/": {Directory: true}}
	for name, script := range p.Programs {
		if p.programs[name], err = shell.Native(script); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, name := range slices.Concat(p.Directories, slices.Collect(maps.Keys(p.Files))) {
		for place := name; place != "/"; place = path.Dir(place) {
			text, isFile := p.Files[place]
			p.files[place] = shell.File{Directory: !isFile, Text: text}
		}
	}
	return nil
}

func profileOf(repository string) *profile {
	for _, known := range profiles {
		for _, name := range known.Names {
			if matches, _ := path.Match(name, repository); matches { // the patterns are well formed
				return known
			}
		}
	}
	return unknownImage
}

// argv is what a container runs, by the rules of ENTRYPOINT and CMD. It is nil if that is not known.
func (p *profile) argv(command, args []string) []string {
	switch {
	case len(command) > 0:
		return slices.Concat(command, args)
	case p == unknownImage:
		// Args alone may be meant for an entry point of its own.
		return nil
	case len(args) == 0:
		return slices.Concat(p.Entrypoint, p.Command)
	case p.Entrypoint == nil && strings.HasPrefix(args[0], "-"):
		// The official images' entry points hand options on to their own command.
		return slices.Concat(p.Command[:1], args)
	}
	return slices.Concat(p.Entrypoint, args)
}
