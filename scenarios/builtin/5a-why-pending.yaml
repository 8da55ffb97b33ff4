version: 1
name: why-pending
title:
  en: Why is it Pending?
  zh: 为什么一直 Pending？
try:
  en: >-
    Each node has a different obstacle. Press **Step** until the scheduler gives up, then click the Pod: see every
    obstacle, and try one of the fixes.
  zh: 每个节点都有不同的障碍。按 **单步** 直到调度器放弃，然后点击这个 Pod：查看所有障碍，再试试其中一种改法。
seed: 1
nodes:
- {name: node-1, zone: zone-a, labels: {disk: ssd}}
- {name: node-2, zone: zone-b, cpu: "1", labels: {disk: ssd}}
- {name: node-3, zone: zone-c, labels: {disk: hdd}}
files:
  cache.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: cache
    spec:
      nodeName: node-1
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests: {cpu: "3", memory: 512Mi}
  report.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: report
    spec:
      nodeSelector: {disk: ssd}
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests: {cpu: 1500m, memory: 512Mi}
commands:
- at: 0s
  target: node/node-2
  patch: {spec: {taints: [{key: team, value: ml, effect: NoSchedule}]}}
- {at: 0s, file: cache.yaml}
- {at: 21s, file: report.yaml}
start: 20s
