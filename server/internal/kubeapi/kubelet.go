package kubeapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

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
	switch machine := cluster.Machine(name); {
	case !machine.Powered:
		failed = "dial tcp " + address + ": connect: no route to host"
	case !machine.KubeletUp:
		failed = "dial tcp " + address + ": connect: connection refused"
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

func (x exchange) logs() error {
	status := http.StatusOK
	err := x.inLab(func(l *lab.Lab) error {
		object, err := x.find(l, "Pod")
		if err != nil {
			return err
		}
		pod := object.(*v1.Pod)
		container, err := containerOf(pod, x.query("container"))
		if err != nil || pod.Spec.NodeName == "" {
			status = http.StatusNoContent
			return err
		}
		address, failed, err := dial(l.Cluster(), pod.Spec.NodeName)
		if failed != "" {
			page := fmt.Sprintf("https://%s/containerLogs/%s/%s/%s", address, pod.Namespace, pod.Name, container)
			return failure(http.StatusInternalServerError, metav1.StatusReasonUnknown, fmt.Sprintf("Get %q: %s", page, failed))
		}
		return cmp.Or(err, whyNoLog(pod, container, x.flag("previous")))
	})
	if err != nil {
		return err
	}
	if status == http.StatusOK {
		x.warn("what containers print is not simulated, so every log is empty")
	}
	send(x.w, status, "text/plain", nil)
	return nil
}

func containerOf(pod *v1.Pod, name string) (string, error) {
	var names []string
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, container.Name)
	}
	switch {
	case name == "" && len(pod.Spec.Containers) == 1:
		return pod.Spec.Containers[0].Name, nil
	case name == "":
		return "", apierrors.NewBadRequest(
			fmt.Sprintf("a container name must be specified for pod %s, choose one of: [%s]", pod.Name, strings.Join(names, " ")))
	case !slices.Contains(names, name):
		return "", apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Name))
	}
	return name, nil
}

// whyNoLog is the kubelet's answer for a container that has not run.
func whyNoLog(pod *v1.Pod, name string, previous bool) error {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	at := slices.IndexFunc(statuses, func(status v1.ContainerStatus) bool { return status.Name == name })
	subject := fmt.Sprintf("container %q in pod %q", name, pod.Name)
	if at < 0 {
		return apierrors.NewBadRequest(subject + " is not available")
	}
	ranBefore, waiting := statuses[at].LastTerminationState.Terminated != nil, statuses[at].State.Waiting
	switch {
	case previous && !ranBefore:
		return apierrors.NewBadRequest("previous terminated " + subject + " not found")
	case ranBefore || waiting == nil:
		return nil
	}
	reasons := map[string]string{"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}
	return apierrors.NewBadRequest(subject + " is waiting to start: " + cmp.Or(reasons[waiting.Reason], waiting.Reason))
}
