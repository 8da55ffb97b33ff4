package api

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/node/util/sysctl"
)

const (
	sysctlFormat  = `([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?`
	longestSysctl = 253
)

var sysctlName = regexp.MustCompile("^" + sysctlFormat + "$")

func isTrue(flag *bool) bool  { return flag != nil && *flag }
func isFalse(flag *bool) bool { return flag != nil && !*flag }

func isPrivileged(c *v1.Container) bool {
	return c.SecurityContext != nil && isTrue(c.SecurityContext.Privileged)
}

// unixID checks the number of a user or a group, which have the same range.
func (p *problems) unixID(id *int64, parent *field.Path, name string) {
	if id != nil {
		p.invalid(parent.Child(name), *id, validation.IsValidUserID(*id))
	}
}

func (p *problems) containerSecurity(context *v1.SecurityContext, spec *v1.PodSpec, path *field.Path) {
	p.unixID(context.RunAsUser, path, "runAsUser")
	p.unixID(context.RunAsGroup, path, "runAsGroup")
	if mount := context.ProcMount; mount != nil {
		oneOf(p, path.Child("procMount"), *mount, v1.DefaultProcMount, v1.UnmaskedProcMount)
		if *mount == v1.UnmaskedProcMount && !isFalse(spec.HostUsers) {
			p.add(field.Invalid(path.Child("procMount"), mount, "`hostUsers` must be false to use `Unmasked`"))
		}
	}
	p.seccomp(context.SeccompProfile, path)
	if isFalse(context.AllowPrivilegeEscalation) {
		const conflict = "cannot set `allowPrivilegeEscalation` to false and "
		if isTrue(context.Privileged) {
			p.add(field.Invalid(path, internalForm(context), conflict+"`privileged` to true"))
		}
		if context.Capabilities != nil && slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN") {
			p.add(field.Invalid(path, internalForm(context), conflict+"`capabilities.Add` CAP_SYS_ADMIN"))
		}
	}
	p.appArmor(context.AppArmorProfile, path)
}

func (p *problems) podSecurity(spec *v1.PodSpec, path *field.Path) {
	context := spec.SecurityContext
	p.unixID(context.FSGroup, path, "fsGroup")
	p.unixID(context.RunAsUser, path, "runAsUser")
	p.unixID(context.RunAsGroup, path, "runAsGroup")
	for i, group := range context.SupplementalGroups {
		p.invalid(path.Child("supplementalGroups").Index(i), group, validation.IsValidGroupID(group))
	}
	if spec.HostPID && isTrue(spec.ShareProcessNamespace) {
		p.add(field.Invalid(path.Child("shareProcessNamespace"), true, "ShareProcessNamespace and HostPID cannot both be enabled"))
	}
	p.sysctls(spec, path.Child("sysctls"))
	supportedIfSet(p, path.Child("fsGroupChangePolicy"), context.FSGroupChangePolicy, v1.FSGroupChangeAlways, v1.FSGroupChangeOnRootMismatch)
	p.seccomp(context.SeccompProfile, path)
	p.appArmor(context.AppArmorProfile, path)
	supportedIfSet(p, path.Child("supplementalGroupsPolicy"), context.SupplementalGroupsPolicy, v1.SupplementalGroupsPolicyMerge, v1.SupplementalGroupsPolicyStrict)
	supportedIfSet(p, path.Child("seLinuxChangePolicy"), context.SELinuxChangePolicy, v1.SELinuxChangePolicyRecursive)
}

func (p *problems) sysctls(spec *v1.PodSpec, list *field.Path) {
	seen := map[string]bool{}
	for i, setting := range spec.SecurityContext.Sysctls {
		at, name := list.Index(i).Child("name"), setting.Name
		if !p.require(at, name != "") {
			continue
		}
		if len(name) > longestSysctl || !sysctlName.MatchString(name) {
			p.add(field.Invalid(at, name, fmt.Sprintf("must have at most %d characters and match regex %s", longestSysctl, sysctlName)))
		} else {
			p.unique(at, name, seen)
		}
		switch namespace, _, _ := sysctl.GetNamespace(name); {
		case spec.HostNetwork && namespace == sysctl.NetNamespace:
			p.add(field.Invalid(at, name, "may not be specified when 'hostNetwork' is true"))
		case spec.HostIPC && namespace == sysctl.IPCNamespace:
			p.add(field.Invalid(at, name, "may not be specified when 'hostIPC' is true"))
		}
	}
}

func (p *problems) seccomp(profile *v1.SeccompProfile, parent *field.Path) {
	if profile == nil {
		return
	}
	kind, file := parent.Child("seccompProfile", "type"), parent.Child("seccompProfile", "localhostProfile")
	if profile.Type == "" {
		p.add(field.Required(kind, "type is required when seccompProfile is set"))
	} else {
		oneOf(p, kind, profile.Type, v1.SeccompProfileTypeLocalhost, v1.SeccompProfileTypeRuntimeDefault, v1.SeccompProfileTypeUnconfined)
	}
	switch local, named := profile.Type == v1.SeccompProfileTypeLocalhost, profile.LocalhostProfile != nil; {
	case local && named:
		p.descendingPath(*profile.LocalhostProfile, file)
	case local:
		p.add(field.Required(file, "must be set when seccomp type is Localhost"))
	case named:
		p.add(field.Invalid(file, internalForm(profile), "can only be set when seccomp type is Localhost"))
	}
}

