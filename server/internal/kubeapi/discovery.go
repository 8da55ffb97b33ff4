package kubeapi

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

func discover(root string) (any, error) {
	switch root {
	case "version":
		numbers := strings.Split(strings.TrimPrefix(model.KubernetesVersion, "v"), ".")
		return version.Info{Major: numbers[0], Minor: numbers[1], GitVersion: model.KubernetesVersion + "+kubestep"}, nil
	case "api":
		return metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}}, nil
	case "apis":
		return groupList(), nil
	}
	return nil, errNoRoute
}

func groupList() metav1.APIGroupList {
	list := metav1.APIGroupList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}}
	for _, resource := range engine.Resources() {
		served := metav1.GroupVersionForDiscovery{GroupVersion: resource.GroupVersion().String(), Version: resource.Version}
		switch at := slices.IndexFunc(list.Groups, func(group metav1.APIGroup) bool { return group.Name == resource.Group }); {
		case resource.Group == "":
		case at < 0:
			list.Groups = append(list.Groups, metav1.APIGroup{Name: resource.Group, Versions: []metav1.GroupVersionForDiscovery{served}, PreferredVersion: served})
		case !slices.Contains(list.Groups[at].Versions, served):
			list.Groups[at].Versions = append(list.Groups[at].Versions, served)
		}
	}
	return list
}

func resourceList(version schema.GroupVersion, resources []model.Resource) metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: version.String()}
	for _, resource := range resources {
		described := metav1.APIResource{
			Name: resource.Plural, SingularName: strings.ToLower(resource.Kind), Kind: resource.Kind,
			Namespaced: resource.Namespaced, ShortNames: resource.ShortNames, Verbs: metav1.Verbs{"get", "list"},
		}
		if slices.Contains([]string{"Pod", "Service", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"}, resource.Kind) {
			described.Categories = []string{"all"}
		}
		list.APIResources = append(list.APIResources, described)
	}
	return list
}
