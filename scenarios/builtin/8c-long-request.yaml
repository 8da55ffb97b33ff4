version: 1
name: long-request
title:
  en: A request that outlasts the grace period
  zh: 比宽限期还长的请求
try:
  en: >-
    Each Pod has just taken a request that needs 45 s, and both are about to be deleted.
    `hasty` has 30 s of grace and `patient` has 60. Press **Step**: which request gets its answer?
  zh: 两个 Pod 各自刚接到一个需要 45 秒的请求，而且马上都会被删除。`hasty` 的宽限期是 30 秒，`patient` 是 60 秒。按 **单步**：哪个请求能等到响应？
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  apps.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: hasty
      labels:
        app: hasty
    spec:
      terminationGracePeriodSeconds: 30
      containers:
      - name: app
        image: kubestep/app:v1
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: hasty
    spec:
      selector:
        app: hasty
      ports:
      - port: 80
        targetPort: 8080
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: patient
      labels:
        app: patient
    spec:
      terminationGracePeriodSeconds: 60
      containers:
      - name: app
        image: kubestep/app:v1
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: patient
    spec:
      selector:
        app: patient
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: apps.yaml}
- {at: 15s, target: service/hasty, traffic: {rate: 1, count: 1, duration: 45s}}
- {at: 15s, target: service/patient, traffic: {rate: 1, count: 1, duration: 45s}}
- {at: 17s, delete: pod/hasty}
- {at: 17s, delete: pod/patient}
start: 16s
