version: 1
name: api-down
title:
  en: The API server stops
  zh: API 服务器停机
try:
  en: >-
    Click the **API server** and stop it. Try `kubectl get pods`, **crash** a Pod and **reboot** a node.
    What mends itself, and what has to wait until you start it again?
  zh: 点击 **API 服务器** 并停止它。试试 `kubectl get pods`，再让一个 Pod **崩溃**、**重启** 一个节点。哪些能自己恢复，哪些要等你重新启动它？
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
commands:
- at: 0s
  file: apps.yaml
start: 1m
