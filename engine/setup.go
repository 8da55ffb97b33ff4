package engine

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/metrics"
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
		metrics.Begin(w)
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
	sizes := map[string]string{"cpu": setup.CPU, "memory": setup.Memory}
	maps.DeleteFunc(sizes, func(_, text string) bool { return text == "" })
	var err error
	node.Status.Capacity, err = parseSizes(sizes)
	return node, err
}

func parseSizes(texts map[string]string) (v1.ResourceList, error) {
	sizes := v1.ResourceList{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if len(validation.IsQualifiedName(name)) > 0 {
			return nil, fmt.Errorf("%q is not the name of a resource, such as cpu or example.com/gpu", name)
		}
		if !plainQuantity.MatchString(texts[name]) {
			return nil, fmt.Errorf("its %s, %q, is not a quantity such as 4, 500m or 8Gi", name, texts[name])
		}
		sizes[v1.ResourceName(name)] = resource.MustParse(texts[name])
	}
	return sizes, nil
}

func executeResize(w *sim.World, command model.Command) error {
	ref, _, err := objectTarget(command.Target)
	if err != nil {
		return err
	}
	node := api.Nodes.Get(w, ref.Name)
	if ref.Kind != "Node" || node == nil {
		return fmt.Errorf("only a node can be resized, and %s is not one of them", ref)
	}
	sizes, err := parseSizes(command.Resize)
	if err != nil {
		return fmt.Errorf("node %q: %w", ref.Name, err)
	}
	w.Tell(model.Major, ref, "user.resized", "name", ref.Name, "size", labels.Set(command.Resize).String())
	kubelet.Resize(w, node, sizes)
	machine.ShareOut(w, node.Name)
	return nil
}
