# A kubestep scenario. Drop it on a kubestep page, or give it to "kubestep run".
version: 1
title:
  en: Every Pod runs that can
seed: 23063
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b, cpu: "2"}
- {name: node-3, zone: zone-c}
commands:
- at: 0s/0
  apply:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api}
    spec:
      replicas: 3
      selector:
        matchLabels: {app: api}
      template:
        metadata:
          labels: {app: api}
        spec:
          containers:
          - image: nginx:1.27
            livenessProbe:
              httpGet: {port: 80}
            name: web
            readinessProbe:
              httpGet: {port: 80}
              periodSeconds: 5
          initContainers:
          - image: redis
            lifecycle:
              preStop:
                sleep: {seconds: 2}
            name: s
            restartPolicy: Always
- {at: 0s/1, fault: lose-zone, target: zone/zone-a}
- {at: 5.434s/0, cure: lose-zone, target: zone/zone-a}
- at: 9.434s/0
  patch:
    spec: {replicas: 2}
  target: deployment/api
- {at: 10.494s/0, fault: stop, target: component/api-server}
- {at: 10.494s/1, cure: all}
- at: 10.494s/2
  scheduler: {}
start: 25m35.494s/0
