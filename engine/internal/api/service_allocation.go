package api

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// ServiceRange has the cluster IPs.
var ServiceRange = netip.MustParsePrefix("10.96.0.0/16")

// The low end of each range is left to those who ask for a number, for as long as there are others.
var (
	hostNumbers = numberRange{first: 1, firstDynamic: 257, last: 1<<16 - 2}
	nodePorts   = numberRange{first: 30000, firstDynamic: 30086, last: 32767}
)

type numberRange struct{ first, firstDynamic, last int32 }

// pick returns the first free number from where choice points, or 0 if there is none.
func (r numberRange) pick(choice uint64, free func(int32) bool) int32 {
	for _, band := range [][2]int32{{r.firstDynamic, r.last + 1}, {r.first, r.firstDynamic}} {
		size := band[1] - band[0]
		for i := range size {
			if number := band[0] + (int32(choice%uint64(size))+i)%size; free(number) {
				return number
			}
		}
	}
	return 0
}

// allocationKeys are a Service's rows in the index, which is how addresses and ports are known to be taken.
func allocationKeys(service *v1.Service) []string {
	var keys []string
	if address := netutils.ParseIPSloppy(service.Spec.ClusterIP); address != nil {
		keys = append(keys, clusterIPKey(address.String()))
	}
	for _, port := range sets.List(nodePortsOf(&service.Spec).Insert(service.Spec.HealthCheckNodePort).Delete(0)) {
		keys = append(keys, nodePortKey(port))
	}
	return keys
}

func clusterIPKey(address string) string { return "clusterIP/" + address }
func nodePortKey(port int32) string      { return "nodePort/" + sim.Number(port) }

func serviceAddress(host int32) string {
	base := ServiceRange.Addr().As4()
	return netip.AddrFrom4([4]byte{base[0], base[1], byte(host >> 8), byte(host)}).String()
}

func allocateClusterIP(w *sim.World, service, old *v1.Service) field.ErrorList {
	spec := &service.Spec
	if !hasClusterIP(spec) || isHeadless(spec) || old != nil && hasClusterIP(&old.Spec) {
		return nil
	}
	refuse := func(why string) field.ErrorList {
		return field.ErrorList{field.Invalid(field.NewPath("spec", "clusterIPs"), spec.ClusterIPs, "failed to allocate IP "+spec.ClusterIP+": "+why)}
	}
	if spec.ClusterIP == "" {
		host := hostNumbers.pick(w.Choose("cluster IP", string(service.UID)), func(host int32) bool {
			return !index.Has(w, clusterIPKey(serviceAddress(host)))
		})
		if host == 0 {
			return refuse("range is full")
		}
		spec.ClusterIP, spec.ClusterIPs = serviceAddress(host), []string{serviceAddress(host)}
		return nil
	}
	address, _ := netip.AddrFromSlice(netutils.ParseIPSloppy(spec.ClusterIP).To4())
	switch text := address.String(); {
	case !ServiceRange.Contains(address) || text == serviceAddress(hostNumbers.first-1) || text == serviceAddress(hostNumbers.last+1):
		return refuse("the provided network does not match the current range")
	case index.Has(w, clusterIPKey(text)):
		return refuse("provided IP is already allocated")
	}
	return nil
}

func wantsNodePorts(spec *v1.ServiceSpec) bool {
	return spec.Type == v1.ServiceTypeNodePort || isLoadBalancer(spec) && *spec.AllocateLoadBalancerNodePorts
}

func nodePortsOf(spec *v1.ServiceSpec) sets.Set[int32] {
	ports := sets.New[int32]()
	for _, port := range spec.Ports {
		ports.Insert(port.NodePort)
	}
	return ports.Delete(0)
}

// nodePortPool gives node ports to one Service in one write.
type nodePortPool struct {
	w       *sim.World
	service *v1.Service
	isNew   bool
	given   sets.Set[int32]
}

// take allocates the port that was asked for, or any for 0.
func (pool *nodePortPool) take(port int32) (int32, error) {
	holder, held := index.Get(pool.w, nodePortKey(port))
	switch {
	case port == 0:
		asked := nodePortsOf(&pool.service.Spec)
		choice := pool.w.Choose("node port", string(pool.service.UID), sim.Number(len(pool.given)))
		if port = nodePorts.pick(choice, func(port int32) bool {
			return !asked.Has(port) && !pool.given.Has(port) && !index.Has(pool.w, nodePortKey(port))
		}); port == 0 {
			return 0, errors.New("range is full")
		}
	case port < nodePorts.first || port > nodePorts.last:
		return port, fmt.Errorf("provided port is not in the valid range. The range of valid ports is %d-%d", nodePorts.first, nodePorts.last)
	case pool.given.Has(port) || held && (pool.isNew || KeyOf(holder) != Key(pool.service)):
		return port, errors.New("provided port is already allocated")
	}
	pool.given.Insert(port)
	return port, nil
}

func (pool *nodePortPool) allocate() field.ErrorList {
	spec, isNew := &pool.service.Spec, pool.isNew
	if !hasNodePorts(spec) {
		return nil
	}
	// In a new Service, entries with one port number and different protocols share a node port.
	shared, taken := map[int32]int32{}, map[int32]bool{}
	for _, port := range slices.Backward(spec.Ports) {
		if isNew && port.NodePort != 0 {
			shared[port.Port] = port.NodePort
		}
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		if port.NodePort == 0 && !wantsNodePorts(spec) {
			continue
		}
		setDefault(&port.NodePort, shared[port.Port])
		if isNew && taken[port.Port] && port.NodePort == shared[port.Port] || !isNew && pool.given.Has(port.NodePort) {
			continue
		}
		var err error
		if port.NodePort, err = pool.take(port.NodePort); err != nil {
			return field.ErrorList{field.Invalid(field.NewPath("spec", "ports").Index(i).Child("nodePort"), port.NodePort, err.Error())}
		}
		if isNew && !taken[port.Port] {
			shared[port.Port], taken[port.Port] = port.NodePort, true
		}
	}
	return nil
}

func (pool *nodePortPool) allocateHealthCheck() (err error) {
	if spec := &pool.service.Spec; hasHealthCheck(spec) {
		if spec.HealthCheckNodePort, err = pool.take(spec.HealthCheckNodePort); err != nil {
			return apierrors.NewInternalError(fmt.Errorf("failed to allocate requested HealthCheck NodePort %d: %w", spec.HealthCheckNodePort, err))
		}
	}
	return nil
}
