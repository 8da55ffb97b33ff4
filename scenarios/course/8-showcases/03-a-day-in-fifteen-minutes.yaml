version: 1
name: a-day-in-fifteen-minutes
title: {en: A day in fifteen minutes, zh: 一刻钟里的一天}
try:
  en: Open **Charts** and press **Play** at **20×**. As customers come, `web` grows and preempts the batch Jobs, until a fourth node is needed. At night it shrinks, and the Jobs return.
  zh: 打开 **图表**，选 **20×** 再按 **播放**。顾客越来越多，`web` 不断扩容，抢占批处理 Job，直到不得不加第四个节点。入夜后它缩回去，Job 又回来了。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  priorities.yaml: |
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata:
      name: customers
    value: 1000
    ---
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata:
      name: batch
    value: 10
    preemptionPolicy: Never
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          priorityClassName: customers
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: REQUEST_CPU
              value: 10ms
            resources:
              requests:
                cpu: 330m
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
    ---
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: web
    spec:
      scaleTargetRef:
        apiVersion: apps/v1
        kind: Deployment
        name: web
      minReplicas: 6
      maxReplicas: 48
      metrics:
      - type: Resource
        resource:
          name: cpu
          target:
            type: Utilization
            averageUtilization: 60
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 60
  batch.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: invoices
    spec:
      completions: 15
      parallelism: 15
      podFailurePolicy:
        rules:
        - action: Ignore
          onPodConditions:
          - type: DisruptionTarget
      ttlSecondsAfterFinished: 30
      template:
        metadata:
          labels:
            app: invoices
        spec:
          priorityClassName: batch
          restartPolicy: Never
          terminationGracePeriodSeconds: 5
          containers:
          - name: work
            image: busybox:1.36
            command:
            - sleep
            - '600'
            resources:
              requests:
                cpu: 330m
                memory: 512Mi
    ---
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: thumbnails
    spec:
      completions: 15
      parallelism: 15
      podFailurePolicy:
        rules:
        - action: Ignore
          onPodConditions:
          - type: DisruptionTarget
      ttlSecondsAfterFinished: 30
      template:
        metadata:
          labels:
            app: thumbnails
        spec:
          priorityClassName: batch
          restartPolicy: Never
          terminationGracePeriodSeconds: 5
          containers:
          - name: work
            image: busybox:1.36
            command:
            - sleep
            - '720'
            resources:
              requests:
                cpu: 330m
                memory: 512Mi
  node-4.yaml: |
    apiVersion: v1
    kind: Node
    metadata:
      name: node-4
      labels:
        kubernetes.io/hostname: node-4
        topology.kubernetes.io/zone: zone-a
commands:
- {at: 0s, file: priorities.yaml}
- {at: 0s, file: web.yaml}
- {at: 10s, file: batch.yaml}
- {at: 20s, target: service/web, traffic: {rate: 110}}
- {at: 60s, target: service/web, traffic: {rate: 180}}
- {at: 90s, target: service/web, traffic: {rate: 290}}
- {at: 120s, target: service/web, traffic: {rate: 390}}
- {at: 150s, target: service/web, traffic: {rate: 500}}
- {at: 180s, target: service/web, traffic: {rate: 620}}
- {at: 210s, target: service/web, traffic: {rate: 740}}
- {at: 240s, target: service/web, traffic: {rate: 820}}
- {at: 300s, file: node-4.yaml}
- {at: 330s, target: service/web, traffic: {rate: 860}}
- {at: 390s, target: service/web, traffic: {rate: 740}}
- {at: 450s, target: service/web, traffic: {rate: 620}}
- {at: 510s, target: service/web, traffic: {rate: 500}}
- {at: 570s, target: service/web, traffic: {rate: 380}}
- {at: 630s, target: service/web, traffic: {rate: 240}}
- {at: 690s, target: service/web, traffic: {rate: 110}}
start: 57s
