package machine

import (
	"maps"
	"path"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Volume is the key of a tree of files. How long it lasts follows from how it was made.
type Volume string

// PodVolume lasts until its Pod is forgotten: an emptyDir, a ConfigMap or the like.
func PodVolume(podKey, name string) Volume { return Volume(podKey + "/volumes/" + name) }

// HostVolume is a directory of a machine, and lasts as long as the machine.
func HostVolume(host, directory string) Volume {
	return Volume(path.Join(host, "root", path.Clean("/"+directory)))
}

// DiskVolume outlives Pods and machines, and lasts until it is dropped.
func DiskVolume(name string) Volume { return Volume("/disks/" + name) }

// file is a file or a directory.
type file struct {
	directory bool
	// projected marks the root of a volume whose files the kubelet writes.
	projected bool
	text      string
	// bulk counts bytes that take up room and are not kept.
	bulk int64
}

func (f file) size() int64 { return int64(len(f.text)) + f.bulk }

// files holds every volume's root under its key, and its files under that key and their paths.
var files = sim.NewTable[file]()

// CreateVolume makes an empty volume, unless it exists.
func CreateVolume(w *sim.World, volume Volume) {
	if !HasVolume(w, volume) {
		files.Set(w, string(volume), file{directory: true})
	}
}

// HasVolume reports whether a volume has been created and not dropped.
func HasVolume(w *sim.World, volume Volume) bool { return files.Has(w, string(volume)) }

// ReplaceFiles creates a volume if need be, makes it hold exactly these texts by their relative paths, and reports
// whether that changed anything. A running container sees the change at once, except through a subPath.
func ReplaceFiles(w *sim.World, volume Volume, texts map[string]string) (changed bool) {
	root := string(volume)
	wanted := map[string]file{root: {directory: true, projected: true}}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		place := path.Clean("/" + name)
		if place != "/" {
			wanted[root+place] = file{text: texts[name]}
		}
		for parent := path.Dir(place); parent != "/"; parent = path.Dir(parent) {
			wanted[root+parent] = file{directory: true}
		}
	}
	for _, key := range files.Keys(w, root+"/") {
		if _, stays := wanted[key]; !stays {
			changed = files.Delete(w, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if present, found := files.Get(w, key); !found || present != wanted[key] {
			files.Set(w, key, wanted[key])
			changed = true
		}
	}
	return changed
}

// VolumeSize is the bytes that a volume's files take up.
func VolumeSize(w *sim.World, volume Volume) (size int64) {
	for _, f := range files.Scan(w, string(volume)+"/") {
		size += f.size()
	}
	return size
}

// DropVolume removes a volume with all its files.
func DropVolume(w *sim.World, volume Volume) {
	files.Delete(w, string(volume))
	for _, key := range files.Keys(w, string(volume)+"/") {
		files.Delete(w, key)
	}
}

// layer holds what the present run of a container has written outside its mounts.
func (c Container) layer() Volume { return Volume(c.podKey + "/layers/" + c.Name) }
