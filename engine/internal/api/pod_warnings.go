package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// mostCompared bounds the checks that compare each item of a list with every other.
const mostCompared = 100

var retiredNodeLabels = map[string]string{
	"beta.kubernetes.io/arch":                  `deprecated since v1.14; use "kubernetes.io/arch" instead`,
	"beta.kubernetes.io/os":                    `deprecated since v1.14; use "kubernetes.io/os" instead`,
	"beta.kubernetes.io/instance-type":         `deprecated since v1.17; use "node.kubernetes.io/instance-type" instead`,
	"failure-domain.beta.kubernetes.io/region": `deprecated since v1.17; use "topology.kubernetes.io/region" instead`,
	"failure-domain.beta.kubernetes.io/zone":   `deprecated since v1.17; use "topology.kubernetes.io/zone" instead`,
	"node-role.kubernetes.io/master":           `use "node-role.kubernetes.io/control-plane" instead`,
}

var retiredPodAnnotations = map[string]string{
	"scheduler.alpha.kubernetes.io/critical-pod":  `non-functional in v1.16+; use the "priorityClassName" field instead`,
	"security.alpha.kubernetes.io/sysctls":        `non-functional in v1.11+; use the "sysctls" field instead`,
	"security.alpha.kubernetes.io/unsafe-sysctls": `non-functional in v1.11+; use the "sysctls" field instead`,
}

var removedVolumePlugins = map[string]string{
	"gitRepo":              "deprecated in v1.11, and disabled by default in v1.33+",
	"storageos":            "deprecated in v1.22, non-functional in v1.25+",
	"photonPersistentDisk": "deprecated in v1.11, non-functional in v1.16+",
	"scaleIO":              "deprecated in v1.16, non-functional in v1.22+",
	"flocker":              "deprecated in v1.22, non-functional in v1.25+",
	"quobyte":              "deprecated in v1.22, non-functional in v1.25+",
	"glusterfs":            "deprecated in v1.25, non-functional in v1.26+",
	"cephfs":               "deprecated in v1.28, non-functional in v1.31+",
	"rbd":                  "deprecated in v1.28, non-functional in v1.31+",
}

// cautions collects the API server's warnings.
type cautions []string

func (c *cautions) add(path *field.Path, format string, values ...any) {
	*c = append(*c, path.String()+": "+fmt.Sprintf(format, values...))
}

// hostname warns of a name that is valid, and yet no DNS label.
func (c *cautions) hostname(name, use string) {
	if messages := validation.IsDNS1123Label(name); len(messages) > 0 {
		c.add(field.NewPath("metadata", "name"), "this is used in %s, which can result in surprising behavior; a DNS label is recommended: %v", use, messages)
	}
}

func warnOfPod(pod, old *v1.Pod) []string {
	var c cautions
	if old == nil {
		c.hostname(pod.Name, "the Pod's hostname")
		c.pod(&pod.ObjectMeta, &pod.Spec, nil)
	}
	return c
}

// pod warns of a Pod, or of a template at parent.
func (c *cautions) pod(meta *metav1.ObjectMeta, spec *v1.PodSpec, parent *field.Path) {
	path, annotations := parent.Child("spec"), parent.Child("metadata", "annotations")
	c.nodeLabels(spec, path)
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		if why := retiredPodAnnotations[key]; why != "" {
			c.add(annotations.Key(key), "%s", why)
		}
	}
	c.volumes(spec.Volumes, path.Child("volumes"))
	c.repeats(spec, path)
	const seccomp = `non-functional in v1.27+; use the "seccompProfile" field instead`
	if _, set := meta.Annotations[v1.SeccompPodAnnotationKey]; set && spec.SecurityContext.SeccompProfile == nil {
		c.add(annotations.Key(v1.SeccompPodAnnotationKey), seccomp)
	}
	for at, container := range containersAt(spec, path) {
		own := container.SecurityContext
		if key := v1.SeccompContainerAnnotationKeyPrefix + container.Name; meta.Annotations[key] != "" && (own == nil || own.SeccompProfile == nil) {
			c.add(annotations.Key(key), seccomp)
		}
		// In a Pod the annotation has been copied to the field by now, and is warned of all the same.
		if key := v1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + container.Name; meta.Annotations[key] != "" {
			c.add(annotations.Key(key), `deprecated since v1.30; use the "appArmorProfile" field instead`)
		}
		for _, name := range []v1.ResourceName{v1.ResourceMemory, v1.ResourceEphemeralStorage} {
			c.wholeBytes(container.Resources.Limits, name, at.Child("resources", "limits"))
			c.wholeBytes(container.Resources.Requests, name, at.Child("resources", "requests"))
		}
		c.hiddenVariables(container.Env, at.Child("env"))
	}
	c.ports(spec, path)
	if *spec.TerminationGracePeriodSeconds < 0 {
		c.add(path.Child("terminationGracePeriodSeconds"), "must be >= 0; negative values are invalid and will be treated as 1")
	}
	for at, term := range affinityTerms(spec.Affinity, path.Child("affinity")) {
		c.nullSelector(term.LabelSelector, at)
	}
	if spec.DNSConfig != nil {
		for i, server := range spec.DNSConfig.Nameservers {
			*c = append(*c, validation.GetWarningsForIP(path.Child("dnsConfig", "nameservers").Index(i), server)...)
		}
	}
	for i, alias := range spec.HostAliases {
		*c = append(*c, validation.GetWarningsForIP(path.Child("hostAliases").Index(i).Child("ip"), alias.IP)...)
	}
}

