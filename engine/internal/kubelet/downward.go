package kubelet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// downward is the value of a field of the Pod, or else of a resource of one of its containers, by default the one named.
func (p *podWork) downward(field *v1.ObjectFieldSelector, amount *v1.ResourceFieldSelector, container string) (string, error) {
	switch {
	case field != nil:
		return p.fieldValue(field.FieldPath)
	case amount != nil:
		return p.resourceValue(amount, cmp.Or(amount.ContainerName, container))
	}
	return "", nil
}

func (p *podWork) fieldValue(fieldPath string) (string, error) {
	pod := p.pod
	name, key, subscripted := strings.Cut(strings.TrimSuffix(fieldPath, "']"), "['")
	switch name {
	case "metadata.name":
		return pod.Name, nil
	case "metadata.namespace":
		return pod.Namespace, nil
	case "metadata.uid":
		return string(pod.UID), nil
	case "metadata.labels":
		return entryOrAll(pod.Labels, key, subscripted), nil
	case "metadata.annotations":
		return entryOrAll(pod.Annotations, key, subscripted), nil
	case "spec.nodeName":
		return p.host, nil
	case "spec.serviceAccountName":
		return pod.Spec.ServiceAccountName, nil
	case "status.hostIP", "status.hostIPs":
		return machine.HostNamed(p.w, p.host).IP(), nil
	case "status.podIP", "status.podIPs":
		return p.sandbox().IP, nil
	}
	return "", fmt.Errorf("unsupported fieldPath: %s", fieldPath)
}

func entryOrAll(entries map[string]string, key string, one bool) string {
	if one {
		return entries[key]
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, entries[key]))
	}
	return strings.Join(lines, "\n")
}

// resourceValue rounds up to whole divisors. A limit that is not set is what the node can give.
func (p *podWork) resourceValue(selector *v1.ResourceFieldSelector, container string) (string, error) {
	for i := range p.containers {
		if p.spec(i).Name != container {
			continue
		}
		list, text, _ := strings.Cut(selector.Resource, ".")
		name, resources := v1.ResourceName(text), p.spec(i).Resources
		amount := api.Amount(name, resources.Requests[name])
		if list == "limits" {
			amount = cmp.Or(api.Amount(name, resources.Limits[name]), api.Amount(name, machine.HostNamed(p.w, p.host).Allocatable[name]))
		}
		divisor := api.Amount(name, selector.Divisor)
		if divisor <= 0 {
			divisor = api.Amount(name, *resource.NewQuantity(1, resource.DecimalSI))
		}
		return sim.Number((amount + divisor - 1) / divisor), nil
	}
	return "", fmt.Errorf("container %s not found", container)
}
