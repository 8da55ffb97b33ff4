package kubeapi

import (
	"net/http"
	"slices"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	metrics "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

var (
	metricsVersion = metrics.SchemeGroupVersion
	nodeMetrics    = model.Resource{GroupVersionKind: metricsVersion.WithKind("NodeMetrics"), Plural: "nodes"}
	podMetrics     = model.Resource{GroupVersionKind: metricsVersion.WithKind("PodMetrics"), Plural: "pods", Namespaced: true}
)

// measured is a Pod or a Node with its reading.
type measured struct {
	object model.Object
	model.Reading
}

// serveMetrics is metrics-server's part of the API. Its addresses are those of the Pods and Nodes themselves.
func (x exchange) serveMetrics() error {
	address := x.address
	if address.APIVersion = "v1"; address.Subresource != "" || address.Resource != podMetrics.Plural && address.Resource != nodeMetrics.Plural {
		return errNoRoute
	}
	selection, err := engine.Select(address)
	if err != nil {
		return err
	}
	if x.r.Method != http.MethodGet || x.flag("watch") {
		return errMethod
	}
	all, now, err := x.readings(selection)
	if err != nil {
		return err
	}
	items := make([]any, len(all))
	for i, m := range all {
		items[i] = m.served(now)
	}
	switch {
	case x.accepts("as=Table"):
		return x.replyAt(now, metricsTable(all, now))
	case address.Name != "":
		return x.replyAt(now, items[0])
	}
	return x.replyAt(now, tree{"apiVersion": metricsVersion.String(), "kind": selection.Kind() + "MetricsList", "metadata": tree{}, "items": items})
}

func (x exchange) readings(selection model.Selection) (all []measured, now model.Time, err error) {
	err = x.inLab(func(l *lab.Lab) error {
		cluster, exists := l.Cluster(), false
		if now = cluster.Now().Time; !cluster.ServesMetrics() {
			return apierrors.NewServiceUnavailable("the server is currently unable to handle the request")
		}
		for _, object := range cluster.List(selection.Kind(), x.address.Namespace) {
			if !selection.Matches(object) {
				continue
			}
			// metrics-server knows only the Pods that are Running.
			pod, isPod := object.(*v1.Pod)
			exists = !isPod || pod.Status.Phase == v1.PodRunning
			if reading, found := cluster.Reading(object); found {
				all = append(all, measured{object, reading})
			}
		}
		if x.address.Name != "" && len(all) == 0 {
			return x.noReading(exists)
		}
		return nil
	})
	return all, now, err
}

func (x exchange) noReading(exists bool) error {
	what, name := "node", x.address.Name
	if x.address.Resource == podMetrics.Plural {
		if what = "pod"; exists {
			name = x.address.Namespace + "/" + name
		}
	}
	if exists {
		return apierrors.NewNotFound(schema.GroupResource{Group: metricsVersion.Group, Resource: what + "metrics"}, name)
	}
	return apierrors.NewNotFound(schema.GroupResource{Resource: what}, name)
}

func (m measured) metadata(now model.Time) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: m.object.GetName(), Namespace: m.object.GetNamespace(), Labels: m.object.GetLabels(), CreationTimestamp: metav1.NewTime(now.Stamp())}
}

func (m measured) served(now model.Time) any {
	at, window := metav1.NewTime(m.At.Stamp()), metav1.Duration{Duration: m.Window.Duration()}
	if _, isNode := m.object.(*v1.Node); isNode {
		return metrics.NodeMetrics{
			TypeMeta: typeMeta(metricsVersion.String(), nodeMetrics.Kind), ObjectMeta: m.metadata(now), Timestamp: at, Window: window, Usage: quantities(m.Usage),
		}
	}
	pod := metrics.PodMetrics{TypeMeta: typeMeta(metricsVersion.String(), podMetrics.Kind), ObjectMeta: m.metadata(now), Timestamp: at, Window: window}
	for _, container := range m.Containers {
		pod.Containers = append(pod.Containers, metrics.ContainerMetrics{Name: container.Name, Usage: quantities(container.Usage)})
	}
	return pod
}

func quantities(usage model.Usage) v1.ResourceList {
	return v1.ResourceList{
		v1.ResourceCPU: *resource.NewScaledQuantity(usage.NanoCPU, resource.Nano), v1.ResourceMemory: *resource.NewQuantity(usage.Memory, resource.BinarySI),
	}
}

func metricsTable(all []measured, now model.Time) *metav1.Table {
	table := &metav1.Table{TypeMeta: typeMeta("meta.k8s.io/v1", "Table"), ColumnDefinitions: []metav1.TableColumnDefinition{
		{Name: "Name", Type: "string", Format: "name"}, {Name: "cpu", Type: "string", Format: "quantity"},
		{Name: "memory", Type: "string", Format: "quantity"}, {Name: "Window", Type: "string", Format: "duration"},
	}}
	for _, m := range all {
		usage := quantities(m.Usage)
		row := metav1.TableRow{Cells: []any{m.object.GetName(), usage.Cpu().String(), usage.Memory().String(), m.Window.String()}}
		row.Object.Object = &metav1.PartialObjectMetadata{TypeMeta: typeMeta("meta.k8s.io/v1", "PartialObjectMetadata"), ObjectMeta: m.metadata(now)}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// aggregateLive lists groups, with that of the metrics marked stale while nothing serves it.
func (x exchange) aggregateLive(groups []discoveryv2.APIGroupDiscovery) error {
	err := x.inLab(func(l *lab.Lab) error {
		if !l.Cluster().ServesMetrics() {
			groups = slices.Clone(groups)
			at := slices.IndexFunc(groups, func(group discoveryv2.APIGroupDiscovery) bool { return group.Name == metricsVersion.Group })
			groups[at].Versions = []discoveryv2.APIVersionDiscovery{{Version: metricsVersion.Version, Freshness: discoveryv2.DiscoveryFreshnessStale}}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return x.aggregate(groups)
}
