package api

import (
	"fmt"
	"math"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// applyLimitDefaults gives a new Pod's containers the requests and limits that they lack, and notes them in an annotation.
func applyLimitDefaults(w *sim.World, pod *v1.Pod) {
	for _, limits := range limitRanges.List(w, pod.Namespace) {
		var notes []string
		fill := func(containers []v1.Container, noun string, item v1.LimitRangeItem) {
			for i := range containers {
				c := &containers[i]
				if added := fillResources(&c.Resources.Requests, item.DefaultRequest); added != nil {
					notes = append(notes, fmt.Sprintf("%s request for %s %s", strings.Join(added, ", "), noun, c.Name))
				}
				if added := fillResources(&c.Resources.Limits, item.Default); added != nil {
					notes = append(notes, fmt.Sprintf("%s limit for %s %s", strings.Join(added, ", "), noun, c.Name))
				}
			}
		}
		for _, item := range limits.Spec.Limits {
			if item.Type == v1.LimitTypeContainer {
				fill(pod.Spec.Containers, "container", item)
				fill(pod.Spec.InitContainers, "init container", item)
			}
		}
		if notes != nil {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "kubernetes.io/limit-ranger", "LimitRanger plugin set: "+strings.Join(notes, "; "))
		}
	}
}

// withinLimits returns all that is wrong by the first of a namespace's LimitRanges to object.
func withinLimits(w *sim.World, namespace string, check func(item v1.LimitRangeItem) []error) error {
	for _, limits := range limitRanges.List(w, namespace) {
		var breaches []error
		for _, item := range limits.Spec.Limits {
			breaches = append(breaches, check(item)...)
		}
		if len(breaches) > 0 {
			return utilerrors.NewAggregate(breaches)
		}
	}
	return nil
}

func checkPodLimits(w *sim.World, pod *v1.Pod) error {
	return withinLimits(w, pod.Namespace, func(item v1.LimitRangeItem) (breaches []error) {
		switch item.Type {
		case v1.LimitTypeContainer:
			for _, containers := range [][]v1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
				for i := range containers {
					breaches = append(breaches, breachesOf(item, containers[i].Resources.Requests, containers[i].Resources.Limits)...)
				}
			}
		case v1.LimitTypePod:
			options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
			breaches = breachesOf(item, resourcehelper.PodRequests(pod, options), resourcehelper.PodLimits(pod, options))
		}
		return breaches
	})
}

func checkClaimLimits(w *sim.World, claim *v1.PersistentVolumeClaim) error {
	return withinLimits(w, claim.Namespace, func(item v1.LimitRangeItem) []error {
		if item.Type != v1.LimitTypePersistentVolumeClaim || claim.DeletionTimestamp != nil {
			return nil
		}
		item.MaxLimitRequestRatio = nil
		return breachesOf(item, claim.Spec.Resources.Requests, nil)
	})
}

func breachesOf(item v1.LimitRangeItem, requests, limits v1.ResourceList) (breaches []error) {
	type side struct {
		word string
		list v1.ResourceList
	}
	// Each bound needs the first side to be given, and holds for both.
	bounded := func(word string, bounds v1.ResourceList, beyond int, sides ...side) {
		for _, name := range resourceNames(bounds) {
			bound := bounds[name]
			for i, s := range sides {
				amount, given := s.list[name]
				if !given && i == 0 {
					breaches = append(breaches, fmt.Errorf("%s %s usage per %s is %s.  No %s is specified", word, name, item.Type, &bound, s.word))
					break
				}
				if given && amount.Cmp(bound) == beyond {
					breaches = append(breaches, fmt.Errorf("%s %s usage per %s is %s, but %s is %s", word, name, item.Type, &bound, s.word, &amount))
					break
				}
			}
		}
	}
	request, limit := side{"request", requests}, side{"limit", limits}
	bounded("minimum", item.Min, -1, request, limit)
	if item.Type == v1.LimitTypePersistentVolumeClaim {
		bounded("maximum", item.Max, 1, request)
	} else {
		bounded("maximum", item.Max, 1, limit, request)
	}
	for _, name := range resourceNames(item.MaxLimitRequestRatio) {
		most, but := item.MaxLimitRequestRatio[name], ""
		switch request, limit := thousandths(requests[name]), thousandths(limits[name]); {
		case request == 0:
			but = "no request is specified or request is 0"
		case limit == 0:
			but = "no limit is specified or limit is 0"
		case limit/request*1000 > thousandths(most):
			but = fmt.Sprintf("provided ratio is %f", limit/request)
		default:
			continue
		}
		breaches = append(breaches, fmt.Errorf("%s max limit to request ratio per %s is %s, but %s", name, item.Type, &most, but))
	}
	return breaches
}

func thousandths(amount resource.Quantity) float64 {
	return math.Round(amount.AsApproximateFloat64() * 1000)
}
