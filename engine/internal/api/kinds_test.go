package api

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Random objects are nonsense made of words that the rules know, so that they get far into them.
func TestNoObjectOfAnyShapePanicsTheRules(t *testing.T) {
	words := strings.Fields(`a a a None NodePort LoadBalancer ExternalName ClientIP Local TCP IPv4 IPv6 10.96.0.9 10.0.0.0/8 50% /
		Resource Pods Object External ContainerResource Utilization Prefix ReadWriteOnce storage Bound ServiceAccount`)
	words = append(words, "", "", "", "")
	filler := randfill.NewWithSeed(1).NilChance(0.5).NumElements(0, 2).Funcs(
		func(text *string, c randfill.Continue) { *text = words[c.Intn(len(words))] },
		func(number *int32, c randfill.Continue) { *number = c.Int31n(4) - 1 },
		func(value *intstr.IntOrString, c randfill.Continue) { *value = intstr.Parse(words[c.Intn(len(words))]) },
		func(*metav1.TypeMeta, randfill.Continue) {},
		func(*runtime.RawExtension, randfill.Continue) {},
		// A schema holds schemas, and filling one would never end.
		func(*apiextensionsv1.JSONSchemaProps, randfill.Continue) {},
		func(meta *metav1.ObjectMeta, _ randfill.Continue) { meta.Name = "a" },
	)
	fresh := sim.NewWorld(1, model.Limits{Objects: 100, Events: 100})
	fresh.BeginCommand()
	require.NoError(t, Bootstrap(fresh))
	fresh.End()
	for _, kind := range otherKinds {
		for _, resource := range kind.Served() {
			address := model.Address{APIVersion: resource.GroupVersion().String(), Resource: resource.Plural}
			if resource.Namespaced {
				address.Namespace = "default"
			}
			selected, err := Select(address)
			require.NoError(t, err)
			w := fresh
			for i := range 150 {
				object, request := selected.Empty(), model.Request{Verb: "create", Address: address}
				filler.Fill(object)
				reword(reflect.ValueOf(object), func() (word string) { filler.Fill(&word); return word })
				if request.Body = mustJSON(object); w != fresh {
					request.Verb, request.Name, request.Subresource = "update", "a", []string{"", "status"}[i%2]
				}
				require.NotPanics(t, func() {
					attempt := w.Copy()
					attempt.BeginCommand()
					if _, err := Serve(attempt, Call{Request: request}); err == nil {
						attempt.End()
						w = attempt
						selected.Table(kind.Objects(w, ""), w.Now())
					}
				}, "%s %s", resource.Kind, request.Body)
			}
		}
	}
}

// reword reaches the named string types, such as a Service's type, which the filler gives random characters.
func reword(value reflect.Value, word func() string) {
	switch value.Kind() {
	case reflect.Pointer:
		reword(value.Elem(), word)
	case reflect.Slice:
		for _, item := range value.Seq2() {
			reword(item, word)
		}
	case reflect.Struct:
		for about, child := range value.Fields() {
			if about.IsExported() && strings.HasPrefix(value.Type().PkgPath(), "k8s.io/api/") {
				reword(child, word)
			}
		}
	case reflect.String:
		value.SetString(word())
	}
}
