.container: &c {name: web, image: "nginx:1.27"}
.template: &t {metadata: {labels: {app: web}}, spec: {containers: [*c]}}
.selected: &s {selector: {matchLabels: {app: web}}, template: *t}
.once: &once {spec: {restartPolicy: Never, containers: [*c]}}
.claim: &claim {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
.deployment: &deployment {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
.replicaset: &replicaset {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}}
.statefulset: &statefulset {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}}
.daemonset: &daemonset {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}}
.rc: &rc {apiVersion: v1, kind: ReplicationController, metadata: {name: web}}
.job: &job {apiVersion: batch/v1, kind: Job, metadata: {name: web}}
.cronjob: &cronjob {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}}

# deployment
deployment:
- create: {<<: *deployment, spec: {<<: *s}}
- table: true
- patch: {metadata: {annotations: {a: b}}}
- patch: {spec: {template: {spec: {containers: [{name: web, image: b}]}}}}
- patch: {spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}}
- {all: true, path: "?fieldSelector=status.replicas=0"}
deployment-status:
- create: {<<: *deployment, spec: {<<: *s}}
- status: {replicas: -1, readyReplicas: 2, availableReplicas: 3, observedGeneration: -1}
deployment-warnings:
- create: {<<: *deployment, spec: {<<: *s, template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}}
- patch: {metadata: {labels: {a: b}}}
- patch: {spec: {minReadySeconds: 1}}
deployment-name-with-dot: {create: {<<: *deployment, metadata: {name: web.v1}, spec: {<<: *s}}}
deployment-empty: {create: {<<: *deployment, spec: {}}}
deployment-negative: {create: {<<: *deployment, spec: {<<: *s, replicas: -1, minReadySeconds: -1, revisionHistoryLimit: -1}}}
deployment-template-wrong: {create: {<<: *deployment, spec: {<<: *s, template: {metadata: {labels: {app: db, a: a b}, annotations: {a b: c}}, spec: {restartPolicy: OnFailure, activeDeadlineSeconds: 5, containers: [{name: A, volumeMounts: [{name: v, mountPath: /v}]}]}}}}}
deployment-empty-selector: {create: {<<: *deployment, spec: {<<: *s, selector: {}}}}
deployment-bad-selector: {create: {<<: *deployment, spec: {<<: *s, selector: {matchExpressions: [{key: app, operator: Equals}]}}}}
deployment-strategy-unknown: {create: {<<: *deployment, spec: {<<: *s, strategy: {type: rollingUpdate}}}}
deployment-strategy-numbers: {create: {<<: *deployment, spec: {<<: *s, strategy: {rollingUpdate: {maxSurge: "1", maxUnavailable: 150%}}}}}
deployment-strategy-negative: {create: {<<: *deployment, spec: {<<: *s, strategy: {rollingUpdate: {maxSurge: -1, maxUnavailable: a}}, progressDeadlineSeconds: -1}}}
deployment-strategy-zero: {create: {<<: *deployment, spec: {<<: *s, strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: a}}}}}
deployment-recreate: {create: {<<: *deployment, spec: {<<: *s, strategy: {type: Recreate}, paused: true}}}
deployment-template-only-defaults: {create: {<<: *deployment, spec: {<<: *s, template: {metadata: {labels: {app: web}}, spec: {hostNetwork: true, serviceAccountName: absent, priorityClassName: absent, containers: [{name: a, image: "a ", ports: [{containerPort: 80}], resources: {limits: {cpu: 1}}}]}}}}}
deployment-template-names: {create: {<<: *deployment, spec: {<<: *s, template: {metadata: {labels: {app: web}}, spec: {serviceAccountName: A, priorityClassName: B, runtimeClassName: C, preemptionPolicy: D, containers: [*c], ephemeralContainers: [{name: a, image: a}]}}}}}
deployment-template-label-keys: {create: {<<: *deployment, spec: {<<: *s, template: {metadata: {labels: {app: web}}, spec: {containers: [*c], topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}]}}}}}
deployment-template-apparmor: {create: {<<: *deployment, spec: {<<: *s, template: {metadata: {labels: {app: web}, annotations: {container.apparmor.security.beta.kubernetes.io/web: runtime/default}}, spec: {containers: [*c]}}}}}

