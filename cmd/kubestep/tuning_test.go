package main

import (
	"runtime"
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/assert"
)

func gcPercent() int64 {
	samples := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64())
}

func TestTheCollectorRunsAfterStartUpAndARunLeavesTheRuntimeAsItWas(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMAXPROCS", "")
	percent, cores := gcPercent(), runtime.GOMAXPROCS(0)
	assert.Positive(t, percent)

	restore := tuneRuntime(100)
	assert.EqualValues(t, 200, gcPercent())
	restore()
	assert.Equal(t, percent, gcPercent())
	assert.Equal(t, cores, runtime.GOMAXPROCS(0))
}
