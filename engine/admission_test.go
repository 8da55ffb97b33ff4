package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand"
	"reflect"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/randfill"

	"github.com/kubestep/kubestep/engine/model"
)

func quotaOf(hard string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {%s}}}", hard)
}

func (s *story) quotaUsed() map[string]string {
	used := map[string]string{}
	for name, amount := range listOf[*v1.ResourceQuota](s.Cluster(), "ResourceQuota")[0].Status.Used {
		used[string(name)] = amount.String()
	}
	return used
}

func TestAQuotaCountsWhatExistsAndLeavesItAlone(t *testing.T) {
	s := running(t, web(3, "", "resources: {requests: {cpu: 100m, memory: 64Mi}},"))
	s.do(applying(quotaOf("pods: 1, cpu: 1, requests.memory: 1Gi, secrets: 1, count/deployments.apps: 1, resourcequotas: 1, count/widgets.example.com: 1")))
	assert.Empty(t, s.quotaUsed(), "the controller has not run yet")
	s.run(minute)
	assert.Equal(t, map[string]string{
		"pods": "3", "cpu": "300m", "requests.memory": "192Mi", "secrets": "0", "count/deployments.apps": "1", "resourcequotas": "1",
	}, s.quotaUsed())
	assert.Len(t, s.pods(), 3)
}

func TestAQuotaHoldsAReplicaSetBackUntilItIsRaised(t *testing.T) {
	s := running(t, quotaOf("pods: 2"))
	s.do(applying(web(4, "", "")))
	s.run(minute)
	assert.Len(t, s.pods(), 2)
	assert.Contains(t, fmt.Sprint(s.deployment().Status.Conditions), "exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2")

	s.do(applying(quotaOf("pods: 5")))
	s.run(5 * minute)
	assert.Len(t, s.pods(), 4)
	assert.Equal(t, "4", s.quotaUsed()["pods"])
}

func TestOnlyTheControllerGivesQuotaBack(t *testing.T) {
	s := running(t, quotaOf("pods: 1, count/pods: 5"))
	s.do(applying(barePod("first", nginx)))
	s.do(model.Command{Delete: "pod/first"})
	_, err := s.Apply(applying(barePod("second", nginx)), nil)
	require.ErrorContains(t, err, "exceeded quota")

	s.run(second)
	s.do(applying(barePod("second", "restartPolicy: Never, containers: [{name: a, image: busybox}]")))
	s.run(minute)
	assert.Equal(t, map[string]string{"pods": "0", "count/pods": "1"}, s.quotaUsed(), "a finished Pod is still an object")
}

func TestAPodStuckOnADeadNodeStopsCounting(t *testing.T) {
	s := running(t, quotaOf("pods: 1"), barePod("p", "nodeName: node-1, "+nginx))
	s.fault("power-off", "node/node-1")
	s.do(model.Command{Delete: "pod/p"})
	s.run(30 * second)
	assert.Equal(t, "1", s.quotaUsed()["pods"])
	s.run(6 * minute)
	assert.Len(t, s.pods(), 1)
	assert.Equal(t, "0", s.quotaUsed()["pods"])
}

// This is not among the recorded cases, as a default class would reach the Pods of all the others.
func TestOnlyOnePriorityClassIsTheDefault(t *testing.T) {
	const class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: 7, globalDefault: true}"
	s := running(t, fmt.Sprintf(class, "usual"), barePod("p", nginx))
	assert.Equal(t, "usual", s.pod("p").Spec.PriorityClassName)
	assert.EqualValues(t, 7, *s.pod("p").Spec.Priority)
	_, err := s.Apply(applying(fmt.Sprintf(class, "other")), nil)
	assert.ErrorContains(t, err, "PriorityClass usual is already marked as default")
}

// The cron library panics on it.
func TestAScheduleThatIsOnlyATimeZoneIsRefused(t *testing.T) {
	_, err := newStory(t).Apply(applying("{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {schedule: TZ=UTC}}"), nil)
	assert.ErrorContains(t, err, "cannot use TZ or CRON_TZ in schedule")
}

func TestRandomWorkloadsAreAnsweredWithoutAPanic(t *testing.T) {
	s := newStory(t)
	filler := randfill.New().NilChance(0.6).NumElements(0, 2).
		SkipFieldsWithPattern(regexp.MustCompile(`^(TypeMeta|ObjectMeta|Status|Priority.*|PreemptionPolicy|RuntimeClassName|.*ServiceAccount(Name)?)$`))
	for version, objects := range map[string][]model.Object{
		"v1":             {&v1.Pod{}, &v1.ReplicationController{}, &v1.LimitRange{}, &v1.ResourceQuota{}},
		"apps/v1":        {&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{}},
		"batch/v1":       {&batchv1.Job{}, &batchv1.CronJob{}},
		"node.k8s.io/v1": {&nodev1.RuntimeClass{}},
	} {
		filler.RandSource(rand.NewSource(1))
		for _, object := range objects {
			kind := reflect.TypeOf(object).Elem().Name()
			object.GetObjectKind().SetGroupVersionKind(schema.FromAPIVersionAndKind(version, kind))
			for i := range 40 {
				filler.Fill(object)
				object.SetName(fmt.Sprint("random-", i))
				manifest, err := json.Marshal(object)
				require.NoError(t, err)
				if _, err = s.Apply(model.Command{Apply: []json.RawMessage{manifest}}, nil); err != nil {
					require.Regexp(t, "is invalid|is forbidden", err.Error())
				}
			}
		}
	}
}
