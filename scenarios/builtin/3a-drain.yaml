version: 1
name: drain
title:
  en: Drain a node
  zh: 排空节点
try:
  en: >-
    Click a node and **drain** it. `web` has a disruption budget and `cache` has none:
    press **Step**, and see whose Pods leave together and whose take turns.
  zh: 点击一个节点并 **排空** 它。`web` 有干扰预算，`cache` 没有：按 **单步**，看看谁的 Pod 一起走，谁的 Pod 排队走。
seed: 3
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  apps.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 4
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          containers:
          - name: nginx
            image: nginx:1.27
            readinessProbe:
              httpGet:
                port: 80
              initialDelaySeconds: 5
              periodSeconds: 2
    ---
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      name: web
    spec:
      minAvailable: 3
      selector:
        matchLabels:
          app: web
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: cache
    spec:
      replicas: 4
      selector:
        matchLabels:
          app: cache
      template:
        metadata:
          labels:
            app: cache
        spec:
          containers:
          - name: redis
            image: redis:7.4
commands:
- at: 0s
  file: apps.yaml
start: 40s
