package lab

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web"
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

func TestPlaySendsALargePictureInPortionsAndAPauseAtOnce(t *testing.T) {
	inScenario(t, "traffic", func(l *Lab) {
		l.speed = 1
		l.Play()
		viewer := l.Join("en")
		play := func() (ids []string) {
			l.playedAt, l.drawnAt = time.Now().Add(-time.Second), time.Now().Add(-redrawInterval)
			l.playAndPublish()
			for _, part := range shown(t, viewer, map[string]string{}).Parts {
				ids = append(ids, part.ID)
			}
			return ids
		}
		large := func() {
			for _, id := range []string{"a", "b", "c"} {
				l.screens["en"].unsent = append(l.screens["en"].unsent, web.Part{ID: id, HTML: strings.Repeat("x", playBytes/2)})
			}
		}

		large()
		assert.Equal(t, []string{"a", "b"}, play())
		assert.Equal(t, []string{"c"}, play())
		assert.Contains(t, play(), "services", "the next picture waited for the last")

		large()
		l.Pause()
		assert.Subset(t, play(), []string{"a", "b", "c", "controls"})
	})
}
