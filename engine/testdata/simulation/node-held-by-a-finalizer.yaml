# A kubestep scenario. Drop it on a kubestep page, or give it to "kubestep run".
version: 1
title:
  en: One Pod runs for each identity of a StatefulSet, unless forced
seed: 112647
nodes:
- {name: node-1, zone: zone-a, cpu: "2"}
- {name: node-2, zone: zone-b, cpu: "2"}
- {name: node-3, zone: zone-c}
commands:
- at: 0s/0
  apply:
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: ledger}
    spec:
      persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
      podManagementPolicy: Parallel
      replicas: 3
      selector:
        matchLabels: {app: ledger}
      serviceName: web
      template:
        metadata:
          labels: {app: ledger}
        spec:
          containers:
          - command:
            - sh
            - -c
            - trap 'exit 0' TERM; echo $(hostname) $ID >> /data/starts; cat /data/starts; while true; do sleep 3600 & wait; done
            env:
            - name: ID
              valueFrom:
                fieldRef: {fieldPath: metadata.uid}
            image: busybox:1.36
            name: ledger
            startupProbe:
              exec:
                command: [sh, -c, grep -q $ID /data/starts]
              periodSeconds: 2
            volumeMounts:
            - {mountPath: /data, name: data}
      volumeClaimTemplates:
      - metadata: {name: data}
        spec:
          accessModes: [ReadWriteOnce]
          resources:
            requests: {storage: 1Gi}
- at: 0s/1
  patch:
    spec: {replicas: 0}
  target: statefulset/ledger
- {at: 1m26.875s/0, fault: stop, target: component/garbage-collector}
- {at: 8m6.882s/0, delete: node/node-2, gracePeriodSeconds: 5, cascade: foreground}
- at: 8m11.952s/0
  patch:
    spec: {replicas: 4}
  target: statefulset/ledger
- at: 8m31.952s/0
  apply:
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: v}
    spec:
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Gi}
      csi: {driver: x.io, volumeHandle: v}
      storageClassName: standard
- {at: 8m31.952s/1, cure: all}
- at: 8m31.952s/2
  scheduler: {}
start: 9m20.005s/1
digest: 2d4bf47cc84f1bcd
