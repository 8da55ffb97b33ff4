version: 1
name: lost-zone
title:
  en: A zone is lost
  zh: 可用区故障
try:
  en: >-
    Click the node that runs `db-0` and, under More ways to break it, **lose the zone**. `web` recovers in the other zone.
    Can `db-0`, even if you delete it by force?
  zh: 点击运行 `db-0` 的节点，在更多故障里选 **整个可用区断电**。`web` 会在另一个可用区恢复。`db-0` 呢？强制删除它有用吗？
seed: 3
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-a}
- {name: node-3, zone: zone-b}
- {name: node-4, zone: zone-b}
files:
  apps.yaml: |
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
          topologySpreadConstraints:
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels:
                app: web
          containers:
          - name: nginx
            image: nginx:1.27
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: db
    spec:
      replicas: 1
      serviceName: db
      selector:
        matchLabels:
          app: db
      template:
        metadata:
          labels:
            app: db
        spec:
          containers:
          - name: redis
            image: redis:7.4
            volumeMounts:
            - name: data
              mountPath: /data
      volumeClaimTemplates:
      - metadata:
          name: data
        spec:
          accessModes: [ReadWriteOnce]
          resources:
            requests:
              storage: 1Gi
commands:
- at: 0s
  file: apps.yaml
start: 1m
