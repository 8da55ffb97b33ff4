package view

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// jobState is the condition of a Job that says most, or nil while it simply runs.
func jobState(job *batchv1.Job) *batchv1.JobCondition {
	for _, wanted := range []batchv1.JobConditionType{
		batchv1.JobComplete, batchv1.JobFailed, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet, batchv1.JobSuspended,
	} {
		holds := func(c batchv1.JobCondition) bool { return c.Type == wanted && c.Status == v1.ConditionTrue }
		if at := slices.IndexFunc(job.Status.Conditions, holds); at >= 0 {
			return &job.Status.Conditions[at]
		}
	}
	return nil
}

var jobTones = map[batchv1.JobConditionType]Tone{
	batchv1.JobComplete: Good, batchv1.JobSuccessCriteriaMet: Good, batchv1.JobFailed: Bad, batchv1.JobFailureTarget: Bad, batchv1.JobSuspended: Leaving,
}

// drawCompletions gives a tile to each completion: done, under way or still to come. The retries are counted above them.
func (s *Scene) drawCompletions(w *Workload, job *batchv1.Job, room int) {
	wanted, retries := 1, int(job.Status.Failed)
	if job.Spec.Completions != nil {
		wanted = int(*job.Spec.Completions)
	}
	done := Tile{Label: "✓", State: tileDone, Tip: s.words.Say("tile.done")}
	tiles, total := slices.Repeat([]Tile{done}, min(int(job.Status.Succeeded), room)), int(job.Status.Succeeded)
	for _, pod := range s.podsByOwner[job.UID] {
		if slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer) {
			tiles, total = append(tiles, s.podTile(pod.Labels[batchv1.JobCompletionIndexAnnotation], pod)), total+1
			retries += engine.Summarize(pod).Restarts
		}
	}
	missing := Tile{State: tileMissing, Tip: s.words.Say("tile.toDo")}
	w.Picture.fit(append(tiles, slices.Repeat([]Tile{missing}, min(max(wanted-total, 0), room))...), max(total, wanted), room)
	w.Picture.Caption = words.ShortImages(imagesOf(&job.Spec.Template.Spec))
	w.Wants = s.words.Rich("plane.done", "done", number(job.Status.Succeeded), "wanted", number(wanted))
	if w.Settled = retries == 0; job.Spec.BackoffLimitPerIndex != nil {
		w.Ready = s.words.Rich("plane.failed", "failed", number(retries))
	} else {
		w.Ready = s.words.Rich("plane.failedOf", "failed", number(retries), "limit", number(*job.Spec.BackoffLimit))
	}
	if state := jobState(job); state != nil {
		w.Picture.Badge = &Badge{Text: string(state.Type), Tone: jobTones[state.Type], Tip: state.Message}
	}
}

// drawRuns gives a tile to each of the latest Jobs that are kept. The timer is that of the next.
func (s *Scene) drawRuns(w *Workload, cronJob *batchv1.CronJob, room int) {
	var tiles []Tile
	active := 0
	for _, job := range s.jobs {
		if controllerOf(job) != cronJob.UID {
			continue
		}
		tile, word := Tile{Label: scheduledTime(job), Target: model.RefOf(job).String(), State: tilePresent}, "Running"
		if state := jobState(job); state != nil {
			word = string(state.Type)
		}
		switch batchv1.JobConditionType(word) {
		case batchv1.JobComplete:
			tile.State, tile.Label = tileDone, "✓ "+tile.Label
		case batchv1.JobFailed:
			tile.State, tile.Label = tileFailed, "✕ "+tile.Label
		default:
			active++
		}
		tile.Tip = s.words.Say("tile.run", "job", job.Name, "status", word)
		tiles = append(tiles, tile)
	}
	// A time takes the room of two numbers.
	w.Picture.Tiles, w.Picture.Caption = tiles[max(len(tiles)-room/2, 0):], cronJob.Spec.Schedule
	w.Wants = s.words.Rich("plane.policy", "policy", string(cronJob.Spec.ConcurrencyPolicy))
	w.Ready, w.Settled = s.words.Rich("plane.active", "active", number(active)), true
	if *cronJob.Spec.Suspend {
		w.Picture.Badge = &Badge{Text: string(batchv1.JobSuspended), Tone: Leaving, Tip: s.words.Say("plane.suspended.tip")}
	}
}

// scheduledTime is the hour and minute that a Job stands for, in its CronJob's time zone.
func scheduledTime(job *batchv1.Job) string {
	at, err := time.Parse(time.RFC3339, job.Annotations[batchv1.CronJobScheduledTimestampAnnotation])
	if err != nil {
		at = job.CreationTimestamp.UTC()
	}
	return at.Format("15:04")
}
