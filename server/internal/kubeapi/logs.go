package kubeapi

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// logReader follows one run of a container.
type logReader struct {
	exchange
	pod       *v1.Pod
	container string
	log       model.Log
	seen      model.Moment
	// room is how many more bytes may be sent.
	room uint64
}

func (x exchange) logs() error {
	tail, badTail := x.number("tailLines")
	age, badAge := x.number("sinceSeconds")
	room, badRoom := x.number("limitBytes")
	since, badSince := time.Parse(time.RFC3339, cmp.Or(x.query("sinceTime"), model.Time(0).Stamp().Format(time.RFC3339)))
	if badSince != nil {
		badSince = apierrors.NewBadRequest(badSince.Error())
	}
	r := &logReader{exchange: x, room: cmp.Or(room, math.MaxUint64)}
	if err := cmp.Or(badTail, badAge, badRoom, badSince); err != nil {
		return err
	}
	if err := x.inLab(r.open); err != nil {
		return err
	}
	if r.pod.Spec.NodeName == "" {
		send(x.w, http.StatusNoContent, "text/plain", nil)
		return nil
	}
	lines := r.log.Lines
	if x.query("tailLines") != "" {
		lines = lines[len(lines)-int(min(tail, uint64(len(lines)))):]
	}
	x.w.Header().Set("Content-Type", "text/plain")
	r.write(slices.DeleteFunc(slices.Clone(lines), func(line model.LogLine) bool {
		return line.At < model.TimeOf(since) || age > 0 && uint64((r.seen.Time-line.At)/model.Second) >= age
	}))
	if x.flag("follow") {
		r.follow()
	}
	return nil
}

func (r *logReader) open(l *lab.Lab) error {
	object, err := r.find(l, "Pod")
	if err != nil {
		return err
	}
	cluster := l.Cluster()
	r.pod, r.seen = object.(*v1.Pod), cluster.Now()
	if r.container, err = containerOf(r.pod, r.query("container")); err != nil || r.pod.Spec.NodeName == "" {
		return err
	}
	address, failed, err := dial(cluster, r.pod.Spec.NodeName)
	if failed != "" {
		page := fmt.Sprintf("https://%s/containerLogs/%s/%s/%s", address, r.pod.Namespace, r.pod.Name, r.container)
		return failure(http.StatusInternalServerError, metav1.StatusReasonUnknown, fmt.Sprintf("Get %q: %s", page, failed))
	}
	if err != nil {
		return err
	}
	// While a container waits to be restarted, its latest run is also its previous one.
	status := statusOfContainer(r.pod, r.container)
	previous, found := r.flag("previous"), false
	if r.log, found = cluster.Log(r.pod, r.container, false, 0); found && previous {
		if ended := status.LastTerminationState.Terminated; ended == nil || ended.ContainerID != r.log.Run {
			r.log, found = cluster.Log(r.pod, r.container, true, 0)
		}
	}
	if !found {
		return whyNoLog(r.pod, status, previous)
	}
	return nil
}

func (r *logReader) write(lines []model.LogLine) {
	var text strings.Builder
	for _, line := range lines {
		if r.flag("timestamps") {
			text.WriteString(line.At.Stamp().Format("2006-01-02T15:04:05.000000000Z "))
		}
		text.WriteString(line.Text + "\n")
	}
	length := min(uint64(text.Len()), r.room)
	r.room -= length
	_, _ = r.w.Write([]byte(text.String()[:length])) // the next flush notices a client that has gone
}

// follow ends with the run, with the connection, or when time goes back.
func (r *logReader) follow() {
	last := 0
	for r.log.Running && r.room > 0 && http.NewResponseController(r.w).Flush() == nil && r.pause(r.r.Context(), nil) {
		if lines := r.log.Lines; len(lines) > 0 {
			last = lines[len(lines)-1].Number
		}
		run := r.log.Run
		err := r.inLab(func(l *lab.Lab) error {
			cluster := l.Cluster()
			if r.log, _ = cluster.Log(r.pod, r.container, false, last); r.log.Run != run {
				r.log, _ = cluster.Log(r.pod, r.container, true, last)
			}
			return cmp.Or(keepUp(&r.seen, cluster.Now()), brokenStream(cluster, r.pod.Spec.NodeName))
		})
		if err != nil || r.log.Run != run {
			return
		}
		r.write(r.log.Lines)
	}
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

func statusOfContainer(pod *v1.Pod, name string) v1.ContainerStatus {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == name {
			return status
		}
	}
	return v1.ContainerStatus{Name: name}
}

// whyNoLog is the kubelet's answer for a container that has not run.
func whyNoLog(pod *v1.Pod, status v1.ContainerStatus, previous bool) error {
	subject := fmt.Sprintf("container %q in pod %q", status.Name, pod.Name)
	switch waiting := status.State.Waiting; {
	case previous:
		return apierrors.NewBadRequest("previous terminated " + subject + " not found")
	case status.State.Terminated != nil:
		return apierrors.NewBadRequest(subject + " is terminated")
	case waiting == nil:
		return apierrors.NewBadRequest(subject + " is not available")
	default:
		reasons := map[string]string{"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}
		return apierrors.NewBadRequest(subject + " is waiting to start: " + cmp.Or(reasons[waiting.Reason], waiting.Reason))
	}
}
