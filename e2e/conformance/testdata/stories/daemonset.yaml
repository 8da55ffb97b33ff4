.everywhere: &everywhere {create: daemonset/agent, until: daemonset/agent numberAvailable=3, look: at first}
.pool: &pool {nodeSelector: {pool: $ns}}
.nodes: &nodes {create: node/$ns-a node/$ns-b, until: node/* 2 Ready=True !effect=NoSchedule, quiet: 6s, look: two nodes}

daemon-rolling-update:
  steps:
  - *everywhere
  - {patch: daemonset/agent, image: "server:broken", until: pod/* 1 image=story/server:broken; pod/* 3, look: one node at a time}
  - {patch: daemonset/agent, spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 34%}}}, until: pod/* 2 image=story/server:broken; pod/* 3, look: a percentage rounds up}
  - {patch: daemonset/agent, image: "server:v1", until: daemonset/agent numberAvailable=3 updatedNumberScheduled=3, look: undone}

daemon-surge:
  steps:
  - {create: daemonset/agent, spec: {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}, until: daemonset/agent numberAvailable=3}
  - {patch: daemonset/agent, image: "server:broken", until: pod/* 4, look: the new Pod starts beside the old}
  - {patch: daemonset/agent, image: "server:v1", until: pod/* 3, look: undone}
  - {patch: daemonset/agent, image: "server:v2", until: pod/* 3; pod/* 3 image=story/server:v2 Ready=True, look: rolled out}

daemon-on-delete:
  steps:
  - {create: daemonset/agent, spec: {revisionHistoryLimit: 0, updateStrategy: {type: OnDelete}}, until: daemonset/agent numberAvailable=3}
  - {patch: daemonset/agent, image: "server:v2", until: controllerrevision/* 2, look: nothing rolls}
  - {delete: pod/*, only: 1, until: pod/* image=story/server:v2 Ready=True, look: one is new}
  - {delete: pod/*, until: pod/* 3 image=story/server:v2 Ready=True !deleting, look: the old revision is dropped}

daemon-does-not-fit:
  placed: true
  steps:
  - create: daemonset/agent
    pod: {hostNetwork: true, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-c]}]}]}}}}
    container: {resources: {requests: {cpu: "64"}}}
    until: pod/* 2 PodScheduled=False
    look: resources are for the scheduler

daemon-pod-fails:
  steps:
  - {create: daemonset/agent, pod: {nodeSelector: {kubernetes.io/hostname: node-1}}, until: daemonset/agent numberAvailable=1}
  - {patch: pod/*, status: {phase: Failed}, until: pod/* 1; pod/* phase=Running Ready=True, look: replaced}
  - {create: pod/extra, labels: {app: agent}, pod: {nodeName: node-1}, until: pod/extra 0, look: a second Pod on the node is deleted}

daemon-and-taints:
  plane: nodes
  steps:
  - *nodes
  - {create: daemonset/agent, pod: *pool, until: daemonset/agent numberAvailable=2, look: on both}
  - {patch: node/$ns-a, spec: {taints: [{key: team, value: ml, effect: NoSchedule}]}, look: NoSchedule leaves the Pod}
  - {patch: daemonset/agent, labels: {touched: "yes"}, until: daemonset/agent numberMisscheduled=1, look: the next sync counts it as misscheduled}
  - {patch: node/$ns-b, spec: {unschedulable: true}, until: node/$ns-b key=node.kubernetes.io/unschedulable}
  - {delete: pod/*, until: pod/* 1; pod/* !deleting Ready=True, look: it comes back on the cordoned node alone}
  - {patch: node/$ns-a, spec: {taints: null}, until: daemonset/agent numberAvailable=2, look: untainted}

daemon-and-nodes:
  plane: nodes
  steps:
  - {create: daemonset/agent, pod: *pool, until: daemonset/agent observedGeneration=1, look: no node}
  - *nodes
  - {patch: node/$ns-a, labels: {pool: none}, until: pod/* 1, look: a node leaves the pool}
  - {delete: node/$ns-b, until: pod/* 0, takes: [39s, 90s], look: a deleted node's Pod is collected}
