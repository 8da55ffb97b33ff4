package endpointslice

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	mostAddresses = 1000
	mirrorManager = "endpointslicemirroring-controller.k8s.io"
)

// writeEndpoints keeps the one Endpoints object of a Service, which has no word for a terminating Pod and leaves it out.
func writeEndpoints(w *sim.World, service *v1.Service, pods []*v1.Pod) error {
	subsets, truncated := subsetsOf(service, pods)
	marks := labels.Merge(labelsFor(service), labels.Set{"endpoints.kubernetes.io/managed-by": "endpoint-controller"})
	fill := func(next *v1.Endpoints) {
		next.Labels, next.Subsets = marks, subsets
		api.Annotate(next, v1.EndpointsOverCapacity, truncated)
	}
	stored := api.Endpoints.Get(w, api.Key(service))
	if stored == nil {
		created := &v1.Endpoints{ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name}}
		fill(created)
		return api.Endpoints.Create(w, created)
	}
	if !maps.Equal(stored.Labels, marks) || !reflect.DeepEqual(stored.Subsets, subsets) || stored.Annotations[v1.EndpointsOverCapacity] != truncated {
		api.Endpoints.Update(w, stored, fill)
	}
	return nil
}

// subsetsOf also gives the value of the annotation that says whether some Pods were left out.
func subsetsOf(service *v1.Service, pods []*v1.Pod) (subsets []v1.EndpointSubset, truncated string) {
	always := service.Spec.PublishNotReadyAddresses
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod *v1.Pod) bool { return pod.DeletionTimestamp != nil && !always })
	rank := func(pod *v1.Pod) int {
		if always || api.IsReady(pod) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(pods, func(a, b *v1.Pod) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Status.PodIP, b.Status.PodIP)) })
	if len(pods) > mostAddresses {
		pods, truncated = pods[:mostAddresses], "truncated"
	}
	for _, pod := range pods {
		ports := portsOf(service, pod)
		if ports == nil && len(service.Spec.Ports) > 0 {
			continue
		}
		at := slices.IndexFunc(subsets, func(subset v1.EndpointSubset) bool { return slices.Equal(subset.Ports, ports) })
		if at < 0 {
			at, subsets = len(subsets), append(subsets, v1.EndpointSubset{Ports: ports})
		}
		list := []*[]v1.EndpointAddress{&subsets[at].Addresses, &subsets[at].NotReadyAddresses}[rank(pod)]
		*list = append(*list, v1.EndpointAddress{
			IP: pod.Status.PodIP, Hostname: hostnameIn(service, pod), NodeName: unlessEmpty(pod.Spec.NodeName), TargetRef: referenceTo(pod),
		})
	}
	return subsets, truncated
}

func dropEndpoints(w *sim.World, key string) {
	if stored := api.Endpoints.Get(w, key); stored != nil && api.Endpoints.Delete(w, key, api.Deletion{}) == nil {
		w.Tell(model.Minor, model.RefOf(stored), "endpoints.dropped", "service", stored.Name)
	}
}

// mirror copies into slices the Endpoints that someone has written for a Service without a selector.
func mirror(w *sim.World, service *v1.Service) error {
	written := api.Endpoints.Get(w, api.Key(service))
	if written == nil {
		return nil
	}
	var wanted []entry
	if len(service.Spec.Selector) == 0 && written.DeletionTimestamp == nil && written.Labels[discoveryv1.LabelSkipMirror] != "true" {
		wanted = entriesOf(written)
	}
	annotations := labels.Merge(written.Annotations, nil)
	delete(annotations, v1.LastAppliedConfigAnnotation)
	delete(annotations, v1.EndpointsLastChangeTriggerTime)
	before := api.Version(w)
	err := sliceSet{owner: written, manager: mirrorManager, labels: written.Labels, annotations: annotations}.fill(w, wanted)
	if wanted != nil && api.Version(w) != before {
		tell(w, model.Major, service, "mirrored")
	}
	return err
}

func entriesOf(written *v1.Endpoints) (entries []entry) {
	for _, subset := range written.Subsets {
		for i, address := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			entries = append(entries, entry{ports: subset.Ports, Endpoint: discoveryv1.Endpoint{
				Addresses: []string{address.IP}, Conditions: discoveryv1.EndpointConditions{Ready: new(i < len(subset.Addresses))},
				Hostname: unlessEmpty(address.Hostname), NodeName: address.NodeName, TargetRef: address.TargetRef,
			}})
		}
	}
	return entries[:min(len(entries), mostAddresses)]
}
