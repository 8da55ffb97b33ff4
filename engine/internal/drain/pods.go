package drain

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// sorted is a node's Pods by what a drain does about them.
type sorted struct {
	evictable, daemons []*v1.Pod
	// Each of these takes a flag that was not given.
	unowned, withLocalData []*v1.Pod
}

func sortOut(w *sim.World, node string, options Options) (pods sorted) {
	for _, pod := range api.PodsOn(w, node) {
		owner := metav1.GetControllerOfNoCopy(pod)
		ofDaemonSet := owner != nil && owner.Kind == "DaemonSet"
		switch {
		case api.IsTerminal(pod):
			pods.evictable = append(pods.evictable, pod)
		case ofDaemonSet && api.DaemonSets.Get(w, api.JoinKey(pod.Namespace, owner.Name)) != nil:
			pods.daemons = append(pods.daemons, pod)
		case !options.DeleteEmptyDirData && slices.ContainsFunc(pod.Spec.Volumes, func(v v1.Volume) bool { return v.EmptyDir != nil }):
			pods.withLocalData = append(pods.withLocalData, pod)
		case !options.Force && (owner == nil || ofDaemonSet):
			pods.unowned = append(pods.unowned, pod)
		default:
			pods.evictable = append(pods.evictable, pod)
		}
	}
	return pods
}

// Needed are the options without which a drain of the node would refuse to begin.
func Needed(w *sim.World, node string) Options {
	return Options{
		Force:              len(sortOut(w, node, Options{DeleteEmptyDirData: true}).unowned) > 0,
		DeleteEmptyDirData: len(sortOut(w, node, Options{Force: true}).withLocalData) > 0,
	}
}
