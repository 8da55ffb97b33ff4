package kubelet

import (
	"fmt"
	"maps"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	configMapKind = "ConfigMap"
	secretKind    = "Secret"
)

// projectionsOf gives every volume whose files the kubelet writes the form of a projected one. It is nil for others.
func projectionsOf(volume *v1.Volume) []v1.VolumeProjection {
	switch source := volume.VolumeSource; {
	case source.Projected != nil:
		return source.Projected.Sources
	case source.ConfigMap != nil:
		from := source.ConfigMap
		return []v1.VolumeProjection{{ConfigMap: &v1.ConfigMapProjection{LocalObjectReference: from.LocalObjectReference, Items: from.Items, Optional: from.Optional}}}
	case source.Secret != nil:
		from, name := source.Secret, v1.LocalObjectReference{Name: source.Secret.SecretName}
		return []v1.VolumeProjection{{Secret: &v1.SecretProjection{LocalObjectReference: name, Items: from.Items, Optional: from.Optional}}}
	case source.DownwardAPI != nil:
		return []v1.VolumeProjection{{DownwardAPI: &v1.DownwardAPIProjection{Items: source.DownwardAPI.Items}}}
	}
	return nil
}

// project works out a volume's files, by their paths.
func (p *podWork) project(sources []v1.VolumeProjection) (map[string]string, error) {
	files := map[string]string{}
	for _, source := range sources {
		var err error
		switch {
		case source.ConfigMap != nil:
			err = p.projectKeys(files, configMapKind, source.ConfigMap.Name, source.ConfigMap.Items, source.ConfigMap.Optional)
		case source.Secret != nil:
			err = p.projectKeys(files, secretKind, source.Secret.Name, source.Secret.Items, source.Secret.Optional)
		case source.ServiceAccountToken != nil:
			files[source.ServiceAccountToken.Path] = "simulated-token-" + string(p.pod.UID)
		case source.DownwardAPI != nil:
			for _, item := range source.DownwardAPI.Items {
				if files[item.Path], err = p.downward(item.FieldRef, item.ResourceFieldRef, ""); err != nil {
					break
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (p *podWork) projectKeys(files map[string]string, kind, name string, items []v1.KeyToPath, optional *bool) error {
	if !p.volumes.watching {
		return fmt.Errorf("object %q/%q not registered", p.pod.Namespace, name)
	}
	data, err := p.dataOf(kind, name, optional)
	if err != nil {
		return err
	}
	if configMap := lastKnown(p, api.ConfigMaps, name); kind == configMapKind && configMap != nil && len(configMap.BinaryData) > 0 {
		data = asTexts(configMap.BinaryData)
		maps.Copy(data, configMap.Data)
	}
	if len(items) == 0 {
		maps.Copy(files, data)
	}
	for _, item := range items {
		switch text, found := data[item.Key]; {
		case found:
			files[item.Path] = text
		case ptr.Deref(optional, false):
		case kind == secretKind:
			return fmt.Errorf("references non-existent secret key: %s", item.Key)
		default:
			return fmt.Errorf("configmap references non-existent config key: %s", item.Key)
		}
	}
	return nil
}

// dataOf reads a ConfigMap or a Secret of the Pod's namespace. One that is optional and missing has no data.
func (p *podWork) dataOf(kind, name string, optional *bool) (map[string]string, error) {
	ref := model.Ref{Kind: kind, Namespace: p.pod.Namespace, Name: name}
	if !api.IsFurniture(ref) {
		p.w.Saw(ref)
	}
	if kind == secretKind {
		if secret := lastKnown(p, api.Secrets, name); secret != nil {
			return asTexts(secret.Data), nil
		}
	} else if configMap := lastKnown(p, api.ConfigMaps, name); configMap != nil {
		return configMap.Data, nil
	}
	if ptr.Deref(optional, false) {
		return map[string]string{}, nil
	}
	return nil, fmt.Errorf("%s %q not found", strings.ToLower(kind), name)
}

func asTexts(data map[string][]byte) map[string]string {
	texts := make(map[string]string, len(data))
	for key, value := range data {
		texts[key] = string(value)
	}
	return texts
}

func projects(pod *v1.Pod, ref model.Ref) bool {
	for i := range pod.Spec.Volumes {
		for _, source := range projectionsOf(&pod.Spec.Volumes[i]) {
			if ref.Kind == configMapKind && source.ConfigMap != nil && source.ConfigMap.Name == ref.Name ||
				ref.Kind == secretKind && source.Secret != nil && source.Secret.Name == ref.Name {
				return true
			}
		}
	}
	return false
}

// watchSource notes that the files made from a ConfigMap or a Secret are stale. The change wakes no kubelet:
// the files follow at the Pod's next sync, which for an idle Pod comes every 60 to 90 seconds.
func watchSource(w *sim.World, ref model.Ref) {
	for _, known := range workers.Values(w, "") {
		host := known.pod.Spec.NodeName
		if known.pod.Namespace != ref.Namespace || !known.volumes.ready || known.stopping || !projects(known.pod, ref) || !InTouch(w, host) {
			continue
		}
		p := load(w, host, machine.PodKey(host, known.pod.UID))
		period := model.Minute + w.Jitter(30*model.Second, "resync", p.key, sim.Number(p.synced))
		if !p.volumes.stale {
			p.arm(resyncDue, nextTick(p.synced, period, w.Now()), "resync")
		}
		markStale(w, p.key)
	}
}

func markStale(w *sim.World, key string) {
	known := workers.At(w, key)
	known.volumes.stale = true
	workers.Set(w, key, known)
}
