version: 1
name: daemonset
title:
  en: One on every node
  zh: 每个节点一个
try:
  en: >-
    Why has `node-3` no Pod? Click it and take its taint off, or **add a node**,
    and press **Step**. Then give the DaemonSet a new image.
  zh: 为什么 `node-3` 上没有 Pod？点击它并去掉污点，或者 **添加节点**，再按 **单步**。然后给 DaemonSet 换一个镜像。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  daemonset.yaml: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: agent
    spec:
      selector:
        matchLabels:
          app: agent
      template:
        metadata:
          labels:
            app: agent
        spec:
          containers:
          - name: nginx
            image: nginx:1.27
            resources:
              requests:
                cpu: 100m
                memory: 128Mi
commands:
- at: 0s
  target: node/node-3
  patch: {spec: {taints: [{key: dedicated, value: db, effect: NoSchedule}]}}
- at: 0s
  file: daemonset.yaml
start: 20s
