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

// worker is what a kubelet remembers about one Pod. It is lost when the machine is.
type worker struct {
	// pod is the object as last seen, which the kubelet needs to clean up after it is gone.
	pod      *v1.Pod
	admitted bool
	since    model.Time
	// startTime is kept here too, as anyone may overwrite the status.
	startTime *metav1.Time
	// containers has an entry for each init container, and then for each of the others.
	containers []tracked

	operation operation
	// failed is set when something in the present round could not be started.
	failed bool
	// again is set when there was news during an operation.
	again bool

	stopping bool
	// finished is set once everything has stopped for good.
	finished bool
	// final is the status that the Pod finished or was rejected with.
	final *v1.PodStatus
}

// tracked is what a kubelet remembers about one container.
type tracked struct {
	// obstacle is why the last attempt to start it failed.
	obstacle v1.ContainerStateWaiting
	crashes  backoff
	pulls    backoff
	// pullError is repeated in the message of the back-off that follows it.
	pullError string
	// image is the spec's image at the last attempt; a new one ends both back-offs.
	image string
	// running is the spec's image at the last start.
	running string
	// stopped is the ID of the run that the kubelet itself ended, to start a new one.
	stopped string
	probes  [probeKinds]probeState
}

var workers = sim.NewTable[worker]()

// podWork is one step's hold on a worker.
type podWork struct {
	worker
	w    *sim.World
	host string
	key  string
	// gone is set when the API no longer has the Pod.
	gone    bool
	dropped bool
}

func load(w *sim.World, host, key string) *podWork {
	known, found := workers.Get(w, key)
	if !found {
		return nil
	}
	p := &podWork{worker: known, w: w, host: host, key: key}
	p.containers = slices.Clone(p.containers)
	if current := api.Pods.Get(w, api.Key(p.pod)); current != nil && current.UID == p.pod.UID {
		p.pod = current
	} else {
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
	workers.Delete(p.w, p.key)
	machine.Forget(p.w, p.key)
	p.w.CancelKey(machine.KubeletOf(p.host), p.key)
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

// run is the latest run of the i-th container, and whether it has had one.
func (p *podWork) run(i int) (machine.Container, bool) {
	return machine.ContainerOf(p.w, p.key, p.spec(i).Name)
}

func (p *podWork) sandbox() machine.Sandbox { return machine.SandboxOf(p.w, p.key) }

// events records about the i-th container.
func (p *podWork) events(i int) api.Recorder {
	recorder, list := recorderOf(p.host), "containers"
	if p.isInit(i) {
		list = "initContainers"
	}
	recorder.FieldPath = fmt.Sprintf("spec.%s{%s}", list, p.spec(i).Name)
	return recorder
}

func recorderOf(host string) api.Recorder { return api.Recorder{Component: "kubelet", Host: host} }
