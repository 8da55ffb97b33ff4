# A kubestep scenario. Drop it on a kubestep page, or give it to "kubestep run".
version: 1
title:
  en: Every Pod runs that can
seed: 40
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
commands:
- at: 2m4.048s/0
  apply:
  - apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: web}
      name: s3
    spec:
      containers:
      - image: redis
        name: c
        volumeMounts:
        - {mountPath: /data, name: d}
      nodeName: node-1
      volumes:
      - ephemeral:
          volumeClaimTemplate:
            spec:
              accessModes: [ReadWriteOnce]
              resources:
                requests: {storage: 1Gi}
        name: d
- {at: 2m49.048s/0, delete: pod/s3, cascade: foreground}
- {at: 2m49.048s/1, cure: all}
- at: 2m49.048s/2
  scheduler: {}
start: 28m14.048s/0
digest: bfe582d3c2b5c148
