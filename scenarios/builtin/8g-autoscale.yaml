version: 1
name: autoscale
title:
  en: Autoscaling
  zh: 自动扩缩容
try:
  en: >-
    Open **Charts** and press **Play**: a busybox loop starts asking for pages. Click the **HPA** for its arithmetic.
    Scale by hand: who wins? Then delete `load-generator`: when do the Pods go?
  zh: 打开 **图表** 再点 **播放**：一个 busybox 循环开始不停地发请求。点击 **HPA** 看它怎么算。手动改副本数，最后听谁的？再删掉 `load-generator`，Pod 什么时候才减少？
seed: 8
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  app.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: php-apache
    spec:
      selector:
        matchLabels:
          app: php-apache
      template:
        metadata:
          labels:
            app: php-apache
        spec:
          containers:
          - name: php
            image: registry.k8s.io/hpa-example
            resources:
              requests: {cpu: 200m}
              limits: {cpu: 500m}
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: php-apache
    spec:
      selector:
        app: php-apache
      ports:
      - port: 80
    ---
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: php-apache
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: php-apache}
      minReplicas: 1
      maxReplicas: 10
      metrics:
      - type: Resource
        resource:
          name: cpu
          target: {type: Utilization, averageUtilization: 50}
  load.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: load-generator
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
      - name: loop
        image: busybox:1.28
        command: [/bin/sh, -c, "while sleep 0.01; do wget -q -O- http://php-apache; done"]
commands:
- {at: 0s, file: app.yaml}
- {at: 61s, file: load.yaml}
start: 1m
