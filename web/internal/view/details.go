package view

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

func (s *Scene) link(d *Details, label, text string, target model.Ref) {
	if target.Name != "" {
		d.Facts = append(d.Facts, Fact{s.words.Say("fact." + label), cmp.Or(text, target.Name), target.String()})
	}
}
