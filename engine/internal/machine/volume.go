package machine

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Volume is the key of a tree of files. How long it lasts follows from how it was made.
type Volume string

// PodVolume lasts until it is dropped or its Pod is forgotten: an emptyDir, a ConfigMap or the like.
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
	// doubted marks the root of one that something which is not modelled may have written to.
	doubted bool
	// removed hides a file of the image, or one that would be doubted.
	removed bool
	text    string
	// bulk counts bytes before text that take up room and are not kept.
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
	var before []string
	if HasVolume(w, volume) {
		before = files.Keys(w, root+"/")
	}
	for _, key := range before {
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
	if changed {
		w.Stir()
		wakeWatchers(w, volume)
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
	w.Stir()
	files.Delete(w, string(volume))
	for _, key := range append(ledgers.Keys(w, string(volume)+"/"), string(volume)) {
		ledgers.Delete(w, key)
	}
	for _, key := range files.Keys(w, string(volume)+"/") {
		files.Delete(w, key)
	}
}

// ledger bounds what containers can have the simulator keep in a volume.
type ledger struct{ files, kept int }

var ledgers = sim.NewTable[ledger]()

// putFile stores a file. Of a long one only the end is kept, and of one in a full volume nothing but its size.
func putFile(w *sim.World, volume Volume, key string, f file) error {
	const mostFiles, mostKept, longestFile = 1000, 512 << 10, 32 << 10
	before, replaces := files.Get(w, key)
	l := ledgers.At(w, string(volume))
	if !replaces {
		if l.files++; l.files > mostFiles {
			return shell.ErrNoSpace
		}
	}
	l.kept -= len(before.text)
	if room := max(min(longestFile, mostKept-l.kept), 0); len(f.text) > room {
		kept := strings.Clone(f.text[len(f.text)-room/2:])
		f.bulk, f.text = f.size()-int64(len(kept)), kept
	}
	l.kept += len(f.text)
	ledgers.Set(w, string(volume), l)
	files.Set(w, key, f)
	return nil
}

func dropFile(w *sim.World, volume Volume, key string) {
	if f, found := files.Get(w, key); found {
		l := ledgers.At(w, string(volume))
		ledgers.Set(w, string(volume), ledger{l.files - 1, l.kept - len(f.text)})
		files.Delete(w, key)
	}
}

// watchers holds, under a volume and a container's key, that key if the container waits for the volume to change.
var watchers = sim.NewTable[string]()

func (c Container) watchFiles(w *sim.World, watching bool) {
	for _, m := range c.mounts {
		if key := string(m.volume) + "\x00" + c.id; watching {
			watchers.Set(w, key, c.id)
		} else {
			watchers.Delete(w, key)
		}
	}
}

func wakeWatchers(w *sim.World, volume Volume) {
	for _, id := range watchers.Scan(w, string(volume)+"\x00") {
		containers.At(w, id).armBy(w, max(w.Now()+model.Millisecond, runtimes.At(w, id).paid))
	}
}
