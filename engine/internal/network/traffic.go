package network

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	highestRate    = 100_000
	longestRequest = model.Hour
	longestPath    = 200
	mostFlows      = 20
	// usualPatience is how much longer than a request's duration its client waits.
	usualPatience = 5 * model.Second
)

// order is what a flow's clients were told to do.
type order struct {
	model.Traffic
	schedule
	target             model.Ref
	from               model.Ref
	duration, patience model.Time
	cause              sim.Cause
}

// SetTraffic starts, changes or stops the traffic to a Service or an Ingress. Requests under way go on.
func SetTraffic(w *sim.World, target model.Ref, traffic model.Traffic) error {
	o, err := readOrder(w, target, traffic)
	if err != nil {
		return err
	}
	f, known := flows.Get(w, target.String())
	switch {
	case traffic.Rate == 0 && !f.sending():
		return fmt.Errorf("no traffic goes to %s, so none can be stopped", target)
	case !known && flows.Len(w) >= mostFlows:
		return fmt.Errorf("this simulated cluster sends traffic to at most %d targets", mostFlows)
	case traffic.Rate == 0:
		w.Tell(model.Major, target, "user.trafficOff", "kind", target.Kind, "name", target.Name)
	case traffic.Count == 1:
		w.Tell(model.Major, target, "user.trafficOnce", "kind", target.Kind, "name", target.Name)
	default:
		w.Tell(model.Major, target, "user.traffic", "kind", target.Kind, "name", target.Name, "rate", sim.Number(traffic.Rate))
	}
	if f.order != nil {
		f.stop(w)
	}
	if traffic.Rate > 0 {
		o.cause = w.Cause()
		f.order, f.stopped, f.sent, f.stirred, f.pool = o, false, 0, -1, nil
		w.Arm(f.work(ticking), o.start)
	}
	flows.Set(w, target.String(), f)
	return nil
}

func readOrder(w *sim.World, target model.Ref, traffic model.Traffic) (*order, error) {
	o := &order{Traffic: traffic, target: target, schedule: schedule{w.NextTick(tick), traffic.Rate, cmp.Or(traffic.Count, endless)}}
	isService := target.Kind == "Service"
	switch {
	case !isService && target.Kind != "Ingress":
		return nil, fmt.Errorf("traffic needs a target like service/NAME or ingress/NAME, not %s", target)
	case traffic.Rate < 0 || traffic.Rate > highestRate:
		return nil, fmt.Errorf("the rate is %d, and must be from 0 to %d requests a second", traffic.Rate, highestRate)
	case traffic.Rate == 0 && traffic != model.Traffic{}:
		return nil, errors.New("traffic needs a rate; a rate of 0 stops it, and takes no other setting")
	case traffic.Rate == 0:
		return o, nil
	case traffic.Count < 0 || traffic.Count > highestRate*3600:
		return nil, fmt.Errorf("the count is %d, and must be from 1 to %d", traffic.Count, highestRate*3600)
	case traffic.Path != "" && (traffic.Path[0] != '/' || len(traffic.Path) > longestPath || strings.ContainsFunc(traffic.Path, isUnprintable)):
		return nil, fmt.Errorf("the path must begin with /, have no spaces, and be at most %d characters long", longestPath)
	case traffic.Host != "" && len(validation.IsDNS1123Subdomain(traffic.Host)) > 0:
		return nil, fmt.Errorf("the host %.80q is not a name such as shop.example.com", traffic.Host)
	case isService && traffic.Host != "":
		return nil, errors.New("only traffic to an Ingress takes a host")
	case !isService && (traffic.Port != 0 || traffic.KeepAlive || traffic.From != ""):
		return nil, errors.New("only traffic to a Service takes port, keepAlive or from")
	}
	var err error
	if o.duration, err = readLength("duration", traffic.Duration, 0); err != nil {
		return nil, err
	}
	patience := o.duration + usualPatience
	if !isService {
		patience += ingressPatience // or no client would wait for the proxy to give up
	}
	if o.patience, err = readLength("timeout", traffic.Timeout, patience); err != nil {
		return nil, err
	} else if o.patience == 0 {
		return nil, errors.New("the timeout must be longer than 0")
	}
	return o, o.findParties(w)
}

func isUnprintable(letter rune) bool { return letter <= ' ' || letter == 0x7f }

func readLength(name, text string, otherwise model.Time) (model.Time, error) {
	if text == "" {
		return otherwise, nil
	}
	length, err := model.ParseTime(text)
	if err != nil || length > longestRequest {
		return 0, fmt.Errorf("the %s is %.40q, and must be a length of time up to 1h, such as 200ms or 45s", name, text)
	}
	return length, nil
}

func (o *order) findParties(w *sim.World) (err error) {
	object, found := api.Find(w, o.target)
	if !found {
		return apierrors.NewNotFound(schema.GroupResource{Resource: api.KindNamed(o.target.Kind).Resource().Plural}, o.target.Name)
	}
	if service, ok := object.(*v1.Service); ok && service.Spec.Type != v1.ServiceTypeExternalName && len(service.Spec.Ports) > 0 {
		if !slices.ContainsFunc(service.Spec.Ports, o.isPort) {
			return fmt.Errorf("%s has no TCP port%s", o.target, strings.TrimSuffix(" "+sim.Number(o.Port), " 0"))
		}
	}
	if o.From == "" {
		return nil
	}
	if o.from, err = api.ParseTarget(o.From); err != nil {
		return err
	} else if o.from.Kind != "Pod" {
		return fmt.Errorf("traffic comes from a Pod, like pod/NAME, not from %s", o.from)
	} else if api.Pods.Get(w, api.KeyOf(o.from)) == nil {
		return apierrors.NewNotFound(v1.Resource("pods"), o.from.Name)
	}
	return nil
}

func (o *order) isPort(port v1.ServicePort) bool {
	return port.Protocol == v1.ProtocolTCP && (o.Port == 0 || port.Port == o.Port)
}
