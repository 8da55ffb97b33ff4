version: 1
name: losing-a-zone
title:
  en: Losing a node, or a zone
  zh: 失去节点，失去可用区
try:
  en: A zone goes dark. Why were all the replicas in it, and why does the database not come back?
  zh: 一个可用区断电了。为什么副本全在里面？数据库又为什么迟迟不回来？
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  batch.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: batch
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: batch
      template:
        metadata:
          labels:
            app: batch
        spec:
          containers:
          - name: work
            image: registry.k8s.io/pause:3.10
            resources:
              requests:
                cpu: '4'
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          topologySpreadConstraints:
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels:
                app: web
          containers:
          - name: app
            image: kubestep/app:v1
            resources:
              requests:
                cpu: 250m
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
  db.yaml: |
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: all-zones
    provisioner: disk.csi.kubestep
    parameters:
      type: shared
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: db
    spec:
      replicas: 1
      serviceName: db
      selector:
        matchLabels:
          app: db
      template:
        metadata:
          labels:
            app: db
        spec:
          containers:
          - name: db
            image: kubestep/app:v1
            command:
            - sh
            - -c
            - |
              # The writes reach the disk only if the preStop hook has finished its checkpoint.
              echo "last checkpoint: $(cat /data/checkpoint 2>/dev/null || echo none)"
              echo none > /data/checkpoint
              app &
              trap 'grep -q complete /data/checkpoint || exit 1; kill $!; wait; exit 0' TERM
              wait
            env:
            - name: WRITES_PER_SECOND
              value: '5'
            - name: FLUSH_EVERY
              value: 3600s
            resources:
              requests:
                cpu: 250m
            volumeMounts:
            - name: data
              mountPath: /data
            lifecycle:
              preStop:
                exec:
                  command:
                  - sh
                  - -c
                  - echo half-written > /data/checkpoint; sleep 45; echo complete > /data/checkpoint
      volumeClaimTemplates:
      - metadata:
          name: data
        spec:
          storageClassName: all-zones
          accessModes:
          - ReadWriteMany
          resources:
            requests:
              storage: 1Gi
