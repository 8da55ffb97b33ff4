package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

const (
	defaultAccountName       = "default"
	defaultTolerationSeconds = 300
	tokenVolumePrefix        = "kube-api-access-"
	tokenMountPath           = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// tokenSource is the same for every Pod, so they share it.
var tokenSource = &v1.ProjectedVolumeSource{
	DefaultMode: new(v1.ProjectedVolumeSourceDefaultMode),
	Sources: []v1.VolumeProjection{
		{ServiceAccountToken: &v1.ServiceAccountTokenProjection{ExpirationSeconds: new(int64(3607)), Path: "token"}},
		{ConfigMap: &v1.ConfigMapProjection{
			LocalObjectReference: v1.LocalObjectReference{Name: rootCAName},
			Items:                []v1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
		}},
		{DownwardAPI: &v1.DownwardAPIProjection{Items: []v1.DownwardAPIVolumeFile{
			{Path: "namespace", FieldRef: &v1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"}},
		}}},
	},
}

// admitPod runs the mutating admission plugins, in the real order.
func admitPod(w *sim.World, pod, old *v1.Pod) error {
	if old != nil {
		setDefault(&pod.Spec.Priority, old.Spec.Priority)
		setDefault(&pod.Spec.PreemptionPolicy, old.Spec.PreemptionPolicy)
		tolerateLostNodes(&pod.Spec)
		return nil
	}
	applyLimitDefaults(w, pod)
	if err := admitServiceAccount(w, pod); err != nil {
		return err
	}
	if err := resolvePriority(w, &pod.Spec); err != nil {
		return err
	}
	tolerateLostNodes(&pod.Spec)
	return applyRuntimeClass(w, &pod.Spec)
}

// approvePod runs the validating admission plugins.
func approvePod(w *sim.World, pod, old *v1.Pod) error {
	if old != nil {
		return nil
	}
	if err := checkPodLimits(w, pod); err != nil {
		return err
	}
	return checkOverhead(w, &pod.Spec)
}

func tolerateLostNodes(spec *v1.PodSpec) {
	for _, key := range []string{v1.TaintNodeNotReady, v1.TaintNodeUnreachable} {
		covered := slices.ContainsFunc(spec.Tolerations, func(t v1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == v1.TaintEffectNoExecute || t.Effect == "")
		})
		if !covered {
			spec.Tolerations = append(spec.Tolerations, v1.Toleration{
				Key: key, Operator: v1.TolerationOpExists, Effect: v1.TaintEffectNoExecute,
				TolerationSeconds: new(int64(defaultTolerationSeconds)),
			})
		}
	}
}

func admitServiceAccount(w *sim.World, pod *v1.Pod) error {
	spec := &pod.Spec
	setDefault(&spec.ServiceAccountName, defaultAccountName)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	key := JoinKey(pod.Namespace, spec.ServiceAccountName)
	automount := spec.AutomountServiceAccountToken
	if account := serviceAccounts.Get(w, key); account != nil {
		automount = cmp.Or(automount, account.AutomountServiceAccountToken)
		if len(spec.ImagePullSecrets) == 0 {
			spec.ImagePullSecrets = slices.Clone(account.ImagePullSecrets)
		}
	} else if spec.ServiceAccountName != defaultAccountName {
		return fmt.Errorf("error looking up service account %s: serviceaccount %q not found", key, spec.ServiceAccountName)
	}
	if automount == nil || *automount {
		mountToken(w, pod)
	}
	return nil
}

func mountToken(w *sim.World, pod *v1.Pod) {
	spec := &pod.Spec
	name, mounted := tokenVolumePrefix+w.Suffix("token", string(pod.UID)), false
	existing := slices.IndexFunc(spec.Volumes, isTokenVolume)
	if existing >= 0 {
		name = spec.Volumes[existing].Name
	}
	for container := range containersOf(spec) {
		if !slices.ContainsFunc(container.VolumeMounts, IsTokenMount) {
			container.VolumeMounts = append(container.VolumeMounts, v1.VolumeMount{Name: name, ReadOnly: true, MountPath: tokenMountPath})
			mounted = true
		}
	}
	if mounted && existing < 0 {
		spec.Volumes = append(spec.Volumes, v1.Volume{Name: name, VolumeSource: v1.VolumeSource{Projected: tokenSource}})
	}
}

func isTokenVolume(volume v1.Volume) bool { return strings.HasPrefix(volume.Name, tokenVolumePrefix) }

// IsTokenMount reports whether a mount is that of the service account's token.
func IsTokenMount(mount v1.VolumeMount) bool { return mount.MountPath == tokenMountPath }
