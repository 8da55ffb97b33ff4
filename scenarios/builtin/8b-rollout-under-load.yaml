version: 1
name: rollout-under-load
title:
  en: A rollout under load
  zh: 带着流量发布
try:
  en: >-
    Both apps are about to get a new version. Only `careful` has a readiness probe, a preStop sleep and draining.
    Press **Play**, then click each Service to count what it lost.
  zh: 两个应用马上都要发布新版本，只有 `careful` 配了就绪探针、preStop 等待和优雅退出。按 **播放**，再分别点击两个 Service，看看各丢了多少请求。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  naive.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: naive
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: naive
      template:
        metadata:
          labels:
            app: naive
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: ON_TERM
              value: exit
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: naive
    spec:
      selector:
        app: naive
      ports:
      - port: 80
        targetPort: 8080
  careful.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: careful
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: careful
      template:
        metadata:
          labels:
            app: careful
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: ON_TERM
              value: drain
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep:
                  seconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: careful
    spec:
      selector:
        app: careful
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: naive.yaml}
- {at: 0s, file: careful.yaml}
- {at: 15s, target: service/naive, traffic: {rate: 30, duration: 1s}}
- {at: 15s, target: service/careful, traffic: {rate: 30, duration: 1s}}
- at: 30s
  target: deployment/naive
  patch: {spec: {template: {spec: {containers: [{name: app, image: "kubestep/app:v2"}]}}}}
- at: 30s
  target: deployment/careful
  patch: {spec: {template: {spec: {containers: [{name: app, image: "kubestep/app:v2"}]}}}}
start: 29s
