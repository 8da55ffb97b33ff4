# A kubestep scenario. Drop it on a kubestep page, or give it to "kubestep run".
version: 1
name: node-dies
title:
  en: Week 3
try:
  en: Click a node and **power it off**. Guess how long its Pods take to be replaced, then press **Step** and watch the clock.
  zh: 点击一个节点并给它 **断电**。先猜猜它上面的 Pod 多久才会被替换，再按 **单步**，留意时钟。
seed: 3
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  notes.txt: |
    Watch node-3.
    留意 node-3。
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 6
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
            ports:
            - containerPort: 80
            resources:
              requests:
                cpu: 500m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /
                port: 80
              initialDelaySeconds: 2
              periodSeconds: 3
commands:
- {at: 0s, file: web.yaml}
- at: 30s/0
  request:
    verb: create
    apiVersion: v1
    resource: secrets
    namespace: default
    body:
      apiVersion: v1
      kind: Secret
      metadata: {name: login}
      stringData: {word: sesame}
    fieldManager: curl
- at: 30s/1
  patch:
    spec: {replicas: 4}
  target: deployment/web
- {at: 45s/0, delete: pod/web-6ddfbccd46-6472p, versionFloor: 184}
- {at: 1m0s/0, fault: power-off, target: node/node-3}
- at: 1m0s/1
  apply:
  - apiVersion: v1
    data: {debug: "on"}
    kind: ConfigMap
    metadata: {name: settings}
  file: settings.yaml
- {at: 8m0s/0, cure: all}
start: 7m30s/0
digest: b34daeba2e899dd8