# replicaset
replicaset:
- create: {<<: *replicaset, spec: {<<: *s}}
- table: true
- patch: {metadata: {annotations: {a: b}}}
- patch: {spec: {template: {spec: {containers: [{name: web, image: b}]}}}}
- patch: {spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}}
- {all: true, path: "?fieldSelector=status.replicas=0"}
replicaset-status:
- create: {<<: *replicaset, spec: {<<: *s}}
- status: {replicas: -1, readyReplicas: 2, availableReplicas: 3, observedGeneration: -1}
replicaset-warnings:
- create: {<<: *replicaset, spec: {<<: *s, template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}}
- patch: {metadata: {labels: {a: b}}}
- patch: {spec: {minReadySeconds: 1}}
replicaset-name-with-dot: {create: {<<: *replicaset, metadata: {name: web.v1}, spec: {<<: *s}}}
replicaset-empty: {create: {<<: *replicaset, spec: {}}}
replicaset-negative: {create: {<<: *replicaset, spec: {<<: *s, replicas: -1, minReadySeconds: -1}}}
replicaset-template-wrong: {create: {<<: *replicaset, spec: {<<: *s, template: {metadata: {labels: {app: db, a: a b}, annotations: {a b: c}}, spec: {restartPolicy: OnFailure, activeDeadlineSeconds: 5, containers: [{name: A, volumeMounts: [{name: v, mountPath: /v}]}]}}}}}
replicaset-empty-selector: {create: {<<: *replicaset, spec: {<<: *s, selector: {}}}}
replicaset-bad-selector: {create: {<<: *replicaset, spec: {<<: *s, selector: {matchExpressions: [{key: app, operator: Equals}]}}}}

# statefulset
statefulset:
- create: {<<: *statefulset, spec: {<<: *s}}
- table: true
- patch: {metadata: {annotations: {a: b}}}
- patch: {spec: {template: {spec: {containers: [{name: web, image: b}]}}}}
- patch: {spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}}
- {all: true, path: "?fieldSelector=status.replicas=0"}
statefulset-status:
- create: {<<: *statefulset, spec: {<<: *s}}
- status: {replicas: -1, readyReplicas: 2, availableReplicas: 3, observedGeneration: -1}
statefulset-warnings:
- create: {<<: *statefulset, spec: {<<: *s, template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}}
- patch: {metadata: {labels: {a: b}}}
- patch: {spec: {minReadySeconds: 1}}
statefulset-name-with-dot: {create: {<<: *statefulset, metadata: {name: web.v1}, spec: {<<: *s}}}
statefulset-empty: {create: {<<: *statefulset, spec: {}}}
statefulset-negative: {create: {<<: *statefulset, spec: {<<: *s, replicas: -1, minReadySeconds: -1, revisionHistoryLimit: -1}}}
statefulset-template-wrong: {create: {<<: *statefulset, spec: {<<: *s, template: {metadata: {labels: {app: db, a: a b}, annotations: {a b: c}}, spec: {restartPolicy: OnFailure, activeDeadlineSeconds: 5, containers: [{name: A, volumeMounts: [{name: v, mountPath: /v}]}]}}}}}
statefulset-empty-selector: {create: {<<: *statefulset, spec: {<<: *s, selector: {}}}}
statefulset-bad-selector: {create: {<<: *statefulset, spec: {<<: *s, selector: {matchExpressions: [{key: app, operator: Equals}]}}}}
statefulset-words: {create: {<<: *statefulset, spec: {<<: *s, podManagementPolicy: parallel, updateStrategy: {type: Recreate}, persistentVolumeClaimRetentionPolicy: {whenDeleted: delete, whenScaled: Keep}, serviceName: My_Service, ordinals: {start: -1}}}}
statefulset-on-delete: {create: {<<: *statefulset, spec: {<<: *s, updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}}}
statefulset-partition: {create: {<<: *statefulset, spec: {<<: *s, updateStrategy: {rollingUpdate: {partition: -1}}}}}
statefulset-rolling-bare: {create: {<<: *statefulset, spec: {<<: *s, updateStrategy: {type: RollingUpdate}, revisionHistoryLimit: -1}}}
statefulset-rolling-unavailable: {create: {<<: *statefulset, spec: {<<: *s, updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}}
statefulset-claims: {create: {<<: *statefulset, spec: {<<: *s, volumeClaimTemplates: [*claim], template: {metadata: {labels: {app: web}}, spec: {containers: [{<<: *c, volumeMounts: [{name: data, mountPath: /d}]}]}}}}}
statefulset-claims-wrong: {create: {<<: *statefulset, spec: {<<: *s, volumeClaimTemplates: [{metadata: {name: data}, spec: {}}], serviceName: A}}}
statefulset-claims-unnamed: {create: {<<: *statefulset, spec: {<<: *s, volumeClaimTemplates: [{<<: *claim, metadata: {}}]}}}
statefulset-claims-fractional: {create: {<<: *statefulset, spec: {<<: *s, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 100m}}}}]}}}
statefulset-update:
- create: {<<: *statefulset, spec: {<<: *s, volumeClaimTemplates: [*claim]}}
- merge: {spec: {serviceName: a}}
- merge: {spec: {podManagementPolicy: Parallel}}
- merge: {spec: {replicas: 3, ordinals: {start: 1}, revisionHistoryLimit: 1}}
- merge: {spec: {volumeClaimTemplates: [*claim]}}
- merge: {spec: {replicas: -1}}
- merge: {spec: {template: {spec: {containers: [{name: a}]}}}}

