version: 1
name: labels
title:
  en: Labels and owners
  zh: 标签与属主
try:
  en: >-
    Point at the Deployment, then at its ReplicaSet: which Pods light up? Click a `web` Pod, open **Labels**, change `app`
    and press **Step**. Then change it back.
  zh: 把鼠标先后移到 Deployment 和它的 ReplicaSet 上：哪些 Pod 亮了？点击一个 `web` Pod，展开 **标签**，改掉 `app` 再按 **单步**。然后改回去。
seed: 5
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
      replicas: 3
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
            env: prod
        spec:
          containers:
          - name: nginx
            image: nginx:1.27
            ports:
            - containerPort: 80
            readinessProbe:
              httpGet:
                path: /
                port: 80
              initialDelaySeconds: 2
              periodSeconds: 3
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
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: by-hand
      labels:
        app: web
        env: test
    spec:
      containers:
      - name: nginx
        image: nginx:1.27
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: cache
      labels:
        app: cache
        env: prod
    spec:
      containers:
      - name: redis
        image: redis:7.2
commands:
- at: 0s
  file: web.yaml
start: 30s
