package machine

import (
	"path"
	"regexp"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

const mebibyte = 1 << 20

// profile is how an image behaves when it is given no command.
type profile struct {
	size int64
	// tags matches the tags that exist. Nil stands for any.
	tags *regexp.Regexp
	// binary is the name of the server, for a manifest that spells the command out.
	// An image with none runs a shell, which exits at once for want of input.
	binary string
	// options are those that the image itself gives the server.
	options []string
	ports   []int32
	// paths are those that answer 200; others get 404. Nil stands for all.
	paths    []string
	startup  model.Time
	shutdown model.Time
	// cpu in millicores and memory in bytes are used at rest.
	cpu    int64
	memory int64
}

var (
	indexPage = []string{"/", "/index.html"}

	profiles = map[string]*profile{
		"nginx": {
			size: 72_000_000, tags: tags(`stable|mainline|perl|otel|1(\.([12]?[0-9]|3[01])(\.\d{1,2})?)?`),
			binary: "nginx", options: []string{"-g", "daemon off;"},
			ports: []int32{80}, paths: indexPage, startup: 20, shutdown: 200, cpu: 1, memory: 4 * mebibyte,
		},
		"httpd": {
			size: 58_000_000, tags: tags(`2(\.[24](\.\d{1,2})?)?`),
			binary: "httpd-foreground", ports: []int32{80}, paths: indexPage, startup: 60, shutdown: 300, cpu: 1, memory: 8 * mebibyte,
		},
		"redis": {
			size: 45_000_000, tags: tags(`[2-9](\.\d{1,2}){0,2}`),
			binary: "redis-server", ports: []int32{6379}, startup: 30, shutdown: 100, cpu: 2, memory: 4 * mebibyte,
		},
		"registry.k8s.io/pause": {size: 320_000, binary: "pause", shutdown: 10, memory: mebibyte / 4},
		"busybox":               {size: 2_200_000},
		"alpine":                {size: 3_600_000},
		"debian":                {size: 49_000_000},
		"ubuntu":                {size: 30_000_000},
	}

	// unknownImage is assumed to be a healthy server on its declared and probed ports.
	unknownImage = &profile{size: 40_000_000, startup: 20, shutdown: 200, cpu: 2, memory: 16 * mebibyte}
)

// tags matches the versions of an official image, with any variant such as "-alpine", and the plain variants.
func tags(versions string) *regexp.Regexp {
	const variants = `latest|alpine[\d.]*|buster|bullseye|bookworm|trixie`
	return regexp.MustCompile(`^(` + variants + `|` + versions + `)(-[a-z].*)?$`)
}

func profileOf(repository string) *profile {
	if known, found := profiles[repository]; found {
		return known
	}
	return unknownImage
}

// serverOptions reports whether a container runs the image's server, and with what options.
func (p *profile) serverOptions(command, argv []string) (options []string, runsServer bool) {
	switch {
	case p.binary == "":
		return nil, false
	case len(argv) == 0, len(command) == 0 && strings.HasPrefix(argv[0], "-"):
		return argv, true
	}
	return argv[1:], path.Base(argv[0]) == p.binary
}
