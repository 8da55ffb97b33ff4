package view

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Details is the panel for whatever was clicked.
type Details struct {
	Target     string
	Kind, Name string
	Status     *Badge
	About      string
	Alerts     []words.Sentence
	Picture    *Picture
	Rollout    *Rollout
	Facts      []Fact

	Selector  *Selector
	Labels    *Labels
	Family    *Family
	Deletions []Deletion
	Loop      *Loop
	Switches  []LoopSwitch

	ActionsTitle string
	Actions      []Action
	// MoreActions are folded away.
	MoreActions []Action
	ActionsNote string
	// Replicas is set for something that can be scaled.
	Replicas string
	Images   []ImageForm

	Questions []Question
	Watches   []Toggle
	// Life is the query of a Pod's lanes.
	Life string

	Traffic   *TrafficPanel
	Farewells []Farewell

	Arithmetic *Arithmetic
	Bounds     *ScalerBounds
	Writers    []ReplicaWriter
	Chaos      *ChaosPanel

	Pending    *Pending
	Scheduler  *SchedulerPanel
	NodeForms  *NodeForms
	TableTitle string
	Table      *Table
	Events     []Event
	Manifest   *Manifest

	Phase     string
	Diagnosis *Diagnosis
	Track     []Milestone
	Inside    *Inside
	LogsTitle string
	Logs      []Log
}

// Fact is one line about an object. It may lead to another.
type Fact struct{ Label, Value, Target string }

// Action is a button that gives a command.
type Action struct {
	Label, Tip string
	Command    string
	Tone       Tone
	// Fault is set if it starts or cures one.
	Fault bool
}

// ImageForm changes the image of one container of a template.
type ImageForm struct {
	Label       string
	Container   string
	Image       string
	Suggestions []Action
}

// Details works out the panel for an object or a component.
func (s *Scene) Details(ref model.Ref) Details {
	if s.concealed {
		return concealDetails(s.details(ref))
	}
	return s.details(ref)
}

