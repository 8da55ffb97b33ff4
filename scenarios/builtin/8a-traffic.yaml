version: 1
name: traffic
title:
  en: What the users see
  zh: 用户看到了什么
try:
  en: >-
    Press **Play**, and requests flow to three Pods. Then power off a node, or make a Pod answer 500.
    Click the Service to see which requests fail, and why.
  zh: 按 **播放**，请求会流向三个 Pod。然后给一个节点断电，或者让某个 Pod 返回 500。点击 Service，看看哪些请求失败了、为什么。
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
          - name: app
            image: kubestep/app:v1
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: web
    spec:
      selector:
        app: web
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: web.yaml}
- {at: 15s, target: service/web, traffic: {rate: 30}}
start: 20s
