package kubelet

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// worker is what a kubelet remembers about one Pod. It is lost when the kubelet stops.
type worker struct {
	// pod is the object as last seen, which the kubelet needs to clean up after it is gone.
	pod *v1.Pod
	// gone is set once the kubelet has seen that the API no longer has the Pod.
	gone     bool
	admitted bool
	since    model.Time
	// startTime is kept here too, as anyone may overwrite the status.
	startTime *metav1.Time
	// containers has an entry for each init container, and then for each of the others.
	containers []tracked

	volumes volumeState
	// networkObstacle is why the last attempt to give the Pod a network failed.
	networkObstacle model.Obstacle
	// heldUpBy is the trouble that the Pod last ran into, until it gets past.
	heldUpBy Trouble

	// synced is when the last round began.
	synced    model.Time
	operation operation
	// failed is set when something in the present round could not be started.
	failed bool
	// again is set when there was news during an operation.
	again bool

	sentence sentence
	stopping bool
	// finished is set once everything has stopped for good.
	finished bool
	// settled is set once what an evicted Pod left behind is gone too.
	settled bool
	// final is the status that the Pod finished or was rejected with.
	final *v1.PodStatus
}

// tracked is what a kubelet remembers about one container.
type tracked struct {
	// obstacle is why the last attempt to start it failed.
	obstacle  v1.ContainerStateWaiting
	blockedAt model.Stage
	crashes   backoff
	pulls     backoff
	// pullError is repeated in the message of the back-off that follows it.
	pullError string
	// image is the spec's image at the last attempt; a new one ends both back-offs.
	image string
	// running is the spec's image at the last start.
	running string
	// stopped is the ID of the run that the kubelet itself ended, to start a new one.
	stopped string
	// adopted is the ID of a run that had passed its startup probe before this kubelet started.
	adopted string
	hook    hookRun
	halt    haltState
}

var workers = sim.NewTable[worker]()

// podWork is one step's hold on a worker.
type podWork struct {
	worker
	w       *sim.World
	host    string
	key     string
	dropped bool
}

func load(w *sim.World, host, key string) *podWork {
	known, found := workers.Get(w, key)
	if !found {
		return nil
	}
	p := &podWork{worker: known, w: w, host: host, key: key}
	p.containers = slices.Clone(p.containers)
	switch current := api.Pods.Get(w, api.Key(p.pod)); {
	case !p.inTouch():
	case current != nil && current.UID == p.pod.UID:
		p.pod = current
	default:
		p.gone = true
	}
	return p
}

func (p *podWork) save() {
	if !p.dropped {
		workers.Set(p.w, p.key, p.worker)
	}
}

// drop forgets the Pod, here and on the machine.
func (p *podWork) drop() {
	p.dropped = true
	forget(p.w, p.key)
	machine.Forget(p.w, p.key)
	p.w.CancelKey(machine.KubeletOf(p.host), p.key)
}

func forget(w *sim.World, key string) {
	workers.Delete(w, key)
	for _, key := range probers.Keys(w, key+"/") {
		probers.Delete(w, key)
	}
}

func (p *podWork) timer(purpose string) sim.Work {
	return sim.Work{Actor: machine.KubeletOf(p.host), Key: p.key, Purpose: purpose}
}

func (p *podWork) arm(purpose string, due model.Time, shown string) {
	p.w.ArmShown(p.timer(purpose), due, model.RefOf(p.pod), shown)
}

func (p *podWork) tell(weight model.Weight, key string, values ...string) {
	p.w.Tell(weight, model.RefOf(p.pod), "kubelet."+key, append(values, "pod", p.pod.Name)...)
}

// spec is the i-th container, counting the init containers first.
func (p *podWork) spec(i int) *v1.Container {
	if p.isInit(i) {
		return &p.pod.Spec.InitContainers[i]
	}
	return &p.pod.Spec.Containers[i-len(p.pod.Spec.InitContainers)]
}

func (p *podWork) isInit(i int) bool    { return i < len(p.pod.Spec.InitContainers) }
func (p *podWork) isSidecar(i int) bool { return p.isInit(i) && api.IsSidecar(p.spec(i)) }

// anyContainer looks at the init containers too.
func anyContainer(pod *v1.Pod, has func(v1.Container) bool) bool {
	return slices.ContainsFunc(pod.Spec.Containers, has) || slices.ContainsFunc(pod.Spec.InitContainers, has)
}

// run is the latest run of the i-th container, and whether it has had one.
func (p *podWork) run(i int) (machine.Container, bool) {
	return machine.ContainerOf(p.w, p.key, p.spec(i).Name)
}

func (p *podWork) sandbox() machine.Sandbox { return machine.SandboxOf(p.w, p.key) }

// fullName is how the kubelet's messages name the Pod.
func (p *podWork) fullName() string {
	return fmt.Sprintf("%s_%s(%s)", p.pod.Name, p.pod.Namespace, p.pod.UID)
}
