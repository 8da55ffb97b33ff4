package kubelet

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	reconnectDue = "reconnect"
	// longestReconnect stands for the back-offs of a real kubelet's watches and of its lease.
	longestReconnect = 5 * model.Second
	mostUnsentEvents = 100
)

// outage is a time in which a kubelet reads nothing from the API and writes nothing to it.
// It ends when the kubelet has found its link again, which is later than the cure.
type outage struct {
	cause   sim.Cause
	noticed bool
	unsent  []unsentEvent
}

type unsentEvent struct {
	recorder        api.Recorder
	about           model.Object
	warning         bool
	reason, message string
	at              model.Time
}

var (
	outages = sim.NewTable[outage]()
	// outdated holds, by machine, the objects that have changed in its outage as they were before. Nil is one that is new.
	outdated = sim.NewTable[model.Object]()
)

// InTouch reports whether a machine's kubelet runs, and has its link to the API.
func InTouch(w *sim.World, host string) bool {
	return machine.HostNamed(w, host).KubeletUp && !outages.Has(w, host)
}

// LinkChanged tells a machine's kubelet that its way to the API server has been cut or mended.
func LinkChanged(w *sim.World, host string) {
	reconnection := sim.Work{Actor: machine.KubeletOf(host), Purpose: reconnectDue}
	switch present, out := outages.Get(w, host); {
	case machine.IsCutOff(w, host) || machine.APIStopped(w):
		present.cause = w.Cause()
		outages.Set(w, host, present)
		w.Cancel(reconnection)
	case out && machine.HostNamed(w, host).Powered && !Has(w, host, Disabled):
		delay := model.Second + w.Jitter(longestReconnect-model.Second, "reconnect", host, sim.Number(w.Now()))
		w.ArmShown(reconnection, w.Now()+delay, nodeRef(host), "reconnect")
	}
}

func nodeRef(host string) model.Ref { return model.Ref{Kind: "Node", Name: host} }

// linkError is how a kubelet's request fails in an outage.
func linkError(w *sim.World, host string) error {
	const address = "10.0.0.2:6443"
	if machine.IsCutOff(w, host) {
		return fmt.Errorf("dial tcp %s: i/o timeout", address)
	}
	return fmt.Errorf("dial tcp %s: connect: connection refused", address)
}

// noticeOutage is a heartbeat that does not get through. Only the first is news.
func noticeOutage(w *sim.World, host string) {
	present := outages.At(w, host)
	if present.noticed || machine.HearsAPI(w, host) {
		return
	}
	present.noticed = true
	outages.Set(w, host, present)
	w.Blame(present.cause)
	w.Tell(model.Major, nodeRef(host), "kubelet.apiLost", "node", host)
	writeLog(w, host, model.KubeletLine{Warning: true, Subject: nodeRef(host), Reason: "Failed to update lease", Message: linkError(w, host).Error()})
}

// awaitAPI is the start of a kubelet that cannot ask which Pods it has. It keeps no list of them on disk.
func awaitAPI(w *sim.World, host string) {
	w.Tell(model.Major, nodeRef(host), "kubelet.startedAlone", "node", host)
	if machine.IsCutOff(w, host) {
		w.NoteSilence(sim.Heartbeat(host))
	}
	writeLog(w, host, model.KubeletLine{Warning: true, Subject: nodeRef(host), Reason: "Unable to register node with API server", Message: linkError(w, host).Error()})
}

