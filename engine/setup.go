package engine

import (
	"fmt"
	"maps"
	"regexp"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// plainQuantity leaves out exponents, some of which take the parser hours.
var plainQuantity = regexp.MustCompile(`^\d{1,15}(\.\d{1,9})?(m|k|[MGT]|[KMGT]i)?$`)

// populate creates what exists before the first step.
func populate(w *sim.World, nodes []model.NodeSetup) error {
	return w.Prepare(func(step *model.Step) error {
		if err := api.Bootstrap(w); err != nil {
			return err
		}
		for _, setup := range nodes {
			node, err := nodeOf(setup)
			if err == nil {
				err = kubelet.Join(w, node)
			}
			if err != nil {
				return fmt.Errorf("node %q: %w", setup.Name, err)
			}
		}
		notify(w, step)
		// The watchers have heard of all this long ago; only their timers are left.
		w.ForgetQueuedKeys()
		return nil
	})
}

func nodeOf(setup model.NodeSetup) (*v1.Node, error) {
	node := &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: setup.Name, Labels: maps.Clone(setup.Labels)}}
	if setup.Zone != "" {
		metav1.SetMetaDataLabel(&node.ObjectMeta, v1.LabelTopologyZone, setup.Zone)
	}
	node.Status.Capacity = v1.ResourceList{}
	for _, size := range [][2]string{{"cpu", setup.CPU}, {"memory", setup.Memory}} {
		name, text := size[0], size[1]
		if text == "" {
			continue
		}
		if !plainQuantity.MatchString(text) {
			return nil, fmt.Errorf("its %s, %q, is not a quantity such as 4, 500m or 8Gi", name, text)
		}
		node.Status.Capacity[v1.ResourceName(name)] = resource.MustParse(text)
	}
	return node, nil
}
