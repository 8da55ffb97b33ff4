package kubeapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// pollPeriod is how often a stream looks for more output, which is as often as a lab plays a slice.
const pollPeriod = 100 * time.Millisecond

// dial is the API server's attempt to reach a node's kubelet. It goes by the machine, whatever the Node's status says.
func dial(cluster *engine.Cluster, name string) (address string, failed string, err error) {
	object, found := cluster.Get(model.Ref{Kind: "Node", Name: name})
	if !found {
		return "", "", apierrors.NewNotFound(schema.GroupResource{Resource: "nodes"}, name)
	}
	address = name + ":10250"
	for _, known := range object.(*v1.Node).Status.Addresses {
		if known.Type == v1.NodeInternalIP {
			address = known.Address + ":10250"
		}
	}
	if failure := cluster.Machine(name).DialFailure(); failure != "" {
		failed = "dial tcp " + address + ": " + failure
	}
	return address, failed, nil
}

func (x exchange) askKubelet(path string) error {
	err := x.inLab(func(l *lab.Lab) error {
		_, failed, err := dial(l.Cluster(), x.address.Name)
		if failed != "" {
			return apierrors.NewServiceUnavailable("error trying to reach service: " + failed)
		}
		return err
	})
	if err == nil && path != "healthz" {
		err = notSimulated("any page of the kubelet but healthz")
	}
	if err == nil {
		send(x.w, http.StatusOK, "text/plain; charset=utf-8", []byte("ok"))
	}
	return err
}

// pause waits until it is time to ask the kubelet again, and reports whether anyone still wants the answer.
func (x exchange) pause(ctx context.Context, sooner <-chan struct{}) bool {
	select {
	case <-time.After(pollPeriod):
	case <-sooner:
	case <-x.Closing:
		return false
	case <-ctx.Done():
		return false
	}
	return true
}

var errWentBack = errors.New("the cluster has gone back in time")

// keepUp notes the present, unless it is earlier than the moment last seen.
func keepUp(seen *model.Moment, now model.Moment) error {
	if now.Before(*seen) {
		return errWentBack
	}
	*seen = now
	return nil
}

// brokenStream is why a stream from a node's kubelet, through the API server, has ended, or nil while it holds.
func brokenStream(cluster *engine.Cluster, node string) error {
	if cluster.APIStopped() {
		return model.ErrAPIStopped
	}
	if failure := cluster.Machine(node).DialFailure(); failure != "" {
		return fmt.Errorf("the connection to the kubelet of %s is lost: %s", node, failure)
	}
	return nil
}
