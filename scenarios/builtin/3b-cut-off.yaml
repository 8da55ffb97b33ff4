version: 1
name: cut-off
title:
  en: A node is cut off
  zh: 节点失联
try:
  en: >-
    Click a node and **cut it off**, then press **Step**. Which of its two Pods gets replaced, and which of them still run?
    Then force the other with `kubectl delete pod --force`, and count again.
  zh: 点击一个节点并 **断开连接**，再按 **单步**。它上面的两个 Pod，哪个会被替换？哪个其实还在运行？再用 `kubectl delete pod --force` 强制删除剩下的那个，重新数一数。
seed: 3
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  apps.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 3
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
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: db
    spec:
      replicas: 3
      serviceName: db
      selector:
        matchLabels:
          app: db
      template:
        metadata:
          labels:
            app: db
        spec:
          containers:
          - name: redis
            image: redis:7.4
commands:
- at: 0s
  file: apps.yaml
start: 1m
