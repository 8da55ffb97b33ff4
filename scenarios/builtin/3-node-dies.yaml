version: 1
name: node-dies
title:
  en: A node dies
  zh: 节点宕机
try:
  en: >-
    Click a node and **power it off**. Guess how long its Pods take to be replaced,
    then press **Step** and watch the clock.
  zh: 点击一个节点并给它 **断电**。先猜猜它上面的 Pod 多久才会被替换，再按 **单步**，留意时钟。
seed: 3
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
      replicas: 6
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
            ports:
            - containerPort: 80
            resources:
              requests:
                cpu: 500m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /
                port: 80
              initialDelaySeconds: 2
              periodSeconds: 3
commands:
- at: 0s
  file: web.yaml
start: 20s
