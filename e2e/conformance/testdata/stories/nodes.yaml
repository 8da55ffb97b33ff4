.one: &one {create: node/$ns-a, until: node/* Ready=True !effect=NoSchedule, quiet: 6s, look: a node}
.pool: &pool {pool: $ns}
.brief: &brief [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 15}]

# Each Pod's own toleration decides when it is evicted, and only a Deployment replaces one that is still Terminating.
node-goes-silent:
  plane: nodes
  steps:
  - *one
  - {create: deployment/web statefulset/db, pod: {nodeSelector: *pool, tolerations: *brief}}
  - {create: daemonset/agent pod/patient, pod: {nodeSelector: *pool}}
  - {create: service/web, until: pod/* 4 Ready=True, look: all run}
  - {silence: node/$ns-a, until: node/* Ready=Unknown, takes: [39s, 70s]}
  - {until: pod/* 2 deleting; pod/web-* 2}
  # Whether its last sync saw the taint is a race, so it is given another.
  - {patch: daemonset/agent, labels: {touched: "yes"}}
  - {patch: deployment/web, spec: {replicas: 0}, until: pod/web-* 1, look: two are evicted and stay}
  - {revive: node/$ns-a, until: pod/* 3; pod/* 3 Ready=True !deleting; node/* !effect=NoExecute, look: the node is back}

out-of-service:
  plane: nodes
  steps:
  - *one
  - {create: pod/web, pod: {nodeSelector: *pool}}
  - {create: pod/held, pod: {nodeSelector: *pool}, metadata: {finalizers: [example.test/hold]}, until: pod/* 2 Ready=True}
  - {silence: node/$ns-a, until: node/* effect=NoExecute, look: unreachable}
  - patch: node/$ns-a
    json: [{op: add, path: /spec/taints/-, value: {key: node.kubernetes.io/out-of-service, value: nodeshutdown, effect: NoExecute}}]
    until: pod/web 0; pod/held phase=Failed
    takes: [0s, 35s]
    look: the Pods go with no kubelet

node-is-deleted:
  plane: nodes
  steps:
  - *one
  - {create: pod/web, pod: {nodeSelector: *pool}}
  - {create: pod/held, pod: {nodeSelector: *pool}, metadata: {finalizers: [example.test/hold]}, until: pod/* 2 Ready=True}
  - {silence: node/$ns-a}
  - {delete: node/$ns-a, quiet: 6s, look: its Pods still look well}
  - {until: pod/web 0; pod/held phase=Failed, takes: [39s, 80s], look: collected}

no-execute-taints:
  plane: nodes
  steps:
  - *one
  - {create: pod/none, pod: {nodeSelector: *pool}, metadata: {finalizers: [example.test/hold]}}
  - {create: pod/other-value, pod: {nodeSelector: *pool, tolerations: [{key: team, value: web}]}}
  - {create: pod/for-ever, pod: {nodeSelector: *pool, tolerations: [{operator: Exists}]}}
  - {create: pod/zero, pod: {nodeSelector: *pool, tolerations: [{key: team, operator: Exists, effect: NoExecute, tolerationSeconds: 0}]}}
  - {create: pod/brief, pod: {nodeSelector: *pool, tolerations: [{key: team, operator: Exists, effect: NoExecute, tolerationSeconds: 20}]}}
  - {create: pod/long, pod: {nodeSelector: *pool, tolerations: [{key: team, operator: Exists, effect: NoExecute, tolerationSeconds: 600}]}, until: pod/* 6 Ready=True}
  - {patch: node/$ns-a, spec: {taints: [{key: team, value: ml, effect: NoExecute}]}, until: pod/* 4; pod/none phase=Succeeded, look: some go at once}
  - {until: pod/brief 0, takes: [19s, 40s]}
  - {patch: node/$ns-a, spec: {taints: null}, look: the last eviction is called off}

toleration-is-changed:
  plane: nodes
  steps:
  - {create: node/$ns-a, spec: {taints: [{key: team, effect: NoExecute}]}, until: node/* Ready=True !effect=NoSchedule, quiet: 6s, look: a tainted node}
  - {create: pod/shortened pod/spared, pod: {nodeSelector: *pool, tolerations: [{key: team, operator: Exists, effect: NoExecute, tolerationSeconds: 600}]}, until: pod/* 2 Ready=True}
  - {patch: pod/shortened, json: [{op: replace, path: /spec/tolerations/0/tolerationSeconds, value: 2}]}
  - {patch: pod/spared, json: [{op: remove, path: /spec/tolerations/0/tolerationSeconds}], quiet: 8s, look: a countdown that runs is not cut short}

most-of-a-zone-is-down:
  plane: nodes
  steps:
  - {create: node/$ns-a node/$ns-b node/$ns-c node/$ns-d, until: node/* 4 Ready=True !effect=NoSchedule, quiet: 6s, look: four nodes}
  - {patch: node/$ns-a, spec: {unschedulable: true}, until: node/* effect=NoSchedule, look: a cordon is a taint}
  - {patch: node/$ns-a, spec: {unschedulable: false}, until: node/* 0 effect=NoSchedule}
  - {silence: node/$ns-a, until: node/* effect=NoExecute, look: one is given up}
  - {silence: node/$ns-b, until: node/* 2 effect=NoExecute}
  - {silence: node/$ns-c, until: node/* 3 Ready=Unknown, quiet: 20s, look: the third of four is not}

every-node-is-down:
  plane: alone
  steps:
  - *one
  - {create: pod/web, pod: {nodeSelector: *pool}, until: pod/web Ready=True}
  - {silence: node/$ns-a, until: node/* effect=NoExecute, look: one is down}
  - {silence: node/node-1 node/node-2 node/node-3, until: node/* !effect=NoExecute, look: with all down the taint comes off}
  - {revive: node/node-1, until: node/* effect=NoExecute, look: and returns with the first node}
