version: 1
name: chaos
title:
  en: Chaos
  zh: 混沌模式
try:
  en: >-
    Open **Charts** and press **Play**: something breaks about every 40 s. Which faults do the users feel?
    Go back, add a readiness probe to `web.yaml`, and see whether the same chaos costs less.
  zh: 打开 **图表** 再点 **播放**：大约每 40 秒就会坏一样东西。哪些故障会影响到用户？回到开头，给 `web.yaml` 加上就绪探针，看看损失会不会变小。
seed: 8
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
            resources:
              requests: {cpu: 100m, memory: 64Mi}
              limits: {cpu: 250m, memory: 128Mi}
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
commands:
- {at: 0s, file: web.yaml}
- {at: 20s, target: service/web, traffic: {rate: 40}}
- {at: 31s, chaos: {every: 40s, lasts: 45s, faults: [crash, crash-loop, hang, answer-500, leak-memory, burn-cpu, power-off, reboot]}}
start: 30s
