# What the API does alike for every kind: patches, server-side apply, subresources, deletion and selection.
.anchors:
- &spec {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "nginx:1.27"}]}}}
- &web {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: *spec}
- &deployment {create: *web}
- &cm {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: "1"}}
- &config {create: *cm}
- &p {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {schedulerName: none, containers: [{name: web, image: nginx}]}}
- &pod {create: *p}
- &bind {path: /binding, post: {apiVersion: v1, kind: Binding, metadata: {name: p}, target: {name: node-1}}}

create-twice: [*config, *config]
create-dry-run: [{create: *cm, path: "?dryRun=All"}, {get: true}]
create-bad-dry-run: {create: *cm, path: "?dryRun=yes"}
create-generated-name: {create: {<<: *cm, metadata: {generateName: generated-}}}
create-with-version: {create: {<<: *cm, metadata: {name: c, resourceVersion: "5"}}}
create-in-other-namespace: {create: {<<: *cm, metadata: {name: c, namespace: other}}}
create-drops-status: {create: {<<: *web, status: {replicas: 7}}}
create-drops-server-fields: {create: {<<: *cm, metadata: {name: c, generation: 4, deletionTimestamp: "2020-01-01T00:00:00Z", deletionGracePeriodSeconds: 3}}}
create-unknown-field-warns: {create: {<<: *cm, dta: {}}, path: "?fieldValidation=Warn"}
create-unknown-field-warns-unasked: {create: {<<: *cm, dta: {}}, path: "?fieldManager=x"}
create-unknown-field-ignored: {create: {<<: *cm, dta: {}}, path: "?fieldValidation=Ignore"}
create-records-manager: {create: *web, managers: true}
create-of-other-version: [*deployment, {all: true, post: {<<: *web, apiVersion: apps/v1beta1}}]

replace: [*deployment, {replace: {<<: *web, spec: {<<: *spec, replicas: 4}}, managers: true}]
replace-unchanged: [*deployment, {replace: *web, managers: true}]
replace-stale: [*config, {replace: {<<: *cm, metadata: {name: c, resourceVersion: "1"}}}]
replace-other-name: [*config, {replace: {<<: *cm, metadata: {name: d}}}]
replace-missing: [*config, {delete: {}}, {replace: *cm}]

strategic-merges-lists: [*deployment, {patch: {spec: {template: {spec: {containers: [{name: side, image: busybox}]}}}}}]
strategic-deletes-item: [*deployment, {patch: {spec: {template: {spec: {containers: [{name: web, $patch: delete}]}}}}}]
strategic-no-merge-key: [*deployment, {patch: {spec: {template: {spec: {containers: [{image: x}]}}}}}]
strategic-wrong-type: [*deployment, {patch: {spec: {replicas: "3"}}}]
strategic-number-for-text: [*config, {patch: {data: {a: 1}}}]
strategic-unknown-field: [*deployment, {patch: {spec: {replica: 3}}}]
strategic-unknown-field-warns: [*deployment, {patch: {spec: {replica: 3}}, path: "?fieldValidation=Warn"}]
strategic-bad-quantity: [*deployment, {patch: {spec: {template: {spec: {containers: [{name: web, resources: {limits: {memory: 1gb}}}]}}}}}]
strategic-ignores-status: [*deployment, {patch: {status: {replicas: 3}}}]
strategic-renames: [*config, {patch: {metadata: {name: d}}}]
strategic-other-uid: [*config, {patch: {metadata: {uid: "1"}}}]
strategic-stale: [*config, {patch: {metadata: {resourceVersion: "1"}, data: {b: "2"}}}]
strategic-annotation-counts: [*deployment, {patch: {metadata: {annotations: {a: b}}}}, {patch: {metadata: {labels: {a: b}}}}]
strategic-marks-for-deletion: [*config, {patch: {metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}}}]
merge-replaces-lists: [*deployment, {merge: {spec: {template: {spec: {containers: [{name: side, image: busybox}]}}}}}]
merge-removes: [*config, {merge: {data: {a: null}}}]
merge-wrong-type: [*deployment, {merge: {spec: {replicas: "3"}}, upTo: '"{'}]
merge-unknown-field: [*config, {merge: {dta: {}}, upTo: '"{'}]
json-operations: [*deployment, {json: [{op: replace, path: /spec/replicas, value: 5}, {op: copy, from: /spec/template/metadata/labels, path: /metadata/labels}]}]
json-missing-path: [*deployment, {json: [{op: remove, path: /spec/nothing}]}]
json-failed-test: [*deployment, {json: [{op: test, path: /spec/replicas, value: 5}]}]
json-not-a-list: [*deployment, {json: {spec: {}}, upTo: "patch: "}]

