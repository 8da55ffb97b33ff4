package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPausedDeploymentScalesAndRollsNothingOut(t *testing.T) {
	s := running(t, web(2, "", ""))
	s.patch("deployment/web", "{spec: {paused: true, replicas: 3}}")
	s.do(settingWebImage("nginx:1.28"))
	s.run(20 * minute)
	assert.Equal(t, repeated(3, "nginx:1.27"), s.podImages())
	assert.Contains(t, s.conditions(), "Progressing=Unknown DeploymentPaused")
	s.patch("deployment/web", "{spec: {paused: false}}")
	s.run(minute)
	assert.Equal(t, repeated(3, "nginx:1.28"), s.podImages())
}

func TestAPausedDeploymentDropsOldPodsOnceTheNewSuffice(t *testing.T) {
	s := running(t, web(1, "", ""))
	s.do(settingWebImage("nginx:1.28"))
	s.until(func() bool { return len(s.pods()) == 2 })
	s.patch("deployment/web", "{spec: {paused: true}}")
	s.run(minute)
	assert.Equal(t, []string{"nginx:1.28"}, s.podImages())
}

func TestARolloverAbandonsTheUnfinishedVersionFirst(t *testing.T) {
	s := running(t, web(2, "", ""))
	for _, image := range []string{"nginx:nope", "nginx:1.28"} {
		s.do(settingWebImage(image))
		s.run(minute)
	}
	assert.Equal(t, []string{"1: 0>2", "2: 0>1", "2: 1>0", "3: 0>1", "1: 2>1", "3: 1>2", "1: 1>0"}, s.scalings())
}
