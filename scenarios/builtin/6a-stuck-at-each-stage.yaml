version: 1
name: stuck-at-each-stage
title:
  en: Stuck at each stage
  zh: 卡在每个阶段
try:
  en: >-
    Five Pods are scheduled, and four never start. Open each to see **which stage** holds it. Then free them:
    apply `settings.yaml`, mend CNI on node-2, and correct the image.
  zh: 五个 Pod 都已调度，却有四个启动不了。逐个打开，看看它们卡在 **哪个阶段**。然后解救它们：应用 `settings.yaml`，修复 node-2 的 CNI，再改正镜像。
seed: 6
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  pods.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: healthy
    spec:
      nodeSelector: {kubernetes.io/hostname: node-1}
      containers:
      - name: app
        image: nginx:1.27
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: no-volume
    spec:
      nodeSelector: {kubernetes.io/hostname: node-1}
      containers:
      - name: app
        image: nginx:1.27
        volumeMounts:
        - {name: settings, mountPath: /etc/settings}
      volumes:
      - name: settings
        configMap: {name: settings}
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: no-network
    spec:
      nodeSelector: {kubernetes.io/hostname: node-2}
      containers:
      - name: app
        image: nginx:1.27
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: no-image
    spec:
      nodeSelector: {kubernetes.io/hostname: node-1}
      containers:
      - name: app
        image: nginx:1.161
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: no-config
    spec:
      nodeSelector: {kubernetes.io/hostname: node-1}
      containers:
      - name: app
        image: nginx:1.27
        envFrom:
        - configMapRef: {name: settings}
  settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
    data:
      COLOR: blue
commands:
- {at: 0s, fault: break-cni, target: node/node-2}
- {at: 0s, file: pods.yaml}
