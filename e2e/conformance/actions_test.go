package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
)

// offspring are the kinds that controllers make for a kind, and which a story that names it therefore looks at too.
var offspring = map[string][]string{
	"deployment": {"replicaset", "pod"}, "replicaset": {"pod"}, "daemonset": {"controllerrevision", "pod"},
	"statefulset": {"controllerrevision", "persistentvolumeclaim", "pod"}, "job": {"pod"}, "cronjob": {"job", "pod"},
	"service": {"endpointslice", "endpoints"}, "storageclass": {"persistentvolumeclaim"},
}

func (p *player) act(s step) {
	ctx := p.t.Context()
	each := func(verb, targets string, do func(kind, name string) error) {
		for target := range strings.FieldsSeq(targets) {
			kind, _, _ := strings.Cut(target, "/")
			for _, watched := range append(offspring[kind], kind) {
				p.watched[watched] = true
			}
			for _, name := range p.namesOf(target, s.Only) {
				p.acted = p.cluster.now()
				if err := do(kind, name); s.Refusable || verb == "evict" {
					p.transcript.WriteString(p.masks.apply(fmt.Sprintf("> %s %s/%s: %s\n", verb, kind, name, answerOf(err))))
				} else {
					require.NoError(p.t, err, "%s %s", verb, target)
				}
			}
		}
	}
	inPod := func(targets string, do func(*v1.Pod)) {
		each("reach into", targets, func(_, name string) error {
			var pod v1.Pod
			p.await("pod/" + name + " phase=Running")
			err := runtime.DefaultUnstructuredConverter.FromUnstructured(p.matching("pod/" + name)[0].Object, &pod)
			do(&pod)
			return err
		})
	}
	each("create", s.Create, func(kind, name string) error { return p.create(kind, name, s.change) })
	each("patch", s.Patch, func(kind, name string) error { return p.patch(kind, name, s.change) })
	each("delete", s.Delete, func(kind, name string) error {
		return p.collection(kind).Delete(ctx, name, metav1.DeleteOptions{PropagationPolicy: s.Cascade, GracePeriodSeconds: s.Grace})
	})
	each("evict", s.Evict, func(_, name string) error { return p.evict(name) })
	inPod(s.Exit, func(pod *v1.Pod) { p.cluster.Exit(pod, s.Code) })
	inPod(s.Unready, func(pod *v1.Pod) { p.cluster.SetReady(pod, false) })
	inPod(s.Ready, func(pod *v1.Pod) { p.cluster.SetReady(pod, true) })
	each("silence", s.Silence, func(_, name string) error { p.cluster.Silence(name, true); return nil })
	each("revive", s.Revive, func(_, name string) error { p.cluster.Silence(name, false); return nil })
}

func (p *player) namesOf(target string, only int) (names []string) {
	if _, name, _ := strings.Cut(target, "/"); !strings.Contains(name, "*") {
		return []string{name}
	}
	for _, o := range p.matching(target) {
		words := wordsOf(o)
		if ending := o.GetKind() == "Pod" && (words["deleting"] || words["phase=Succeeded"] || words["phase=Failed"]); !ending && (only == 0 || len(names) < only) {
			names = append(names, o.GetName())
		}
	}
	require.NotEmpty(p.t, names, "nothing is %s", target)
	return names
}

func answerOf(err error) string {
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) {
		return strings.Replace(fmt.Sprint(err), "<nil>", "accepted", 1)
	}
	text := fmt.Sprint(refusal.ErrStatus.Code, " ", refusal.ErrStatus.Message)
	if details := refusal.ErrStatus.Details; details != nil {
		// The real server makes some checks twice, and kubectl prints each cause once.
		for _, cause := range slices.Compact(details.Causes) {
			text += " (" + cause.Message + ")"
		}
	}
	return text
}

