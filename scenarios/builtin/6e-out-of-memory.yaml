version: 1
name: out-of-memory
title:
  en: Killed or evicted
  zh: 被杀还是被驱逐
try:
  en: >-
    Apply `over-limit.yaml`: it is **OOMKilled** and restarts as the same Pod. Then click the node and **fill
    memory**: a Pod is **evicted** and never returns. Guess first which one.
  zh: 应用 `over-limit.yaml`：它会被 **OOMKilled**，并在同一个 Pod 里重启。然后点击节点并 **占满内存**：有一个 Pod 会被 **驱逐**，再也回不来。先猜猜是哪一个。
seed: 6
nodes:
- {name: node-1, cpu: "4", memory: 2Gi}
files:
  pods.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: no-request
    spec:
      containers:
      - name: app
        image: polinux/stress
        command: [stress, --vm, '1', --vm-bytes, 100M, --vm-hang, '1']
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: over-request
    spec:
      containers:
      - name: app
        image: polinux/stress
        command: [stress, --vm, '1', --vm-bytes, 400M, --vm-hang, '1']
        resources:
          requests: {memory: 100Mi}
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: within-request
    spec:
      containers:
      - name: app
        image: polinux/stress
        command: [stress, --vm, '1', --vm-bytes, 600M, --vm-hang, '1']
        resources:
          requests: {memory: 800Mi}
  over-limit.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: over-limit
    spec:
      containers:
      - name: app
        image: polinux/stress
        command: [stress, --vm, '1', --vm-bytes, 250M, --vm-hang, '1']
        resources:
          limits: {memory: 100Mi}
commands:
- {at: 0s, file: pods.yaml}
start: 20s
