version: 1
name: shared-files
title: {en: Files that last, zh: 文件能留多久}
try:
  en: Two containers share two volumes. Crash one, delete the Pod, and see which files are left.
  zh: 两个容器共用两个卷。先让容器崩溃，再删掉 Pod，看看哪些文件还在。
seed: 2
nodes:
- {name: node-1, zone: zone-a}
files:
  journal.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: 1Gi
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: journal
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: journal
      template:
        metadata:
          labels:
            app: journal
        spec:
          terminationGracePeriodSeconds: 5
          containers:
          - name: app
            image: busybox:1.36
            command:
            - sh
            - -c
            - |
              touch /data/notes
              echo "started at $(date +%T)" >> /logs/app.log
              while sleep 10; do echo working >> /logs/app.log; done
            volumeMounts:
            - name: logs
              mountPath: /logs
            - name: data
              mountPath: /data
          - name: sidecar
            image: busybox:1.36
            command:
            - sh
            - -c
            - |
              tail -F /data/notes | while read line; do echo "note: $line"; done &
              tail -F /logs/app.log
            volumeMounts:
            - name: logs
              mountPath: /logs
            - name: data
              mountPath: /data
          volumes:
          - name: logs
            emptyDir: {}
          - name: data
            persistentVolumeClaim:
              claimName: data
  neighbour.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: neighbour
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sleep, infinity]
        volumeMounts:
        - name: logs
          mountPath: /logs
      volumes:
      - name: logs
        emptyDir: {}
commands:
- {at: 0s, file: journal.yaml}
start: 45s
lesson:
  minutes: 7
  shows: [20, 21, 22, 24]
  beats:
  - say:
      en: In [this Pod](pod?app=journal), `app` appends to `/logs/app.log`, and `sidecar` runs `tail` on it. Both mount one **emptyDir** at `/logs`. Whose `kubectl logs` has the lines?
      zh: 在 [这个 Pod](pod?app=journal) 里，`app` 往 `/logs/app.log` 追加内容，`sidecar` 用 `tail` 读它。两者把同一个 **emptyDir** 挂在 `/logs`。`kubectl logs` 看谁才有这些内容？
    point: ["pod?app=journal"]
    predict:
    - text: {en: "That of `app`, which wrote them", zh: "`app`，毕竟是它写的"}
      prints: '/app\] working'
    - text: {en: "That of `sidecar`", zh: "`sidecar`"}
      right: true
      prints: '/sidecar\] working'
    explain:
      en: "`kubectl logs` shows what a container **prints**, not its files. The sidecar reads the shared volume and prints it, which is all that a log sidecar is."
      zh: "`kubectl logs` 显示的是容器 **打印** 的内容，不是它的文件。sidecar 从共享卷里读出来再打印，日志边车就是这么回事。"
    evidence:
    - {run: kubectl logs deploy/journal -c app --prefix}
    - {run: kubectl logs deploy/journal -c sidecar --prefix}
  - say:
      en: Both also mount one **claim** on a disk, at `/data`. From `app`, add a line to `/data/notes`. The sidecar prints any that it finds there.
      zh: 两个容器还把同一个 **PVC**（一块磁盘）挂在 `/data`。请从 `app` 往 `/data/notes` 里写一行字，sidecar 看到就会打印出来。
    point: ["pod?app=journal"]
    hints:
    - en: "`kubectl exec -it deploy/journal -c app -- sh` opens a shell in it. Use `echo` and `>>`, then `exit`."
      zh: "`kubectl exec -it deploy/journal -c app -- sh` 可以进入容器。用 `echo` 和 `>>` 写入，再 `exit` 退出。"
    solution:
    - run: kubectl exec deploy/journal -c app -- sh -c 'echo hello >> /data/notes'
    until:
    - {label: {en: The sidecar has seen your note, zh: sidecar 看到了你写的内容}, objects: "pod?app=journal", where: {log: "~ note: "}}
    explain:
      en: A volume belongs to the Pod, and any of its containers may mount it. Everything outside the mounts is each container's own.
      zh: 卷属于 Pod，其中任何容器都可以挂载。挂载点之外的文件，则是各个容器自己的。
    evidence:
    - {run: kubectl exec deploy/journal -c sidecar -- cat /data/notes, prints: hello}
  - say:
      en: A **second Pod** comes to this node. It too has an emptyDir named `logs` at `/logs`. Does it see `app.log`?
      zh: 这个节点上又来了 **另一个 Pod**，它也有一个名叫 `logs` 的 emptyDir，也挂在 `/logs`。它看得到 `app.log` 吗？
    point: [pod/neighbour]
    predict:
    - text: {en: "No, its folder is empty", zh: 看不到，目录是空的}
      right: true
      prints: No such file
    - text: {en: "Yes: same node, same volume name", zh: 看得到：节点相同，卷名也相同}
      prints: working
    do: [{file: neighbour.yaml}]
    until:
    - {objects: pod/neighbour, where: {ready: true}}
    explain:
      en: Every Pod gets an emptyDir of its own. A volume's name means something only inside one Pod.
      zh: 每个 Pod 的 emptyDir 都是单独的一份。卷的名字只在 Pod 内部有意义。
    evidence:
    - {run: kubectl exec neighbour -- cat /logs/app.log, fails: true}
  - say:
      en: "`app` writes a `started` line each time it starts. Now it **crashes**. How many such lines will `app.log` have?"
      zh: "`app` 每次启动都会写一行 `started`。现在让它 **崩溃**，之后 `app.log` 里会有几行 `started`？"
    point: ["pod?app=journal"]
    predict:
    - text: {en: "One: the emptyDir is wiped", zh: 1 行：emptyDir 被清空了}
      prints: '\Astarted.*\n\z'
    - text: {en: "Two: the file is kept", zh: 2 行：文件还在}
      right: true
      prints: 'started.*\nstarted'
    do: [{fault: crash, target: "pod?app=journal", params: {container: app}}]
    until:
    - {objects: "pod?app=journal", where: {restarts: "> 0", ready: true}}
    explain:
      en: An emptyDir lasts as long as the **Pod**, however often its containers restart.
      zh: 只要 **Pod** 还在，emptyDir 就在，容器重启多少次都不影响。
    evidence:
    - {run: kubectl exec deploy/journal -c app -- grep started /logs/app.log}
  - say:
      en: Now we **delete** the Pod, and the Deployment replaces it on the same node. What does the new Pod find?
      zh: 现在 **删除** 这个 Pod，Deployment 会在同一个节点上补一个。新 Pod 能找到什么？
    point: ["pod?app=journal"]
    predict:
    - text: {en: The old log and your note, zh: 旧日志和你写的那行字}
      prints: 'started.*\nstarted'
    - text: {en: Neither, zh: 都找不到}
      when: [{objects: "pod?app=journal", where: {log: "!~ note: "}}]
    - text: {en: Only your note, zh: 只有你写的那行字}
      right: true
      prints: '\Astarted.*\nhello'
    do: [{delete: "pod?app=journal"}]
    until:
    - {objects: "pod?app=journal", count: 1}
    - {objects: "pod?app=journal", where: {new: true, ready: true}}
    speed: 1
    explain:
      en: Both containers ended with their Pod, and so did the emptyDir. The claim is an object of its own, and the new Pod mounted the same one.
      zh: 两个容器随 Pod 一起结束，emptyDir 也没了。PVC 是独立的对象，新 Pod 挂载的还是原来那一个。
    evidence:
    - {run: kubectl exec deploy/journal -c app -- grep started /logs/app.log}
    - {run: kubectl exec deploy/journal -c app -- cat /data/notes}
