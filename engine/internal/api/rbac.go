package api

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	segments "k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/model"
)

var (
	roles = storedWith(rbac, "roles", namespaced, rules[*rbacv1.Role]{
		validName: anyPathSegment,
		validate:  func(role *rbacv1.Role) field.ErrorList { return validatePolicyRules(role.Rules, namespaced) },
		columns:   nameAndCreation[*rbacv1.Role](),
	})

	clusterRoles = storedWith(rbac, "clusterroles", clusterScoped, rules[*rbacv1.ClusterRole]{
		validName: anyPathSegment,
		validate: func(role *rbacv1.ClusterRole) field.ErrorList {
			p := problems(validatePolicyRules(role.Rules, clusterScoped))
			p.requireBecause(field.NewPath("aggregationRule", "clusterRoleSelectors"), role.AggregationRule == nil || len(role.AggregationRule.ClusterRoleSelectors) > 0,
				"at least one clusterRoleSelector required if aggregationRule is non-nil")
			return field.ErrorList(p)
		},
		columns: nameAndCreation[*rbacv1.ClusterRole](),
	})

	roleBindings = storedWith(rbac, "rolebindings", namespaced, bindingRules(namespaced,
		func(b *rbacv1.RoleBinding) roleGrant { return roleGrant{&b.RoleRef, b.Subjects} }))

	clusterRoleBindings = storedWith(rbac, "clusterrolebindings", clusterScoped, bindingRules(clusterScoped,
		func(b *rbacv1.ClusterRoleBinding) roleGrant { return roleGrant{&b.RoleRef, b.Subjects} }))
)

// anyPathSegment allows names such as system:node.
func anyPathSegment(name string, _ bool) []string { return segments.IsValidPathSegmentName(name) }

func validatePolicyRules(policy []rbacv1.PolicyRule, inNamespace bool) field.ErrorList {
	var p problems
	for i, rule := range policy {
		at := field.NewPath("rules").Index(i)
		p.requireBecause(at.Child("verbs"), len(rule.Verbs) > 0, "verbs must contain at least one value")
		if urls := rule.NonResourceURLs; len(urls) > 0 {
			p.invalidIf(inNamespace, at.Child("nonResourceURLs"), urls, "namespaced rules cannot apply to non-resource URLs")
			p.invalidIf(len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0, at.Child("nonResourceURLs"), urls,
				"rules cannot apply to both regular resources and non-resource URLs")
			continue
		}
		p.requireBecause(at.Child("apiGroups"), len(rule.APIGroups) > 0, "resource rules must supply at least one api group")
		p.requireBecause(at.Child("resources"), len(rule.Resources) > 0, "resource rules must supply at least one resource")
	}
	return field.ErrorList(p)
}

// roleGrant is what the two kinds of binding have in common.
type roleGrant struct {
	role     *rbacv1.RoleRef
	subjects []rbacv1.Subject
}

func bindingRules[T model.Object](inNamespace bool, grantOf func(T) roleGrant) rules[T] {
	subjects := func(heading, kind string) column[T] {
		return shownWide(heading, func(binding T) any { return grantOf(binding).names(kind) })
	}
	return rules[T]{
		validName: anyPathSegment,
		defaults:  func(binding T) { grantOf(binding).setDefaults() },
		validate:  func(binding T) field.ErrorList { return grantOf(binding).validate(inNamespace) },
		validateUpdate: func(binding, old T) field.ErrorList {
			var p problems
			role := *grantOf(binding).role
			p.invalidIf(role != *grantOf(old).role, field.NewPath("roleRef"), internalForm(role), "cannot change roleRef")
			return field.ErrorList(p)
		},
		columns: betweenNameAndAge(
			shown("Role", func(binding T) any { return grantOf(binding).role.Kind + "/" + grantOf(binding).role.Name }),
			subjects("Users", rbacv1.UserKind), subjects("Groups", rbacv1.GroupKind), subjects("ServiceAccounts", rbacv1.ServiceAccountKind),
		),
	}
}

func (g roleGrant) setDefaults() {
	setDefault(&g.role.APIGroup, rbacv1.GroupName)
	for i, subject := range g.subjects {
		if subject.Kind == rbacv1.UserKind || subject.Kind == rbacv1.GroupKind {
			setDefault(&g.subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func (g roleGrant) validate(inNamespace bool) field.ErrorList {
	var p problems
	path := field.NewPath("roleRef")
	oneOf(&p, path.Child("apiGroup"), g.role.APIGroup, rbacv1.GroupName)
	if inNamespace {
		oneOf(&p, path.Child("kind"), g.role.Kind, "Role", "ClusterRole")
	} else {
		oneOf(&p, path.Child("kind"), g.role.Kind, "ClusterRole")
	}
	if p.require(path.Child("name"), g.role.Name != "") {
		p.pathSegment(path.Child("name"), g.role.Name)
	}
	for i, subject := range g.subjects {
		at := field.NewPath("subjects").Index(i)
		named := p.require(at.Child("name"), subject.Name != "")
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			if named {
				p.invalid(at.Child("name"), subject.Name, validation.IsDNS1123Subdomain(subject.Name))
			}
			oneOf(&p, at.Child("apiGroup"), subject.APIGroup, "")
			p.require(at.Child("namespace"), inNamespace || subject.Namespace != "")
		case rbacv1.UserKind, rbacv1.GroupKind:
			oneOf(&p, at.Child("apiGroup"), subject.APIGroup, rbacv1.GroupName)
		default:
			oneOf(&p, at.Child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		}
	}
	return field.ErrorList(p)
}

func (g roleGrant) names(kind string) string {
	var names []string
	for _, subject := range g.subjects {
		switch {
		case subject.Kind != kind:
		case kind == rbacv1.ServiceAccountKind:
			names = append(names, subject.Namespace+"/"+subject.Name)
		default:
			names = append(names, subject.Name)
		}
	}
	return strings.Join(names, ", ")
}
