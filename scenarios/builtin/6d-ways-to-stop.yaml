version: 1
name: ways-to-stop
title:
  en: Ways to stop
  zh: 停止的几种方式
try:
  en: >-
    **Delete** each Pod and time it. One obeys SIGTERM, one ignores it, one waits in a preStop hook, and one has a
    hook that outlasts the grace period. Which end with exit code 137?
  zh: 逐个 **删除** 这些 Pod 并计时。一个服从 SIGTERM，一个忽略它，一个在 preStop 钩子里等待，还有一个的钩子比宽限期更长。哪些会以退出码 137 结束？
seed: 6
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  pods.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: obeys
    spec:
      containers:
      - name: app
        image: nginx:1.27
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: ignores
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sleep, infinity]
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: waits
    spec:
      containers:
      - name: app
        image: nginx:1.27
        lifecycle:
          preStop:
            sleep: {seconds: 10}
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: overruns
    spec:
      terminationGracePeriodSeconds: 15
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c, 'trap "sleep 5; exit 0" TERM; while true; do sleep 600 & wait; done']
        lifecycle:
          preStop:
            exec: {command: [sleep, '60']}
commands:
- {at: 0s, file: pods.yaml}
start: 20s
