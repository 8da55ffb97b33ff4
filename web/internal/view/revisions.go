package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/model"
)

const restartAnnotation = "kubectl.kubernetes.io/restartedAt"

// revision is one template that a Deployment, StatefulSet or DaemonSet has had.
type revision struct {
	uid      types.UID
	number   int64
	template v1.PodTemplateSpec
}

// revisions lists an owner's templates, the latest first.
func (s *Scene) revisions(owner model.Object) (history []revision) {
	for _, set := range s.sets {
		if controllerOf(set) == owner.GetUID() {
			template := *set.Spec.Template.DeepCopy()
			delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
			n, _ := strconv.ParseInt(set.Annotations[revisionAnnotation], 10, 64)
			history = append(history, revision{set.UID, n, template})
		}
	}
	for _, object := range s.cluster.List("ControllerRevision", owner.GetNamespace()) {
		var patch struct {
			Spec struct{ Template v1.PodTemplateSpec }
		}
		if record := object.(*appsv1.ControllerRevision); controllerOf(record) == owner.GetUID() && json.Unmarshal(record.Data.Raw, &patch) == nil {
			history = append(history, revision{record.UID, record.Revision, patch.Spec.Template})
		}
	}
	slices.SortStableFunc(history, func(a, b revision) int { return cmp.Compare(b.number, a.number) })
	return history
}

// rolloutDetails adds what everything with revisions has: a new image, restart and undo.
func (s *Scene) rolloutDetails(d *Details, owner model.Object, template *v1.PodTemplateSpec) {
	history := s.revisions(owner)
	for _, container := range template.Spec.Containers {
		d.Images = append(d.Images, s.imageForm(owner, history, container))
	}
	if len(history) > 0 {
		s.fact(d, "revision", number(history[0].number))
	}
	// kubectl refuses both to a paused Deployment.
	if isPaused(owner) {
		return
	}
	now := s.cluster.Now().Time.Stamp().Format(time.RFC3339Nano)
	s.patchAction(d, "details.restart", fmt.Sprintf(`{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}`, restartAnnotation, now))
	if len(history) > 1 {
		earlier := history[1]
		patch := `{"spec":{"template":{"$patch":"replace",` + asJSON(earlier.template)[1:] + "}}"
		s.patchAction(d, "details.undo", patch, "revision", number(earlier.number), "image", imagesOf(&earlier.template.Spec))
	}
}

var lastVersionPart = regexp.MustCompile(`^(.*:v?(?:\d+\.)?)(\d{1,2})(?:\.\d{1,2})?(-.*)?$`)

// imageForm suggests the next version, the versions that the owner has had, and a tag that does not exist.
func (s *Scene) imageForm(owner model.Object, history []revision, container v1.Container) ImageForm {
	form := ImageForm{Label: s.words.Say("details.image", "container", container.Name), Container: container.Name, Image: container.Image}
	suggest := func(image, tip string, tone Tone) {
		if image != container.Image && !slices.ContainsFunc(form.Suggestions, func(a Action) bool { return a.Label == image }) {
			patch := fmt.Appendf(nil, `{"spec":{"template":{"spec":{"containers":[{"name":%s,"image":%s}]}}}}`, asJSON(container.Name), asJSON(image))
			command := asJSON(model.Command{Target: model.RefOf(owner).String(), Patch: patch})
			form.Suggestions = append(form.Suggestions, Action{Label: image, Tip: s.words.Say(tip), Command: command, Tone: tone})
		}
	}
	var versions []string
	for _, past := range history {
		for _, earlier := range past.template.Spec.Containers {
			if earlier.Name == container.Name && lastVersionPart.MatchString(earlier.Image) {
				versions = append(versions, earlier.Image)
			}
		}
	}
	if len(versions) > 0 {
		parts := lastVersionPart.FindStringSubmatch(versions[0])
		version, _ := strconv.Atoi(parts[2])
		suggest(parts[1]+number(version+1)+parts[3], "details.newer", "")
	}
	for _, image := range versions[:min(len(versions), 2)] {
		suggest(image, "details.earlier", "")
	}
	repository, _, _ := strings.Cut(container.Image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	suggest(repository+":nope", "details.missing", Bad)
	return form
}
