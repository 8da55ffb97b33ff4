version: 1
name: names-and-disks
title:
  en: "StatefulSet: names and disks"
  zh: StatefulSet：名字与磁盘
try:
  en: Leave a note on one database Pod, then try hard to lose it.
  zh: 在一个数据库 Pod 上留张便条，再想方设法把它弄丢。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  mysql.yaml: |
    apiVersion: v1
    kind: Service
    metadata:
      name: mysql
    spec:
      clusterIP: None
      selector:
        app: mysql
      ports:
      - port: 3306
        targetPort: 3306
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: mysql
    spec:
      replicas: 3
      serviceName: mysql
      selector:
        matchLabels:
          app: mysql
      template:
        metadata:
          labels:
            app: mysql
        spec:
          containers:
          - name: mysql
            image: mysql:8.0
            env:
            - name: MYSQL_ROOT_PASSWORD
              value: example
            readinessProbe:
              tcpSocket:
                port: 3306
              periodSeconds: 2
            volumeMounts:
            - name: data
              mountPath: /var/lib/mysql
      volumeClaimTemplates:
      - metadata:
          name: data
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
  client.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: client
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: client
      template:
        metadata:
          labels:
            app: client
        spec:
          terminationGracePeriodSeconds: 1
          containers:
          - name: shell
            image: busybox:1.36
            command:
            - sleep
            - infinity
