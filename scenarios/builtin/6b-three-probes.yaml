version: 1
name: three-probes
title:
  en: Three probes
  zh: 三种探针
try:
  en: >-
    Both apps need 40 s to start. One has a **startup probe** that holds the others off; the other is killed by
    its **liveness probe** every time. Once `patient` is Ready, make it fail readiness: is it restarted, and why?
  zh: 两个应用都需要 40 秒才能启动。一个有 **启动探针** 替它挡住其他探针，另一个则每次都被 **存活探针** 杀掉。等 `patient` 就绪后，让它的就绪检查失败：它会被重启吗？为什么？
seed: 6
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  pods.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: impatient
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c, 'trap "exit 0" TERM; sleep 40 & wait; touch /tmp/up; sleep infinity & wait']
        livenessProbe:
          exec: {command: [cat, /tmp/up]}
          periodSeconds: 5
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: patient
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c, 'trap "exit 0" TERM; sleep 40 & wait; touch /tmp/up; sleep infinity & wait']
        startupProbe:
          exec: {command: [cat, /tmp/up]}
          periodSeconds: 5
          failureThreshold: 12
        livenessProbe:
          exec: {command: [cat, /tmp/up]}
          periodSeconds: 5
        readinessProbe:
          exec: {command: [test, -e, /tmp/up]}
          periodSeconds: 5
commands:
- {at: 0s, file: pods.yaml}
