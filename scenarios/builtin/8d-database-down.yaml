version: 1
name: database-down
title:
  en: When the database stops
  zh: 数据库停了
try:
  en: >-
    Both apps need `db`. `strict` has its liveness probe ask the database too, and `gentle` only its readiness probe.
    Scale `db` to 0, press **Play**, and count the restarts. Then bring it back.
  zh: 两个应用都依赖 `db`。`strict` 的存活探针也会检查数据库，`gentle` 只有就绪探针会检查。把 `db` 缩容到 0，按 **播放**，数一数重启次数，然后再把它恢复。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  db.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: db
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: db
      template:
        metadata:
          labels:
            app: db
        spec:
          containers:
          - name: app
            image: redis:7.4
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: db
    spec:
      selector:
        app: db
      ports:
      - port: 6379
        targetPort: 6379
  apps.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: strict
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: strict
      template:
        metadata:
          labels:
            app: strict
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: DEPENDS_ON
              value: db:6379
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
              initialDelaySeconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: strict
    spec:
      selector:
        app: strict
      ports:
      - port: 80
        targetPort: 8080
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: gentle
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: gentle
      template:
        metadata:
          labels:
            app: gentle
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: DEPENDS_ON
              value: db:6379
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 2
              initialDelaySeconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: gentle
    spec:
      selector:
        app: gentle
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: db.yaml}
- {at: 15s, file: apps.yaml}
- {at: 30s, target: service/strict, traffic: {rate: 30}}
- {at: 30s, target: service/gentle, traffic: {rate: 30}}
start: 40s
