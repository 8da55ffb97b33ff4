.small: &small {resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {memory: 32Mi}}}

compute-quota:
  steps:
  - {create: pod/early, container: *small, pod: {restartPolicy: Never}, until: pod/early Ready=True}
  - {create: resourcequota/compute, spec: {hard: {requests.cpu: 25m, limits.memory: 1Gi, pods: "5", count/pods: "5"}}, until: resourcequota/compute pods=1, look: what exists is counted}
  - {create: pod/vague, refusable: true}
  - {create: pod/second pod/third, container: *small, refusable: true, until: pod/second Ready=True, look: two fit}
  - {exit: pod/early, until: resourcequota/compute pods=1, look: a finished Pod counts only as an object}
  - {patch: resourcequota/compute, spec: {hard: {requests.cpu: 1m, pods: null}}, look: a lower limit evicts nothing}

object-quota:
  steps:
  - create: resourcequota/objects
    spec: {hard: {configmaps: "2", services.nodeports: "1", services: "5", count/deployments.apps: "1", count/replicasets.apps: "1", requests.storage: 1500Mi}}
    until: resourcequota/objects configmaps=1
  - {create: configmap/a configmap/b deployment/web deployment/more persistentvolumeclaim/a persistentvolumeclaim/b, refusable: true, until: deployment/web availableReplicas=1, look: one of each}
  - {patch: deployment/web, image: "server:v2", until: deployment/web Progressing=False}
  - {delete: configmap/a persistentvolumeclaim/a, until: resourcequota/objects configmaps=1 requests.storage=0}
  - {delete: deployment/web, until: pod/* 0; resourcequota/objects count/replicasets.apps=0, look: freed}

quota-scopes:
  steps:
  - {create: resourcequota/best-effort, spec: {hard: {pods: "1"}, scopes: [BestEffort]}}
  - {create: resourcequota/timed, spec: {hard: {pods: "1"}, scopes: [Terminating]}, until: resourcequota/* 2 pods=0}
  - {create: pod/a pod/b, refusable: true}
  - {create: pod/c, container: *small, until: pod/* 2 Ready=True, look: each counts its own}
  - {patch: pod/c, pod: {activeDeadlineSeconds: 600}, refusable: true}
  - {patch: pod/a, pod: {activeDeadlineSeconds: 600}, refusable: true, look: a deadline moves a Pod into a scope}

quota-with-defaults:
  steps:
  - {create: resourcequota/compute, spec: {hard: {requests.cpu: 25m}}, until: resourcequota/compute requests.cpu=0}
  - {create: replicaset/web, spec: {replicas: 2}, until: replicaset/web ReplicaFailure=True, quiet: 12s, look: a request is needed}
  - {create: limitrange/defaults, spec: {limits: [{type: Container, defaultRequest: {cpu: 10m}}]}, until: replicaset/web readyReplicas=2, look: a LimitRange gives one}
