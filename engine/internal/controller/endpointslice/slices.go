package endpointslice

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const sliceSize = 100

// entry is an endpoint with its ports. Only entries with the same ports can share a slice.
type entry struct {
	discoveryv1.Endpoint
	ports []v1.EndpointPort
}

func (e entry) addressType() discoveryv1.AddressType {
	if strings.Contains(e.Addresses[0], ":") {
		return discoveryv1.AddressTypeIPv6
	}
	return discoveryv1.AddressTypeIPv4
}

func portsKey(ports []v1.EndpointPort) string {
	var key string
	for _, port := range ports {
		key += port.Name + ":" + sim.Number(port.Port) + "/" + string(port.Protocol) + "/" + ptr.Deref(port.AppProtocol, "") + " "
	}
	return key
}

func identityOf(endpoint discoveryv1.Endpoint) string {
	return strings.Join(endpoint.Addresses, " ") + " " + ptr.Deref(endpoint.TargetRef, v1.ObjectReference{}).Name
}

// labelsFor are the labels that a Service passes on.
func labelsFor(service *v1.Service) labels.Set {
	passed := labels.Merge(service.Labels, nil)
	if delete(passed, v1.IsHeadlessService); service.Spec.ClusterIP == v1.ClusterIPNone {
		passed[v1.IsHeadlessService] = ""
	}
	return passed
}

// sliceSet is the slices that one manager keeps for one owner.
type sliceSet struct {
	owner   model.Object
	manager string
	labels  labels.Set
	// annotations, unless nil, replace those of each slice.
	annotations map[string]string
	// keepOne has an empty slice say that there are no endpoints.
	keepOne bool
}

func (s sliceSet) existing(w *sim.World) []*discoveryv1.EndpointSlice {
	return slices.DeleteFunc(api.EndpointSlices.ControlledBy(w, s.owner), func(slice *discoveryv1.EndpointSlice) bool {
		return slice.DeletionTimestamp != nil || slice.Labels[discoveryv1.LabelManagedBy] != s.manager
	})
}

// draft is what one slice is to hold. stored is nil for a new one.
type draft struct {
	stored      *discoveryv1.EndpointSlice
	addressType discoveryv1.AddressType
	ports       []v1.EndpointPort
	endpoints   []discoveryv1.Endpoint
}

// distribute leaves each endpoint in the slice that has it, so that few slices change, and puts new ones where there is room.
func distribute(existing []*discoveryv1.EndpointSlice, wanted []entry) []*draft {
	unplaced := make(map[string]*entry, len(wanted))
	keys := make([]string, len(wanted))
	for i := range wanted {
		keys[i] = portsKey(wanted[i].ports) + identityOf(wanted[i].Endpoint)
		unplaced[keys[i]] = &wanted[i]
	}
	var drafts []*draft
	place := func(d *draft, key string) {
		e := unplaced[key]
		d.ports, d.endpoints = e.ports, append(d.endpoints, e.Endpoint)
		delete(unplaced, key)
	}
	for _, slice := range existing {
		d, ports := &draft{stored: slice, addressType: slice.AddressType}, portsKey(portsIn(slice))
		for _, endpoint := range slice.Endpoints {
			if key := ports + identityOf(endpoint); unplaced[key] != nil {
				place(d, key)
			}
		}
		drafts = append(drafts, d)
	}
	for i := 0; len(unplaced) > 0; i++ {
		if e, key := &wanted[i], keys[i]; unplaced[key] != nil {
			ports := portsKey(e.ports)
			at := slices.IndexFunc(drafts, func(d *draft) bool {
				return d.addressType == e.addressType() && (d.endpoints == nil || len(d.endpoints) < sliceSize && portsKey(d.ports) == ports)
			})
			if at < 0 {
				at, drafts = len(drafts), append(drafts, &draft{addressType: e.addressType()})
			}
			place(drafts[at], key)
		}
	}
	return drafts
}

func portsIn(slice *discoveryv1.EndpointSlice) (ports []v1.EndpointPort) {
	for _, port := range slice.Ports {
		ports = append(ports, v1.EndpointPort{Name: *port.Name, Port: ptr.Deref(port.Port, 0), Protocol: *port.Protocol, AppProtocol: port.AppProtocol})
	}
	return ports
}

func (s sliceSet) fill(w *sim.World, wanted []entry) error {
	drafts := distribute(s.existing(w), wanted)
	if len(drafts) == 0 && s.keepOne {
		drafts = []*draft{{addressType: discoveryv1.AddressTypeIPv4}}
	}
	for i, d := range drafts {
		if placeholder := s.keepOne && len(wanted) == 0 && i == 0; d.endpoints == nil && !placeholder {
			_ = api.EndpointSlices.Delete(w, api.Key(d.stored), api.Deletion{}) // it was listed in this step
		} else if err := s.write(w, d); err != nil {
			return err
		}
	}
	return nil
}

func (s sliceSet) write(w *sim.World, d *draft) error {
	marks := labels.Merge(s.labels, labels.Set{discoveryv1.LabelManagedBy: s.manager, discoveryv1.LabelServiceName: s.owner.GetName()})
	var ports []discoveryv1.EndpointPort
	for _, port := range d.ports {
		ports = append(ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port, Protocol: &port.Protocol, AppProtocol: port.AppProtocol})
	}
	if d.stored == nil {
		return api.EndpointSlices.Create(w, &discoveryv1.EndpointSlice{
			AddressType: d.addressType, Ports: ports, Endpoints: d.endpoints,
			ObjectMeta: metav1.ObjectMeta{
				Namespace: s.owner.GetNamespace(), GenerateName: s.owner.GetName() + "-", Labels: marks, Annotations: s.annotations,
				OwnerReferences: []metav1.OwnerReference{ownership.Reference(s.owner)},
			},
		})
	}
	annotations := d.stored.Annotations
	if s.annotations != nil {
		annotations = s.annotations
	}
	if !maps.Equal(d.stored.Labels, marks) || !maps.Equal(d.stored.Annotations, annotations) ||
		!reflect.DeepEqual(d.stored.Ports, ports) || !sameEndpoints(d.stored.Endpoints, d.endpoints) {
		api.EndpointSlices.Update(w, d.stored, func(next *discoveryv1.EndpointSlice) {
			next.Labels, next.Annotations, next.Ports, next.Endpoints = marks, annotations, ports, d.endpoints
			next.Generation++
		})
	}
	return nil
}

// sameEndpoints spares the fields that every endpoint has a comparison by reflection.
func sameEndpoints(a, b []discoveryv1.Endpoint) bool {
	return (a == nil) == (b == nil) && slices.EqualFunc(a, b, func(a, b discoveryv1.Endpoint) bool {
		return slices.Equal(a.Addresses, b.Addresses) && ptr.Equal(a.TargetRef, b.TargetRef) &&
			ptr.Equal(a.Conditions.Ready, b.Conditions.Ready) && ptr.Equal(a.Conditions.Serving, b.Conditions.Serving) &&
			ptr.Equal(a.Conditions.Terminating, b.Conditions.Terminating) &&
			ptr.Equal(a.Hostname, b.Hostname) && ptr.Equal(a.NodeName, b.NodeName) && ptr.Equal(a.Zone, b.Zone) &&
			reflect.DeepEqual(a.Hints, b.Hints) && reflect.DeepEqual(a.DeprecatedTopology, b.DeprecatedTopology)
	})
}
