version: 1
name: requests-and-limits
title: {en: 'Asked for, and used', zh: 请求的与用掉的}
try:
  en: Fill a cluster with Pods that do nothing. Then run short of CPU, and of memory in two ways.
  zh: 用无所事事的 Pod 占满集群，再看看缺 CPU 会怎样，缺内存又有哪两种下场。
seed: 1
nodes:
- {name: node-1, zone: zone-a, cpu: '2', memory: 1Gi}
- {name: node-2, zone: zone-b, cpu: '2', memory: 1Gi}
files:
  idle.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: idle
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: idle
      template:
        metadata:
          labels:
            app: idle
        spec:
          containers:
          - name: app
            image: nginx:1.27
            resources:
              requests:
                cpu: 1500m
                memory: 32Mi
  report.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: report
    spec:
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: '1'
            memory: 32Mi
  migrate.yaml: |
    apiVersion: node.k8s.io/v1
    kind: RuntimeClass
    metadata:
      name: sandboxed
    handler: kata
    overhead:
      podFixed:
        cpu: 200m
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: migrate
    spec:
      runtimeClassName: sandboxed
      initContainers:
      - name: schema
        image: busybox:1.36
        command: [sleep, '2']
        resources:
          requests:
            cpu: 400m
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: 100m
            memory: 32Mi
  api.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: api
      labels:
        app: api
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env:
        - name: REQUEST_CPU
          value: 10ms
        resources:
          limits:
            cpu: 200m
            memory: 100Mi
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: api
    spec:
      selector:
        app: api
      ports:
      - port: 80
        targetPort: 8080
  cache.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: cache
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: cache
      template:
        metadata:
          labels:
            app: cache
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: MEMORY
              value: 300Mi
            - name: MEMORY_GROWTH
              value: 3Mi
            resources:
              requests:
                cpu: 100m
                memory: 50Mi
