package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	pollPeriod = 500 * time.Millisecond
	usualQuiet = 3 * time.Second
	patience   = 4 * time.Minute
	// extraLooks is how often a look is taken again while it is not the stored one, in case a busy machine has held a controller up.
	extraLooks = 3
)

type object = unstructured.Unstructured

// player plays one story on one cluster, and writes down what it sees.
type player struct {
	t *testing.T
	story
	cluster cluster
	client  dynamic.Interface
	bases   map[string]json.RawMessage
	// stored is Kubernetes' earlier answer, if Kubernetes is being asked again.
	stored string

	// watched holds the kinds to look at, and outside the names of the story's objects that have no namespace.
	watched, outside map[string]bool
	masks            masks
	acted            time.Time
	seen             sight
	transcript       strings.Builder
}

func play(t *testing.T, s story, on cluster, stored string) string {
	client, err := dynamic.NewForConfig(on.config())
	require.NoError(t, err)
	p := &player{
		t: t, story: s, cluster: on, client: client, stored: stored, bases: readYAML(t, "testdata/bases.yaml"),
		watched: map[string]bool{}, outside: map[string]bool{s.name: true}, masks: masks{story: s, hashes: map[string]string{}},
	}
	require.NoError(t, p.create("namespace", s.name, change{}))
	p.await("serviceaccount/default; configmap/kube-root-ca.crt")
	for _, next := range s.Steps {
		p.act(next)
		if next.NewMinute {
			p.awaitNewMinute()
		}
		if p.await(next.Until); next.Takes != nil {
			took := on.now().Sub(p.acted)
			assert.True(t, next.Takes[0].Duration <= took && took <= next.Takes[1].Duration, "%q took %s, and not %v", next.Until, took, next.Takes)
		}
		if next.Look != "" {
			p.look(next.Look, cmp.Or(next.Quiet.Duration, usualQuiet))
		}
	}
	return p.transcript.String()
}

// resources has each kind under its name in lower case. Of two groups with one kind, the core one counts.
var resources = func() map[string]model.Resource {
	byKind := map[string]model.Resource{}
	for _, resource := range slices.Backward(engine.Resources()) {
		if known, has := byKind[strings.ToLower(resource.Kind)]; !has || known.Group != "" {
			byKind[strings.ToLower(resource.Kind)] = resource
		}
	}
	return byKind
}()

func collectionOf(client dynamic.Interface, kind, namespace string) dynamic.ResourceInterface {
	resource := resources[kind]
	all := client.Resource(resource.GroupVersion().WithResource(resource.Plural))
	if resource.Namespaced {
		return all.Namespace(namespace)
	}
	return all
}

func (p *player) collection(kind string) dynamic.ResourceInterface {
	require.Contains(p.t, resources, kind)
	return collectionOf(p.client, kind, p.name)
}

// list returns the story's objects of a kind.
func (p *player) list(kind string) []object {
	list, err := p.collection(kind).List(p.t.Context(), metav1.ListOptions{})
	require.NoError(p.t, err)
	p.masks.learn(list.Items)
	return slices.DeleteFunc(list.Items, func(o object) bool { return o.GetNamespace() == "" && !p.outside[o.GetName()] })
}

func (p *player) matching(target string) []object {
	kind, pattern, _ := strings.Cut(target, "/")
	return slices.DeleteFunc(p.list(kind), func(o object) bool {
		matches, err := path.Match(pattern, o.GetName())
		require.NoError(p.t, err)
		return !matches
	})
}

func (p *player) await(conditions string) {
	for start := p.cluster.now(); conditions != ""; p.cluster.pass(pollPeriod) {
		if !slices.ContainsFunc(strings.Split(conditions, ";"), func(condition string) bool { return !p.holds(condition) }) {
			return
		}
		if p.cluster.now().Sub(start) > patience {
			require.FailNow(p.t, "waited in vain", "for %q, after:\n%s\nand with:\n%s", conditions, &p.transcript, p.observe().since(p.seen))
		}
	}
}

// holds judges "TARGET [COUNT] WORD...": exactly that many of the target's objects, or else at least one, have all the words.
// "!" before a word asks for its absence. See wordsOf.
func (p *player) holds(condition string) bool {
	fields := strings.Fields(condition)
	wanted, count := fields[1:], -1
	if len(wanted) > 0 {
		if number, err := strconv.Atoi(wanted[0]); err == nil {
			wanted, count = wanted[1:], number
		}
	}
	found := slices.DeleteFunc(p.matching(fields[0]), func(o object) bool {
		words := wordsOf(o)
		return slices.ContainsFunc(wanted, func(word string) bool {
			word, negated := strings.CutPrefix(word, "!")
			return words[word] == negated
		})
	})
	return len(found) == count || count < 0 && len(found) > 0
}

// wordsOf has "KEY=VALUE" for each field at any depth, "TYPE=STATUS" and "TYPE=REASON" for each condition, and "deleting".
func wordsOf(o object) map[string]bool {
	words := map[string]bool{"deleting": o.GetDeletionTimestamp() != nil}
	var visit func(key string, value any)
	visit = func(key string, value any) {
		switch value := value.(type) {
		case tree:
			if key == "conditions" {
				words[fmt.Sprint(value["type"], "=", value["status"])], words[fmt.Sprint(value["type"], "=", value["reason"])] = true, true
			}
			for key, field := range value {
				visit(key, field)
			}
		case []any:
			for _, item := range value {
				visit(key, item)
			}
		default:
			words[fmt.Sprint(key, "=", value)] = true
		}
	}
	visit("", o.Object)
	return words
}

func (p *player) awaitNewMinute() {
	for p.cluster.now().Second() < 2 || p.cluster.now().Second() > 25 {
		p.cluster.pass(time.Second)
	}
	p.masks.minute = p.cluster.now().Truncate(time.Minute)
}

func (p *player) look(title string, quiet time.Duration) {
	var entry string
	latest := p.observe()
	for start, tries := p.cluster.now(), 0; ; {
		require.Less(p.t, p.cluster.now().Sub(start), patience, "%q never comes to rest", title)
		p.cluster.pass(quiet)
		earlier := latest
		if latest = p.observe(); !maps.EqualFunc(earlier, latest, slices.Equal) {
			continue
		}
		entry = "## " + title + "\n" + latest.since(p.seen) + "\n"
		if tries++; p.stored == "" || strings.Contains(p.stored, entry) || tries > extraLooks {
			break
		}
		quiet = usualQuiet
	}
	p.transcript.WriteString(entry)
	p.seen = latest
}
