.complete: &complete job/work Complete=True
.failed: &failed job/work Failed=True

completions-and-parallelism:
  steps:
  - {create: job/work, spec: {completions: 3, parallelism: 2}, until: job/work ready=2, look: two run}
  - {exit: pod/*, until: job/work succeeded=2 ready=1, look: only one more is needed}
  - {exit: pod/*, until: *complete, look: complete}

work-queue:
  steps:
  - {create: job/work, spec: {parallelism: 3}, until: job/work ready=3}
  - {exit: pod/*, only: 1, until: job/work succeeded=1, look: none starts after a success}
  - {exit: pod/*, only: 1, code: 1, until: job/work failed=1, quiet: 12s, look: nor after a later failure}
  - {exit: pod/*, code: 1, until: *complete, look: one success is enough}

backoff-under-never:
  steps:
  - {create: job/work, spec: {backoffLimit: 2}, until: job/work ready=1}
  - {exit: pod/*, code: 1, until: pod/* 2, takes: [9s, 19s]}
  - {exit: pod/*, code: 1, until: pod/* 3, takes: [19s, 35s]}
  - {exit: pod/*, code: 1, until: *failed, look: three Pods stay}

backoff-under-on-failure:
  steps:
  - {create: job/work, pod: {restartPolicy: OnFailure}, spec: {backoffLimit: 2}, until: job/work ready=1}
  - {exit: pod/*, code: 1, until: pod/* restartCount=1 Ready=True, look: a restart is no failure}
  - {exit: pod/*, code: 1, until: *failed, look: the Pod is deleted}

one-failure-stops-the-others:
  steps:
  - {create: job/work, spec: {backoffLimit: 0, completions: 3, parallelism: 3}, until: job/work ready=3}
  - {exit: pod/*, only: 1, code: 1, until: *failed, look: the deleted Pods count as failed}

active-deadline:
  steps:
  - {create: job/work, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 25}, spec: {activeDeadlineSeconds: 12}, until: job/work FailureTarget=True, takes: [11s, 25s], look: not Failed while a Pod runs}
  - {until: *failed, look: failed}

suspend-a-job:
  steps:
  - {create: job/work, spec: {suspend: true, completions: 2, parallelism: 2}, until: job/work Suspended=True, look: not started}
  - {patch: job/work, spec: {suspend: false}, until: job/work ready=2, look: resumed}
  - {exit: pod/*, only: 1, until: job/work succeeded=1}
  - {patch: job/work, spec: {suspend: true}, until: pod/* 1, look: suspended again}
  - {patch: job/work, spec: {suspend: false}, until: job/work ready=1}
  - {exit: pod/*, until: *complete, look: complete}

deadline-and-suspension:
  steps:
  - {create: job/work, spec: {activeDeadlineSeconds: 30}, until: job/work ready=1}
  - {patch: job/work, spec: {suspend: true}, until: pod/* 0, quiet: 32s, look: no deadline runs meanwhile}
  - {patch: job/work, spec: {suspend: false}, quiet: 6s, look: resumed after it would have passed}

parallelism-changes:
  steps:
  - {create: job/work, spec: {completions: 5, parallelism: 0}, until: job/work ready=0, look: none may run}
  - {patch: job/work, spec: {parallelism: 3}, until: job/work ready=3}
  - {patch: job/work, spec: {parallelism: 1}, until: pod/* 1, look: the surplus is no failure}

job-of-nothing:
  steps:
  - {create: job/work, spec: {completions: 0}, until: *complete, look: complete at once}
  - {create: job/held, spec: {completions: 0, suspend: true}, look: even when suspended}
  - {create: job/foreign, spec: {managedBy: example.test/other}, look: another controller's is left alone}

indexed:
  steps:
  - {create: job/work, spec: {completionMode: Indexed, completions: 4, parallelism: 2}, until: job/work ready=2, look: the lowest first}
  - {exit: pod/work-1-*, until: pod/work-2-*}
  - {exit: pod/work-2-*, until: pod/work-3-*}
  - {exit: pod/work-3-*, until: job/work succeeded=3, look: all but the first}
  - {exit: pod/work-0-*, code: 1, until: pod/work-0-* 2}
  - {exit: pod/work-0-*, until: *complete, look: complete}

indexed-and-elastic:
  steps:
  - {create: job/work, spec: {completionMode: Indexed, completions: 4, parallelism: 4}, until: job/work ready=4}
  - {exit: pod/work-3-* pod/work-0-*, until: job/work succeeded=2, look: two are done}
  - {patch: job/work, spec: {completions: 2, parallelism: 2}, until: pod/work-2-* 0, look: the high indexes are forgotten}
  - {exit: pod/work-1-*, until: *complete, look: complete}
  unordered: [SuccessfulCreate]

limit-for-each-index:
  unordered: [SuccessfulCreate]
  steps:
  - {create: job/work, spec: {completionMode: Indexed, completions: 2, parallelism: 2, backoffLimitPerIndex: 1}, until: job/work ready=2}
  - {exit: pod/work-0-*, code: 1, until: pod/work-0-* 2; job/work ready=2, look: one retry}
  - {exit: pod/work-0-*, code: 1, until: job/work failedIndexes=0, look: the other goes on}
  - {exit: pod/work-1-*, until: *failed, look: failed in the end}

too-many-failed-indexes:
  unordered: [SuccessfulCreate]
  steps:
  - create: job/work
    spec:
      {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimitPerIndex: 5, maxFailedIndexes: 1,
       podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [42]}}]}}
    until: job/work ready=3
  - {exit: pod/work-0-*, code: 42, until: job/work failedIndexes=0, look: no retry}
  - {exit: pod/work-2-*, code: 42, until: *failed, look: one too many}

success-policy:
  unordered: [SuccessfulCreate, SuccessfulDelete]
  steps:
  - {create: job/work, spec: {completionMode: Indexed, completions: 3, parallelism: 3, successPolicy: {rules: [{succeededIndexes: "0"}]}}, until: job/work ready=3}
  - {exit: pod/work-0-*, until: *complete, look: the leader is enough}

failure-policy:
  steps:
  - create: job/work
    spec:
      backoffLimit: 0
      podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onExitCodes: {operator: In, values: [3]}},
        {action: FailJob, onExitCodes: {containerName: app, operator: NotIn, values: [1]}}]}
    until: job/work ready=1
  - {evict: pod/*, until: pod/* !deleting Ready=True, takes: [9s, 25s], look: an eviction is ignored}
  - {exit: pod/*, code: 3, until: pod/* 2; job/work ready=1, takes: [19s, 39s], look: so is this code}
  - {exit: pod/*, code: 42, until: *failed, look: this one is fatal}

deleted-job-pod:
  steps:
  - {create: job/eager, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}}
  - {create: job/patient, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}, spec: {podReplacementPolicy: Failed}, until: job/* 2 ready=1}
  - {delete: pod/*, until: pod/eager-* 2 Ready=True, look: only one is replaced while its Pod terminates}

job-over-quota:
  steps:
  - {create: resourcequota/few, spec: {hard: {pods: "1"}}, until: resourcequota/few pods=0}
  - {create: job/work, spec: {completions: 2, parallelism: 2}, until: job/work ready=1; event/* reason=FailedCreate, look: one at a time}
  - {exit: pod/*, until: job/work succeeded=1 ready=1, look: a finished Pod frees its place}

time-to-live:
  steps:
  - {create: job/work, spec: {ttlSecondsAfterFinished: 10}, until: job/work ready=1}
  - {exit: pod/*, until: job/work 0, takes: [9s, 30s], look: gone with its Pod}
  - {create: job/kept, image: "fails:v1", spec: {backoffLimit: 0}, until: job/kept Failed=True, look: without one it stays}
  - {patch: job/kept, spec: {ttlSecondsAfterFinished: 0}, until: job/kept 0, look: one can be given afterwards}

job-deleted-by-the-api:
  steps:
  - {create: job/work, until: job/work ready=1}
  - {delete: job/work, until: job/work 0, look: its Pod is orphaned unless the request says otherwise}
