.web: &web {app: web}
.lingering: &lingering {create: deployment/web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}, spec: {replicas: 3}, until: deployment/web availableReplicas=3}

min-available:
  steps:
  - {create: pod/a pod/b pod/c, labels: *web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}, until: pod/* 3 Ready=True}
  - {create: poddisruptionbudget/web, spec: {minAvailable: 2}, until: poddisruptionbudget/web disruptionsAllowed=1, look: one may go}
  - {evict: pod/a, until: poddisruptionbudget/web currentHealthy=2}
  - {evict: pod/b pod/a pod/absent, look: the second is refused}
  - {delete: pod/b, until: poddisruptionbudget/web currentHealthy=1, look: a plain delete is not}

budget-percentages:
  steps:
  - {create: deployment/web, spec: {replicas: 7}, until: deployment/web availableReplicas=7}
  - {create: poddisruptionbudget/least, spec: {selector: {matchLabels: *web}, minAvailable: 50%}}
  - {create: poddisruptionbudget/most, spec: {selector: {matchLabels: *web}, maxUnavailable: 30%}, until: poddisruptionbudget/* 2 currentHealthy=7, look: both round up}
  - {evict: pod/*, only: 1}
  - {delete: poddisruptionbudget/least, look: a Pod with two budgets cannot be evicted}
  - {patch: deployment/web, spec: {replicas: 1}, until: pod/* 1, look: the other follows the replicas}

# Pods that are not ready are protected while the budget is unmet, unless it says AlwaysAllow.
unhealthy-pods:
  steps:
  - {create: pod/sick pod/ill, labels: *web, image: "unready:v1"}
  - {create: pod/pending, labels: *web, image: "server:broken"}
  - {create: pod/well, labels: *web, until: pod/* 3 phase=Running; pod/well Ready=True}
  - {create: poddisruptionbudget/web, spec: {minAvailable: 2}, until: poddisruptionbudget/web currentHealthy=1}
  - {evict: pod/sick pod/pending, until: pod/pending 0, look: only a pending Pod may go}
  - {patch: poddisruptionbudget/web, spec: {minAvailable: 1}, until: poddisruptionbudget/web desiredHealthy=1}
  - {evict: pod/well pod/sick, until: pod/sick 0, look: an unready one may once the budget is met}
  - {patch: poddisruptionbudget/web, spec: {minAvailable: 5, unhealthyPodEvictionPolicy: AlwaysAllow}, until: poddisruptionbudget/web desiredHealthy=5}
  - {evict: pod/ill pod/well, until: pod/ill 0, look: or always}

budget-counts-the-replacement:
  steps:
  - *lingering
  - {create: poddisruptionbudget/web, spec: {maxUnavailable: 1}, until: poddisruptionbudget/web disruptionsAllowed=1}
  - {evict: pod/*, only: 1, until: pod/* 4 Ready=True; poddisruptionbudget/web disruptionsAllowed=1, look: a ready replacement allows the next}
  - {patch: poddisruptionbudget/web, spec: {maxUnavailable: 0}, until: poddisruptionbudget/web desiredHealthy=3}
  - {evict: pod/*, only: 1}
  - {patch: deployment/web, image: "server:v2", until: deployment/web updatedReplicas=3 Progressing=NewReplicaSetAvailable; pod/* 4 deleting, look: a rollout does not ask}

budget-over-bare-pods:
  steps:
  - {create: poddisruptionbudget/web, spec: {maxUnavailable: 1}, until: poddisruptionbudget/web observedGeneration=1, look: no Pods}
  - {create: pod/a pod/b, labels: *web, until: poddisruptionbudget/web currentHealthy=2, look: nothing says how many there should be}
  - {evict: pod/a, look: so none may go}

budget-over-a-job:
  steps:
  - {create: job/web, until: job/web ready=1}
  - {create: poddisruptionbudget/web, spec: {maxUnavailable: 1}, until: poddisruptionbudget/web DisruptionAllowed=SyncFailed}
  - {evict: pod/*, look: a Job has no scale}

budget-selectors:
  steps:
  - {create: pod/a pod/b, until: pod/* 2 Ready=True}
  - {create: poddisruptionbudget/all, spec: {selector: {matchLabels: null}, minAvailable: 1}}
  - {create: poddisruptionbudget/nothing, spec: {selector: null, minAvailable: 1}, until: poddisruptionbudget/* 2 observedGeneration=1, look: empty is all and absent is none}
  - {patch: poddisruptionbudget/all, spec: {minAvailable: null}, until: poddisruptionbudget/all observedGeneration=2}
  - {evict: pod/a, look: a budget with no limit}
