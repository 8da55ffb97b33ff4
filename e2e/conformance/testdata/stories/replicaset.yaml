.web: &web {app: web}

adoption-and-release:
  steps:
  - {create: pod/bare, labels: *web, image: "server:v2", until: pod/bare Ready=True}
  - {create: replicaset/web, spec: {replicas: 2}, until: replicaset/web readyReplicas=2, look: a Pod of another image is adopted}
  - {patch: pod/bare, labels: {app: other}, until: pod/* 3 Ready=True, look: released and replaced}
  - {create: pod/late, labels: *web, image: "server:broken", until: pod/late 0, look: one too many is adopted and deleted}

adoption-has-limits:
  steps:
  - {create: configmap/boss}
  - {create: pod/taken, labels: *web, owners: [configmap/boss controller]}
  - {create: pod/shared, labels: *web, owners: [configmap/boss]}
  - {create: pod/done, labels: *web, image: "succeeds:v1", pod: {restartPolicy: Never}, until: pod/done phase=Succeeded}
  - create: replicaset/web
    spec: {replicas: 2, template: {metadata: {labels: {tier: front}}}}
    until: replicaset/web readyReplicas=2
    look: only a live Pod with no controller is adopted

scale-down-order:
  steps:
  - {create: pod/unscheduled, labels: *web, pod: {schedulingGates: [{name: wait}]}}
  - {create: pod/pending, labels: *web, image: "server:broken"}
  - {create: pod/unready, labels: *web, image: "unready:v1", metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "100"}}}
  - {create: pod/cheap, labels: *web, metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "-1"}}}
  - {create: pod/plain, labels: *web}
  - {create: pod/dear, labels: *web, metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "5"}}, until: pod/* 4 phase=Running; pod/* 3 Ready=True}
  - {create: replicaset/web, spec: {replicas: 6}, until: replicaset/web readyReplicas=3}
  - {patch: replicaset/web, spec: {replicas: 5}, until: pod/* 5}
  - {patch: replicaset/web, spec: {replicas: 4}, until: pod/* 4}
  - {patch: replicaset/web, spec: {replicas: 3}, until: pod/* 3}
  - {patch: replicaset/web, spec: {replicas: 2}, until: pod/* 2}
  - {patch: replicaset/web, spec: {replicas: 1}, until: pod/* 1, look: the events have the order}

set-ignores-its-new-template:
  steps:
  - {create: replicaset/web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}, spec: {replicas: 2}, until: replicaset/web readyReplicas=2}
  - {patch: replicaset/web, image: "server:v2", look: no Pod changes}
  - {delete: pod/*, only: 1, until: pod/* 3 Ready=True, look: a terminating Pod is replaced at once}

set-is-refused:
  steps:
  - {create: replicaset/web, pod: {serviceAccountName: absent}, spec: {replicas: 2}, until: replicaset/web ReplicaFailure=True, look: no such account}
  - {create: serviceaccount/absent, until: replicaset/web readyReplicas=2, look: a retry works}

two-sets-with-one-selector:
  steps:
  - {create: replicaset/web, spec: {replicas: 2}, until: replicaset/web readyReplicas=2}
  - {create: replicaset/twin, spec: {selector: {matchLabels: *web}, template: {metadata: {labels: *web}}}, until: pod/* 3 Ready=True, look: each keeps its own}
  - {patch: replicaset/twin, spec: {replicas: 0}, until: pod/* 2, look: and deletes only its own}
