package plane

import (
	"context"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

const (
	glancePeriod    = 200 * time.Millisecond
	heartbeatPeriod = 10 * time.Second
)

// Kubelets stands in for the kubelet of every Node. It runs no containers: what a Pod does follows from the name of its image.
// A write that fails is not reported, since the next glance finds it still to be done.
type Kubelets struct {
	client      kubernetes.Interface
	nodes, pods cache.Store

	mutex     sync.Mutex
	silent    map[string]bool
	programs  map[types.UID]*program
	addresses int
}

// RunKubelets looks after nodes and Pods until ctx ends.
func (p *Plane) RunKubelets(ctx context.Context) *Kubelets {
	k := &Kubelets{client: p.Client, silent: map[string]bool{}, programs: map[types.UID]*program{}}
	var nodes, pods cache.Controller
	k.nodes, nodes = k.informer("nodes", fields.Everything(), &v1.Node{}, func(added any) {
		node, renewed := added.(*v1.Node), time.Time{}
		go follow(ctx, k.nodes, node, func(node *v1.Node) { k.tendNode(ctx, node, &renewed) })
	})
	k.pods, pods = k.informer("pods", fields.OneTermNotEqualSelector("spec.nodeName", ""), &v1.Pod{}, func(added any) {
		go follow(ctx, k.pods, added.(*v1.Pod), func(pod *v1.Pod) { k.tendPod(ctx, pod) })
	})
	go k.attachVolumes(ctx)
	go nodes.RunWithContext(ctx)
	go pods.RunWithContext(ctx)
	return k
}

func (k *Kubelets) informer(plural string, selector fields.Selector, sample runtime.Object, added func(any)) (cache.Store, cache.Controller) {
	return cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(k.client.CoreV1().RESTClient(), plural, "", selector),
		ObjectType:    sample, Handler: cache.ResourceEventHandlerFuncs{AddFunc: added},
	})
}

// follow hands an object's latest state to tend, again and again, for as long as it exists.
func follow[T metav1.Object](ctx context.Context, store cache.Store, object T, tend func(T)) {
	for ; ctx.Err() == nil; time.Sleep(glancePeriod) {
		latest, exists, _ := store.Get(object)
		if !exists || latest.(T).GetUID() != object.GetUID() {
			return
		}
		tend(latest.(T))
	}
}

// Silence stops a node's kubelet, or starts it again.
func (k *Kubelets) Silence(node string, silent bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.silent[node] = silent
}

func (k *Kubelets) isUp(node string) bool {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	_, exists, _ := k.nodes.GetByKey(node)
	return exists && !k.silent[node]
}

func (k *Kubelets) tendNode(ctx context.Context, node *v1.Node, renewed *time.Time) {
	if !k.isUp(node.Name) {
		return
	}
	if time.Since(*renewed) >= heartbeatPeriod && k.renewLease(ctx, node) == nil {
		*renewed = time.Now()
	}
	if slices.ContainsFunc(node.Status.Conditions, func(c v1.NodeCondition) bool { return c.Type == v1.NodeReady && c.Status == v1.ConditionTrue }) {
		return
	}
	node = node.DeepCopy()
	// The Pods of all stories share three nodes, where each story has a lab to itself.
	size := v1.ResourceList{v1.ResourceCPU: resource.MustParse("4"), v1.ResourceMemory: resource.MustParse("8Gi"), v1.ResourcePods: resource.MustParse("1000")}
	node.Status.Capacity, node.Status.Allocatable = size, size
	node.Status.Conditions = []v1.NodeCondition{
		{Type: v1.NodeMemoryPressure, Status: v1.ConditionFalse, Reason: "KubeletHasSufficientMemory", Message: "kubelet has sufficient memory available"},
		{Type: v1.NodeDiskPressure, Status: v1.ConditionFalse, Reason: "KubeletHasNoDiskPressure", Message: "kubelet has no disk pressure"},
		{Type: v1.NodePIDPressure, Status: v1.ConditionFalse, Reason: "KubeletHasSufficientPID", Message: "kubelet has sufficient PID available"},
		{Type: v1.NodeReady, Status: v1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status"},
	}
	for i := range node.Status.Conditions {
		node.Status.Conditions[i].LastHeartbeatTime, node.Status.Conditions[i].LastTransitionTime = metav1.Now(), metav1.Now()
	}
	_, _ = k.client.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
}

func (k *Kubelets) renewLease(ctx context.Context, node *v1.Node) error {
	leases := k.client.CoordinationV1().Leases(v1.NamespaceNodeLease)
	lease, err := leases.Get(ctx, node.Name, metav1.GetOptions{})
	spec := coordinationv1.LeaseSpec{HolderIdentity: &node.Name, LeaseDurationSeconds: new(int32(40)), RenewTime: new(metav1.NowMicro())}
	if apierrors.IsNotFound(err) {
		_, err = leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: node.Name}, Spec: spec}, metav1.CreateOptions{})
	} else if err == nil {
		lease.Spec = spec
		_, err = leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	return err
}