func (c *cautions) wholeBytes(list v1.ResourceList, name v1.ResourceName, path *field.Path) {
	if amount := list[name]; isFractional(amount) {
		c.add(path.Key(string(name)), "fractional byte value %q is invalid, must be an integer", amount.String())
	}
}

func (c *cautions) nullSelector(selector *metav1.LabelSelector, parent *field.Path) {
	if selector == nil {
		c.add(parent.Child("labelSelector"), "a null labelSelector results in matching no pod")
	}
}

func (c *cautions) nodeLabels(spec *v1.PodSpec, path *field.Path) {
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		if why := retiredNodeLabels[key]; why != "" {
			c.add(path.Child("nodeSelector").Key(key), "%s", why)
		}
	}
	retired := func(key string, at *field.Path) {
		if why := retiredNodeLabels[key]; why != "" {
			c.add(at, "%s is %s", key, why)
		}
	}
	term := func(term v1.NodeSelectorTerm, at *field.Path) {
		for i, rule := range term.MatchExpressions {
			retired(rule.Key, at.Child("matchExpressions").Index(i).Child("key"))
			for j, value := range rule.Values {
				for _, message := range validation.IsValidLabelValue(value) {
					c.add(at.Child("matchExpressions").Index(i).Child("values").Index(j), "%s is invalid, %s", value, message)
				}
			}
		}
	}
	if affinity := nodeAffinityOf(spec); affinity != nil {
		at := path.Child("affinity", "nodeAffinity")
		for i, required := range requiredNodeTerms(spec) {
			term(required, at.Child(requiredTerms, "nodeSelectorTerms").Index(i))
		}
		for i, preferred := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			term(preferred.Preference, at.Child(preferredTerms).Index(i).Child("preference"))
		}
	}
	for i, constraint := range spec.TopologySpreadConstraints {
		at := path.Child("topologySpreadConstraints").Index(i)
		retired(constraint.TopologyKey, at.Child("topologyKey"))
		c.nullSelector(constraint.LabelSelector, at)
	}
}

func (c *cautions) volumes(volumes []v1.Volume, list *field.Path) {
	for i := range volumes {
		for _, source := range volumeSources(&volumes[i].VolumeSource) {
			if why := removedVolumePlugins[source.name]; why != "" {
				c.add(list.Index(i).Child(strings.Replace(source.name, "storageos", "storageOS", 1)), "%s", why)
			}
		}
		if ephemeral := volumes[i].Ephemeral; ephemeral != nil {
			c.claimSize(&ephemeral.VolumeClaimTemplate.Spec, list.Index(i).Child("ephemeral", "volumeClaimTemplate", "spec"))
		}
	}
	for i := range volumes {
		c.overlappingFiles(&volumes[i])
	}
}

// volumeFile is a file that the kubelet writes, with its source if the volume has several.
type volumeFile struct{ path, source string }

func filesOf(source string, keys []v1.KeyToPath, fields []v1.DownwardAPIVolumeFile) (files []volumeFile) {
	for _, key := range keys {
		files = append(files, volumeFile{strings.TrimRight(key.Path, "/"), source})
	}
	for _, file := range fields {
		files = append(files, volumeFile{strings.TrimRight(file.Path, "/"), source})
	}
	return files
}

