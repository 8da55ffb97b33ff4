package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/diff"
)

// internalForm is a value as the real server prints it in a refusal: its own types have no JSON names and omit nothing.
func internalForm(value any) json.RawMessage { return internalJSON(reflect.ValueOf(value)) }

func internalJSON(value reflect.Value) []byte {
	var parts [][]byte
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && !value.IsNil():
		return internalJSON(value.Elem())
	case kind == reflect.Slice && !value.IsNil():
		for _, item := range value.Seq2() {
			parts = append(parts, internalJSON(item))
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case kind == reflect.Struct && strings.HasPrefix(value.Type().PkgPath(), "k8s.io/api/"):
		if spec, ok := reflect.TypeAssert[v1.PodSpec](value); ok {
			return internalPodSpec(spec)
		}
		for about, child := range value.Fields() {
			if text := internalJSON(child); !about.Anonymous {
				parts = append(parts, fmt.Appendf(nil, "%q:%s", about.Name, text))
			} else if inner := text[1 : len(text)-1]; len(inner) > 0 {
				parts = append(parts, inner)
			}
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	}
	return mustJSON(value.Interface())
}

// The server's own Pod spec has another order, and keeps the host's namespaces in its security context.
const (
	podSpecOrder = `Volumes InitContainers Containers EphemeralContainers RestartPolicy TerminationGracePeriodSeconds ActiveDeadlineSeconds
		DNSPolicy NodeSelector ServiceAccountName AutomountServiceAccountToken NodeName SecurityContext ImagePullSecrets Hostname Subdomain
		SetHostnameAsFQDN Affinity SchedulerName Tolerations HostAliases PriorityClassName Priority PreemptionPolicy DNSConfig ReadinessGates
		RuntimeClassName Overhead EnableServiceLinks TopologySpreadConstraints OS SchedulingGates ResourceClaims Resources HostnameOverride`
	podSecurityOrder = `HostNetwork HostPID HostIPC ShareProcessNamespace HostUsers SELinuxOptions WindowsOptions RunAsUser RunAsGroup RunAsNonRoot
		SupplementalGroups SupplementalGroupsPolicy FSGroup FSGroupChangePolicy Sysctls SeccompProfile AppArmorProfile SELinuxChangePolicy`
)

func internalPodSpec(spec v1.PodSpec) []byte {
	texts := map[string][]byte{}
	for _, source := range []any{spec, *cmp.Or(spec.SecurityContext, &v1.PodSecurityContext{})} {
		for about, child := range reflect.ValueOf(source).Fields() {
			texts[about.Name] = internalJSON(child)
		}
	}
	object := func(order string) []byte {
		var parts [][]byte
		for name := range strings.FieldsSeq(order) {
			parts = append(parts, fmt.Appendf(nil, "%q:%s", name, texts[name]))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	}
	texts["SecurityContext"] = object(podSecurityOrder)
	return object(podSpecOrder)
}

// internalDiff shows what changed, or nothing for values so large that comparing them would take long.
func internalDiff(old, value any) string {
	const largest = 64 << 10
	before, after := internalForm(old), internalForm(value)
	if len(before)+len(after) > largest {
		return ""
	}
	return diff.Diff(before, after)
}
