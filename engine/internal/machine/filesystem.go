package machine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// mounted is a tree of files at a path of a container.
type mounted struct {
	path   string
	volume Volume
	// root is the key of what is at path.
	root                string
	readOnly, projected bool
}

// systemFolders hold more in a real image than any profile says.
var systemFolders = []string{
	"/bin", "/sbin", "/lib", "/dev", "/proc", "/sys", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/local/bin", "/usr/local/apache2/conf",
	"/etc/nginx", "/etc/mysql", "/etc/ssl", "/etc/apt", "/etc/apk", "/etc/os-release", "/etc/passwd", "/etc/group", "/etc/profile",
}

func within(name, directory string) bool {
	rest, found := strings.CutPrefix(name, directory)
	return found && (rest == "" || rest[0] == '/' || directory == "/")
}

// mount gives a new run an empty layer and its mounts, the innermost first.
func (c Container) mount(w *sim.World) {
	copies := Volume(c.podKey + "/copies/" + c.Name)
	if c.Restarts > 0 {
		DropVolume(w, c.layer)
		DropVolume(w, copies)
	}
	for i, m := range c.launch.Mounts {
		projected := files.At(w, string(m.Volume)).projected
		next := mounted{path.Clean("/" + m.Path), m.Volume, string(m.Volume), m.ReadOnly || projected, projected}
		for part := range strings.FieldsFuncSeq(path.Clean("/"+m.SubPath), func(r rune) bool { return r == '/' }) {
			if next.root += "/" + part; !projected {
				CreateVolume(w, Volume(next.root))
			}
		}
		// The kubelet swaps a whole directory to update its files, which a mount of a part of it never sees.
		if projected && next.root != string(m.Volume) {
			kept := string(copies) + "/" + sim.Number(i)
			for _, key := range append(files.Keys(w, next.root+"/"), next.root) {
				if f, found := files.Get(w, key); found {
					files.Set(w, kept+key[len(next.root):], f)
				}
			}
			next.root = kept
		}
		c.mounts = append(c.mounts, next)
	}
	slices.SortStableFunc(c.mounts, func(a, b mounted) int { return len(b.path) - len(a.path) })
}

// mountOf is the mount that a path lies in, or nil.
func (c *setting) mountOf(name string) *mounted {
	for i := range c.mounts {
		if within(name, c.mounts[i].path) {
			return &c.mounts[i]
		}
	}
	return nil
}

// locate is the mount that a path lies in, or else the layer, and the path's key.
func (c *setting) locate(name string) (m mounted, key string) {
	if m := c.mountOf(name); m != nil {
		return *m, strings.TrimSuffix(m.root+"/"+strings.TrimPrefix(name[len(m.path):], "/"), "/")
	}
	return mounted{volume: c.layer, root: string(c.layer)}, strings.TrimSuffix(string(c.layer)+name, "/")
}

func (c *setting) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(c.directory, name)
}

// doubtVolumes notes that something which is not modelled may have written to the container's volumes.
func (c Container) doubtVolumes(w *sim.World) {
	for _, m := range c.mounts {
		if !m.readOnly {
			files.Set(w, string(m.volume), file{directory: true, doubted: true})
		}
	}
}

// stored is the mount that a path lies in, if any, and what has been stored at the path.
func (s *system) stored(name string) (m mounted, f file, found bool) {
	// Only what is written gets into a layer, and most containers write nothing.
	if s.mountOf(name) == nil && !ledgers.Has(s.w, string(s.layer)) {
		return m, f, false
	}
	m, key := s.locate(name)
	f, found = files.Get(s.w, key)
	return m, f, found
}

func (s *system) Stat(name string) (shell.File, error) {
	switch m, f, found := s.stored(name); {
	case f.removed:
		return shell.File{}, shell.ErrNotFound
	case found:
		return shell.File{Directory: f.directory, Bulk: f.bulk, Text: f.text}, nil
	case name == m.path, slices.ContainsFunc(s.mounts, func(inner mounted) bool { return within(inner.path, name) }):
		return shell.File{Directory: true}, nil
	case m.path != "" && files.At(s.w, string(m.volume)).doubted:
		return shell.File{}, shell.ErrUnknown
	case m.path != "":
		return shell.File{}, shell.ErrNotFound
	}
	if f, found := s.imageFile(name); found {
		return f, nil
	}
	mayExist := s.Image.profile == unknownImage && !within(name, "/tmp") || s.fresh().guessing ||
		slices.ContainsFunc(systemFolders, func(folder string) bool { return within(name, folder) })
	if mayExist && len(name) < 256 && !isMadeUp(name) {
		return shell.File{}, shell.ErrUnknown
	}
	return shell.File{}, shell.ErrNotFound
}

