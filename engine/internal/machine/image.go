package machine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/distribution/reference"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Image is a parsed image reference.
type Image struct {
	// Name is the full form, such as "docker.io/library/nginx:1.27".
	Name       string
	Repository string
	tag        string
	profile    *profile
}

const (
	// registryRoundTrip is the cost of a pull that downloads nothing.
	registryRoundTrip   = 600 * model.Millisecond
	bytesPerMillisecond = 25_000
)

// missingTag matches the tags that people make up to see a pull fail.
var missingTag = regexp.MustCompile(`(?i)nope|broken|typo|missing|invalid|wrong|^bad|not?[-_]?(such|found)|(not?|non|doesnt)[-_]?exist`)

var cachedImages = sim.NewTable[Image]()

// ParseImage reads a container's image field.
func ParseImage(text string) (Image, error) {
	named, err := reference.ParseNormalizedNamed(text)
	if err != nil {
		return Image{}, err
	}
	named = reference.TagNameOnly(named)
	image := Image{Name: named.String(), Repository: named.Name(), profile: profileOf(reference.FamiliarName(named))}
	if tagged, ok := named.(reference.Tagged); ok {
		image.tag = tagged.Tag()
	}
	return image, nil
}

// Size is the image's size in bytes.
func (i Image) Size() int64 { return i.profile.size }

func (i Image) exists() bool {
	if i.tag == "" {
		return true
	}
	return !missingTag.MatchString(i.tag) && (i.profile.tags == nil || i.profile.tags.MatchString(i.tag))
}

// HasImage reports whether a machine has an image on its disk.
func HasImage(w *sim.World, host string, image Image) bool {
	return cachedImages.Has(w, host+"/"+image.Name)
}

// Images lists a machine's images as the runtime names them, the 50 largest first.
func Images(w *sim.World, host string) (images []v1.ContainerImage) {
	for _, image := range cachedImages.Scan(w, host+"/") {
		images = append(images, v1.ContainerImage{Names: []string{image.Name}, SizeBytes: image.Size()})
	}
	slices.SortStableFunc(images, func(a, b v1.ContainerImage) int { return cmp.Compare(b.SizeBytes, a.SizeBytes) })
	return images[:min(len(images), 50)]
}

// downloads holds, for a machine and an image, when the download that was begun last ends.
var downloads = sim.NewTable[download]()

type download struct {
	boot int
	done model.Time
}

// BeginPull queues a pull behind the machine's others, and returns when it starts and when it ends.
func BeginPull(w *sim.World, hostName string, image Image) (start, done model.Time) {
	host, key := hosts.At(w, hostName), hostName+"/"+image.Name
	start = max(w.Now(), host.pullsDone)
	done = start + registryRoundTrip
	earlier := downloads.At(w, key)
	underWay := earlier.boot == host.Boots && earlier.done > w.Now()
	if image.exists() && !HasImage(w, hostName, image) && !underWay {
		done += model.Time(image.Size()/bytesPerMillisecond) + w.Jitter(400*model.Millisecond, "pull", key)
		downloads.Set(w, key, download{boot: host.Boots, done: done})
	}
	host.pullsDone = done
	hosts.Set(w, hostName, host)
	return start, done
}

// FinishPull stores the image, or returns the runtime's error.
func FinishPull(w *sim.World, host string, image Image) error {
	if !image.exists() {
		return fmt.Errorf("rpc error: code = NotFound desc = failed to pull and unpack image %[1]q: "+
			"failed to resolve reference %[1]q: %[1]s: not found", image.Name)
	}
	downloads.Delete(w, host+"/"+image.Name)
	cachedImages.Set(w, host+"/"+image.Name, image)
	return nil
}