func (s *Scene) details(ref model.Ref) Details {
	d := Details{Target: ref.String(), Kind: ref.Kind, Name: ref.Name, ActionsTitle: s.words.Say("details.act", "name", ref.Name)}
	if ref.Kind == model.ComponentKind {
		d.Kind, d.Name, d.About = "", s.words.Say("actor."+ref.Name), s.words.Say("actor."+ref.Name+".tip")
		d.ActionsTitle, d.Actions = "", s.faultActions(ref)
		if ref.Name == model.Scheduler {
			d.Scheduler = s.schedulerPanel()
		}
		if ref == chaosRef {
			d.Actions, d.Chaos = nil, s.chaosPanel()
		}
		s.controllerDetails(&d, ref.Name)
		d.Watches = s.watchToggles(ref)
		return d
	}
	d.Farewells, d.Life = s.farewells(ref), lifeQuery(ref)
	object, found := s.cluster.Get(ref)
	if !found {
		d.Questions = s.questions(ref, false, nil)
		if d.About = s.words.Say("details.gone"); s.flowTo(ref) != nil {
			d.Traffic = s.trafficPanel(ref, nil)
		}
		return d
	}
	if ref.Namespace != "" && ref.Namespace != metav1.NamespaceDefault {
		s.fact(&d, "namespace", ref.Namespace)
	}
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		target := model.Ref{Kind: owner.Kind, Namespace: ref.Namespace, Name: owner.Name}
		d.Facts = append(d.Facts, Fact{s.words.Say("fact.owner"), owner.Kind + " " + owner.Name, target.String()})
	}
	d.About = s.words.Say("details.about." + ref.Kind)
	switch object := object.(type) {
	case *v1.Pod:
		s.podDetails(&d, object)
	case *v1.Node:
		s.nodeDetails(&d, object)
	case *appsv1.Deployment:
		s.deploymentDetails(&d, object)
		s.exposeAction(&d, object)
	case *appsv1.StatefulSet:
		s.statefulSetDetails(&d, object)
	case *appsv1.DaemonSet:
		s.daemonSetDetails(&d, object)
	case *batchv1.Job:
		s.jobDetails(&d, object)
	case *batchv1.CronJob:
		s.cronJobDetails(&d, object)
	case *policyv1.PodDisruptionBudget:
		s.budgetDetails(&d, object)
	case *autoscaler:
		s.autoscalerDetails(&d, object)
	case *appsv1.ControllerRevision:
		s.fact(&d, "revision", number(object.Revision))
	case *appsv1.ReplicaSet:
		d.Replicas = number(*object.Spec.Replicas)
		s.fact(&d, "image", imagesOf(&object.Spec.Template.Spec))
		s.fact(&d, "revision", object.Annotations[revisionAnnotation])
		s.fact(&d, "status", s.words.Say("fact.setCounts", "found", number(object.Status.Replicas), "ready", number(object.Status.ReadyReplicas)))
	case *v1.PersistentVolumeClaim:
		s.claimDetails(&d, object)
	case *v1.PersistentVolume:
		s.volumeDetails(&d, object)
	case *storagev1.StorageClass:
		s.classDetails(&d, object)
	case *v1.Service:
		s.serviceDetails(&d, object)
	case *networkingv1.Ingress:
		s.ingressDetails(&d, object)
	case *networkingv1.NetworkPolicy:
		s.policyDetails(&d, object)
	default:
		d.About = cmp.Or(d.About, s.words.Say("details.storedOnly"))
	}
	if d.Replicas != "" {
		s.scalingDetails(&d, object)
	}
	if object.GetDeletionTimestamp() == nil {
		remove := Action{Label: s.words.Say("details.delete"), Tip: s.words.Say("details.delete.tip"), Command: asJSON(model.Command{Delete: d.Target})}
		d.Actions = append(d.Actions, remove)
	}
	s.relationDetails(&d, object)
	d.Questions, d.Watches = s.questions(ref, true, d.Status), s.watchToggles(ref)
	d.Events, d.Manifest = s.Events(object.GetUID()), s.manifest(object)
	return d
}

const revisionAnnotation = "deployment.kubernetes.io/revision"

func (s *Scene) fact(d *Details, label, value string) {
	if value != "" {
		d.Facts = append(d.Facts, Fact{Label: s.words.Say("fact." + label), Value: value})
	}
}

// faultActions offers each fault of the catalogue that suits, or its cure where it is active.
func (s *Scene) faultActions(ref model.Ref) []Action {
	var actions []Action
	for _, fault := range engine.Faults() {
		key := "break." + fault.Name
		if at := slices.IndexFunc(s.faults[ref], func(f model.ActiveFault) bool { return f.Name == fault.Name }); at >= 0 {
			actions = append(actions, Action{Label: s.words.Say(key + ".cure"), Command: cureCommand(s.faults[ref][at]), Tone: Good, Fault: true})
		} else if fault.Target == ref.Kind {
			command := asJSON(model.Command{Fault: fault.Name, Target: ref.String()})
			actions = append(actions, Action{Label: s.words.Say(key), Tip: s.words.Say(key + ".tip"), Command: command, Tone: Bad, Fault: true})
		}
	}
	return actions
}

// offer shows the first few faults of the catalogue, and folds the others away. A cure always shows.
func (d *Details) offer(faults []Action, shown int) {
	for i, fault := range faults {
		if i < shown || fault.Tone == Good {
			d.Actions = append(d.Actions, fault)
		} else {
			d.MoreActions = append(d.MoreActions, fault)
		}
	}
}

