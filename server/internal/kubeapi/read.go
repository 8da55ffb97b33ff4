package kubeapi

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// find returns the object that the address names, which is stored as the given kind.
func (x exchange) find(l *lab.Lab, kind string) (model.Object, error) {
	object, found := l.Cluster().Get(model.Ref{Kind: kind, Namespace: x.address.Namespace, Name: x.address.Name})
	if !found {
		version, _ := schema.ParseGroupVersion(x.address.APIVersion) // it has been routed
		return nil, apierrors.NewNotFound(version.WithResource(x.address.Resource).GroupResource(), x.address.Name)
	}
	return object, nil
}

func (x exchange) get(selection model.Selection) error {
	var object model.Object
	var now model.Time
	err := x.inLab(func(l *lab.Lab) (err error) {
		now = l.Cluster().Now().Time
		object, err = x.find(l, selection.Kind())
		return err
	})
	if err != nil {
		return err
	}
	return x.replyAt(now, x.present(selection, object, now))
}

// present is an object in the form that the client asked for.
func (x exchange) present(selection model.Selection, object model.Object, now model.Time) any {
	if x.accepts("as=Table") && x.address.Subresource != "scale" {
		return x.table(selection, []model.Object{object}, now, metav1.ListMeta{ResourceVersion: object.GetResourceVersion()})
	}
	return selection.Show(object)
}

func (x exchange) table(selection model.Selection, objects []model.Object, now model.Time, place metav1.ListMeta) *metav1.Table {
	table, include := selection.Table(objects, now), metav1.IncludeObjectPolicy(x.query("includeObject"))
	table.ListMeta = place
	for i, object := range objects {
		switch row := &table.Rows[i].Object; include {
		case metav1.IncludeObject:
			row.Object = selection.Show(object)
		case metav1.IncludeNone:
			row.Object = nil
		default:
			partial := meta.AsPartialObjectMetadata(object)
			partial.TypeMeta = typeMeta("meta.k8s.io/v1", "PartialObjectMetadata")
			row.Object = partial
		}
	}
	return table
}

// page says where a list goes on. Every page shows the cluster as it was at the first.
type page struct {
	Version uint64 `json:"rv"`
	After   string `json:"after"`
}

func (x exchange) page() (p page, err error) {
	if token := x.query("continue"); token != "" {
		plain, err := base64.RawURLEncoding.DecodeString(token)
		if err != nil || json.Unmarshal(plain, &p) != nil || p.After == "" {
			return p, apierrors.NewBadRequest("invalid continue token")
		}
		return p, nil
	}
	p.Version, err = x.number("resourceVersion")
	return p, err
}

// number reads a parameter, which is 0 when left out.
func (x exchange) number(name string) (uint64, error) {
	if x.query(name) == "" {
		return 0, nil
	}
	value, err := strconv.ParseUint(x.query(name), 10, 63)
	if err != nil {
		return 0, apierrors.NewBadRequest(fmt.Sprintf("%s is %q, and must be a whole number", name, x.query(name)))
	}
	return value, nil
}

func (x exchange) list(selection model.Selection) error {
	p, err := x.page()
	if err != nil {
		return err
	}
	limit, err := x.number("limit")
	if err != nil {
		return err
	}
	var objects []model.Object
	var now model.Time
	err = x.inLab(func(l *lab.Lab) error {
		if exact := p.After != "" || x.query("resourceVersionMatch") == string(metav1.ResourceVersionMatchExact); !exact {
			if err := l.Cluster().CheckVersion(p.Version); err != nil {
				return err
			}
			p.Version = l.Cluster().Version()
		}
		later, err := l.WritesSince(p.Version)
		objects, now = x.selected(l.Cluster(), selection, later), l.Cluster().Now().Time
		return err
	})
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(object model.Object) bool { return keyOf(object) <= p.After })
	place := metav1.ListMeta{ResourceVersion: strconv.FormatUint(p.Version, 10)}
	if limit > 0 && uint64(len(objects)) > limit {
		place.RemainingItemCount, objects = new(int64(len(objects))-int64(limit)), objects[:limit]
		place.Continue = base64.RawURLEncoding.EncodeToString(encode(page{p.Version, keyOf(objects[limit-1])}))
	}
	if x.accepts("as=Table") {
		return x.replyAt(now, x.table(selection, objects, now, place))
	}
	items := make([]model.Object, len(objects))
	for i, object := range objects {
		items[i] = selection.Show(object)
	}
	return x.replyAt(now, map[string]any{"apiVersion": x.address.APIVersion, "kind": selection.Resource().Kind + "List", "metadata": place, "items": items})
}

// selected lists a selection's objects as they were before the given writes.
func (x exchange) selected(cluster *engine.Cluster, selection model.Selection, undone []model.Change) []model.Object {
	byKey := map[string]model.Object{}
	for _, object := range cluster.List(selection.Kind(), x.address.Namespace) {
		byKey[keyOf(object)] = object
	}
	for _, change := range slices.Backward(undone) {
		if change.Ref.Kind == selection.Kind() {
			byKey[change.Ref.Namespace+"/"+change.Ref.Name] = change.Before
		}
	}
	var objects []model.Object
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if selection.Matches(byKey[key]) {
			objects = append(objects, byKey[key])
		}
	}
	return objects
}

func keyOf(object model.Object) string { return object.GetNamespace() + "/" + object.GetName() }
