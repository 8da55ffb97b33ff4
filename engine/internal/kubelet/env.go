package kubelet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// argumentRoom is the bytes that Linux gives a process for its arguments and variables together.
const argumentRoom = 2 << 20

var errTooLong = errors.New("argument list too long")

// environment is a container's variables as they are being worked out.
type environment struct {
	values map[string]string
	// used counts the bytes so far, since variables that repeat each other can double at every line.
	used int
}

func (e *environment) set(name, value string) {
	e.values[name] = value
	e.used += len(name) + len(value)
}

// expand replaces each $(NAME) that has a value, and each $$ with $. Anything else stays as it is written.
func (e *environment) expand(text string) string {
	var result strings.Builder
	for e.used <= argumentRoom {
		before, after, found := strings.Cut(text, "$")
		if result.WriteString(before); !found {
			break
		}
		replacement, rest := "$", strings.TrimPrefix(after, "$")
		if strings.HasPrefix(after, "(") {
			name, tail, closed := strings.Cut(after[1:], ")")
			if value, defined := e.values[name]; closed && defined {
				replacement, rest = value, tail
			} else if closed {
				replacement, rest = "$("+name+")", tail
			}
		}
		result.WriteString(replacement)
		text, e.used = rest, e.used+len(replacement)
	}
	return result.String()
}

func (e *environment) expandAll(texts []string) []string {
	var expanded []string
	for _, text := range texts {
		expanded = append(expanded, e.expand(text))
	}
	return expanded
}

func (e *environment) list() []string {
	list := slices.AppendSeq(make([]string, 0, len(e.values)), maps.Keys(e.values))
	slices.Sort(list)
	for i, name := range list {
		list[i] = name + "=" + e.values[name]
	}
	return list
}

// environmentOf works out a container's variables from what the API holds now. They never change while it runs.
func (p *podWork) environmentOf(spec *v1.Container) (*environment, error) {
	env := &environment{values: map[string]string{}}
	p.linkServices(env)
	for _, from := range spec.EnvFrom {
		var data map[string]string
		var err error
		if ref := from.ConfigMapRef; ref != nil {
			data, err = p.dataOf(configMapKind, ref.Name, ref.Optional)
		} else if ref := from.SecretRef; ref != nil {
			data, err = p.dataOf(secretKind, ref.Name, ref.Optional)
		}
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			env.set(from.Prefix+key, value)
		}
	}
	for _, variable := range spec.Env {
		if variable.ValueFrom == nil {
			env.set(variable.Name, env.expand(variable.Value))
			continue
		}
		value, found, err := p.valueFrom(variable.ValueFrom, spec.Name)
		if err != nil {
			return nil, err
		}
		if found {
			env.set(variable.Name, value)
		}
	}
	return env, nil
}

func (p *podWork) valueFrom(source *v1.EnvVarSource, container string) (value string, found bool, err error) {
	if ref := source.ConfigMapKeyRef; ref != nil {
		return p.keyOf(configMapKind, ref.Name, ref.Key, ref.Optional)
	}
	if ref := source.SecretKeyRef; ref != nil {
		return p.keyOf(secretKind, ref.Name, ref.Key, ref.Optional)
	}
	value, err = p.downward(source.FieldRef, source.ResourceFieldRef, container)
	return value, true, err
}

func (p *podWork) keyOf(kind, name, key string, optional *bool) (value string, found bool, err error) {
	data, err := p.dataOf(kind, name, optional)
	if value, found = data[key]; !found && err == nil && !ptr.Deref(optional, false) {
		err = fmt.Errorf("couldn't find key %s in %s %s/%s", key, kind, p.pod.Namespace, name)
	}
	return value, found, err
}

// linkServices adds the variables that name the API's own Service, and those of the Pod's namespace that exist by now.
func (p *podWork) linkServices(env *environment) {
	var services []*v1.Service
	if ptr.Deref(p.pod.Spec.EnableServiceLinks, true) {
		services = p.knownServices()
	}
	if own := api.Services.Get(p.w, api.JoinKey(metav1.NamespaceDefault, "kubernetes")); own != nil && !slices.Contains(services, own) {
		services = slices.Insert(services, 0, own)
	}
	for _, service := range services {
		if ip := service.Spec.ClusterIP; ip != "" && ip != v1.ClusterIPNone {
			linkService(env, service)
		}
	}
}

func linkService(env *environment, service *v1.Service) {
	asVariable := func(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }
	prefix, ip := asVariable(service.Name), service.Spec.ClusterIP
	env.set(prefix+"_SERVICE_HOST", ip)
	for i, port := range service.Spec.Ports {
		number, protocol := sim.Number(port.Port), strings.ToLower(string(port.Protocol))
		url, link := protocol+"://"+ip+":"+number, prefix+"_PORT_"+number+"_"+string(port.Protocol)
		if i == 0 {
			env.set(prefix+"_SERVICE_PORT", number)
			env.set(prefix+"_PORT", url)
		}
		if port.Name != "" {
			env.set(prefix+"_SERVICE_PORT_"+asVariable(port.Name), number)
		}
		env.set(link, url)
		env.set(link+"_PROTO", protocol)
		env.set(link+"_PORT", number)
		env.set(link+"_ADDR", ip)
	}
}
