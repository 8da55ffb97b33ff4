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
	note(len(spec.ReadinessGates) > 0, "readinessGates")
	note(len(spec.ResourceClaims) > 0, "resourceClaims")
	note(len(spec.ImagePullSecrets) > 0, "imagePullSecrets")
	note(spec.ActiveDeadlineSeconds != nil, "activeDeadlineSeconds")
	note(spec.HostNetwork, "hostNetwork")
	note(spec.SecurityContext.RunAsNonRoot != nil, "securityContext.runAsNonRoot")
	note(len(spec.SecurityContext.Sysctls) > 0, "securityContext.sysctls")
	note(spec.OS != nil && spec.OS.Name != v1.Linux, "os")
	note(spec.Resources != nil && len(spec.Resources.Limits) > 0, "resources.limits")
	note(spec.DNSConfig != nil, "dnsConfig")
	note(len(spec.HostAliases) > 0, "hostAliases")
	note(slices.ContainsFunc(spec.Volumes, func(v v1.Volume) bool { return !isTokenVolume(v) }), "volumes")

	for group, list := range map[string][]v1.Container{"initContainers": spec.InitContainers, "containers": spec.Containers} {
		for i, c := range list {
			at := fmt.Sprintf("%s[%d].", group, i)
			note(c.Lifecycle != nil, at+"lifecycle")
			note(len(c.EnvFrom) > 0, at+"envFrom")
			note(slices.ContainsFunc(c.Env, func(e v1.EnvVar) bool { return e.ValueFrom != nil }), at+"env[].valueFrom")
			note(len(c.Resources.Limits) > 0, at+"resources.limits")
			note(c.SecurityContext != nil && c.SecurityContext.RunAsNonRoot != nil, at+"securityContext.runAsNonRoot")
			note(c.SecurityContext != nil && isTrue(c.SecurityContext.ReadOnlyRootFilesystem), at+"securityContext.readOnlyRootFilesystem")
			for name, probe := range map[string]*v1.Probe{"startup": c.StartupProbe, "readiness": c.ReadinessProbe, "liveness": c.LivenessProbe} {
				note(probe != nil && probe.Exec != nil, at+name+"Probe.exec.command")
			}
		}
	}
	slices.Sort(fields)
	return fields
}