commands:
- {at: 0s, file: idle.yaml}
- {at: 1s, file: api.yaml}
- {at: 60s, target: service/api, traffic: {rate: 5}}
start: 90s
lesson:
  minutes: 9
  shows: [32, 34, 47, 48, 49, 50, 51]
  beats:
  - say:
      en: 'Each `idle` Pod **requests** 1.5 of its node''s 2 CPU, and uses almost none: compare the wide bar with the thin one. A new Pod requests 1 CPU. Does it get a node?'
      zh: 每个 `idle` Pod 都 **请求** 了节点 2 个 CPU 中的 1.5 个，实际几乎不用：比比粗条和细条。新 Pod 请求 1 个 CPU，它能分到节点吗？
    point: ['node?']
    predict:
    - text: {en: 'Yes: the CPUs are idle', zh: 能：CPU 都闲着}
      when:
      - {objects: pod/report, where: {.spec.nodeName: ~.}}
    - text: {en: 'No', zh: 不能}
      right: true
      when:
      - {objects: pod/report, where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    do:
    - {file: report.yaml}
    until:
    - {objects: pod/report, where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    explain:
      en: The scheduler adds up **requests**, and never looks at use. On paper both nodes are nearly full, so both say `Insufficient cpu`.
      zh: 调度器只累加 **请求量**，从不看实际用量。账面上两个节点都快满了，所以都报 `Insufficient cpu`。
    evidence:
    - run: kubectl top nodes
      prints: node-1
    - run: kubectl events --for pod/report
      prints: 2 Insufficient cpu
  - say:
      en: The emptier node has 500m left. `migrate` requests 100m for its app, and 400m for an init container. Its RuntimeClass adds an overhead of 200m. Does it fit?
      zh: 较空的节点还剩 500m。`migrate` 的应用请求 100m，初始化容器请求 400m，它的 RuntimeClass 还有 200m 的开销。放得下吗？
    point: ['node?']
    predict:
    - text: {en: 'Yes: only the app''s 100m counts', zh: 放得下：只算应用的 100m}
      when:
      - {objects: pod/migrate, where: {.spec.nodeName: ~.}}
    - text: {en: 'Yes, just: 100m and 400m', zh: 刚好：100m 加 400m}
      when:
      - {objects: pod/migrate, where: {.spec.nodeName: ~.}}
    - text: {en: 'No: it counts as 600m', zh: 放不下：要按 600m 算}
      right: true
      when:
      - {objects: pod/migrate, where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    do:
    - {file: migrate.yaml}
    until:
    - {objects: pod/migrate, where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    explain:
      en: 'The init container ends before the app starts, so the **larger** of the two counts, plus the overhead: 400m + 200m. Open [migrate](pod/migrate) for the figures.'
      zh: 初始化容器结束后应用才启动，所以取两者中 **较大** 的，再加上开销：400m + 200m。打开 [migrate](pod/migrate) 可以看到这些数字。
  - say:
      en: Get both waiting Pods running. Add no node, and keep two `idle` Pods.
      zh: 让这两个等待中的 Pod 都运行起来。不加节点，`idle` 也要保留两个。
    point: [deployment/idle]
    hints:
    - en: '`idle` asks for far more than it uses. Lower its CPU request.'
      zh: '`idle` 请求的远多于它用的，把它的 CPU 请求调低。'
    solution:
    - run: kubectl set resources deployment idle --requests=cpu=100m
    until:
    - label: {en: report runs, zh: report 在运行}
      objects: pod/report
      where: {ready: true}
    - label: {en: migrate runs, zh: migrate 在运行}
      objects: pod/migrate
      where: {ready: true}
    - label: {en: Two idle Pods are Ready, zh: 两个 idle Pod 已就绪}
      objects: pod?app=idle
      where: {ready: true}
      count: 2
    - label: {en: Still two nodes, zh: 仍是两个节点}
      objects: node?
      count: 2
    speed: 2
    explain:
      en: No machine got less busy. You only changed what is booked.
      zh: 没有哪台机器变得更闲，你改的只是账面上的数字。
    evidence:
    - run: kubectl describe nodes | grep migrate
      prints: 600m
  - say:
      en: A **limit** is enforced while the container runs. [api](pod/api) may use 200m of CPU. While it serves requests, we make it want far more. What happens?
      zh: '**上限**（limit）是在容器运行时强制执行的。[api](pod/api) 最多可用 200m CPU。它正在处理请求，现在我们让它想用的远超上限。会怎样？'
    point: [pod/api]
    predict:
    - text: {en: It is killed and restarted, zh: 被杀掉并重启}
      when:
      - {objects: pod/api, where: {restarts: '> 0'}}
    - text: {en: It gets slower, zh: 变慢}
      right: true
      when:
      - {objects: pod/api, where: {restarts: 0, ready: true}}
      - {requests: service/api, where: {served: '> 0'}}
    - text: {en: It is evicted from the node, zh: 被逐出节点}
      when:
      - {happened: {event: Evicted}}
    do:
    - {delete: pod/report}
    - {delete: pod/migrate}
    - {delete: deployment/idle}
    - {fault: burn-cpu, target: pod/api}
    until:
    - {elapsed: 30s}
    speed: 6
    explain:
      en: 'It is **throttled**: it has to wait for its next slice of CPU time. See the latency in [Charts](#charts). There is no restart, and not even an event.'
      zh: 它被 **限速** 了，只能等下一个 CPU 时间片。看看 [图表](#charts) 里的延迟。没有重启，连事件都没有。
  - say:
      en: Its memory limit is 100Mi. Now it leaks memory. What happens at the limit?
      zh: 它的内存上限是 100Mi。现在它开始泄漏内存，到了上限会怎样？
    point: [pod/api]
    predict:
    - text: {en: 'It gets slower, as with CPU', zh: 和 CPU 一样，只是变慢}
      when:
      - {objects: pod/api, where: {restarts: 0}}
    - text: {en: The Pod is evicted, zh: Pod 被驱逐}
      when:
      - {happened: {event: Evicted}}
    - text: {en: The container is killed, zh: 容器被杀掉}
      right: true
      when:
      - {objects: pod/api, where: {'.status.containerStatuses[0].lastState.terminated.reason': OOMKilled}}
    do:
    - {cure: all}
    - {target: service/api, traffic: {rate: 0}}
    - {fault: leak-memory, target: pod/api}
    until:
    - {objects: pod/api, where: {restarts: '> 0'}}
    speed: 6
    explain:
      en: 'Memory cannot be handed out more slowly. The kernel kills the process: **OOMKilled**, exit code 137. The kubelet restarts it in the **same Pod**.'
      zh: 内存没法“给慢一点”。内核直接杀掉进程：**OOMKilled**，退出码 137。随后 kubelet 在 **同一个 Pod** 里重启它。
    evidence:
    - run: kubectl describe pod api | grep -A2 "Last State"
      prints: (?s)OOMKilled.*137
  - say:
      en: Three `cache` Pods request 50Mi each and have no limit. They really use 300Mi, and grow. Two must share a node of 1Gi. What happens as it fills?
      zh: 三个 `cache` Pod 各请求 50Mi，没有上限，实际却要用 300Mi，而且还在涨。其中两个得共用一个 1Gi 的节点。节点快满时会怎样？
    point: ['node?']
    predict:
    - text: {en: 'One fails for good, and is replaced', zh: 一个彻底失败，由新 Pod 顶替}
      right: true
      when:
      - {objects: 'pod?app=cache', where: {.status.phase: Failed, .status.reason: Evicted}}
      - {objects: 'pod?app=cache', count: 4}
    - text: {en: The scheduler moves one to the other node, zh: 调度器把一个挪到另一个节点}
      when:
      - {objects: 'pod?app=cache', count: 3}
    - text: {en: 'Nothing: they have no limit to break', zh: 没事：它们没有上限可超}
      when:
      - {happened: {event: Evicted}, count: 0}
    do:
    - {cure: all}
    - {delete: pod/api}
    - {delete: service/api}
    - {file: cache.yaml}
    until:
    - {objects: 'pod?app=cache', where: {.status.phase: Failed}}
    - {objects: 'pod?app=cache', where: {ready: true}, count: 3}
    speed: 8
    explain:
      en: Low requests let the scheduler overpack the node. Its kubelet reported **MemoryPressure** and **evicted** a Pod that was far above its request. Whatever its status word, that Pod has phase Failed and reason Evicted. The ReplicaSet made a **new** one.
      zh: 请求写得太低，调度器就把节点塞得过满。kubelet 报告 **MemoryPressure**，并 **驱逐** 了一个远超请求量的 Pod。不管状态词显示什么，它的 phase 是 Failed，原因是 Evicted。ReplicaSet 另建了一个 **新的**。
    evidence:
    - run: kubectl events --types=Warning | grep Evict
      prints: 'low on resource: memory'
    - run: kubectl describe pods -l app=cache | grep -E "^(Status|Reason):"
      prints: Evicted