apply-creates: {apply: *web, managers: true}
apply-again: [{apply: *web}, {apply: *web, managers: true}]
apply-drops-own-field: [{apply: {<<: *cm, data: {a: "1", b: "2"}}}, {apply: *cm, managers: true}]
apply-conflicts: [{apply: {<<: *web, spec: {<<: *spec, replicas: 2}}}, {patch: {spec: {replicas: 3}}}, {apply: {<<: *web, spec: {<<: *spec, replicas: 2}}}]
apply-forced: [*config, {apply: {<<: *cm, data: {a: "2"}}, path: "?fieldManager=other&force=true", managers: true}]
apply-needs-manager: {apply: *cm, path: "?force=true"}
apply-unknown-field: {apply: {<<: *cm, dta: {}}}
apply-wrong-type: {apply: {<<: *cm, data: {a: 1}}}
apply-after-scale: [{apply: {<<: *web, spec: {<<: *spec, replicas: 2}}}, {path: /scale, merge: {spec: {replicas: 3}}}, {apply: {<<: *web, spec: {<<: *spec, replicas: 2}}}]

scale: [*deployment, {path: /scale, get: true}, {path: /scale, merge: {spec: {replicas: 3}}}, {get: true}]
scale-replaced: [*deployment, {path: /scale, replace: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {}}}, {get: true}]
scale-negative: [*deployment, {path: /scale, merge: {spec: {replicas: -1}}}]
scale-of-a-pod: [*pod, {path: /scale, get: true}]
status: [*deployment, {status: {replicas: 2}, managers: true}, {path: /status, merge: {spec: {replicas: 9}}}]
status-of-a-configmap: [*config, {status: {a: b}}]

bind: [*pod, *bind, {get: true}, *bind]
bind-no-target: [*pod, {path: /binding, post: {apiVersion: v1, kind: Binding, metadata: {name: p}}}]
evict-other-name: [*pod, {path: /eviction, post: {apiVersion: policy/v1, kind: Eviction, metadata: {name: q}}}]
evict-dry-run: [*pod, {path: /eviction, post: {apiVersion: policy/v1, kind: Eviction, metadata: {name: p}, deleteOptions: {dryRun: [All]}}}, {get: true}]
log-unscheduled: [*pod, {path: /log, get: true}, {path: "/log?container=db", get: true}]
log-which-container: [{create: {<<: *p, spec: {schedulerName: none, initContainers: [{name: i, image: a}], containers: [{name: a, image: a}, {name: b, image: b}]}}}, {path: /log, get: true}]

delete: [*deployment, {delete: {}}, {delete: {}}]
delete-dry-run: [*config, {delete: {dryRun: [All]}}, {get: true}]
delete-foreground: [*deployment, {delete: {propagationPolicy: Foreground}}]
delete-orphan: [*deployment, {delete: {propagationPolicy: Orphan}}]
delete-bad-policy: [*deployment, {delete: {propagationPolicy: Sideways}}]
delete-other-uid: [*config, {delete: {preconditions: {uid: "1"}}}]
delete-with-grace: [*pod, *bind, {delete: {gracePeriodSeconds: 20}}, {delete: {gracePeriodSeconds: 25}}, {delete: {gracePeriodSeconds: 5}}, {delete: {gracePeriodSeconds: 0}}, {get: true}]
delete-held:
- create: {<<: *cm, metadata: {name: c, finalizers: [example.com/hold]}}
- delete: {}
- patch: {metadata: {finalizers: [example.com/more]}}
- merge: {metadata: {finalizers: null}}
- get: true
delete-collection:
- create: {<<: *web, metadata: {name: a, labels: {tier: front}}}
- create: {<<: *web, metadata: {name: b}}
- {all: true, path: "?labelSelector=tier", delete: {}}
- {all: true, get: true}

select:
- create: {<<: *web, metadata: {name: a, labels: {tier: front}}}
- create: {<<: *web, metadata: {name: b, labels: {tier: back}}}
- {all: true, get: true, path: "?labelSelector=tier+notin+(front)"}
- {all: true, get: true, path: "?fieldSelector=metadata.name!=b"}
- {all: true, get: true, path: "?fieldSelector=spec.replicas=1"}
- {all: true, get: true, path: "?labelSelector=a+b"}
- {all: true, get: true, path: "?limit=1"}
