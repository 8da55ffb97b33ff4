version: 1
name: rolling-update
title:
  en: A rolling update
  zh: 滚动更新
try:
  en: >-
    Click the Deployment and press **Play**: old and new cross, kept by the surge ceiling and the availability floor.
    Pause it halfway. Does the budget hold a rollout up?
  zh: 点击 Deployment，再按 **播放**：新旧两条曲线此消彼长，总数不超上限，可用数不破下限。中途暂停发布试试。干扰预算拦得住发布吗？
seed: 6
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
      strategy:
        rollingUpdate:
          maxSurge: 1
          maxUnavailable: 2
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
            readinessProbe:
              httpGet:
                path: /
                port: 80
              initialDelaySeconds: 2
              periodSeconds: 3
    ---
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      name: web
    spec:
      minAvailable: 5
      selector:
        matchLabels:
          app: web
commands:
- at: 0s
  file: web.yaml
- at: 21s
  target: deployment/web
  patch: {spec: {template: {spec: {containers: [{name: nginx, image: "nginx:1.28"}]}}}}
start: 20s
