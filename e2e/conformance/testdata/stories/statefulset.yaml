.three: &three {create: statefulset/db, spec: {replicas: 3}, until: statefulset/db availableReplicas=3, look: at first}
.claims: &claims [{metadata: {name: data}, spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
.small: &small {create: persistentvolume/$ns-small}
.large: &large {create: persistentvolume/$ns-large, spec: {capacity: {storage: 2Gi}}, until: persistentvolume/* 2 phase=Available}

ordered-ready:
  steps:
  - {create: statefulset/db, image: "unready:v1", spec: {replicas: 3}, until: pod/db-0 phase=Running, look: the second waits for the first}
  - {ready: pod/db-0, until: pod/db-1}
  - {ready: pod/db-1, until: pod/db-2}
  - {ready: pod/db-2, until: statefulset/db readyReplicas=3, look: all are up}
  - {unready: pod/db-0, until: statefulset/db readyReplicas=2}
  - {patch: statefulset/db, spec: {replicas: 1}, look: an unready first Pod blocks scaling down}
  - {ready: pod/db-0, until: pod/* 1, look: down from the highest}

parallel-pods:
  unordered: [SuccessfulCreate, SuccessfulDelete]
  steps:
  - {create: statefulset/db, image: "unready:v1", spec: {replicas: 3, podManagementPolicy: Parallel}, until: pod/* 3 phase=Running, look: all at once}
  - {patch: statefulset/db, image: "unready:v2", until: pod/db-2 image=story/unready:v2 phase=Running, look: updates still go one at a time}
  - {patch: statefulset/db, spec: {replicas: 0}, until: pod/* 0, look: all gone}

partition:
  steps:
  - *three
  - {patch: statefulset/db, image: "server:v2", spec: {updateStrategy: {rollingUpdate: {partition: 2}}}, until: pod/db-2 image=story/server:v2 Ready=True, look: a canary}
  - {delete: pod/db-0, until: pod/db-0 !deleting Ready=True, look: a Pod below comes back old}
  - {patch: statefulset/db, spec: {updateStrategy: {rollingUpdate: {partition: 0}}}, until: pod/* 3 image=story/server:v2 Ready=True, look: all are new}

set-on-delete:
  steps:
  - {create: statefulset/db, spec: {replicas: 2, updateStrategy: {type: OnDelete}}, until: statefulset/db availableReplicas=2}
  - {patch: statefulset/db, image: "server:v2", until: controllerrevision/* 2, look: nothing rolls}
  - {delete: pod/db-0, until: pod/db-0 image=story/server:v2 Ready=True, look: one is new}
  - {delete: pod/db-1, until: pod/db-1 image=story/server:v2 Ready=True, look: both are new}

broken-ordinal-blocks-undo:
  steps:
  - *three
  - {patch: statefulset/db, image: "server:broken", until: pod/db-2 image=story/server:broken, look: stuck}
  - {patch: statefulset/db, image: "server:v1", look: the undo does not help}
  - {delete: pod/db-2, until: pod/db-2 image=story/server:v1 Ready=True, look: until the Pod is deleted}

start-ordinal:
  steps:
  - {create: statefulset/db, spec: {replicas: 2, ordinals: {start: 5}}, until: statefulset/db availableReplicas=2, look: five and six}
  - {patch: statefulset/db, spec: {ordinals: {start: 6}}, until: pod/db-5 0, look: six and seven}
  - {patch: statefulset/db, image: "server:v2", spec: {updateStrategy: {rollingUpdate: {partition: 1}}}, quiet: 8s, look: what the partition counts from}
  - {delete: pod/db-6, until: pod/db-6 !deleting Ready=True, quiet: 8s, look: the Pod below it comes back}

claims-outlive-the-set:
  steps:
  - *small
  - *large
  - {create: statefulset/db, spec: {replicas: 2, volumeClaimTemplates: *claims}, until: statefulset/db availableReplicas=2, look: a claim each}
  - {patch: statefulset/db, spec: {replicas: 1}, until: pod/* 1, look: scaled down}
  - {delete: statefulset/db, until: pod/* 0, look: deleted}

claim-retention:
  steps:
  - *small
  - *large
  - create: statefulset/db
    spec: {replicas: 2, volumeClaimTemplates: *claims, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete}}
    until: statefulset/db availableReplicas=2
    look: the set owns the claims
  - {patch: statefulset/db, spec: {replicas: 1}, until: persistentvolumeclaim/* 1, look: scaled down}
  - {patch: statefulset/db, spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}}, look: the claim is let go}
  - {patch: statefulset/db, spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}, until: persistentvolumeclaim/* kind=StatefulSet}
  - {delete: statefulset/db, until: persistentvolumeclaim/* 0, look: deleted}

one-pod-for-an-identity:
  steps:
  - {create: statefulset/db, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}, until: statefulset/db availableReplicas=1}
  - {delete: pod/db-0, look: no replacement while it terminates}
  - {delete: pod/db-0, grace: 0, until: pod/db-0 !deleting Ready=True, look: deleted by force}
  - {patch: pod/db-0, labels: {app: other}, look: a released Pod keeps the name taken}
  - {patch: pod/db-0, labels: {app: db, statefulset.kubernetes.io/pod-name: null}, until: statefulset/db availableReplicas=1, look: adopted again}

failed-ordinal:
  steps:
  - {create: statefulset/db, until: statefulset/db availableReplicas=1}
  - {patch: pod/db-0, status: {phase: Failed}, until: pod/db-0 phase=Running Ready=True, look: replaced}

set-revision-history:
  steps:
  - {create: statefulset/db, spec: {revisionHistoryLimit: 1}, until: statefulset/db availableReplicas=1, look: v1}
  - {patch: statefulset/db, image: "server:v2", until: pod/db-0 image=story/server:v2 Ready=True, look: v2}
  - {patch: statefulset/db, image: "server:v3", until: pod/db-0 image=story/server:v3 Ready=True, look: v1 is dropped}
  - {patch: statefulset/db, image: "server:v2", until: pod/db-0 image=story/server:v2 Ready=True, look: v2 is renumbered}

set-min-ready:
  steps:
  - {create: statefulset/db, spec: {replicas: 2, minReadySeconds: 600}, until: statefulset/db readyReplicas=1, look: the second waits}
  - {patch: statefulset/db, spec: {minReadySeconds: 1}, until: statefulset/db availableReplicas=2, look: both are available}

set-over-quota:
  steps:
  - {create: resourcequota/few, spec: {hard: {persistentvolumeclaims: "0", pods: "1"}}, until: resourcequota/few pods=0}
  - {create: statefulset/db, spec: {volumeClaimTemplates: *claims}, until: event/* reason=FailedCreate, look: no claim}
  - {create: statefulset/cache, spec: {replicas: 2}, until: event/cache.* reason=FailedCreate, look: no second Pod}
