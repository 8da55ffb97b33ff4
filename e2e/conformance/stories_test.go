// Package conformance compares kubestep with Kubernetes itself.
//
// A plain test run plays the stories of testdata/stories in kubestep, and compares with what Kubernetes answered, in testdata/answers.
// "make conformance" starts the real control plane and asks it again.
package conformance

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/e2e/conformance/internal/plane"
)

var (
	askReal = flag.Bool("real", false, "start the real control plane, from the programs on PATH")
	record  = flag.Bool("record", false, "with -real, store its answers to the stories")
)

// sideBySide is how many stories one plane plays at a time. They mostly wait.
const sideBySide = 24

func TestMain(m *testing.M) {
	if flag.Parse(); *askReal {
		if err := plane.Check(); err != nil {
			fmt.Fprintln(os.Stderr, "conformance:", err)
			os.Exit(1)
		}
	}
	os.Exit(m.Run())
}

func needReal(t *testing.T) {
	if !*askReal {
		t.Skip(`this needs the real control plane: run "make conformance"`)
	}
}

func storedAnswer(t *testing.T, s story) string {
	answer, err := os.ReadFile(s.answerFile())
	require.NoError(t, err, "record it with: make conformance STORY=%s RECORD=1", s.name)
	return string(answer)
}

// assertSame shows only the lines that differ, since the answers are long.
func assertSame(t *testing.T, want, got, what string) {
	if want != got {
		assert.Fail(t, what, diff(want, got))
	}
}

func TestStoriesGoAsTheyDidInKubernetes(t *testing.T) {
	address := serve(t)
	for _, s := range readStories(t) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			assertSame(t, s.expectation(t, storedAnswer(t, s)), play(t, s, newLab(t, address), ""), "Kubernetes (-) and kubestep (+) differ")
		})
	}
}

func TestFidelityPageCountsTheStoriesAndNamesThoseThatDiffer(t *testing.T) {
	page, err := os.ReadFile("../../docs/fidelity.md")
	require.NoError(t, err)
	stories, differing := readStories(t), 0
	for _, s := range stories {
		if len(s.Differs) > 0 {
			differing++
			assert.Contains(t, string(page), "`"+s.name+"`")
		}
	}
	assert.Contains(t, string(page), fmt.Sprintf("%d stories, of which %d agree", len(stories), len(stories)-differing))
	answers, err := filepath.Glob("testdata/answers/*")
	require.NoError(t, err)
	assert.Len(t, answers, len(stories), "an answer has outlived its story")
}

func TestRealStories(t *testing.T) {
	needReal(t)
	address, byPlane := serve(t), map[string][]story{}
	for _, s := range readStories(t) {
		byPlane[s.Plane] = append(byPlane[s.Plane], s)
	}
	for _, name := range slices.Sorted(maps.Keys(byPlane)) {
		playOnOnePlane(t, byPlane[name], t.TempDir(), address)
	}
}

// playOnOnePlane starts the plane only if one of the stories is to be run. t.Parallel would play no more at a time than there are cores.
func playOnOnePlane(t *testing.T, stories []story, folder, address string) {
	ctx, cancel := context.WithCancel(t.Context())
	var started *plane.Plane
	start := sync.OnceValues(func() (cluster, error) {
		var err error
		if started, err = plane.Start(ctx, folder, plane.Options{Controllers: true, Scheduler: true}); err != nil {
			return nil, err
		}
		return realCluster{started.RunKubelets(ctx), started}, addUsualNodes(ctx, started)
	})
	var playing sync.WaitGroup
	turns := make(chan struct{}, sideBySide)
	for _, s := range stories {
		turns <- struct{}{}
		playing.Go(func() {
			defer func() { <-turns }()
			t.Run(s.name, func(t *testing.T) {
				kubernetes, err := start()
				require.NoError(t, err)
				compare(t, s, kubernetes, address)
			})
		})
	}
	playing.Wait()
	if cancel(); started != nil {
		started.Stop()
	}
}

func compare(t *testing.T, s story, kubernetes cluster, address string) {
	var answer string
	if *record {
		answer = play(t, s, kubernetes, "")
		require.NoError(t, os.WriteFile(s.answerFile(), []byte(answer), 0o600))
	} else {
		answer = play(t, s, kubernetes, storedAnswer(t, s))
		assertSame(t, storedAnswer(t, s), answer, "Kubernetes' stored answer (-) and its answer now (+) differ")
	}
	assertSame(t, s.expectation(t, answer), play(t, s, newLab(t, address), ""), "Kubernetes (-) and kubestep (+) differ")
}

// addUsualNodes adds the nodes of testdata/lab.yaml, and waits until the controllers have found them ready.
func addUsualNodes(ctx context.Context, p *plane.Plane) error {
	nodes := p.Client.CoreV1().Nodes()
	zones := map[string]string{"node-1": "zone-a", "node-2": "zone-b", "node-3": "zone-c"}
	for name, zone := range zones {
		labels := map[string]string{v1.LabelHostname: name, v1.LabelTopologyZone: zone}
		annotations := map[string]string{"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
		if _, err := nodes.Create(ctx, &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels, Annotations: annotations}}, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	for name := range zones {
		if err := eventually(ctx, "the node "+name+" to lose its taint", func(ctx context.Context) (bool, error) {
			node, err := nodes.Get(ctx, name, metav1.GetOptions{})
			return err == nil && len(node.Spec.Taints) == 0, err
		}); err != nil {
			return err
		}
	}
	return nil
}
