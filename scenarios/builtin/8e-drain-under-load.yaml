version: 1
name: drain-under-load
title:
  en: A drain under load
  zh: 带着流量排空节点
try:
  en: >-
    All four Pods are on `node-1`, and only `guarded` has a disruption budget.
    Click the node, **drain** it and press **Play**: one app goes dark, and the other loses nothing.
  zh: 四个 Pod 都在 `node-1` 上，只有 `guarded` 有干扰预算。点击这个节点并 **排空** 它，再按 **播放**：一个应用会中断，另一个一个请求也不丢。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  apps.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: exposed
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: exposed
      template:
        metadata:
          labels:
            app: exposed
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: STARTUP_TIME
              value: 10s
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
      name: exposed
    spec:
      selector:
        app: exposed
      ports:
      - port: 80
        targetPort: 8080
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: guarded
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: guarded
      template:
        metadata:
          labels:
            app: guarded
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: STARTUP_TIME
              value: 10s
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
      name: guarded
    spec:
      selector:
        app: guarded
      ports:
      - port: 80
        targetPort: 8080
    ---
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      name: guarded
    spec:
      minAvailable: 1
      selector:
        matchLabels:
          app: guarded
commands:
- {at: 0s, target: node/node-2, patch: {spec: {unschedulable: true}}}
- {at: 0s, file: apps.yaml}
- {at: 20s, target: node/node-2, patch: {spec: {unschedulable: false}}}
- {at: 25s, target: service/exposed, traffic: {rate: 30}}
- {at: 25s, target: service/guarded, traffic: {rate: 30}}
start: 30s
