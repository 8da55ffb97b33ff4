package lab

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
)

// shown plays the frames that wait for a viewer onto a page, and returns the last.
func shown(t *testing.T, viewer *Viewer, page map[string]string) (last frame) {
	for len(viewer.Frames) > 0 {
		last = frame{}
		assert.NoError(t, json.Unmarshal(<-viewer.Frames, &last))
		for _, part := range last.Parts {
			page[part.ID] = part.HTML
		}
	}
	return last
}

func TestFramesThatTellOnlyTheTimeLeaveNoViewerBehind(t *testing.T) {
	inScenario(t, "traffic", func(l *Lab) {
		give(t, l, model.Command{Target: "service/web", Patch: json.RawMessage(`{"spec": {"selector": {"app": "none"}}}`)})
		l.Wait(2 * model.Minute)
		l.speed = 2
		l.Play()
		first, page := l.Join("en"), map[string]string{}
		playASecond := func(drawnAgo time.Duration) frame {
			before := clock(l)
			l.playedAt, l.drawnAt = time.Now().Add(-time.Second), time.Now().Add(-drawnAgo)
			l.playAndPublish()
			last := shown(t, first, page)
			assert.Greater(t, last.Now, before)
			return last
		}
		assert.Empty(t, playASecond(-time.Hour).Parts)
		assert.NotEmpty(t, playASecond(redrawInterval).Parts, "the count of failed requests has risen")

		playASecond(-time.Hour)
		other := map[string]string{}
		shown(t, l.Join("en"), other)
		assert.NotEmpty(t, shown(t, first, page).Parts)
		assert.Equal(t, other, page)

		playASecond(-time.Hour)
		l.Pause()
		l.playAndPublish()
		shown(t, first, page)
		assert.NotEqual(t, other["services"], page["services"])
	})
}
