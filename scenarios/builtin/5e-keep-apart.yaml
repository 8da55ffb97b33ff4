version: 1
name: keep-apart
title:
  en: One replica to a node
  zh: 每个节点一个副本
try:
  en: >-
    Anti-affinity allows one replica on each node, and there are four replicas for three nodes. Press **Play**,
    then click the Pod that is left over.
  zh: 反亲和性规定每个节点只能有一个副本，而这里是三个节点、四个副本。按 **播放**，然后点击剩下的那个 Pod。
seed: 1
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
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: web}
          containers:
          - name: app
            image: nginx:1.27
            resources:
              requests: {cpu: 500m, memory: 512Mi}
commands:
- {at: 0s, file: web.yaml}
