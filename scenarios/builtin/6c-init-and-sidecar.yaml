version: 1
name: init-and-sidecar
title:
  en: Init containers and sidecars
  zh: Init 容器与边车容器
try:
  en: >-
    Watch the order: `prepare` must finish, `shipper` need only start, and then `app` runs. Next **lose the
    sandbox**, and then **delete** the Pod. Which containers run again, and which stops last?
  zh: 留意顺序：`prepare` 必须运行完毕，`shipper` 只需启动，然后才轮到 `app`。接着让它 **丢失沙箱**，再 **删除** 这个 Pod。哪些容器会重新运行？哪一个最后停止？
seed: 6
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  pod.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: journal
    spec:
      initContainers:
      - name: prepare
        image: busybox:1.36
        command: [sh, -c, 'sleep 5; echo prepared >>/shared/log']
        volumeMounts:
        - {name: shared, mountPath: /shared}
      - name: shipper
        image: busybox:1.36
        command: [sh, -c, 'trap "exit 0" TERM; tail -f /shared/log & wait']
        restartPolicy: Always
        volumeMounts:
        - {name: shared, mountPath: /shared}
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c, 'trap "echo goodbye >>/shared/log; sleep 3; exit 0" TERM; while true; do date >>/shared/log; sleep 10 & wait; done']
        volumeMounts:
        - {name: shared, mountPath: /shared}
      volumes:
      - name: shared
        emptyDir: {}
commands:
- {at: 0s, file: pod.yaml}