# daemonset
daemonset:
- create: {<<: *daemonset, spec: {<<: *s}}
- table: true
- patch: {metadata: {annotations: {a: b}}}
- patch: {spec: {template: {spec: {containers: [{name: web, image: b}]}}}}
- patch: {spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}}
- {all: true, path: "?fieldSelector=status.replicas=0"}
daemonset-status:
- create: {<<: *daemonset, spec: {<<: *s}}
- status: {numberReady: -1, observedGeneration: -1}
daemonset-warnings:
- create: {<<: *daemonset, spec: {<<: *s, template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}}
- patch: {metadata: {labels: {a: b}}}
- patch: {spec: {minReadySeconds: 1}}
daemonset-name-with-dot: {create: {<<: *daemonset, metadata: {name: web.v1}, spec: {<<: *s}}}
daemonset-empty: {create: {<<: *daemonset, spec: {}}}
daemonset-negative: {create: {<<: *daemonset, spec: {<<: *s, minReadySeconds: -1, revisionHistoryLimit: -1}}}
daemonset-template-wrong: {create: {<<: *daemonset, spec: {<<: *s, template: {metadata: {labels: {app: db, a: a b}, annotations: {a b: c}}, spec: {restartPolicy: OnFailure, activeDeadlineSeconds: 5, containers: [{name: A, volumeMounts: [{name: v, mountPath: /v}]}]}}}}}
daemonset-empty-selector: {create: {<<: *daemonset, spec: {<<: *s, selector: {}}}}
daemonset-bad-selector: {create: {<<: *daemonset, spec: {<<: *s, selector: {matchExpressions: [{key: app, operator: Equals}]}}}}
daemonset-strategy-unknown: {create: {<<: *daemonset, spec: {<<: *s, updateStrategy: {type: Recreate}}}}
daemonset-on-delete: {create: {<<: *daemonset, spec: {<<: *s, updateStrategy: {type: OnDelete}}}}
daemonset-surge: {create: {<<: *daemonset, spec: {<<: *s, updateStrategy: {rollingUpdate: {maxSurge: 1}}}}}
daemonset-surge-alone: {create: {<<: *daemonset, spec: {<<: *s, updateStrategy: {rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}}}}}
daemonset-no-progress: {create: {<<: *daemonset, spec: {<<: *s, updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}}}

