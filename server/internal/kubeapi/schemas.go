package kubeapi

import (
	"reflect"
	"slices"
	"strings"
)

// schemas describes Go types of the API as OpenAPI does, from their tags and their SwaggerDoc.
type schemas struct {
	all tree
	// home is what a reference to one of them begins with.
	home      string
	v3        bool
	described bool
}

// A field is required unless its tag says omitempty, but for these, which the types mark otherwise in their comments.
var (
	optionalFields = strings.Fields(`
		AllocatedDeviceStatus.conditions AzureFilePersistentVolumeSource.secretNamespace CSINodeDriver.topologyKeys
		CapacityRequestPolicy.default ClusterRole.rules ContainerImage.names CustomResourceDefinitionStatus.acceptedNames
		CustomResourceDefinitionStatus.conditions CustomResourceDefinitionStatus.storedVersions DeviceClaim.requests EndpointSlice.ports
		Event.metadata Event.reportingComponent Event.reportingInstance FlowSchemaSpec.matchingPrecedence GRPCAction.service
		HorizontalPodAutoscalerStatus.currentMetrics IngressClassParametersReference.scope
		LimitedPriorityLevelConfiguration.nominalConcurrencyShares NetworkPolicySpec.podSelector NodeRuntimeHandler.name
		ProjectedVolumeSource.sources QueuingConfiguration.handSize QueuingConfiguration.queueLengthLimit QueuingConfiguration.queues
		ResourceClaimSpec.devices ResourcePolicyRule.namespaces ResourceSliceSpec.devices Role.rules StatefulSetOrdinals.start
		StatefulSetSpec.serviceName StatefulSetStatus.availableReplicas TypedLocalObjectReference.apiGroup TypedObjectReference.apiGroup`)
	requiredFields = strings.Fields(`
		CapacityRequestPolicyRange.min ContainerRestartRule.action ContainerRestartRuleOnExitCodes.operator CounterSet.counters
		DeviceCounterConsumption.counters IPAddressSpec.parentRef ParentReference.name ParentReference.resource
		PodCertificateProjection.keyType PodCertificateProjection.signerName`)
)

func schemaName(t reflect.Type) string {
	return "io.k8s" + strings.ReplaceAll(strings.TrimPrefix(t.PkgPath(), "k8s.io"), "/", ".") + "." + t.Name()
}

func (s schemas) of(t reflect.Type) tree {
	switch t.Kind() {
	case reflect.Pointer:
		return s.of(t.Elem())
	case reflect.Struct:
		if name := schemaName(t); s.all[name] == nil {
			s.all[name] = tree{} // for a type that holds itself
			s.all[name] = s.define(t)
		}
		return tree{"$ref": s.home + schemaName(t)}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return tree{"type": "string", "format": "byte"}
		}
		return tree{"type": "array", "items": s.of(t.Elem())}
	case reflect.Map:
		return tree{"type": "object", "additionalProperties": s.of(t.Elem())}
	case reflect.Float64:
		return tree{"type": "number", "format": "double"}
	case reflect.Bool:
		return tree{"type": "boolean"}
	case reflect.Int32, reflect.Int64:
		return tree{"type": "integer", "format": t.Kind().String()}
	}
	return tree{"type": "string"}
}

func (s schemas) define(t reflect.Type) tree {
	example := reflect.New(t).Interface()
	if either, ok := example.(interface{ OpenAPIV3OneOfTypes() []string }); ok && s.v3 {
		var choices []tree
		for _, name := range either.OpenAPIV3OneOfTypes() {
			choices = append(choices, tree{"type": name})
		}
		return tree{"oneOf": choices}
	}
	if open, ok := example.(interface{ OpenAPISchemaType() []string }); ok && len(open.OpenAPISchemaType()) == 0 {
		return tree{}
	}
	if text, ok := example.(interface{ OpenAPISchemaFormat() string }); ok {
		return tree{"type": "string", "format": text.OpenAPISchemaFormat()}
	}
	schema, properties := tree{"type": "object"}, tree{}
	s.describe(schema, t, "")
	if required := s.addFields(properties, t); len(required) > 0 {
		schema["required"] = required
	}
	if len(properties) > 0 {
		schema["properties"] = properties
	}
	return schema
}

func (s schemas) addFields(properties tree, t reflect.Type) (required []string) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			required = append(required, s.addFields(properties, field.Type)...)
		}
		if name == "" || name == "-" {
			continue
		}
		property := s.of(field.Type)
		if property["$ref"] != nil && s.v3 {
			property = tree{"allOf": []tree{property}}
		}
		for tag, extension := range map[string]string{"patchStrategy": "x-kubernetes-patch-strategy", "patchMergeKey": "x-kubernetes-patch-merge-key"} {
			if value := field.Tag.Get(tag); value != "" {
				property[extension] = value
			}
		}
		s.describe(property, t, name)
		properties[name] = property
		if full := t.Name() + "." + name; slices.Contains(requiredFields, full) || !strings.Contains(options, "omit") && !slices.Contains(optionalFields, full) {
			required = append(required, name)
		}
	}
	return required
}

// describe gives a schema the text that its type has for a field, or for itself.
func (s schemas) describe(schema tree, t reflect.Type, field string) {
	if documented, ok := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok && s.described {
		schema["description"] = documented.SwaggerDoc()[field]
	}
}