// reconnect catches up with the API as it is now, and not with what happened meanwhile.
func reconnect(w *sim.World, host string) {
	if !machine.HostNamed(w, host).KubeletUp {
		if w.Armed(sim.Work{Actor: machine.KubeletOf(host), Purpose: machine.Booted}) == nil {
			boot(w, host)
		}
		return
	}
	w.Tell(model.Major, nodeRef(host), "kubelet.apiBack", "node", host)
	writeLog(w, host, model.KubeletLine{Subject: nodeRef(host), Reason: "Caches populated", Message: "the API server answers again"})
	w.EndSilence(sim.Heartbeat(host))
	for _, event := range endOutage(w, host) {
		event.recorder.Late = w.Now() - event.at
		event.send(w)
	}
	reviewSoon(w, host)
	heartbeat(w, host)
	for _, key := range workers.Keys(w, host+"/") {
		markStale(w, key)
		w.WakeIn(machine.KubeletOf(host), key, noticeDelay)
	}
	for _, pod := range api.PodsOn(w, host) {
		if !workers.Has(w, machine.PodKey(host, pod.UID)) {
			enlist(w, pod)
		}
	}
}

func endOutage(w *sim.World, host string) []unsentEvent {
	unsent := outages.At(w, host).unsent
	outages.Delete(w, host)
	w.Cancel(sim.Work{Actor: machine.KubeletOf(host), Purpose: reconnectDue})
	for _, key := range outdated.Keys(w, host+"/") {
		outdated.Delete(w, key)
	}
	return unsent
}

// send writes an event, or keeps it until it can.
func (e unsentEvent) send(w *sim.World) {
	switch present, out := outages.Get(w, e.recorder.Host); {
	case out && len(present.unsent) < mostUnsentEvents:
		present.unsent = append(slices.Clip(present.unsent), e)
		outages.Set(w, e.recorder.Host, present)
	case out:
	case e.warning:
		e.recorder.Warn(w, e.about, e.reason, e.message)
	default:
		e.recorder.Normal(w, e.about, e.reason, e.message)
	}
}

// miss keeps, for the kubelets that do not hear of a write, what they knew before it.
func miss(w *sim.World, change model.Change) {
	if kind := change.Ref.Kind; kind != configMapKind && kind != secretKind && kind != "Service" {
		return
	}
	for _, host := range outages.Keys(w, "") {
		if key := host + "/" + change.Ref.Kind + "/" + api.KeyOf(change.Ref); !outdated.Has(w, key) {
			outdated.Set(w, key, change.Before)
		}
	}
}

// lastKnown is a ConfigMap, a Secret or a Service of the Pod's namespace as its kubelet last heard of it, or nil.
func lastKnown[T model.Object](p *podWork, kind *api.Of[T], name string) T {
	key := api.JoinKey(p.pod.Namespace, name)
	if before, changed := outdated.Get(p.w, p.host+"/"+kind.Resource().Kind+"/"+key); changed {
		object, _ := before.(T)
		return object
	}
	return kind.Get(p.w, key)
}

// knownServices are those of the Pod's namespace as its kubelet last heard of them.
func (p *podWork) knownServices() []*v1.Service {
	prefix := p.host + "/Service/"
	services := slices.DeleteFunc(api.Services.List(p.w, p.pod.Namespace), func(s *v1.Service) bool { return outdated.Has(p.w, prefix+api.Key(s)) })
	for _, before := range outdated.Scan(p.w, prefix+p.pod.Namespace+"/") {
		if service, existed := before.(*v1.Service); existed {
			services = append(services, service)
		}
	}
	return services
}

func (p *podWork) inTouch() bool { return !outages.Has(p.w, p.host) }

// writeStatus changes the Pod's status in the API or, in an outage, only in the kubelet's own copy.
func (p *podWork) writeStatus(change func(*v1.Pod)) {
	if p.inTouch() {
		p.pod = api.Pods.Update(p.w, p.pod, change)
		return
	}
	p.pod = new(*p.pod)
	change(p.pod)
}

// KnownPods are the Pods that a machine's kubelet has taken on, as it last knew them.
func KnownPods(w *sim.World, host string) (pods []*v1.Pod) {
	for _, known := range workers.Scan(w, host+"/") {
		if known.admitted {
			pods = append(pods, known.pod)
		}
	}
	return pods
}