# rc
rc:
- create: {<<: *rc, spec: {template: *t}}
- table: true
- patch: {metadata: {annotations: {a: b}}}
- patch: {spec: {template: {spec: {containers: [{name: web, image: b}]}}}}
- patch: {spec: {selector: {app: db}, template: {metadata: {labels: {app: db}}}}}
- {all: true, path: "?fieldSelector=status.replicas=0"}
rc-status:
- create: {<<: *rc, spec: {template: *t}}
- status: {replicas: -1, readyReplicas: 2, availableReplicas: 3, observedGeneration: -1}
rc-warnings:
- create: {<<: *rc, spec: {template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}}
- patch: {metadata: {labels: {a: b}}}
- patch: {spec: {minReadySeconds: 1}}
rc-name-with-dot: {create: {<<: *rc, metadata: {name: web.v1}, spec: {template: *t}}}
rc-empty: {create: {<<: *rc, spec: {}}}
rc-negative: {create: {<<: *rc, spec: {template: *t, replicas: -1, minReadySeconds: -1}}}
rc-template-wrong: {create: {<<: *rc, spec: {template: {metadata: {labels: {app: db, a: a b}, annotations: {a b: c}}, spec: {restartPolicy: OnFailure, activeDeadlineSeconds: 5, containers: [{name: A, volumeMounts: [{name: v, mountPath: /v}]}]}}}}}
rc-empty-selector: {create: {<<: *rc, spec: {template: *t, selector: {}}}}