func (s *Scene) podDetails(d *Details, pod *v1.Pod) {
	ref, summary := model.RefOf(pod), engine.Summarize(pod)
	d.Status = new(s.podStatus(pod, summary))
	progress := s.cluster.Progress(pod)
	d.About, d.Phase, d.Diagnosis = d.Status.Tip, s.words.Say("details.phase", "phase", string(pod.Status.Phase)), s.diagnosis(pod, progress)
	if known := s.onTheNode(pod); known != nil {
		d.Alerts = append(d.Alerts, s.words.Rich("details.unreported", "status", known.Text))
	} else if s.isDead(pod) {
		d.Alerts = append(d.Alerts, s.words.Rich("details.disagree", "status", summary.Status))
	}
	if what := s.assumption(pod); what != "" {
		d.Alerts = append(d.Alerts, s.words.Rich("details.assumed", "what", what))
	}
	d.TableTitle, d.ActionsNote = s.words.Say("details.notScheduled"), s.words.Say("details.unplaced")
	if node := pod.Spec.NodeName; node != "" {
		d.Facts = append(d.Facts, Fact{s.words.Say("fact.node"), node, nodeRef(node).String()})
		d.TableTitle, d.ActionsNote = s.words.Say("details.scheduling"), ""
		d.offer(s.faultActions(ref), 3)
		d.Track, d.Inside, d.LogsTitle, d.Logs = s.track(progress), s.inside(pod, progress), s.words.Say("logs.title"), s.podLogs(pod)
		if !slices.ContainsFunc(pod.Spec.Containers, func(c v1.Container) bool { return c.ReadinessProbe != nil }) {
			d.ActionsNote = s.words.Say("details.noProbe")
		}
	}
	s.claimFacts(d, pod)
	s.fact(d, "qos", string(pod.Status.QOSClass))
	s.fact(d, "ip", pod.Status.PodIP)
	s.fact(d, "image", imagesOf(&pod.Spec))
	s.fact(d, "restarts", number(summary.Restarts))
	if priority := *pod.Spec.Priority; priority != 0 {
		s.fact(d, "priority", strings.TrimSpace(number(priority)+" "+pod.Spec.PriorityClassName))
	}
	attempt := s.lastAttempt(pod)
	if d.Pending = s.pending(pod, attempt); attempt != nil && attempt != s.step {
		d.Table = tableOf(s.words, attempt.ID, attempt.Decision, model.WholeStep).brief(s.words)
	}
}

func (s *Scene) nodeDetails(d *Details, node *v1.Node) {
	ref := model.RefOf(node)
	d.Status, d.LogsTitle, d.Logs = new(s.nodeStatus(node)), s.words.Say("logs.kubelet"), s.kubeletLog(node.Name)
	d.offer(slices.Concat(s.faultActions(ref), s.zoneActions(node), s.faultActions(model.Registry)), 3)
	d.About = d.Status.Tip
	if alert := s.linkAlert(node.Name, d.Status.Tone != Bad); alert != "" {
		d.Alerts = append(d.Alerts, s.words.Rich(alert))
	}
	for _, condition := range node.Status.Conditions {
		if alert := s.words.Rich("details." + string(condition.Type)); alert != nil && condition.Status == v1.ConditionTrue {
			d.Alerts = append(d.Alerts, alert)
		}
	}
	d.Actions, d.NodeForms = append(d.Actions, s.drainActions(node)...), s.nodeForms(node)
}

func (s *Scene) deploymentDetails(d *Details, deployment *appsv1.Deployment) {
	d.Replicas = number(*deployment.Spec.Replicas)
	strategy, status := string(deployment.Spec.Strategy.Type), deployment.Status
	if limits := deployment.Spec.Strategy.RollingUpdate; limits != nil {
		strategy += fmt.Sprintf(" +%s −%s", limits.MaxSurge, limits.MaxUnavailable)
	}
	s.fact(d, "strategy", strategy)
	s.fact(d, "status", s.words.Say("fact.counts", "updated", number(status.UpdatedReplicas), "available", number(status.AvailableReplicas)))
	for _, condition := range status.Conditions {
		d.Facts = append(d.Facts, Fact{Label: string(condition.Type), Value: string(condition.Status) + " " + condition.Reason})
	}
	s.rolloutDetails(d, deployment, &deployment.Spec.Template)
	s.pauseAction(d, deployment.Spec.Paused)
	d.Rollout, d.Status = s.rollout(deployment), s.pausedBadge(deployment)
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
