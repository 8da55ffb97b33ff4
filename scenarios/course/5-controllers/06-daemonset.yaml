version: 1
name: follows-the-nodes
title:
  en: "DaemonSet: one on each node"
  zh: DaemonSet：每个节点一个
try:
  en: A workload with no replica count. Add, label and remove nodes, and see it follow.
  zh: 一种没有副本数的工作负载。增删节点、给节点打标签，看它如何跟着变。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  exporter.yaml: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: exporter
    spec:
      selector:
        matchLabels:
          app: exporter
      template:
        metadata:
          labels:
            app: exporter
        spec:
          hostNetwork: true
          containers:
          - name: exporter
            image: prom/node-exporter:v1.8.2
            ports:
            - containerPort: 9100
              hostPort: 9100
  tolerate.yaml: |
    spec:
      template:
        spec:
          tolerations:
          - operator: Exists
  only-ssd.yaml: |
    spec:
      template:
        spec:
          nodeSelector:
            disk: ssd
  second.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: second
    spec:
      containers:
      - name: exporter
        image: prom/node-exporter:v1.8.2
        ports:
        - containerPort: 9100
          hostPort: 9100
commands:
- {at: 0s, target: node/node-3, patch: {spec: {taints: [{key: dedicated, value: db, effect: NoSchedule}]}}}
start: 1s
lesson:
  minutes: 8
  shows: [119, 120, 121, 122]
  beats:
  - say:
      en: >-
        We apply a **DaemonSet** that measures each machine. [node-3](node/node-3) has a taint that it does not tolerate. What
        do we get?
      zh: 我们 apply 一个采集机器指标的 **DaemonSet**。[node-3](node/node-3) 上有一个它不容忍的污点。结果会怎样？
    point: [node/node-3]
    predict:
    - text:
        en: Three Pods, of which one is Pending
        zh: 3 个 Pod，其中 1 个 Pending
      when: [{objects: "pod?", where: {status: Pending}}]
    - text:
        en: Two Pods
        zh: 2 个 Pod
      right: true
      when: [{objects: "pod?", count: 2}]
    - text:
        en: "Three running: it ignores taints"
        zh: 3 个都运行：它不受污点限制
      when: [{objects: "pod?", where: {.spec.nodeName: node-3}}]
    do: [{file: exporter.yaml}]
    until:
    - {objects: daemonset/exporter, where: {.status.numberReady: 2}}
    speed: 1
    explain:
      en: >-
        The controller checks the taints **itself**, and makes no Pod for that node. DESIRED is 2 and all looks well, while
        nobody measures `node-3`.
      zh: 控制器会 **自己** 检查污点，根本不为那个节点创建 Pod。DESIRED 是 2，看上去一切正常，其实 `node-3` 无人监控。
    evidence:
    - {run: kubectl get daemonset, prints: exporter +2 +2 +2}
  - say:
      en: We want a third, so we try `kubectl scale --replicas=3`. What happens?
      zh: 我们想要第三个，于是试着执行 `kubectl scale --replicas=3`。会怎样？
    point: [daemonset/exporter]
    predict:
    - text:
        en: One node gets two Pods
        zh: 某个节点上跑 2 个 Pod
      prints: scaled
    - text:
        en: The third Pod is Pending
        zh: 第三个 Pod 一直 Pending
      prints: scaled
    - text:
        en: The command fails
        zh: 命令报错
      right: true
      prints: could not find the requested resource
    explain:
      en: >-
        Try it. A DaemonSet has **no `replicas`**, and so no `scale` subresource, which is what the error means. Its size is
        the number of nodes that suit it.
      zh: 试试看。DaemonSet **没有 `replicas`**，也就没有 `scale` 子资源，报错说的正是这个。有几个节点符合条件，它就有几个 Pod。
    evidence:
    - {run: kubectl scale daemonset exporter --replicas=3, fails: true}
  - say:
      en: Get a Pod onto `node-3` too. **Leave the taint** where it is.
      zh: 让 `node-3` 上也跑一个 Pod，但 **不要去掉污点**。
    point: [node/node-3]
    hints:
    - en: "The template needs a toleration. One with only `operator: Exists` tolerates every taint."
      zh: "模板里需要一条容忍。只写 `operator: Exists` 就能容忍所有污点。"
    - en: "`tolerate.yaml` is a patch that adds it."
      zh: "`tolerate.yaml` 就是加上这条容忍的补丁。"
    solution:
    - {run: kubectl patch daemonset exporter --patch-file tolerate.yaml}
    until:
    - label:
        en: "`node-3` keeps its taint"
        zh: "`node-3` 的污点还在"
      objects: node/node-3
      where: {".spec.taints[*].key": "~dedicated"}
    - label:
        en: Three Pods are up to date and ready
        zh: 3 个 Pod 都已更新并就绪
      objects: daemonset/exporter
      where: {.status.numberReady: ">= 3", .status.updatedNumberScheduled: ">= 3"}
    speed: 1
    explain:
      en: >-
        DESIRED is 3. The template changed, so the other two were replaced as well, one by one. Look at the addresses: with
        `hostNetwork`, a Pod has **its node's IP**.
      zh: DESIRED 变成了 3。因为模板变了，另外两个 Pod 也被逐个替换。再看看地址：用了 `hostNetwork`，Pod 的 IP **就是节点的 IP**。
    evidence:
    - {run: "kubectl get pods -o custom-columns=NODE:.spec.nodeName,NODE-IP:.status.hostIP,POD-IP:.status.podIP"}
  - say:
      en: "So each exporter holds **port 9100 of its node**. Another Pod now asks for `hostPort: 9100`. How does it fare?"
      zh: "也就是说，每个 exporter 都占着 **所在节点的 9100 端口**。现在另一个 Pod 也要 `hostPort: 9100`，它会怎样？"
    point: [pod/second]
    predict:
    - text:
        en: It stays Pending
        zh: 一直 Pending
      right: true
      when: [{objects: pod/second, where: {.spec.nodeName: ""}}]
    - text:
        en: It starts, and crashes on the busy port
        zh: 能启动，但因端口被占而崩溃
      when: [{objects: pod/second, where: {restarts: "> 0"}}]
    - text:
        en: It runs, as every Pod has its own ports
        zh: 正常运行，每个 Pod 的端口互不相干
      when: [{objects: pod/second, where: {running: true}}]
    do: [{file: second.yaml}]
    until: [{happened: {event: FailedScheduling}}]
    explain:
      en: The scheduler gives each host port of a node to **one** Pod. On two nodes 9100 is taken, and the third has its taint.
      zh: 节点上的每个 hostPort，调度器只会分给 **一个** Pod。两个节点的 9100 已被占用，第三个又有污点。
    evidence:
    - {run: kubectl describe pod second | tail -3, prints: free ports}
  - say:
      en: That Pod is deleted. Now **add a node**, and leave the DaemonSet alone.
      zh: 那个 Pod 已经删掉了。现在 **添加一个节点**，不要动 DaemonSet。
    do: [{delete: pod/second}]
    hints:
    - en: The button is above the nodes, on the right.
      zh: 按钮在节点区域的右上方。
    solution:
    - apply: [{apiVersion: v1, kind: Node, metadata: {name: node-4}}]
    until:
    - label:
        en: There are four nodes
        zh: 有 4 个节点
      objects: node?
      count: ">= 4"
    - label:
        en: Four exporters are ready
        zh: 4 个 exporter 就绪
      objects: pod?app=exporter
      where: {ready: true}
      count: ">= 4"
    speed: 1
    explain:
      en: The controller watches the nodes. It made a Pod that only the new node suits, and the scheduler bound it there.
      zh: 控制器一直盯着节点。它创建了一个只能去新节点的 Pod，再由调度器完成绑定。
  - say:
      en: We **remove** `node-2` from the cluster. What becomes of its exporter?
      zh: 我们把 `node-2` 从集群中 **移除**。它上面的 exporter 会怎样？
    point: [node/node-2]
    predict:
    - text:
        en: It is replaced on another node
        zh: 在别的节点上重建
      when: [{objects: "pod?app=exporter", where: {new: true}}]
    - text:
        en: It is cleaned up, and not replaced
        zh: 被清理掉，不再补
      right: true
      when: [{objects: "pod?app=exporter", count: 3}, {objects: "pod?app=exporter", where: {new: true}, count: 0}]
    - text:
        en: It is Pending until the node returns
        zh: 变成 Pending，等节点回来
      when: [{objects: "pod?app=exporter", where: {status: Pending}}]
    do: [{delete: node/node-2}]
    until:
    - {objects: "pod?app=exporter", where: {.spec.nodeName: node-2}, count: 0}
    speed: 10
    explain:
      en: >-
        One node fewer is one Pod fewer. The Pod collector found a Pod that was bound to a Node that no longer exists, and
        removed it.
      zh: 少一个节点，就少一个 Pod。Pod 收集器发现它绑定的 Node 已经不存在，就把它清掉了。
  - say:
      en: Last, have the exporter run **only on nodes labelled `disk=ssd`**, and make `node-1` the only such node.
      zh: 最后，让 exporter **只在带 `disk=ssd` 标签的节点上** 运行，并且只给 `node-1` 打上这个标签。
    point: [node/node-1]
    hints:
    - en: Label the node, and give the template a `nodeSelector`. The patch `only-ssd.yaml` has one.
      zh: 先给节点打标签，再给模板加上 `nodeSelector`。补丁 `only-ssd.yaml` 里已经写好了。
    solution:
    - {run: kubectl label node node-1 disk=ssd}
    - {run: kubectl patch daemonset exporter --patch-file only-ssd.yaml}
    until:
    - label:
        en: "`node-1` has the label"
        zh: "`node-1` 带有该标签"
      objects: node/node-1
      where: {.metadata.labels.disk: ssd}
    - label:
        en: Its exporter is ready
        zh: 它上面的 exporter 已就绪
      objects: pod?app=exporter
      where: {ready: true, .spec.nodeName: node-1}
    - label:
        en: There is no other
        zh: 没有其他 exporter
      objects: pod?app=exporter
      count: 1
    speed: 1
    explain:
      en: "This is how a DaemonSet is sized: by **choosing nodes**. Label another, and it gets a Pod."
      zh: DaemonSet 的规模就是这样调整的：靠 **挑选节点**。再给一个节点打上标签，它上面就会多出一个 Pod。
    evidence:
    - {run: kubectl get daemonset, prints: exporter +1 .*disk=ssd}