# job
job:
- create: {<<: *job, spec: {template: *once}}
- table: true
- merge: {spec: {parallelism: 3, suspend: true, backoffLimit: 1}}
- merge: {spec: {completions: 3}}
- merge: {spec: {completionMode: Indexed, managedBy: a.b/c, backoffLimitPerIndex: 1}}
- {patch: {spec: {template: {spec: {containers: [{name: web, image: b}]}}}}, upTo: "Invalid value: {"}
- status: {active: -1}
- {all: true, path: "?fieldSelector=status.successful=0"}
job-suspended:
- create: {<<: *job, spec: {template: *once, suspend: true, parallelism: 2}}
- table: true
- merge: {spec: {template: {spec: {nodeSelector: {a: b}, tolerations: [{key: a}]}}}}
- status: {conditions: [{type: Suspended, status: "True"}]}
- table: true
job-indexed:
- create: {<<: *job, spec: {template: *once, completionMode: Indexed, completions: 3, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededIndexes: "0,1-2", succeededCount: 2}]}}}
- merge: {spec: {completions: 5}}
- merge: {spec: {completions: 5, parallelism: 5}}
job-warnings:
- create: {<<: *job, metadata: {name: web.v1}, spec: {template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Never, terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}}
- merge: {spec: {parallelism: 2}}
job-long-name: {create: {<<: *job, metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}, spec: {template: *once}}}
job-indexed-name-with-dot: {create: {<<: *job, metadata: {name: web.v1}, spec: {template: *once, completionMode: Indexed, completions: 3}}}
job-empty: {create: {<<: *job, spec: {}}}
job-negative: {create: {<<: *job, spec: {template: *once, parallelism: -1, completions: -1, activeDeadlineSeconds: -1, backoffLimit: -1, ttlSecondsAfterFinished: -1}}}
job-words: {create: {<<: *job, spec: {completionMode: indexed, podReplacementPolicy: Never, managedBy: kueue, template: {spec: {restartPolicy: never, containers: [*c]}}}}}
job-not-indexed: {create: {<<: *job, spec: {template: *once, backoffLimitPerIndex: 1, maxFailedIndexes: 1, successPolicy: {rules: [{succeededCount: 1}]}}}}
job-indexed-wrong: {create: {<<: *job, spec: {template: *once, completionMode: Indexed, completions: 2, parallelism: 100001, maxFailedIndexes: 3}}}
job-manual: {create: {<<: *job, spec: {manualSelector: true, selector: {matchLabels: {app: web}}, template: {<<: *once, metadata: {labels: {app: web}}}}}}
job-manual-without-selector: {create: {<<: *job, spec: {template: *once, manualSelector: true}}}
job-own-selector: {create: {<<: *job, spec: {template: *once, selector: {matchLabels: {app: web}}}}}
job-copied-labels: {create: {<<: *job, spec: {template: {<<: *once, metadata: {labels: {controller-uid: a, job-name: old}}}}}}
job-failure-policy: {create: {<<: *job, spec: {template: *once, podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {containerName: web, operator: In, values: [1, 42]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}}
job-failure-policy-restarts: {create: {<<: *job, spec: {podReplacementPolicy: TerminatingOrFailed, podFailurePolicy: {rules: []}, template: {spec: {restartPolicy: OnFailure, containers: [*c]}}}}}
job-failure-policy-actions: {create: {<<: *job, spec: {template: *once, podFailurePolicy: {rules: [{action: ""}, {action: Fail, onPodConditions: [{type: a b, status: "true"}]}, {action: FailIndex, onExitCodes: {operator: In, values: [1]}, onPodConditions: [{type: a}]}]}}}}
job-failure-policy-codes: {create: {<<: *job, spec: {template: *once, podFailurePolicy: {rules: [{action: Count, onExitCodes: {containerName: db, operator: In, values: [2, 0, 2]}}, {action: Count, onExitCodes: {operator: Is, values: []}}]}}}}
job-success-policy-empty: {create: {<<: *job, spec: {template: *once, completionMode: Indexed, completions: 3, successPolicy: {rules: []}}}}
job-success-policy-wrong: {create: {<<: *job, spec: {template: *once, completionMode: Indexed, completions: 3, successPolicy: {rules: [{}, {succeededCount: 4}, {succeededIndexes: "3"}, {succeededIndexes: "1,0"}, {succeededIndexes: a}, {succeededIndexes: 0-1-2}, {succeededIndexes: 1-1}, {succeededIndexes: 0-1, succeededCount: 3}]}}}}

# cronjob
cronjob:
- create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}}}
- table: true
- merge: {spec: {suspend: true, timeZone: Asia/Shanghai, schedule: "@hourly"}}
- table: true
- merge: {spec: {schedule: "TZ=UTC * * * * *"}}
cronjob-long-name: {create: {<<: *cronjob, metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}}}}
cronjob-warnings: {create: {<<: *cronjob, metadata: {name: web.v1}, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Never, terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}}}}}
cronjob-empty: {create: {<<: *cronjob, spec: {}}}
cronjob-six-fields: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "0 */5 * * * *"}}}
cronjob-minute-60: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "60 * * * *"}}}
cronjob-sunday-7: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "0 0 * * 7"}}}
cronjob-names: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "0 9 ? JAN-jun mon,FRI"}}}
cronjob-every: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "@every 90s"}}}
cronjob-reboot: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "@reboot"}}}
cronjob-step-zero: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "*/0 * * * *"}}}
cronjob-zone-in-schedule: {create: {<<: *cronjob, spec: {jobTemplate: {spec: {template: *once}}, schedule: "CRON_TZ=UTC 0 * * * *", timeZone: UTC}}}
cronjob-zone-empty: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}, timeZone: ""}}}
cronjob-zone-local: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}, timeZone: Local}}}
cronjob-zone-offset: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}, timeZone: "UTC+8"}}}
cronjob-zone-lowercase: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}, timeZone: asia/shanghai}}}
cronjob-zone-climbing: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}, timeZone: ../UTC}}}
cronjob-zone-folder: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}, timeZone: Asia}}}
cronjob-numbers: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}, startingDeadlineSeconds: -1, concurrencyPolicy: forbid, successfulJobsHistoryLimit: -1, failedJobsHistoryLimit: -1}}}
cronjob-job-wrong: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {backoffLimit: -1, manualSelector: true, selector: {matchLabels: {a: b}}, template: *t}}}}}
cronjob-failure-policy: {create: {<<: *cronjob, spec: {schedule: "* * * * *", jobTemplate: {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}, template: *once}}}}}

# Templates and revisions
podtemplate:
- create: {apiVersion: v1, kind: PodTemplate, metadata: {name: web}, template: *t}
- table: true
- merge: {template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: -1, containers: [{<<: *c, resources: {limits: {memory: 1m}}}]}}}
- merge: {template: {spec: {containers: []}}}
revision:
- create: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: web, uid: a, controller: true}]}, revision: 1, data: {a: b}}
- table: true
- merge: {revision: 2}
- merge: {data: {a: c}}
revision-wrong: {create: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web}, revision: -1}}
revision-list: {create: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web}, revision: 1, data: [a]}}