commands:
- {at: 0s, file: mysql.yaml}
- {at: 0s, file: client.yaml}
- {at: 18s, fault: fail-readiness, target: pod/mysql-0}
start: 30s
lesson:
  minutes: 10
  shows: [108, 109, 110, 111, 112, 113, 114, 115]
  beats:
  - say:
      en: >-
        [This StatefulSet](statefulset/mysql) wants three Pods. We are keeping the first, `mysql-0`, from getting Ready. How
        many are there a minute later?
      zh: "[这个 StatefulSet](statefulset/mysql) 想要 3 个 Pod。我们故意让第一个 `mysql-0` 无法就绪。一分钟后会有几个 Pod？"
    point: [statefulset/mysql]
    predict:
    - text:
        en: Three, of which two are Ready
        zh: 3 个，其中 2 个就绪
      when: [{objects: "pod?app=mysql", where: {ready: true}, count: 2}]
    - text:
        en: Three, of which two are Pending
        zh: 3 个，其中 2 个 Pending
      when: [{objects: "pod?app=mysql", where: {status: Pending}, count: 2}]
    - text:
        en: Still one
        zh: 还是 1 个
      right: true
      when: [{objects: "pod?app=mysql", count: 1}]
    until: [{elapsed: 1m}]
    speed: 20
    explain:
      en: By default the Pods start **in order**. `mysql-1` is not even created until `mysql-0` is Ready.
      zh: 默认情况下，Pod **按顺序** 启动。`mysql-0` 没就绪，`mysql-1` 连创建都不会创建。
    evidence:
    - {run: kubectl get statefulset mysql, prints: 0/3}
  - say:
      en: We let `mysql-0` get Ready. Watch the others follow, each with a disk of its own.
      zh: 现在让 `mysql-0` 就绪。看其余两个依次跟上，每个都带着自己的磁盘。
    point: [statefulset/mysql]
    do: [{cure: all}]
    until:
    - {objects: "pod?app=mysql", where: {ready: true}, count: 3}
    speed: 8
    explain:
      en: >-
        The Service is **headless**: it has no IP of its own, and gives each Pod a DNS name. Look up `mysql-1`, and note its
        address.
      zh: 这个 Service 是 **无头（headless）** 的：它自己没有 IP，而是给每个 Pod 一个 DNS 名字。查一下 `mysql-1`，记住它的地址。
    evidence:
    - {run: kubectl exec deploy/client -- nslookup mysql-1.mysql.default.svc.cluster.local, prints: 'Address: 10\.244'}
  - say:
      en: We write a file, `note`, into the data directory of `mysql-1`. Which Pods can read it?
      zh: 我们往 `mysql-1` 的数据目录里写一个文件 `note`。哪些 Pod 能读到它？
    point: [pod/mysql-1]
    predict:
    - text:
        en: Only `mysql-1`
        zh: 只有 `mysql-1`
      right: true
      prints: "(?s)hello.*No such file"
    - text:
        en: "All three: they share a volume"
        zh: 3 个都能：它们共用一个卷
      prints: "(?s)hello.*hello"
    - text:
        en: All three, once it has been replicated
        zh: 3 个都能，只是要等复制完成
      prints: "(?s)hello.*hello"
    do: [{target: pod/mysql-1, exec: {command: [sh, -c, echo hello > /var/lib/mysql/note]}}]
    until: [{elapsed: 10s}]
    speed: 5
    explain:
      en: >-
        These are three **separate** databases. A StatefulSet copies no data and elects no leader. That is work for the
        database itself, or for an operator.
      zh: 这是 3 个 **互不相干** 的数据库。StatefulSet 不复制数据，也不选主，这些要靠数据库自己或者 Operator 来做。
    evidence:
    - {run: kubectl exec mysql-1 -- cat /var/lib/mysql/note}
    - {run: kubectl exec mysql-0 -- cat /var/lib/mysql/note, fails: true}
  - say:
      en: >-
        We **delete** `mysql-1`, and the Deployment's `client` Pod too. The client comes back under a new name. What does the
        database keep?
      zh: 我们 **删除** `mysql-1`，同时删除 Deployment 的 `client` Pod。client 回来时会换个名字，那数据库能保留什么？
    point: [pod/mysql-1, "pod?app=client"]
    predict:
    - text:
        en: Its name, its disk and its IP
        zh: 名字、磁盘和 IP
      when: [{objects: pod/mysql-1, where: {.status.podIP: 10.244.1.2}}]
    - text:
        en: Its name and its disk
        zh: 名字和磁盘
      right: true
      when: [{objects: pod/mysql-1, where: {new: true, .status.podIP: "!= 10.244.1.2"}}]
      prints: hello
    - text:
        en: Its disk, under the name `mysql-3`
        zh: 只有磁盘，名字变成 `mysql-3`
      when: [{objects: pod/mysql-3}]
    do: [{delete: pod/mysql-1}, {delete: "pod?app=client"}]
    until:
    - {objects: pod/mysql-1, where: {new: true, ready: true}}
    - {objects: "pod?app=client", where: {new: true, ready: true}}
    - {objects: "endpointslice?kubernetes.io/service-name=mysql", where: {".endpoints[*].conditions.ready": true true true}}
    speed: 3
    explain:
      en: >-
        It is a **new Pod**, with a new UID and IP, under the old name. That name leads to the claim `data-mysql-1`, and in DNS
        to the new address. So connect by name.
      zh: 这是一个沿用旧名字的 **新 Pod**，UID 和 IP 都变了。凭这个名字，它找回了 PVC `data-mysql-1`，DNS 也指向了新地址。所以要用名字来连接。
    evidence:
    - {run: kubectl exec mysql-1 -- cat /var/lib/mysql/note}
    - {run: kubectl exec deploy/client -- nslookup mysql-1.mysql.default.svc.cluster.local, prints: 'Address: 10\.244'}
  - say:
      en: We scale from three down to **one**. Which Pod goes first?
      zh: 我们从 3 个缩容到 **1 个**。哪个 Pod 先走？
    point: [statefulset/mysql]
    predict:
    - text:
        en: "`mysql-1`, the youngest"
        zh: "`mysql-1`，它最年轻"
      when: [{objects: pod/mysql-2, where: {ready: true}}]
    - text:
        en: Two go at the same time
        zh: 两个同时走
      when: [{objects: "pod?app=mysql", where: {status: Terminating}, count: 2}]
    - text:
        en: "`mysql-2`, the highest"
        zh: "`mysql-2`，它序号最大"
      right: true
      when: [{objects: pod/mysql-2, count: 0}, {objects: pod/mysql-1}]
    do: [{target: statefulset/mysql, patch: {spec: {replicas: 1}}}]
    until:
    - {objects: "pod?app=mysql", where: {ready: true}, count: 1}
    explain:
      en: >-
        The order is that of starting, backwards. `mysql-1` is told to stop only now that `mysql-2` is **completely gone**.
        Both disks stay.
      zh: 顺序与启动时正好相反。等 `mysql-2` **彻底消失**，才轮到 `mysql-1` 停止。两块磁盘都还留着。
  - say:
      en: Now we **delete the whole StatefulSet**. How many of its three claims are left?
      zh: 现在 **删除整个 StatefulSet**。它的 3 个 PVC 还会剩几个？
    point: [statefulset/mysql]
    predict:
    - text:
        en: "None: they go with their owner"
        zh: 一个不剩：随属主一起删除
      when: [{objects: "persistentvolumeclaim?", count: 0}]
    - text:
        en: All three
        zh: 3 个都在
      right: true
      when: [{objects: "persistentvolumeclaim?", where: {.metadata.deletionTimestamp: ""}, count: 3}]
    - text:
        en: The two that were not in use
        zh: 只剩没在使用的那 2 个
      when: [{objects: "persistentvolumeclaim?", count: 2}]
    do: [{delete: statefulset/mysql}]
    until:
    - {objects: "pod?app=mysql", count: 0}
    explain:
      en: >-
        The claims have no owner, so they stay, and so does the bill for their disks. `persistentVolumeClaimRetentionPolicy`
        can have them deleted instead.
      zh: 这些 PVC 没有属主，所以会一直留着，磁盘也照样计费。想让它们自动删除，可以设置 `persistentVolumeClaimRetentionPolicy`。
    evidence:
    - {run: kubectl get pvc, prints: "(?s)data-mysql-0.*data-mysql-1.*data-mysql-2"}
  - say:
      en: "No database is left. **Get the note back**: have `mysql-1` running on its old disk."
      zh: 数据库一个都不剩了。**把便条找回来**：让 `mysql-1` 带着原来的磁盘重新运行。
    hints:
    - en: A claim is found by its name alone. `mysql.yaml` is still among the files.
      zh: PVC 只按名字查找，而 `mysql.yaml` 还在文件列表里。
    solution:
    - {run: kubectl apply -f mysql.yaml}
    until:
    - label:
        en: "`mysql-1` is ready"
        zh: "`mysql-1` 已就绪"
      objects: pod/mysql-1
      where: {ready: true}
    - label:
        en: Its claim is the old one
        zh: 它的 PVC 还是原来那个
      objects: persistentvolumeclaim/data-mysql-1
      where: {new: false}
    speed: 5
    explain:
      en: A new StatefulSet, a new Pod, and the same data. All that joins them is the name `data-mysql-1`.
      zh: StatefulSet 是新的，Pod 是新的，数据却还是那一份。把它们连在一起的，只是 `data-mysql-1` 这个名字。
    evidence:
    - {run: kubectl exec mysql-1 -- cat /var/lib/mysql/note, prints: hello}