func (p *player) create(kind, name string, c change) error {
	resource := resources[kind]
	base := []byte(strings.NewReplacer("$name", name, "$ns", p.name).Replace(string(p.bases[kind])))
	typed, err := scheme.Scheme.New(resource.GroupVersion().WithKind(resource.Kind))
	require.NoError(p.t, err)
	if len(base) == 0 {
		base = []byte("{}")
	}
	merged, err := strategicpatch.StrategicMergePatch(base, p.bodyOf(kind, c), typed)
	require.NoError(p.t, err)
	var o object
	require.NoError(p.t, json.Unmarshal(merged, &o.Object))
	o.SetGroupVersionKind(resource.GroupVersion().WithKind(resource.Kind))
	if o.SetName(name); !resource.Namespaced {
		p.outside[name] = true
	}
	_, err = p.collection(kind).Create(p.t.Context(), &o, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	return err
}

func (p *player) patch(kind, name string, c change) error {
	form, body, subresources := types.StrategicMergePatchType, p.bodyOf(kind, c), []string{}
	if c.JSON != nil {
		form, body = types.JSONPatchType, encode(c.JSON)
	}
	if c.Status != nil {
		subresources = []string{"status"}
	}
	_, err := p.collection(kind).Patch(p.t.Context(), name, form, body, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}, subresources...)
	return err
}

func (p *player) evict(pod string) error {
	client, err := kubernetes.NewForConfig(p.cluster.config())
	require.NoError(p.t, err)
	// client-go would otherwise try again by itself where the answer says when.
	return client.CoreV1().RESTClient().Post().Namespace(p.name).Resource("pods").Name(pod).SubResource("eviction").MaxRetries(0).
		SetHeader("Content-Type", runtime.ContentTypeJSON).
		Body(encode(tree{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": tree{"name": pod}})).Do(p.t.Context()).Error()
}

func (p *player) bodyOf(kind string, c change) []byte {
	body := tree{}
	put := func(fields tree, path ...string) {
		for key, value := range fields {
			var plain any
			require.NoError(p.t, json.Unmarshal(encode(value), &plain))
			require.NoError(p.t, unstructured.SetNestedField(body, plain, append(path, key)...))
		}
	}
	podPath := map[string][]string{"pod": {"spec"}, "cronjob": {"spec", "jobTemplate", "spec", "template", "spec"}}[kind]
	if podPath == nil {
		podPath = []string{"spec", "template", "spec"}
	}
	put(c.With)
	put(c.Metadata, "metadata")
	put(c.Labels, "metadata", "labels")
	put(c.Spec, "spec")
	put(c.Status, "status")
	put(c.Pod, podPath...)
	container := tree{"name": "app"}
	if maps.Copy(container, c.Container); c.Image != "" {
		container["image"] = "story/" + c.Image
	}
	if c.Claim != "" {
		container["volumeMounts"] = []tree{{"name": "data", "mountPath": "/data"}}
		put(tree{"volumes": []tree{{"name": "data", "persistentVolumeClaim": tree{"claimName": c.Claim}}}}, podPath...)
	}
	if len(container) > 1 {
		put(tree{"containers": []tree{container}}, podPath...)
	}
	if c.Owners != nil {
		put(tree{"ownerReferences": p.referencesTo(c.Owners)}, "metadata")
	}
	return []byte(p.withTimes(string(encode(body))))
}

func (p *player) referencesTo(owners []string) (references []metav1.OwnerReference) {
	for i, owner := range owners {
		words := strings.Fields(owner)
		kind, name, _ := strings.Cut(words[0], "/")
		reference := metav1.OwnerReference{
			APIVersion: resources[kind].GroupVersion().String(), Kind: resources[kind].Kind, Name: name,
			UID:                types.UID(fmt.Sprintf("00000000-0000-0000-0000-%012d", i)),
			BlockOwnerDeletion: new(slices.Contains(words, "block")), Controller: new(slices.Contains(words, "controller")),
		}
		if found := p.matching(words[0]); len(found) > 0 {
			reference.UID = found[0].GetUID()
		}
		references = append(references, reference)
	}
	return references
}

// withTimes fills in the times that a story about CronJobs cannot know.
func (p *player) withTimes(text string) string {
	india := time.FixedZone("", int((5*time.Hour + 30*time.Minute).Seconds()))
	return strings.NewReplacer(
		"$nextMinuteInIndia", p.masks.minute.Add(time.Minute).In(india).Format("4 15 * * *"),
		"$tenMinutesAgo", p.masks.minute.Add(-10*time.Minute).UTC().Format("4 * * * *"),
		"$threeHoursAgo", p.masks.minute.Add(-3*time.Hour).UTC().Format(time.RFC3339),
	).Replace(text)
}
