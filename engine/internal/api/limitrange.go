package api

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var limitRanges = define(core, "limitranges", namespaced, rules[*v1.LimitRange]{
	defaults: func(limits *v1.LimitRange) {
		for i := range limits.Spec.Limits {
			item := &limits.Spec.Limits[i]
			if item.Type == v1.LimitTypeContainer {
				fillResources(&item.Default, item.Max)
				fillResources(&item.DefaultRequest, item.Default)
				fillResources(&item.DefaultRequest, item.Min)
			}
			roundAmounts(item.Max, item.Min, item.Default, item.DefaultRequest, item.MaxLimitRequestRatio)
		}
	},
	validate: func(limits *v1.LimitRange) field.ErrorList {
		var p problems
		seen := map[string]bool{}
		for i, item := range limits.Spec.Limits {
			at := specPath.Child("limits").Index(i)
			p.limitType(item.Type, at.Child("type"))
			p.unique(at.Child("type"), string(item.Type), seen)
			p.limitItem(item, at)
		}
		return field.ErrorList(p)
	},
	columns: nameAndCreation[*v1.LimitRange](),
}, "limits")

func (p *problems) limitType(kind v1.LimitType, path *field.Path) {
	messages := validation.IsQualifiedName(string(kind))
	p.invalid(path, kind, messages)
	standard := kind == v1.LimitTypePod || kind == v1.LimitTypeContainer || kind == v1.LimitTypePersistentVolumeClaim
	p.invalidIf(len(messages) == 0 && !standard && !hasDomain(v1.ResourceName(kind)), path, kind, "must be a standard limit type or fully qualified")
}

func (p *problems) limitItem(item v1.LimitRangeItem, path *field.Path) {
	var names []v1.ResourceName
	named := func(child string, list v1.ResourceList) {
		for _, name := range resourceNames(list) {
			if at := path.Child(child).Key(string(name)); item.Type == v1.LimitTypePod || item.Type == v1.LimitTypeContainer {
				p.containerResourceName(name, at)
			} else {
				p.resourceName(name, at)
			}
			names = append(names, name)
		}
	}
	named("max", item.Max)
	named("min", item.Min)
	if item.Type == v1.LimitTypePod {
		const why = "may not be specified when `type` is 'Pod'"
		p.forbidIf(len(item.Default) > 0, path.Child("default"), why)
		p.forbidIf(len(item.DefaultRequest) > 0, path.Child("defaultRequest"), why)
		item.Default, item.DefaultRequest = nil, nil
	}
	named("default", item.Default)
	named("defaultRequest", item.DefaultRequest)
	if item.Type == v1.LimitTypePersistentVolumeClaim {
		_, least := item.Min[v1.ResourceStorage]
		_, most := item.Max[v1.ResourceStorage]
		p.requireBecause(path.Child("limits"), least || most, "either minimum or maximum storage value is required, but neither was provided")
	}
	named("maxLimitRequestRatio", item.MaxLimitRequestRatio)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		p.limitOrder(item, name, path)
	}
}

// limitOrder checks that min, default request, default and max rise in that order.
func (p *problems) limitOrder(item v1.LimitRangeItem, name v1.ResourceName, path *field.Path) {
	type bound struct {
		field, words string
		list         v1.ResourceList
	}
	least, most := bound{"min", "min", item.Min}, bound{"max", "max", item.Max}
	request, limit := bound{"defaultRequest", "default request", item.DefaultRequest}, bound{"default", "default", item.Default}
	for _, pair := range []struct{ low, high, blamed bound }{
		{least, most, least}, {least, request, request}, {request, most, request},
		{request, bound{words: "default limit", list: item.Default}, request}, {least, limit, limit}, {limit, most, limit},
	} {
		low, hasLow := pair.low.list[name]
		high, hasHigh := pair.high.list[name]
		if hasLow && hasHigh && low.Cmp(high) > 0 {
			shown := pair.blamed.list[name]
			if pair.blamed.field == limit.field {
				shown = item.Min[name]
				if pair.high.field == most.field {
					shown = high
				}
			}
			p.add(field.Invalid(path.Child(pair.blamed.field).Key(string(name)), shown,
				fmt.Sprintf("%s value %s is greater than %s value %s", pair.low.words, &low, pair.high.words, &high)))
		}
	}
	if ratio, set := item.MaxLimitRequestRatio[name]; set {
		at, low, high := path.Child("maxLimitRequestRatio").Key(string(name)), item.Min[name], item.Max[name]
		p.invalidIf(ratio.Cmp(*resource.NewQuantity(1, resource.DecimalSI)) < 0, at, ratio, fmt.Sprintf("ratio %s is less than 1", &ratio))
		if !low.IsZero() && !high.IsZero() {
			widest := thousandths(high) / thousandths(low)
			p.invalidIf(thousandths(ratio)/1000 > widest, at, ratio, fmt.Sprintf("ratio %s is greater than max/min = %f", &ratio, widest))
		}
	}
	defaultLimit, hasLimit := item.Default[name]
	if defaultRequest, set := item.DefaultRequest[name]; set && hasLimit && (isForeign(name) || isHugePages(name)) {
		p.invalidIf(defaultLimit.Cmp(defaultRequest) != 0, path.Child("defaultRequest").Key(string(name)), defaultRequest,
			fmt.Sprintf("default value %s must equal to defaultRequest value %s in %s", &defaultLimit, &defaultRequest, name))
	}
}
