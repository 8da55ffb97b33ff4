package api

import (
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	specPath     = field.NewPath("spec")
	statusPath   = field.NewPath("status")
	templatePath = specPath.Child("template")
)

var podTemplates = storedWith(core, "podtemplates", namespaced, rules[*v1.PodTemplate]{
	defaults: func(t *v1.PodTemplate) { defaultPodSpec(&t.Template.Spec) },
	prepare: func(_ *sim.World, t, old *v1.PodTemplate) error {
		if old == nil {
			t.Generation = 1
		} else if !equality.Semantic.DeepEqual(t.Template, old.Template) {
			t.Generation++
		}
		return nil
	},
	validate: func(t *v1.PodTemplate) field.ErrorList {
		var p problems
		p.template(&t.Template, field.NewPath("template"))
		return field.ErrorList(p)
	},
	warn: whenSpecChanges(func(c *cautions, t *v1.PodTemplate, _ bool) { c.template(&t.Template, field.NewPath("template")) }),
	columns: []column[*v1.PodTemplate]{
		nameColumn[*v1.PodTemplate](),
		shown("Containers", func(t *v1.PodTemplate) any { return mainContainers(&t.Template.Spec) }),
		shown("Images", func(t *v1.PodTemplate) any { return Images(&t.Template.Spec) }),
		shown("Pod Labels", func(t *v1.PodTemplate) any { return labels.FormatLabels(t.Template.Labels) }),
	},
})

// Images lists the images of a Pod spec's containers, with commas between.
func Images(spec *v1.PodSpec) string {
	images := make([]string, len(spec.Containers))
	for i := range spec.Containers {
		images[i] = spec.Containers[i].Image
	}
	return strings.Join(images, ",")
}

func mainContainers(spec *v1.PodSpec) string {
	names := make([]string, len(spec.Containers))
	for i := range spec.Containers {
		names[i] = spec.Containers[i].Name
	}
	return strings.Join(names, ",")
}

// workloadColumns are the name, a kind's own columns, the age, and the wide ones that tell of its template.
func workloadColumns[T model.Object](spec func(T) *v1.PodSpec, columns ...column[T]) []column[T] {
	var narrow, wide []column[T]
	for _, c := range columns {
		if c.wide {
			wide = append(wide, c)
		} else {
			narrow = append(narrow, c)
		}
	}
	narrow = append(narrow,
		shownWide("Containers", func(object T) any { return mainContainers(spec(object)) }),
		shownWide("Images", func(object T) any { return Images(spec(object)) }))
	return betweenNameAndAge(append(narrow, wide...)...)
}

// Selector compiles a selector that validation has accepted. A nil one selects nothing.
func Selector(selector *metav1.LabelSelector) labels.Selector {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

// whenSpecChanges makes a kind's warnings, which an update repeats only if it starts a new generation.
func whenSpecChanges[T model.Object](warn func(c *cautions, object T, created bool)) func(object, old T) []string {
	return func(object, old T) []string {
		var c cautions
		var none T
		if created := any(old) == any(none); created || object.GetGeneration() != old.GetGeneration() {
			warn(&c, object, created)
		}
		return c
	}
}

const inPodNames = "Pod names and hostnames"

func (c *cautions) template(template *v1.PodTemplateSpec, path *field.Path) {
	c.pod(&template.ObjectMeta, &template.Spec, path)
}

func (p *problems) template(template *v1.PodTemplateSpec, path *field.Path) {
	p.addSorted(metavalidation.ValidateLabels(template.Labels, path.Child("labels")))
	p.addSorted(apivalidation.ValidateAnnotations(template.Annotations, path.Child("annotations")))
	p.podAnnotations(template.Annotations, &template.Spec, path.Child("annotations"))
	p.podSpec(&template.Spec, path.Child("spec"))
	p.forbidIf(len(template.Spec.EphemeralContainers) > 0, path.Child("spec", "ephemeralContainers"), "ephemeral containers not allowed in pod template")
}

// endlessTemplate checks the template of a controller whose Pods are never meant to finish.
func (p *problems) endlessTemplate(template *v1.PodTemplateSpec, kind string) {
	p.template(template, templatePath)
	oneOf(p, templatePath.Child("spec", "restartPolicy"), template.Spec.RestartPolicy, v1.RestartPolicyAlways)
	p.forbidIf(template.Spec.ActiveDeadlineSeconds != nil, templatePath.Child("spec", "activeDeadlineSeconds"),
		"activeDeadlineSeconds in "+kind+" is not Supported")
}

func (p *problems) selects(selector labels.Selector, template *v1.PodTemplateSpec) {
	p.invalidIf(!selector.Matches(labels.Set(template.Labels)), templatePath.Child("metadata", "labels"), template.Labels,
		"`selector` does not match template `labels`")
}

func isEmptySelector(selector *metav1.LabelSelector) bool {
	return selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// ownSelector checks a workload's selector against its template, and reports whether the selector can be read.
// noun is what the server calls the kind in its message.
func (p *problems) ownSelector(selector *metav1.LabelSelector, template *v1.PodTemplateSpec, noun string) bool {
	path := specPath.Child("selector")
	p.require(path, selector != nil)
	p.selectorOfLabels(selector, path)
	p.invalidIf(isEmptySelector(selector), path, selector, "empty selector is invalid for "+noun)
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err == nil {
		p.selects(compiled, template)
	}
	return err == nil
}

// counter is a number in a status, with its field's name.
type counter struct {
	name  string
	value int32
}

func (p *problems) counters(counters ...counter) {
	for _, c := range counters {
		notNegative(p, statusPath.Child(c.name), c.value)
	}
}

// partsOf checks the numbers of a status that count some of its replicas.
func (p *problems) partsOf(replicas int32, parts []counter) {
	for _, part := range parts {
		p.invalidIf(part.value > replicas, statusPath.Child(part.name), part.value, "cannot be greater than status.replicas")
	}
}

func (p *problems) availableAreReady(available, ready int32, readyName string) {
	p.invalidIf(available > ready, statusPath.Child("availableReplicas"), available, "cannot be greater than "+readyName)
}
