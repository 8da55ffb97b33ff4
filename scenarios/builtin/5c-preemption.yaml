version: 1
name: preemption
title:
  en: Priority and preemption
  zh: 优先级与抢占
try:
  en: >-
    The cluster is full when an urgent Pod comes. Press **Step** to see who must go, and why the urgent Pod still
    has to wait.
  zh: 集群已满，这时来了一个紧急的 Pod。按 **单步**，看谁必须让位，以及紧急的 Pod 为什么还得等。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  tenants.yaml: |
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata:
      name: normal
    value: 100
    ---
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata:
      name: urgent
    value: 1000
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 2
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          priorityClassName: normal
          nodeSelector: {topology.kubernetes.io/zone: zone-a}
          containers:
          - name: app
            image: nginx:1.27
            resources:
              requests: {cpu: "2", memory: 512Mi}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: batch
    spec:
      replicas: 2
      selector:
        matchLabels: {app: batch}
      template:
        metadata:
          labels: {app: batch}
        spec:
          nodeSelector: {topology.kubernetes.io/zone: zone-b}
          containers:
          - name: app
            image: busybox:1.36
            command: [sleep, infinity]
            resources:
              requests: {cpu: "2", memory: 512Mi}
  checkout.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: checkout
    spec:
      priorityClassName: urgent
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests: {cpu: "2", memory: 512Mi}
commands:
- {at: 0s, file: tenants.yaml}
- {at: 21s, file: checkout.yaml}
start: 20s
