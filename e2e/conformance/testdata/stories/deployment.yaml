.three: &three {create: deployment/web, spec: {replicas: 3}, until: &done deployment/web Progressing=NewReplicaSetAvailable, look: at first}
.ten: &ten {create: deployment/web, spec: {replicas: 10}, until: deployment/web availableReplicas=10}

# With three replicas a fourth Pod starts first, and an old one goes only once it is ready.
rolling-update:
  steps:
  - *three
  - {patch: deployment/web, image: "unready:v2", until: pod/* 4 phase=Running, look: the new Pod is not ready}
  - {ready: pod/*, until: pod/* 1 image=story/unready:v2 Ready=True; pod/* 2 image=story/unready:v2; pod/* 4, look: one is replaced}
  - {patch: deployment/web, image: "server:v3", until: pod/* 3; pod/* 3 image=story/server:v3 Ready=True, look: a third template has taken over}

rolling-rounding:
  steps:
  - *ten
  - {patch: deployment/web, image: "server:broken", until: pod/* 13, look: surge rounds up and unavailability down}

rolling-both-round-to-zero:
  steps:
  - {create: deployment/web, spec: {replicas: 3, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}}, until: *done}
  - {patch: deployment/web, image: "server:broken", until: pod/* 1 image=story/server:broken; pod/* 3, look: one may be unavailable all the same}

proportional-scaling:
  steps:
  - {create: deployment/web, spec: {replicas: 10, strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}}}, until: deployment/web availableReplicas=10}
  - {patch: deployment/web, image: "server:broken", until: pod/* 13; pod/* 5 image=story/server:broken, look: stuck}
  - {patch: deployment/web, spec: {replicas: 15}, until: pod/* 18; pod/* 11 Ready=True, look: scaled up}
  - {patch: deployment/web, spec: {replicas: 4}, until: pod/* 2 image=story/server:v1, look: scaled down}
  - {patch: deployment/web, spec: {replicas: 0}, until: pod/* 0, look: scaled to nothing}

# A deadline that passes changes a condition, and undoes nothing.
progress-deadline:
  steps:
  - {create: deployment/web, spec: {replicas: 2, progressDeadlineSeconds: 20}, until: *done}
  - {patch: deployment/web, image: "server:broken", until: deployment/web Progressing=ProgressDeadlineExceeded, takes: [19s, 40s], look: timed out}
  - {patch: deployment/web, spec: {paused: true}, look: paused after the deadline}
  - {patch: deployment/web, spec: {paused: false}, image: "server:v1", until: *done, look: undone by hand}

recreate:
  steps:
  - {create: deployment/web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}, spec: {replicas: 2, strategy: {type: Recreate}}, until: *done}
  - {patch: deployment/web, image: "server:v2", until: pod/* 2 deleting, look: the old Pods linger}
  - {patch: deployment/web, spec: {replicas: 3}, look: scaled meanwhile}
  - {patch: deployment/web, spec: {replicas: 1}, look: scaled down meanwhile}

recreate-to-the-end:
  steps:
  - {create: deployment/web, spec: {replicas: 2, strategy: {type: Recreate}}, until: *done}
  - {patch: deployment/web, image: "server:v2", until: pod/* 2 image=story/server:v2 Ready=True, look: replaced}
  - {patch: deployment/web, image: "server:v1", until: pod/* 2 image=story/server:v1 Ready=True, look: and back}

pause-and-resume:
  steps:
  - *three
  - {patch: deployment/web, spec: {paused: true}, image: "server:v2", until: deployment/web Progressing=DeploymentPaused, look: nothing rolls}
  - {patch: deployment/web, spec: {replicas: 1}, until: pod/* 1, look: it still scales}
  - {patch: deployment/web, spec: {paused: false}, until: pod/* 1; pod/* image=story/server:v2 Ready=True, look: resumed}

paused-from-the-start:
  steps:
  - {create: deployment/web, spec: {paused: true, replicas: 2}, until: deployment/web Progressing=DeploymentPaused, look: no ReplicaSet}
  - {patch: deployment/web, spec: {paused: false}, until: *done, look: resumed}

paused-in-mid-rollout:
  steps:
  - {create: deployment/web, spec: {replicas: 4}, until: *done}
  - {patch: deployment/web, image: "unready:v2", until: pod/* 5; pod/* 2 image=story/unready:v2 phase=Running, look: under way}
  - {patch: deployment/web, spec: {paused: true}, until: deployment/web Progressing=DeploymentPaused}
  - {ready: pod/*, until: deployment/web availableReplicas=5, look: ready Pods move nothing}
  - {patch: deployment/web, spec: {replicas: 8}, until: pod/* 10 phase=Running, look: scaled in proportion}

min-ready-seconds:
  steps:
  - {create: deployment/web, spec: {replicas: 2, minReadySeconds: 500}, until: deployment/web readyReplicas=2, look: ready and not available}
  - {patch: deployment/web, spec: {minReadySeconds: 1}, until: *done, look: a shorter wait is no new revision}
  - {patch: deployment/web, spec: {minReadySeconds: 500}, until: deployment/web Available=False, look: a longer one takes availability back}

history-and-undo:
  steps:
  - {create: deployment/web, metadata: {annotations: {kubernetes.io/change-cause: first}}, spec: {revisionHistoryLimit: 2}, until: *done, look: v1}
  - {patch: deployment/web, metadata: {annotations: {kubernetes.io/change-cause: second}}, image: "server:v2", until: pod/* 1; pod/* image=story/server:v2, look: v2}
  - {patch: deployment/web, image: "server:v1", until: pod/* 1; pod/* image=story/server:v1, look: v1 is revision 3}
  - {patch: deployment/web, image: "server:v3", until: pod/* 1; pod/* image=story/server:v3, look: v3}
  - {patch: deployment/web, image: "server:v4", until: pod/* 1; pod/* image=story/server:v4, look: the lowest revision goes}
  - {patch: deployment/web, spec: {revisionHistoryLimit: 0}, until: replicaset/* 1, look: no history}

restart-and-scale:
  steps:
  - {create: deployment/web, until: *done}
  - {patch: deployment/web, spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}},
     until: pod/* 1; pod/* kubectl.kubernetes.io/restartedAt=now Ready=True, look: a restart is a rollout}
  - {patch: deployment/web, spec: {replicas: 2}, image: "server:broken", until: pod/* 3; pod/* 2 Ready=True, look: the old set is scaled first}

deployment-of-nothing:
  steps:
  - {create: deployment/web, spec: {replicas: 0}, until: *done, look: available with no Pods}
  - {patch: deployment/web, image: "server:v2", until: replicaset/* 2, look: a rollout of nothing}
  - {patch: deployment/web, spec: {replicas: 2}, until: deployment/web availableReplicas=2, look: scaled up}

deployment-loses-availability:
  steps:
  - {create: deployment/web, spec: {replicas: 4, progressDeadlineSeconds: 15}, until: *done}
  - {unready: pod/*, only: 1, until: deployment/web readyReplicas=3, look: three of four are enough}
  - {unready: pod/*, until: deployment/web unavailableReplicas=4, quiet: 20s, look: no deadline runs after a rollout}
  - {patch: deployment/web, image: "server:broken", until: pod/* 2 image=story/server:broken; pod/* 5, look: unready old Pods go first}

deployment-overrules-its-set:
  steps:
  - *three
  - {patch: replicaset/*, spec: {replicas: 1}, look: scaled back}
  - {delete: replicaset/*, cascade: Background, look: made again}

deployment-adopts-a-set:
  steps:
  - {create: replicaset/web, spec: {replicas: 2}, until: replicaset/web readyReplicas=2}
  - {create: deployment/web, spec: {replicas: 3}, until: deployment/web availableReplicas=3, look: a set with the same template is taken as it is}

deployment-over-quota:
  steps:
  - {create: resourcequota/few, spec: {hard: {pods: "2"}}, until: resourcequota/few pods=0}
  - {create: deployment/web, spec: {replicas: 2}, until: *done}
  - {patch: deployment/web, image: "server:v2", until: deployment/web ReplicaFailure=True, quiet: 12s, look: no room to surge}
  - {patch: deployment/web, spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 2}}}, until: pod/* 2 image=story/server:v2 Ready=True; pod/* 2, look: replaced in place}
