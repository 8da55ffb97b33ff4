package api

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
)

// unsimulatedInPod lists the fields of a Pod spec that would change what a real cluster does, and do not here.
func unsimulatedInPod(spec *v1.PodSpec, path string) []string {
	var fields []string
	note := func(set bool, name string) {
		if set {
			fields = append(fields, path+"."+name)
		}
	}
	note(len(spec.ResourceClaims) > 0, "resourceClaims")
	note(len(spec.SecurityContext.Sysctls) > 0, "securityContext.sysctls")
	note(spec.Resources != nil && len(spec.Resources.Limits) > 0, "resources.limits")
	note(spec.DNSConfig != nil, "dnsConfig")
	note(len(spec.HostAliases) > 0, "hostAliases")
	for i, v := range spec.Volumes {
		note(v.EmptyDir == nil && v.HostPath == nil && v.PersistentVolumeClaim == nil && v.Ephemeral == nil &&
			v.ConfigMap == nil && v.Secret == nil && v.DownwardAPI == nil && v.Projected == nil, fmt.Sprintf("volumes[%d]", i))
	}

	for group, list := range map[string][]v1.Container{"initContainers": spec.InitContainers, "containers": spec.Containers} {
		for i, c := range list {
			at := fmt.Sprintf("%s[%d].", group, i)
			note(c.SecurityContext != nil && isTrue(c.SecurityContext.ReadOnlyRootFilesystem), at+"securityContext.readOnlyRootFilesystem")
		}
	}
	slices.Sort(fields)
	return fields
}
