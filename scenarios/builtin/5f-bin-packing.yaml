version: 1
name: bin-packing
title:
  en: Spread out or pack tight
  zh: 分散还是装满
try:
  en: >-
    This scheduler scores with MostAllocated and does not spread, so it fills one node before the next. Press
    **Play**. Then click **Scheduler**, change its settings, and scale up.
  zh: 这个调度器用 MostAllocated 打分，也不做分散，所以会先装满一个节点再用下一个。按 **播放**。然后点击 **调度器**，修改设置，再扩容。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 5
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - name: app
            image: nginx:1.27
            resources:
              requests: {cpu: "1", memory: 2Gi}
commands:
- at: 0s
  scheduler: {strategy: MostAllocated, disabled: [PodTopologySpread]}
- {at: 1s, file: web.yaml}
start: 0s