commands:
- {at: 0s, target: node/node-3, patch: {spec: {unschedulable: true}}}
- {at: 0s, file: batch.yaml}
- {at: 5s, target: node/node-3, patch: {spec: {unschedulable: false}}}
- {at: 5s, file: web.yaml}
- {at: 5s, file: db.yaml}
- {at: 20s, target: service/web, traffic: {rate: 30}}
start: 30s
lesson:
  minutes: 10
  shows: [45, 116, 117, 118]
  beats:
  - say:
      en: >-
        `batch` has filled zones a and b. [web](deployment/web) asks to be spread over the zones, with `ScheduleAnyway`. We
        scale it to three. Where do they go?
      zh: "`batch` 占满了可用区 a 和 b。[web](deployment/web) 要求按可用区分散，策略是 `ScheduleAnyway`。我们把它扩到 3 个，它们会去哪里？"
    point: [deployment/web]
    predict:
    - text:
        en: One to each zone
        zh: 每个可用区 1 个
      when: [{objects: "pod?app=web", where: {.spec.nodeName: node-1}}]
    - text:
        en: All to zone c
        zh: 全都去可用区 c
      right: true
      when: [{objects: "pod?app=web", where: {.spec.nodeName: node-3}, count: 3}]
    - text:
        en: Two wait for room in a and b
        zh: 有 2 个等着 a 和 b 腾出位置
      when: [{objects: "pod?app=web", where: {.spec.nodeName: ""}}]
    do: [{target: deployment/web, patch: {spec: {replicas: 3}}}]
    until:
    - {objects: "pod?app=web", where: {ready: true}, count: 3}
    explain:
      en: >-
        A soft spread only **ranks** the nodes that fit, and just one did. Nothing warns you, and nothing moves the Pods when
        there is room again.
      zh: 软性的分散只是给放得下的节点 **打分**，而放得下的只有一个。你不会收到任何警告，以后有了空位，Pod 也不会自己搬过去。
  - say:
      en: "`batch` is removed, so there is room. Then **zone c loses power**. How do things stand a minute later?"
      zh: "`batch` 撤掉了，位置空了出来。紧接着 **可用区 c 断电**。一分钟后会是什么局面？"
    point: [node/node-3]
    predict:
    - text:
        en: "`web` runs in the other zones"
        zh: "`web` 已经在其他可用区运行"
      when: [{objects: "pod?app=web", where: {ready: true}}]
    - text:
        en: Its replacements are starting
        zh: 替补的 Pod 正在启动
      when: [{objects: "pod?app=web", where: {new: true}}]
    - text:
        en: It is down, and nothing is replaced
        zh: 服务中断，也没有任何替补
      right: true
      when: [{objects: "pod?app=web", where: {new: true}, count: 0}, {requests: service/web, last: 5s, where: {served: 0}}]
    do: [{delete: deployment/batch}, {fault: lose-zone, target: zone/zone-c}]
    until: [{elapsed: 1m}, {objects: node/node-3, where: {ready: false}}]
    speed: 10
    explain:
      en: >-
        After 50 s of silence the node is NotReady. It may only be slow, so by default its Pods **tolerate that for 300 s**.
        Their STATUS is still Running, as no kubelet says otherwise.
      zh: 失联 50 秒后，节点变成 NotReady。它也可能只是暂时卡住，所以 Pod 默认会 **再容忍 300 秒**。STATUS 仍显示 Running，因为没有 kubelet 来更新它。
    evidence:
    - {run: "kubectl get nodes,pods", prints: "(?s)NotReady.*Running"}
  - say:
      en: >-
        The 300 s run out, and the four Pods are evicted. [db](statefulset/db) is a StatefulSet, whose volume every zone can
        reach. Which are replaced?
      zh: 300 秒一到，这 4 个 Pod 就会被驱逐。[db](statefulset/db) 是 StatefulSet，它的卷在各个可用区都能访问。哪些 Pod 会有替补？
    point: [pod/db-0]
    predict:
    - text:
        en: Only those of `web`
        zh: 只有 `web` 的
      right: true
      when: [{objects: pod/db-0, where: {new: false, status: Terminating}}]
    - text:
        en: All four
        zh: 4 个都有
      when: [{objects: pod/db-0, where: {new: true}}]
    - text:
        en: None, until the node is back
        zh: 都没有，要等节点恢复
      when: [{objects: "pod?app=web", where: {new: true}, count: 0}]
    until:
    - {objects: "pod?app=web", where: {ready: true}, count: 3}
    speed: 40
    explain:
      en: >-
        All four stay Terminating, as no kubelet confirms their end. A ReplicaSet does not wait for that. A StatefulSet does:
        the old `db-0` **might still be writing**, and there must never be two.
      zh: 没有 kubelet 来确认，4 个 Pod 都停在 Terminating。ReplicaSet 不等确认，StatefulSet 却要等：旧的 `db-0` **说不定还在写数据**，绝不能同时出现两个。
    evidence:
    - {run: kubectl get pods, prints: db-0 .*Terminating}
  - say:
      en: "You know what the cluster cannot: that machine is really off. Get **`db-0` running again**."
      zh: 集群无从确认，但你知道那台机器确实已经关机。让 **`db-0` 重新运行起来**。
    point: [pod/db-0]
    hints:
    - en: >-
        The old Pod's record has to go. You can force its deletion, delete the Node, or taint the Node
        `node.kubernetes.io/out-of-service`.
      zh: 旧 Pod 的记录必须先消失。可以强制删除它、删除 Node，或者给 Node 打上 `node.kubernetes.io/out-of-service` 污点。
    solution:
    - {run: "kubectl taint node node-3 node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"}
    until:
    - {objects: pod/db-0, where: {new: true, ready: true}}
    speed: 5
    explain:
      en: >-
        The name was freed, so the StatefulSet used it again. Free it by hand only when you are **sure that the old process is
        dead**. What it had only in memory is lost.
      zh: 名字空出来了，StatefulSet 才能再次使用。只有 **确定旧进程已经结束**，才可以手动这样做。它只存在内存里的数据已经丢了。
  - say:
      en: >-
        `db-0` keeps writes in memory, and its `preStop` hook takes 45 s to save them. Someone retires its **healthy** node
        with `kubectl delete node`. Are they saved?
      zh: "`db-0` 把写入暂存在内存里，靠 `preStop` 钩子花 45 秒存盘。有人想下线它所在的 **健康** 节点，直接执行了 `kubectl delete node`。数据存得下来吗？"
    point: [pod/db-0]
    predict:
    - text:
        en: "Yes: the node is drained first"
        zh: 能：节点会先被排空
      prints: "checkpoint: complete"
    - text:
        en: "Yes: the Pod just runs on"
        zh: 能：Pod 会一直运行下去
      when: [{objects: pod/db-0, where: {new: false}}]
    - text:
        en: "No: it gets no time to save"
        zh: 不能：根本来不及存盘
      right: true
      prints: "checkpoint: half-written"
    actions:
    - run: kubectl delete node $(kubectl get pod db-0 -o jsonpath='{.spec.nodeName}')
    until:
    - {objects: pod/db-0, where: {new: true, ready: true}}
    speed: 10
    explain:
      en: >-
        Deleting a Node drains nothing. About a minute later its Pods' records were removed **by force**, with no grace period.
        [The steps](#steps) say how many writes were lost. Drain first, then delete.
      zh: 删除 Node 并不会排空它。大约一分钟后，上面的 Pod 记录被 **强制** 删除，没有宽限期。[步骤列表](#steps) 里写着丢了多少次写入。正确的顺序是先排空，再删除。
    evidence:
    - {run: kubectl logs db-0 | head -1}
  - say:
      en: >-
        Now an **orderly** stop, as in a drain. The hook needs 45 s, and the grace period is the default, 30 s. Does the
        checkpoint finish?
      zh: 这次像排空时那样 **正常** 停止。钩子需要 45 秒，宽限期是默认的 30 秒。存盘能完成吗？
    point: [pod/db-0]
    predict:
    - text:
        en: "Yes: the 30 s begin after the hook"
        zh: 能：30 秒从钩子结束后才算起
      prints: "checkpoint: complete"
    - text:
        en: "No: the hook is cut off at 30 s"
        zh: 不能：钩子在第 30 秒被打断
      right: true
      prints: "checkpoint: half-written"
    do: [{delete: pod/db-0}]
    until:
    - {objects: pod/db-0, where: {new: true, ready: true}}
    speed: 5
    explain:
      en: >-
        The grace period starts **before** the hook, and has to cover it. At 30 s the process got SIGTERM and just 2 s more, in
        the middle of its checkpoint.
      zh: 宽限期在钩子 **之前** 就开始计时，钩子的时间也算在里面。第 30 秒时存盘才到一半，进程就收到了 SIGTERM，此后只剩 2 秒。
    evidence:
    - {run: kubectl logs db-0 | head -1}
  - say:
      en: "Give `db` **enough time**, and prove it: a new `db-0` should log `last checkpoint: complete`."
      zh: "给 `db` **留足时间**，并加以验证：新的 `db-0` 应当在日志里写出 `last checkpoint: complete`。"
    point: [statefulset/db]
    hints:
    - en: Set `terminationGracePeriodSeconds` in the Pod template.
      zh: 在 Pod 模板里设置 `terminationGracePeriodSeconds`。
    - en: The Pod that this change replaces still has 30 s. Delete the one after it.
      zh: 被这次变更换掉的 Pod 仍然只有 30 秒。等新的起来之后，再删它一次。
    solution:
    - run: kubectl patch statefulset db -p '{"spec":{"template":{"spec":{"terminationGracePeriodSeconds":60}}}}'
    - {run: kubectl rollout status statefulset db}
    - {run: kubectl delete pod db-0}
    until:
    - label:
        en: The grace period is over 45 s
        zh: 宽限期超过 45 秒
      objects: statefulset/db
      where: {.spec.template.spec.terminationGracePeriodSeconds: "> 45"}
    - label:
        en: "`db-0` has found a complete checkpoint"
        zh: "`db-0` 读到了完整的存盘"
      objects: pod/db-0
      where: {log: "~checkpoint: complete"}
    speed: 10
    explain:
      en: >-
        Now a drain or a rollout loses nothing. But a **power cut runs no hook**, so data that matters must be on disk, or on
        another machine, before it is acknowledged.
      zh: 现在排空和发布都不会丢数据了。但 **断电时不会执行任何钩子**，所以重要的数据必须先落盘或复制到别的机器，再向客户端确认。
    evidence:
    - {run: kubectl logs db-0 | head -1, prints: complete}
