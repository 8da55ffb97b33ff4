package machine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	// Registry is the host that serves the image, such as "docker.io".
	Registry string
	tag      string
	// exists is set if the registry has the tag.
	exists  bool
	profile *profile
}

const (
	// registryRoundTrip is the cost of a pull that downloads nothing.
	registryRoundTrip   = 600 * model.Millisecond
	bytesPerMillisecond = 25_000
)

// missingTag matches the tags that people make up to see a pull fail.
var missingTag = regexp.MustCompile(`(?i)nope|broken|typo|missing|invalid|wrong|^bad|not?[-_]?(such|found)|(not?|non|doesnt)[-_]?exist`)

var (
	cachedImages = sim.NewTable[Image]()
	// parsedImages saves reading the same field for each step of each replica.
	parsedImages = sim.NewTable[Image]()
)

// ParseImage reads a container's image field.
func ParseImage(w *sim.World, text string) (Image, error) {
	if image, found := parsedImages.Get(w, text); found {
		return image, nil
	}
	named, err := reference.ParseNormalizedNamed(text)
	if err != nil {
		return Image{}, err
	}
	named = reference.TagNameOnly(named)
	image := Image{Name: named.String(), Repository: named.Name(), Registry: reference.Domain(named), profile: profileOf(reference.FamiliarName(named))}
	if tagged, ok := named.(reference.Tagged); ok {
		image.tag = tagged.Tag()
	}
	image.profile = cmp.Or(definedImages.At(w, image.Repository+":"+image.tag), definedImages.At(w, image.Repository), image.profile)
	image.exists = image.isPublished()
	parsedImages.Set(w, text, image)
	return image, nil
}

// Size is the image's size in bytes.
func (i Image) Size() int64 { return i.profile.Size }

// RunsAsRoot reports whether the image is known to name no other user.
func (i Image) RunsAsRoot() bool { return i.profile != unknownImage && !i.profile.User }

// private reports whether a pull needs credentials.
func (i Image) private() bool {
	return i.profile.private || i.profile == unknownImage && strings.Contains(i.Repository, "private")
}

func (i Image) isPublished() bool {
	switch {
	case i.tag == "":
		return true
	case i.profile.Names == nil && i.profile != unknownImage:
		// A scenario's own image has the tags that it says, whatever they look like.
		return i.profile.tags == nil || i.profile.tags.MatchString(i.tag)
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
// credentials says that the Pod has a pull secret for the image's registry.
func BeginPull(w *sim.World, hostName string, image Image, credentials bool) (start, done model.Time) {
	host, key := hosts.At(w, hostName), hostName+"/"+image.Name
	start = max(w.Now(), host.pullsDone)
	done = start + registryRoundTrip
	earlier := downloads.At(w, key)
	underWay := earlier.boot == host.Boots && earlier.done > w.Now()
	if pullError(w, image, credentials) == nil && !HasImage(w, hostName, image) && !underWay {
		done += model.Time(image.Size()/bytesPerMillisecond) + w.Jitter(400*model.Millisecond, "pull", key)
		downloads.Set(w, key, download{boot: host.Boots, done: done})
	}
	host.pullsDone = done
	hosts.Set(w, hostName, host)
	return start, done
}

// FinishPull stores the image, or returns the runtime's error.
func FinishPull(w *sim.World, host string, image Image, credentials bool) error {
	if err := pullError(w, image, credentials); err != nil {
		return err
	}
	downloads.Delete(w, host+"/"+image.Name)
	cachedImages.Set(w, host+"/"+image.Name, image)
	return nil
}

// outages holds the cause of the registries being down, under the empty key.
var outages = sim.NewTable[sim.Cause]()

// restorations holds what has last brought them back.
var restorations = sim.NewTable[sim.Cause]()

// RegistryRestored is what has ended the registries' last outage.
func RegistryRestored(w *sim.World) sim.Cause { return restorations.At(w, "") }

// SetRegistryDown makes every pull fail, or lets pulls work again.
func SetRegistryDown(w *sim.World, down bool) {
	if outages.Delete(w, ""); down {
		outages.Set(w, "", w.Cause())
	} else {
		restorations.Set(w, "", w.Cause())
	}
}

func pullError(w *sim.World, image Image, credentials bool) error {
	failure := func() string {
		return fmt.Sprintf("failed to pull and unpack image %[1]q: failed to resolve reference %[1]q", image.Name)
	}
	switch cause, down := outages.Get(w, ""); {
	case down:
		w.Blame(cause)
		server := strings.Replace(image.Registry, "docker.io", "registry-1.docker.io", 1)
		return fmt.Errorf("%s: failed to do request: Head \"https://%s/v2%s/manifests/%s\": dial tcp 203.0.113.10:443: connect: connection refused",
			failure(), server, strings.TrimPrefix(image.Repository, image.Registry), cmp.Or(image.tag, "latest"))
	case image.private() && !credentials, image.misnamed():
		return fmt.Errorf("%s: pull access denied, repository does not exist or may require authorization: "+
			"server message: insufficient_scope: authorization failed", failure())
	case !image.exists:
		return fmt.Errorf("rpc error: code = NotFound desc = %s: %s: not found", failure(), image.Name)
	}
	return nil
}
