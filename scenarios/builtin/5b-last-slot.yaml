version: 1
name: last-slot
title:
  en: Race for the last slot
  zh: 争抢最后一个位置
try:
  en: >-
    Two Pods come at once, and there is room for one. Press **Step**: the second is refused before the first is
    even bound. That is what Reserve is for.
  zh: 两个 Pod 同时到来，位置却只有一个。按 **单步**：第一个还没绑定，第二个就已被拒绝。这就是预留的作用。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  tenants.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: db
    spec:
      nodeName: node-1
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests: {cpu: "3", memory: 512Mi}
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: cache
    spec:
      nodeName: node-2
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests: {cpu: "2", memory: 512Mi}
  rivals.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: first
    spec:
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests: {cpu: "2", memory: 512Mi}
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: second
    spec:
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests: {cpu: "2", memory: 512Mi}
commands:
- {at: 0s, file: tenants.yaml}
- {at: 21s, file: rivals.yaml}
start: 20s