func (p *problems) appArmor(profile *v1.AppArmorProfile, parent *field.Path) {
	if profile == nil {
		return
	}
	kind, file := parent.Child("appArmorProfile", "type"), parent.Child("appArmorProfile", "localhostProfile")
	switch profile.Type {
	case "":
		p.add(field.Required(kind, "type is required when appArmorProfile is set"))
	case v1.AppArmorProfileTypeLocalhost:
		if profile.LocalhostProfile == nil || *profile.LocalhostProfile == "" {
			p.add(field.Required(file, "must be set when AppArmor type is Localhost"))
		}
	case v1.AppArmorProfileTypeRuntimeDefault, v1.AppArmorProfileTypeUnconfined:
		if profile.LocalhostProfile != nil {
			p.add(field.Invalid(file, profile.LocalhostProfile, "can only be set when AppArmor type is Localhost"))
		}
	default:
		oneOf(p, kind, profile.Type, v1.AppArmorProfileTypeLocalhost, v1.AppArmorProfileTypeRuntimeDefault, v1.AppArmorProfileTypeUnconfined)
	}
}

// annotatedAppArmor reads the value of the annotation that came before the field. It is nil for one that means nothing.
func annotatedAppArmor(value string) *v1.AppArmorProfile {
	if name, local := strings.CutPrefix(value, v1.DeprecatedAppArmorBetaProfileNamePrefix); local {
		return &v1.AppArmorProfile{Type: v1.AppArmorProfileTypeLocalhost, LocalhostProfile: &name}
	}
	switch value {
	case v1.DeprecatedAppArmorBetaProfileRuntimeDefault:
		return &v1.AppArmorProfile{Type: v1.AppArmorProfileTypeRuntimeDefault}
	case v1.DeprecatedAppArmorBetaProfileNameUnconfined:
		return &v1.AppArmorProfile{Type: v1.AppArmorProfileTypeUnconfined}
	}
	return nil
}

func copyAppArmorAnnotations(pod *v1.Pod) {
	for c := range containersOf(&pod.Spec) {
		profile := annotatedAppArmor(pod.Annotations[v1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix+c.Name])
		if profile != nil && pod.Spec.SecurityContext.AppArmorProfile == nil {
			setDefault(&c.SecurityContext, &v1.SecurityContext{})
			setDefault(&c.SecurityContext.AppArmorProfile, profile)
		}
	}
}

// hostNamespaces checks that a Pod with users of its own shares nothing else with the host.
func (p *problems) hostNamespaces(spec *v1.PodSpec, path *field.Path) {
	if !isFalse(spec.HostUsers) {
		return
	}
	for i, shared := range []bool{spec.HostNetwork, spec.HostPID, spec.HostIPC} {
		if shared {
			p.add(field.Forbidden(path.Child([]string{"hostNetwork", "HostPID", "HostIPC"}[i]), "when `hostUsers` is false"))
		}
	}
}

// fitsSystem refuses the settings that the Pod's operating system does not have.
func (p *problems) fitsSystem(spec *v1.PodSpec, path *field.Path) {
	forbid := func(system v1.OSName, parent *field.Path, settings ...alternative) {
		why := "cannot be set for a windows pod"
		if system == v1.Linux {
			why = "windows options cannot be set for a linux pod"
		}
		for _, set := range chosen(settings...) {
			p.forbidIf(spec.OS.Name == system, parent.Child(set.name), why)
		}
	}
	pod, at := spec.SecurityContext, path.Child("securityContext")
	forbid(v1.Linux, at, either("windowsOptions", pod.WindowsOptions))
	forbid(v1.Windows, at, either("appArmorProfile", pod.AppArmorProfile), either("seLinuxOptions", pod.SELinuxOptions))
	forbid(v1.Windows, path, either("hostUsers", spec.HostUsers), given("hostPID", spec.HostPID), given("hostIPC", spec.HostIPC))
	forbid(v1.Windows, at, either("seccompProfile", pod.SeccompProfile), either("fsGroup", pod.FSGroup),
		either("fsGroupChangePolicy", pod.FSGroupChangePolicy), given("sysctls", len(pod.Sysctls) > 0))
	forbid(v1.Windows, path, either("shareProcessNamespace", spec.ShareProcessNamespace))
	forbid(v1.Windows, at, either("runAsUser", pod.RunAsUser), either("runAsGroup", pod.RunAsGroup), given("supplementalGroups", pod.SupplementalGroups != nil))
	for at, container := range containersAt(spec, path) {
		if own, at := container.SecurityContext, at.Child("securityContext"); own != nil {
			forbid(v1.Linux, at, either("windowsOptions", own.WindowsOptions))
			forbid(v1.Windows, at, either("appArmorProfile", own.AppArmorProfile), either("seLinuxOptions", own.SELinuxOptions),
				either("seccompProfile", own.SeccompProfile), either("capabilities", own.Capabilities),
				either("readOnlyRootFilesystem", own.ReadOnlyRootFilesystem), either("privileged", own.Privileged),
				either("allowPrivilegeEscalation", own.AllowPrivilegeEscalation), either("procMount", own.ProcMount),
				either("runAsUser", own.RunAsUser), either("runAsGroup", own.RunAsGroup))
		}
	}
}
