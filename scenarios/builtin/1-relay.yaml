version: 1
name: relay
title:
  en: From apply to Ready
  zh: 从 apply 到 Ready
try:
  en: >-
    Press **Step** and follow the relay: no part does the whole job, and none calls another.
    Then click a Pod or a node, and break it.
  zh: 按 **单步**，看各个组件如何接力：没有谁包办全部，也没有谁直接调用谁。然后点击任意 Pod 或节点，试着把它弄坏。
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
