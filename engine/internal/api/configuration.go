package api

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// ConfigMaps hold settings that Pods read as variables or files.
var ConfigMaps = define(core, "configmaps", namespaced, rules[*v1.ConfigMap]{
	validate: validateConfigMap,
	validateUpdate: func(c, old *v1.ConfigMap) field.ErrorList {
		var p problems
		if p.staysImmutable(c.Immutable, old.Immutable) {
			p.forbidIf(!maps.Equal(c.Data, old.Data), field.NewPath("data"), markedImmutable)
			p.forbidIf(!maps.EqualFunc(c.BinaryData, old.BinaryData, bytes.Equal), field.NewPath("binaryData"), markedImmutable)
		}
		return field.ErrorList(p)
	},
	columns: betweenNameAndAge(shown("Data", func(c *v1.ConfigMap) any { return int64(len(c.Data) + len(c.BinaryData)) })),
}, "cm")

const markedImmutable = "field is immutable when `immutable` is set"

// staysImmutable reports whether an object was marked immutable, and checks that the mark is still there.
func (p *problems) staysImmutable(mark, old *bool) bool {
	marked := ptr.Deref(old, false)
	p.forbidIf(marked && !ptr.Deref(mark, false), field.NewPath("immutable"), markedImmutable)
	return marked
}

func validateConfigMap(c *v1.ConfigMap) field.ErrorList {
	var p problems
	for _, key := range slices.Sorted(maps.Keys(c.Data)) {
		at := field.NewPath("data").Key(key)
		p.invalid(at, key, validation.IsConfigMapKey(key))
		_, twice := c.BinaryData[key]
		p.invalidIf(twice, at, key, "duplicate of key present in binaryData")
	}
	p.dataKeys(field.NewPath("binaryData"), c.BinaryData)
	return field.ErrorList(p)
}

func (p *problems) dataKeys(path *field.Path, data map[string][]byte) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		p.invalid(path.Key(key), key, validation.IsConfigMapKey(key))
	}
}

// Secrets are read as ConfigMaps are, and also hold the credentials for pulls.
var Secrets = define(core, "secrets", namespaced, rules[*v1.Secret]{
	defaults: func(secret *v1.Secret) {
		setDefault(&secret.Type, v1.SecretTypeOpaque)
		if secret.Data == nil && len(secret.StringData) > 0 {
			secret.Data = map[string][]byte{}
		}
		for key, text := range secret.StringData {
			secret.Data[key] = []byte(text)
		}
		secret.StringData = nil
	},
	validate: validateSecret,
	validateUpdate: func(secret, old *v1.Secret) field.ErrorList {
		var p problems
		p.unchanged(field.NewPath("type"), secret.Type, old.Type)
		if p.staysImmutable(secret.Immutable, old.Immutable) {
			p.forbidIf(!maps.EqualFunc(secret.Data, old.Data, bytes.Equal), field.NewPath("data"), markedImmutable)
		}
		return field.ErrorList(p)
	},
	warn:   secretWarnings,
	fields: func(secret *v1.Secret) fields.Set { return fields.Set{"type": string(secret.Type)} },
	columns: betweenNameAndAge(
		shown("Type", func(secret *v1.Secret) any { return string(secret.Type) }),
		shown("Data", func(secret *v1.Secret) any { return int64(len(secret.Data)) }),
	),
})

func validateSecret(secret *v1.Secret) field.ErrorList {
	var p problems
	data := field.NewPath("data")
	p.dataKeys(data, secret.Data)
	has := func(key string) bool {
		_, found := secret.Data[key]
		return found
	}
	requireJSON := func(key string) {
		if p.require(data.Key(key), has(key)) {
			if err := json.Unmarshal(secret.Data[key], &map[string]any{}); err != nil {
				p.add(field.Invalid(data.Key(key), "<secret contents redacted>", err.Error()))
			}
		}
	}
	switch secret.Type {
	case v1.SecretTypeServiceAccountToken:
		p.require(field.NewPath("metadata", "annotations").Key(v1.ServiceAccountNameKey), secret.Annotations[v1.ServiceAccountNameKey] != "")
	case v1.SecretTypeDockercfg:
		requireJSON(v1.DockerConfigKey)
	case v1.SecretTypeDockerConfigJson:
		requireJSON(v1.DockerConfigJsonKey)
	case v1.SecretTypeBasicAuth:
		either := has(v1.BasicAuthUsernameKey) || has(v1.BasicAuthPasswordKey)
		p.require(data.Key(v1.BasicAuthUsernameKey), either)
		p.require(data.Key(v1.BasicAuthPasswordKey), either)
	case v1.SecretTypeSSHAuth:
		p.require(data.Key(v1.SSHAuthPrivateKey), len(secret.Data[v1.SSHAuthPrivateKey]) > 0)
	case v1.SecretTypeTLS:
		p.require(data.Key(v1.TLSCertKey), has(v1.TLSCertKey))
		p.require(data.Key(v1.TLSPrivateKeyKey), has(v1.TLSPrivateKeyKey))
	}
	return field.ErrorList(p)
}

func secretWarnings(secret, _ *v1.Secret) []string {
	// This holds an RSA key of 4096 bits. Checking a far longer one could take minutes.
	const longestKey = 4 << 10
	if key := secret.Data[v1.TLSPrivateKeyKey]; secret.Type == v1.SecretTypeTLS && len(key) <= longestKey {
		if _, err := tls.X509KeyPair(secret.Data[v1.TLSCertKey], key); err != nil {
			return []string{err.Error()}
		}
	}
	return nil
}

var serviceAccounts = define(core, "serviceaccounts", namespaced, rules[*v1.ServiceAccount]{
	prepare: func(_ *sim.World, account, _ *v1.ServiceAccount) error {
		for i, secret := range account.Secrets {
			account.Secrets[i] = v1.ObjectReference{Name: secret.Name}
		}
		return nil
	},
	warn: func(account, old *v1.ServiceAccount) []string {
		const enforce = "kubernetes.io/enforce-mountable-secrets"
		if metav1.HasAnnotation(account.ObjectMeta, enforce) && (old == nil || !metav1.HasAnnotation(old.ObjectMeta, enforce)) {
			return []string{"metadata.annotations[" + enforce + "]: deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets"}
		}
		return nil
	},
	columns: betweenNameAndAge(shown("Secrets", func(account *v1.ServiceAccount) any { return int64(len(account.Secrets)) })),
}, "sa")
