.suspended: &suspended {create: cronjob/tick, spec: {suspend: true, schedule: $tenMinutesAgo}}
.minute: &minute {newMinute: true}
.behind: &behind {patch: cronjob/*, status: {lastScheduleTime: $threeHoursAgo}}
.resume: &resume {patch: cronjob/*, spec: {suspend: false}, until: job/* ready=1}

cron-allow:
  steps:
  - *minute
  - {create: cronjob/tick, spec: {suspend: true, jobTemplate: {metadata: {labels: {from: template}, annotations: {note: kept}}}}}
  - *behind
  - {<<: *resume, look: only the latest of 180 missed runs}
  - {until: job/* 2 ready=1, look: the next one overlaps}

# Forbid does not drop a run: it starts when the earlier Job ends.
cron-forbid:
  steps:
  - *minute
  - {create: cronjob/tick, spec: {suspend: true, concurrencyPolicy: Forbid, startingDeadlineSeconds: 120}}
  - *behind
  - *resume
  - {until: event/* reason=JobAlreadyActive, look: the next run waits}
  - {exit: pod/*, until: job/* 2; job/* ready=1, look: and starts late}

cron-replace:
  steps:
  - *minute
  - {create: cronjob/tick, spec: {suspend: true, concurrencyPolicy: Replace, startingDeadlineSeconds: 120}}
  - *behind
  - *resume
  - {until: event/* reason=SuccessfulDelete; pod/* 1; job/* ready=1, look: the running Job is replaced}

cron-time-zone:
  steps:
  - *minute
  - {create: cronjob/india, spec: {schedule: $nextMinuteInIndia, timeZone: Asia/Kolkata}}
  - {create: cronjob/greenwich, spec: {schedule: $nextMinuteInIndia, timeZone: Etc/UTC}, look: neither runs at once}
  - {until: job/* ready=1, look: only one zone has that time}

cron-starting-deadline:
  steps:
  - *minute
  - {create: cronjob/lenient, spec: {suspend: true, schedule: $tenMinutesAgo, startingDeadlineSeconds: 900}}
  - {create: cronjob/strict, spec: {suspend: true, schedule: $tenMinutesAgo, startingDeadlineSeconds: 300}}
  - {<<: *behind, look: suspended}
  - {<<: *resume, look: ten minutes are too late for one}

cron-history:
  racy: [MissingJob]
  steps:
  - *minute
  - {create: cronjob/good, image: "succeeds:v1", spec: {suspend: true, startingDeadlineSeconds: 120, successfulJobsHistoryLimit: 1}}
  - create: cronjob/bad
    image: fails:v1
    spec: {suspend: true, schedule: $tenMinutesAgo, failedJobsHistoryLimit: 0, jobTemplate: {spec: {backoffLimit: 0}}}
  - *behind
  - {patch: cronjob/*, spec: {suspend: false}, until: job/good-* Complete=True; event/bad.* reason=SuccessfulDelete, look: no failure is kept}
  - {until: event/good.* reason=SuccessfulDelete, look: and only the latest success}

cron-job-goes-missing:
  steps:
  - *minute
  - *suspended
  - *behind
  - *resume
  - {delete: job/*, cascade: Background, until: pod/* 0, look: it is not made again}
  - {create: job/manual, owners: [cronjob/tick controller], until: job/manual ready=1, look: a run by hand is not on the active list}
  - {exit: pod/*, until: job/manual Complete=True, look: but counts as a success}

cron-never:
  steps:
  - {create: cronjob/tick, spec: {schedule: "0 0 30 2 *"}, look: the thirtieth of February}