var runtimeFiles = []string{"/etc/hostname", "/etc/hosts", "/etc/resolv.conf"}

// imageFile is what a run finds at a path before it writes anything.
func (s *system) imageFile(name string) (shell.File, bool) {
	switch name {
	case "/etc/hostname":
		return shell.File{Text: s.hostname() + "\n"}, true
	case "/etc/hosts":
		return shell.File{Text: fmt.Sprintf("# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\n%s\t%s\n", s.ip, s.hostname())}, true
	case "/etc/resolv.conf":
		const form = "search %s.svc.cluster.local svc.cluster.local cluster.local\nnameserver %s\noptions ndots:5\n"
		return shell.File{Text: fmt.Sprintf(form, s.launch.Pod.Namespace, NameServer)}, true
	case s.directory:
		return shell.File{Directory: true}, true
	}
	f, found := s.Image.profile.files[name]
	if !found {
		f, found = unknownImage.files[name]
	}
	return f, found
}

// imagePaths lists, in no order, what the image and the runtime put in a container.
func (c Container) imagePaths() []string {
	paths := slices.Clone(runtimeFiles)
	for _, p := range []*profile{unknownImage, c.Image.profile} {
		for name := range p.files {
			paths = append(paths, name)
		}
	}
	for _, m := range c.mounts {
		paths = append(paths, m.path)
	}
	return paths
}

func (s *system) List(directory string) (names []string) {
	_, key := s.locate(directory)
	prefix := strings.TrimSuffix(directory, "/") + "/"
	paths := s.imagePaths()
	for _, inner := range files.Keys(s.w, key+"/") {
		paths = append(paths, prefix+inner[len(key)+1:])
	}
	for _, name := range paths {
		if rest, inside := strings.CutPrefix(name, prefix); inside && rest != "" {
			entry, _, _ := strings.Cut(rest, "/")
			names = append(names, entry)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(entry string) bool {
		_, err := s.Stat(prefix + entry)
		return err != nil
	})
}

func (s *system) Write(name string, f shell.File, appending bool) error {
	const longestPath = 1024
	m, key := s.locate(name)
	before, err := s.Stat(name)
	switch {
	case len(name) > longestPath:
		return shell.Errno("File name too long")
	case m.readOnly:
		return shell.ErrReadOnly
	case before.Directory:
		return shell.ErrIsDirectory
	case err != nil:
		if parent, err := s.Stat(path.Dir(name)); errors.Is(err, shell.ErrNotFound) {
			return err
		} else if err == nil && !parent.Directory {
			return shell.ErrNotDirectory
		}
	case appending:
		f.Bulk, f.Text = before.Bulk, before.Text+f.Text
	}
	if err := putFile(s.w, m.volume, key, file{directory: f.Directory, bulk: f.Bulk, text: f.Text}); err != nil {
		return err
	}
	s.filesChanged(m)
	return nil
}

func (s *system) Remove(name string) error {
	m, key := s.locate(name)
	if m.readOnly {
		return shell.ErrReadOnly
	}
	for _, inner := range files.Keys(s.w, key+"/") {
		dropFile(s.w, m.volume, inner)
	}
	s.filesChanged(m)
	if name == m.path || name == "/" {
		return shell.ErrBusy
	}
	dropFile(s.w, m.volume, key)
	// What would otherwise show through, or be doubted, is marked as removed.
	for _, hidden := range slices.Sorted(slices.Values(append(s.imagePaths(), name))) {
		if !within(hidden, name) {
			continue
		}
		inner, key := s.locate(hidden)
		if _, err := s.Stat(hidden); inner.root == m.root && !errors.Is(err, shell.ErrNotFound) {
			if err := putFile(s.w, m.volume, key, file{removed: true}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *system) filesChanged(m mounted) {
	s.w.Stir()
	usageChanged(s.w, s.host)
	if m.path != "" {
		wakeWatchers(s.w, m.volume)
	}
}

// terminationMessage is what a run that ends leaves for the kubelet.
func (c Container) terminationMessage(w *sim.World) string {
	const mostFromFile, mostFromLog, mostLines = 4096, 2048, 80
	if c.launch.MessagePath != "" {
		if _, key := c.locate(c.absolute(c.launch.MessagePath)); files.At(w, key).text != "" {
			return lastBytes(files.At(w, key).text, mostFromFile)
		}
	}
	if !c.launch.MessageFromLogs || c.ExitCode == 0 {
		return ""
	}
	var text strings.Builder
	for _, line := range LogOf(w, c, false, journals.At(w, c.journal).count-mostLines).Lines {
		text.WriteString(line.Text + "\n")
	}
	return lastBytes(text.String(), mostFromLog)
}

func lastBytes(text string, most int) string {
	return strings.ToValidUTF8(text[max(len(text)-most, 0):], "")
}
