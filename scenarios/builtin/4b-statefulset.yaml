version: 1
name: statefulset
title:
  en: Names that last
  zh: 不变的名字
try:
  en: >-
    Delete `db-1` and press **Step**: what comes back, and with which disk?
    Then scale down and up again, or power off its node.
  zh: 删除 `db-1`，再按 **单步**：回来的是谁，用的是哪块磁盘？然后缩容再扩容，或者给它的节点断电。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  statefulset.yaml: |
    apiVersion: v1
    kind: Service
    metadata:
      name: db
    spec:
      clusterIP: None
      selector:
        app: db
      ports:
      - port: 6379
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: db
    spec:
      serviceName: db
      replicas: 3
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
            image: redis:7.2
            readinessProbe:
              tcpSocket:
                port: 6379
              periodSeconds: 3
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
  file: statefulset.yaml
start: 90s
