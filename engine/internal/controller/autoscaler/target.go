package autoscaler

import (
	"errors"
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// scaleAddress finds the scale subresource of the target. Of its apiVersion only the group counts.
func scaleAddress(hpa *autoscaler) (model.Address, error) {
	ref := api.ScaleTarget(hpa)
	version, err := schema.ParseGroupVersion(hpa.Spec.ScaleTargetRef.APIVersion)
	if err != nil {
		return model.Address{}, err
	}
	kind := api.KindNamed(ref.Kind)
	if kind == nil || kind.Resource().GroupKind() != version.WithKind(ref.Kind).GroupKind() {
		return model.Address{}, fmt.Errorf("no matches for kind %q in group %q", ref.Kind, version.Group)
	}
	address := api.AddressOf(kind.Resource(), ref)
	address.Subresource = "scale"
	return address, nil
}

func scaleOf(w *sim.World, hpa *autoscaler) (*autoscalingv1.Scale, error) {
	address, err := scaleAddress(hpa)
	if err != nil {
		return nil, err
	}
	selection, err := api.Select(address)
	if err != nil {
		return nil, err
	}
	object, found := api.Find(w, api.ScaleTarget(hpa))
	if !found {
		resource := schema.GroupResource{Group: api.KindNamed(selection.Kind()).Resource().Group, Resource: address.Resource}
		return nil, apierrors.NewNotFound(resource, address.Name)
	}
	return selection.Show(object).(*autoscalingv1.Scale), nil
}

// setScale writes through the API as any client does, and so takes the field over from whoever owned it.
func setScale(w *sim.World, hpa *autoscaler, replicas int32) error {
	address, err := scaleAddress(hpa)
	request := model.Request{Verb: "patch", Address: address, PatchType: "merge", Body: fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)}
	if object, _ := api.Find(w, api.ScaleTarget(hpa)); len(object.GetManagedFields()) > 0 {
		request.FieldManager = "kube-controller-manager"
	}
	_, refusal := api.Serve(w, api.Call{Request: request})
	return errors.Join(err, refusal)
}
