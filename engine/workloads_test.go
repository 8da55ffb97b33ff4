package engine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// setOf is a StatefulSet or DaemonSet "web" of nginx. The extras are YAML, for its spec and for its Pods'.
func setOf(kind, extraSpec, extraPod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {%s containers: [{name: web, image: "nginx:1.27"}]}}}}`, kind, extraSpec, extraPod)
}

func jobSpec(extraSpec, restart, script string) string {
	return fmt.Sprintf(`{%s template: {spec: {restartPolicy: %s, terminationGracePeriodSeconds: 5,
		containers: [{name: task, image: "busybox:1.36", command: [sh, -c, %q]}]}}}`, extraSpec, restart, script)
}

func jobOf(extraSpec, restart, script string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: task}, spec: " + jobSpec(extraSpec, restart, script) + "}"
}

func cronJobOf(schedule, extraSpec, script string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: CronJob, metadata: {name: tick}, spec: {schedule: %q, %s jobTemplate: {spec: %s}}}",
		schedule, extraSpec, jobSpec("backoffLimit: 0,", "Never", script))
}

func (s *story) setImageOf(target, image string) {
	s.patch(target, fmt.Sprintf("{spec: {template: {spec: {containers: [{name: web, image: %q}]}}}}", image))
}

func (s *story) namesOf(kind string) (names []string) {
	for _, object := range s.Cluster().List(kind, "default") {
		names = append(names, object.GetName())
	}
	return names
}

func (s *story) podImages() (images []string) {
	for _, pod := range s.pods() {
		images = append(images, pod.Spec.Containers[0].Image)
	}
	return images
}

// podLives lists, from a step on, each Pod's creation ("+"), readiness ("ready"), deletion ("stop") and removal ("-").
func (s *story) podLives(from int, name func(*v1.Pod) string) string {
	var lines []string
	for _, step := range s.Steps()[from:] {
		for _, change := range step.Changes {
			before, _ := change.Before.(*v1.Pod)
			switch after, _ := change.After.(*v1.Pod); {
			case change.Ref.Kind != "Pod":
			case before == nil:
				lines = append(lines, "+"+name(after))
			case after == nil:
				lines = append(lines, "-"+name(before))
			case before.DeletionTimestamp == nil && after.DeletionTimestamp != nil:
				lines = append(lines, "stop:"+name(after))
			case !isReady(before) && isReady(after):
				lines = append(lines, "ready:"+name(after))
			}
		}
	}
	return strings.Join(lines, " ")
}

// eventsWritten lists every write of an event about an object, repeats included, with generated name endings as "*".
func (s *story) eventsWritten(kind string) (lines []string) {
	for _, step := range s.Steps() {
		for _, change := range step.Changes {
			if event, ok := change.After.(*v1.Event); ok && event.InvolvedObject.Kind == kind {
				lines = append(lines, event.Reason+": "+regexp.MustCompile(`-[b-z][a-z\d]{4}$|-\d[a-z\d]{4}$`).ReplaceAllString(event.Message, "-*"))
			}
		}
	}
	return lines
}

func repeated(count int, line string) []string { return slices.Repeat([]string{line}, count) }

func (s *story) runTo(t model.Time) { s.Seek(model.EndOf(t)) }
