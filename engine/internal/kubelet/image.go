package kubelet

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	imagePullBackOff = "ImagePullBackOff"
	errImagePull     = "ErrImagePull"

	pullUnreachable = "pullUnreachable"
)

// ensureImage goes on to create the i-th container if its image is here, and otherwise pulls it or fails.
func (p *podWork) ensureImage(i int) {
	spec, c := p.spec(i), &p.containers[i]
	image, err := machine.ParseImage(p.w, spec.Image)
	switch {
	case err != nil:
		message := fmt.Sprintf("Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: %v", spec.Image, err)
		p.events(i).warn("InspectFailed", message)
		p.imageUnusable(i, "InvalidImageName", message)
	case spec.ImagePullPolicy != v1.PullAlways && machine.HasImage(p.w, p.host, image):
		p.events(i).normal("Pulled", fmt.Sprintf("Container image %q already present on machine", spec.Image))
		p.create(i, "startCached")
	case spec.ImagePullPolicy == v1.PullNever:
		message := fmt.Sprintf("Container image %q is not present with pull policy of Never", spec.Image)
		p.events(i).warn("ErrImageNeverPull", message)
		p.imageUnusable(i, "ErrImageNeverPull", message)
	case p.w.Now() < c.pulls.until(c.pulls.updated):
		message := fmt.Sprintf("Back-off pulling image %q", spec.Image)
		p.events(i).normal("BackOff", message)
		p.imageFailed(i, imagePullBackOff, message+": "+errImagePull+": "+c.pullError)
	default:
		p.pull(i, image)
	}
}

func (p *podWork) imageFailed(i int, reason, message string) {
	p.events(i).warn("Failed", "Error: "+reason)
	p.block(i, model.StageImage, reason, message)
}

func (p *podWork) imageUnusable(i int, reason, message string) {
	if p.containers[i].obstacle.Reason != reason {
		p.tell(model.Major, "imageUnusable", "image", p.spec(i).Image, "reason", reason)
	}
	p.imageFailed(i, reason, message)
}

func (p *podWork) pull(i int, image machine.Image) {
	spec, key := p.spec(i), "pull"
	if p.containers[i].pullError != "" {
		key = "pullAgain"
	} else if machine.HasImage(p.w, p.host, image) {
		key = "pullAlways"
	}
	p.tell(model.Major, key, "image", spec.Image, "ip", p.sandbox().IP)
	p.events(i).normal("Pulling", fmt.Sprintf("Pulling image %q", spec.Image))
	credentials := p.hasCredentials(image)
	began, done := machine.BeginPull(p.w, p.host, image, credentials)
	p.begin(pullingImage, i, done, "pull")
	p.operation.began, p.operation.credentials = began, credentials
}

// attemptedImage is the image of the attempt under way, which the spec may have moved on from.
func (p *podWork) attemptedImage(i int) machine.Image {
	image, _ := machine.ParseImage(p.w, p.containers[i].image) // ensureImage has parsed it before
	return image
}

func (p *podWork) imagePulled(pull operation) {
	i, now := pull.container, p.w.Now()
	c, image := &p.containers[i], p.attemptedImage(i)
	if err := machine.FinishPull(p.w, p.host, image, pull.credentials); err != nil {
		c.pullError = err.Error()
		c.pulls.lengthen(now, now)
		p.tell(model.Major, pullFailure(c.pullError), "image", c.image, "delay", sim.Number(c.pulls.delay))
		p.events(i).warn("Failed", fmt.Sprintf("Failed to pull image %q: %v", c.image, err))
		p.imageFailed(i, errImagePull, c.pullError)
	} else {
		if pullFailure(c.pullError) == pullUnreachable {
			p.w.Blame(machine.RegistryRestored(p.w))
		}
		c.pullError = ""
		p.events(i).normal("Pulled", fmt.Sprintf("Successfully pulled image %q in %s (%s including waiting). Image size: %d bytes.",
			c.image, now-pull.began, now-pull.asked, image.Size()))
		reviewSoon(p.w, p.host)
		p.create(i, "startPulled")
	}
	if p.operation.kind == idle {
		p.continueRound(i + 1)
	}
}

// pullFailure picks the words for the runtime's error.
func pullFailure(text string) string {
	switch {
	case strings.Contains(text, "pull access denied"):
		return "pullDenied"
	case strings.Contains(text, "failed to do request"):
		return pullUnreachable
	}
	return "pullFailed"
}

func (p *podWork) warnOfMissingPullSecrets() {
	var missing []string
	for _, ref := range p.pod.Spec.ImagePullSecrets {
		if ref.Name != "" && lastKnown(p, api.Secrets, ref.Name) == nil {
			missing = append(missing, ref.Name)
		}
	}
	if len(missing) > 0 {
		p.podEvents().warn("FailedToRetrieveImagePullSecret", fmt.Sprintf(
			"Unable to retrieve some image pull secrets (%s); attempting to pull the image may not succeed.", strings.Join(missing, ", ")))
	}
}

// hasCredentials reports whether a pull secret has an entry for the image's registry. Any password will do.
func (p *podWork) hasCredentials(image machine.Image) bool {
	for _, ref := range p.pod.Spec.ImagePullSecrets {
		secret := lastKnown(p, api.Secrets, ref.Name)
		if secret == nil {
			continue
		}
		var config struct {
			Auths map[string]json.RawMessage `json:"auths"`
		}
		// A secret that cannot be read holds no entries.
		switch secret.Type {
		case v1.SecretTypeDockercfg:
			_ = json.Unmarshal(secret.Data[v1.DockerConfigKey], &config.Auths)
		case v1.SecretTypeDockerConfigJson:
			_ = json.Unmarshal(secret.Data[v1.DockerConfigJsonKey], &config)
		}
		for server := range config.Auths {
			server, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(server, "https://"), "http://"), "/")
			if matches, _ := path.Match(strings.Replace(server, "index.docker.io", "docker.io", 1), image.Registry); matches {
				return true
			}
		}
	}
	return false
}
