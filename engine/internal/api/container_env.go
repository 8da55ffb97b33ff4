package api

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The fields of a Pod that the downward API knows, and those that it gives to variables and to files.
var (
	fieldsForVariables = []string{
		"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
	}
	fieldsForFiles = []string{"metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"}
	downwardFields = slices.Concat(fieldsForVariables, fieldsForFiles, []string{"spec.restartPolicy", "spec.schedulerName", "status.phase"})

	downwardResources = []string{
		"limits.cpu", "limits.ephemeral-storage", "limits.memory", "requests.cpu", "requests.ephemeral-storage", "requests.memory",
	}
	byteDivisors = []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
)

func (p *problems) variable(variable v1.EnvVar, path *field.Path) {
	if p.require(path.Child("name"), variable.Name != "") {
		p.invalid(path.Child("name"), variable.Name, validation.IsRelaxedEnvVarName(variable.Name))
	}
	from := variable.ValueFrom
	if from == nil {
		return
	}
	path = path.Child("valueFrom")
	if from.FieldRef != nil {
		p.fieldRef(from.FieldRef, path.Child("fieldRef"), fieldsForVariables)
	}
	if from.ResourceFieldRef != nil {
		p.resourceRef(from.ResourceFieldRef, path.Child("resourceFieldRef"))
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		p.keyRef(ref.Name, ref.Key, path.Child("configMapKeyRef"))
	}
	if ref := from.SecretKeyRef; ref != nil {
		p.keyRef(ref.Name, ref.Key, path.Child("secretKeyRef"))
	}
	switch sources := countSet(from.FieldRef != nil, from.ResourceFieldRef != nil, from.ConfigMapKeyRef != nil, from.SecretKeyRef != nil); {
	case sources == 0:
		p.add(field.Invalid(path, "", "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`"))
	case variable.Value != "":
		p.add(field.Invalid(path, "", "may not be specified when `value` is not empty"))
	case sources > 1:
		p.add(field.Invalid(path, "", "may not have more than one field specified at a time"))
	}
}

func (p *problems) keyRef(name, key string, path *field.Path) {
	p.invalid(path.Child("name"), name, validation.IsDNS1123Subdomain(name))
	if p.require(path.Child("key"), key != "") {
		p.invalid(path.Child("key"), key, validation.IsConfigMapKey(key))
	}
}

func (p *problems) envFrom(from v1.EnvFromSource, list *field.Path, index int) {
	path := list.Index(index)
	if from.Prefix != "" {
		p.invalid(path.Child("prefix"), from.Prefix, validation.IsRelaxedEnvVarName(from.Prefix))
	}
	named := func(name string, at *field.Path) {
		if p.require(at, name != "") {
			p.invalid(at, name, apivalidation.NameIsDNSSubdomain(name, true))
		}
	}
	if from.ConfigMapRef != nil {
		named(from.ConfigMapRef.Name, path.Child("configMapRef", "name"))
	}
	if from.SecretRef != nil {
		named(from.SecretRef.Name, path.Child("secretRef", "name"))
	}
	switch countSet(from.ConfigMapRef != nil, from.SecretRef != nil) {
	case 0:
		p.add(field.Invalid(list, "", "must specify one of: `configMapRef` or `secretRef`"))
	case 2:
		p.add(field.Invalid(list, "", "may not have more than one field specified at a time"))
	}
}

func (p *problems) fieldRef(ref *v1.ObjectFieldSelector, path *field.Path, supported []string) {
	at := path.Child("fieldPath")
	if !p.require(at, ref.FieldPath != "") {
		return
	}
	unknown := func(why string) { p.add(field.Invalid(at, ref.FieldPath, "error converting fieldPath: "+why)) }
	name, key, subscripted := strings.Cut(ref.FieldPath, "['")
	key, complete := strings.CutSuffix(key, "']")
	switch subscripted = subscripted && complete; {
	case ref.APIVersion != "v1":
		unknown("unsupported pod version: " + ref.APIVersion)
	case subscripted && name == "metadata.labels":
		p.invalid(path, key, validation.IsQualifiedName(key))
	case subscripted && name == "metadata.annotations":
		p.invalid(path, key, validation.IsQualifiedName(strings.ToLower(key)))
	case subscripted:
		unknown("field label does not support subscript: " + ref.FieldPath)
	case ref.FieldPath == "spec.host":
		oneOf(p, at, "spec.nodeName", supported...)
	case slices.Contains(downwardFields, ref.FieldPath):
		oneOf(p, at, ref.FieldPath, supported...)
	default:
		unknown("field label not supported: " + ref.FieldPath)
	}
}

func (p *problems) resourceRef(ref *v1.ResourceFieldSelector, path *field.Path) {
	side, name, _ := strings.Cut(ref.Resource, ".")
	hugePages := isHugePages(v1.ResourceName(name)) && (side == "limits" || side == "requests")
	if p.require(path.Child("resource"), ref.Resource != "") && !hugePages {
		oneOf(p, path.Child("resource"), ref.Resource, downwardResources...)
	}
	if ref.Divisor.IsZero() || !hugePages && !slices.Contains(downwardResources, ref.Resource) {
		return
	}
	divisors, listed := byteDivisors, strings.Join(byteDivisors, ", ")
	switch {
	case name == "cpu":
		divisors, listed = []string{"1m", "1"}, "1m and 1"
	case name == "ephemeral-storage":
		name = "local ephemeral storage"
	case hugePages:
		name = "hugepages"
	}
	if !slices.Contains(divisors, ref.Divisor.String()) {
		p.add(field.Invalid(path.Child("divisor"), ref.Resource, "only divisor's values "+listed+" are supported with the "+name+" resource"))
	}
}
