version: 1
name: gang
title:
  en: All together or none
  zh: 要么一起，要么都不
try:
  en: >-
    Three workers must start together, and there is room for two. Press **Step** to see them wait at Permit. Then
    add a **Node**, or let them time out. The gang plugin is not in the default profile.
  zh: 三个 worker 必须一起启动，位置却只够两个。按 **单步**，看它们在 Permit 等待。然后添加一个 **节点**，或者让它们超时。Gang 插件不在默认配置里。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  train.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: train
    spec:
      replicas: 3
      selector:
        matchLabels: {app: train}
      template:
        metadata:
          labels: {app: train, gang: train, gang-size: "3"}
        spec:
          containers:
          - name: app
            image: nginx:1.27
            resources:
              requests: {cpu: "3", memory: 512Mi}
commands:
- at: 0s
  scheduler: {gang: true}
- {at: 1s, file: train.yaml}
start: 0s
