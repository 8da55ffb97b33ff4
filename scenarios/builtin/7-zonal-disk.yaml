version: 1
name: zonal-disk
title:
  en: A disk outlives its Pod
  zh: 磁盘比 Pod 活得久
try:
  en: >-
    **Delete** the Pod: the next one's log shows what this one wrote. Then **cordon** its node and delete it again.
    Two nodes are empty, so why is it Pending?
  zh: '**删除** 这个 Pod：下一个 Pod 的日志里有它写下的内容。然后 **封锁** 它所在的节点，再删一次。明明还有两个空节点，它为什么一直 Pending？'
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  diary.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: 1Gi
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: diary
    spec:
      strategy:
        type: Recreate
      selector:
        matchLabels:
          app: diary
      template:
        metadata:
          labels:
            app: diary
        spec:
          terminationGracePeriodSeconds: 2
          containers:
          - name: writer
            image: busybox:1.36
            command: [sh, -c, 'echo "$HOSTNAME was here" >> /data/diary; cat /data/diary; sleep infinity']
            volumeMounts:
            - name: data
              mountPath: /data
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: data
commands:
- at: 0s
  file: diary.yaml
start: 20s
