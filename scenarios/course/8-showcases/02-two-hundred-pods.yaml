version: 1
name: two-hundred-pods
title: {en: 'Two hundred Pods, one rollout', zh: 两百个 Pod 的一次发布}
try:
  en: 'Press **Play** at **5×**: `v2` sweeps over 20 nodes under 5,000 requests a second. Watch the colour turn, then click the Service: was one request lost?'
  zh: 选 **5×** 再按 **播放**：顶着每秒 5000 个请求，`v2` 将铺满 20 个节点。看颜色一点点变过去，再点击 Service：有没有丢请求？
seed: 1
nodes:
- {name: node-01, zone: zone-a}
- {name: node-02, zone: zone-a}
- {name: node-03, zone: zone-a}
- {name: node-04, zone: zone-a}
- {name: node-05, zone: zone-a}
- {name: node-06, zone: zone-a}
- {name: node-07, zone: zone-a}
- {name: node-08, zone: zone-b}
- {name: node-09, zone: zone-b}
- {name: node-10, zone: zone-b}
- {name: node-11, zone: zone-b}
- {name: node-12, zone: zone-b}
- {name: node-13, zone: zone-b}
- {name: node-14, zone: zone-b}
- {name: node-15, zone: zone-c}
- {name: node-16, zone: zone-c}
- {name: node-17, zone: zone-c}
- {name: node-18, zone: zone-c}
- {name: node-19, zone: zone-c}
- {name: node-20, zone: zone-c}
files:
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 200
      strategy:
        rollingUpdate:
          maxSurge: 10%
          maxUnavailable: 0
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: WARMUP_TIME
              value: 4s
            - name: REQUEST_TIME
              value: 50ms
            resources:
              requests:
                cpu: 250m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep:
                  seconds: 5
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
        targetPort: 8080
commands:
- {at: 0s, file: web.yaml}
- {at: 25s, target: service/web, traffic: {rate: 5000}}
- at: 40s
  target: deployment/web
  patch: {spec: {template: {spec: {containers: [{name: app, image: 'kubestep/app:v2'}]}}}}
start: 39s