func (c *cautions) overlappingFiles(volume *v1.Volume) {
	var kind string
	var files []volumeFile
	switch {
	case volume.ConfigMap != nil:
		kind, files = fmt.Sprintf("ConfigMap %q", volume.ConfigMap.Name), filesOf("", volume.ConfigMap.Items, nil)
	case volume.Secret != nil:
		kind, files = fmt.Sprintf("Secret %q", volume.Secret.SecretName), filesOf("", volume.Secret.Items, nil)
	case volume.DownwardAPI != nil:
		kind, files = "DownwardAPI", filesOf("", nil, volume.DownwardAPI.Items)
	case volume.Projected != nil:
		kind = "Projected"
		for _, part := range volume.Projected.Sources {
			switch {
			case part.ConfigMap != nil:
				files = append(files, filesOf(fmt.Sprintf(" (ConfigMap %q)", part.ConfigMap.Name), part.ConfigMap.Items, nil)...)
			case part.Secret != nil:
				files = append(files, filesOf(fmt.Sprintf(" (Secret %q)", part.Secret.Name), part.Secret.Items, nil)...)
			case part.DownwardAPI != nil:
				files = append(files, filesOf(" (DownwardAPI)", nil, part.DownwardAPI.Items)...)
			case part.ServiceAccountToken != nil:
				files = append(files, volumeFile{part.ServiceAccountToken.Path, " (ServiceAccountToken)"})
			default:
				*c = append(*c, fmt.Sprintf("volume %q (Projected) has no sources provided", volume.Name))
			}
		}
	}
	for i, file := range files[:min(len(files), mostCompared)] {
		for _, other := range files[:i] {
			if strings.HasPrefix(file.path+"/", other.path+"/") || strings.HasPrefix(other.path, file.path+"/") {
				*c = append(*c, fmt.Sprintf("volume %q (%s): overlapping paths: %q%s with %q%s",
					volume.Name, kind, file.path, file.source, other.path, other.source))
			}
		}
	}
	*c = slices.Compact(*c)
}

func (c *cautions) claimSize(spec *v1.PersistentVolumeClaimSpec, path *field.Path) {
	c.wholeBytes(spec.Resources.Requests, v1.ResourceStorage, path.Child("resources", "requests"))
	c.wholeBytes(spec.Resources.Limits, v1.ResourceStorage, path.Child("resources", "limits"))
}

func (c *cautions) repeats(spec *v1.PodSpec, path *field.Path) {
	addresses, secrets := map[string]bool{}, map[string]bool{}
	for i, alias := range spec.HostAliases {
		if addresses[alias.IP] {
			c.add(path.Child("hostAliases").Index(i).Child("ip"), "duplicate ip %q", alias.IP)
		}
		addresses[alias.IP] = true
	}
	for i, secret := range spec.ImagePullSecrets {
		at := path.Child("imagePullSecrets").Index(i).Child("name")
		if secrets[secret.Name] {
			c.add(at, "duplicate name %q", secret.Name)
		}
		if secret.Name == "" {
			c.add(at, `invalid empty name ""`)
		}
		secrets[secret.Name] = true
	}
}

// hiddenVariables warns of a variable that is defined again, unless that builds on its earlier value.
func (c *cautions) hiddenVariables(variables []v1.EnvVar, list *field.Path) {
	defined := map[string]bool{}
	for i, variable := range variables {
		if defined[variable.Name] && !strings.Contains(variable.Value, "$("+variable.Name+")") {
			c.add(list.Index(i), "hides previous definition of %q, which may be dropped when using apply", variable.Name)
		}
		defined[variable.Name] = true
	}
}

func (c *cautions) ports(spec *v1.PodSpec, path *field.Path) {
	type declared struct {
		v1.ContainerPort
		at *field.Path
	}
	var ports []declared
	for at, container := range containersAt(spec, path) {
		for i, port := range container.Ports {
			ports = append(ports, declared{port, at.Child("ports").Index(i)})
		}
	}
	for i, port := range ports[:min(len(ports), mostCompared)] {
		if port.HostIP != "" && port.HostPort == 0 {
			c.add(port.at, "hostIP set without hostPort: %+v", port.ContainerPort)
		}
		for _, other := range ports[:i] {
			switch {
			case other.ContainerPort.ContainerPort != port.ContainerPort.ContainerPort || other.Protocol != port.Protocol:
			case other.HostIP == port.HostIP && other.HostPort == port.HostPort:
				c.add(port.at, "duplicate port definition with %s", other.at)
			case other.HostPort == 0 || port.HostPort == 0:
				c.add(port.at, "overlapping port definition with %s", other.at)
			case other.HostPort == port.HostPort && (other.HostIP == "") != (port.HostIP == ""):
				c.add(port.at, "dangerously ambiguous port definition with %s", other.at)
			}
		}
		if first := slices.IndexFunc(ports[:i], func(other declared) bool { return other.Name == port.Name }); first >= 0 && port.Name != "" {
			c.add(port.at, "duplicate port name %q with %s, services and probes that select ports by name will use %[2]s", port.Name, ports[first].at)
		}
	}
}
