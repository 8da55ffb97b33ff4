version: 1
name: who-goes-first
title: {en: 'Who goes first?', zh: 谁先上？}
try:
  en: Three Pods want the last slot. Then comes one that will not wait its turn.
  zh: 三个 Pod 争最后一个位置，接着又来了一个不肯排队的。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  priorities.yaml: |
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata:
      name: high
    value: 100
    ---
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata:
      name: urgent
    value: 1000
  tenants.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: db
    spec:
      nodeName: node-1
      priorityClassName: high
      containers:
      - name: app
        image: redis:7.4
        resources:
          requests:
            cpu: '3'
            memory: 128Mi
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: tiny
    spec:
      nodeName: node-1
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: batch
    spec:
      nodeName: node-2
      containers:
      - name: app
        image: busybox:1.36
        command: [sleep, infinity]
        resources:
          requests:
            cpu: '2'
            memory: 128Mi
  early.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: early
    spec:
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: '2'
            memory: 128Mi
  late.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: late
    spec:
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: '2'
            memory: 128Mi
  vip.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: vip
    spec:
      priorityClassName: high
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: '2'
            memory: 128Mi
  checkout.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: checkout
    spec:
      priorityClassName: urgent
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: '2'
            memory: 128Mi
  train.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: train
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: train
      template:
        metadata:
          labels:
            app: train
            gang: train
            gang-size: '2'
        spec:
          containers:
          - name: app
            image: nginx:1.27
            resources:
              requests:
                cpu: '1'
                memory: 128Mi
commands:
- {at: 0s, file: priorities.yaml}
- {at: 0s, file: tenants.yaml}
- {at: 10s, fault: stop, target: component/scheduler}
- {at: 11s, file: early.yaml}
- {at: 13s, file: late.yaml}
- {at: 15s, file: vip.yaml}
start: 20s
lesson:
  minutes: 9
  shows: [33, 39, 41, 42]
  beats:
  - say:
      en: While the [scheduler](component/scheduler) was stopped, `early`, `late` and then `vip` arrived. Only `vip` has a high priority. There is room for one, and we start the scheduler. Who gets it?
      zh: '[调度器](component/scheduler) 停止期间，`early`、`late`、`vip` 先后到来，只有 `vip` 是高优先级。位置只够一个。现在启动调度器，谁会得到它？'
    point: [component/scheduler]
    predict:
    - text: {en: '`early`, which has waited longest', zh: '`early`，它等得最久'}
      when:
      - {happened: {actor: scheduler, object: pod/early}}
    - text: {en: '`vip`, which came last', zh: '`vip`，虽然它最后才到'}
      right: true
      when:
      - {happened: {actor: scheduler, object: pod/vip}}
    - text: {en: 'Any of them, by chance', zh: 说不准，全凭运气}
    do:
    - {cure: stop, target: component/scheduler}
    until:
    - {happened: {actor: scheduler, object: pod/vip}}
    explain:
      en: The queue is sorted by **priority**, and only then by time. The scheduler takes one Pod at a time, and has just **reserved** node-2 for `vip`.
      zh: 队列先按 **优先级** 排，再按时间排。调度器一次只处理一个 Pod，它刚为 `vip` **预留** 了 node-2。
    evidence:
    - run: kubectl get pods -o custom-columns=NAME:.metadata.name,PRIORITY:.spec.priority,NODE:.spec.nodeName
      prints: vip +100 +<none>
  - say:
      en: 'Nothing is written yet: in the API, `vip` has no node and node-2 has 2 CPU free. The scheduler already turns to `early`. What does it find?'
      zh: 此刻还什么都没写入：在 API 里，`vip` 没有节点，node-2 还空着 2 个 CPU。调度器已经开始处理 `early` 了，它会得出什么结论？
    point: [node/node-2]
    predict:
    - text: {en: No room, zh: 没有位置}
      right: true
      when:
      - {objects: pod/early, where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
      - {objects: pod/vip, where: {.spec.nodeName: ''}}
    - text: {en: 'Room on node-2, which is booked twice', zh: node-2 有位置，于是被重复分配}
      when:
      - {objects: pod/early, where: {.spec.nodeName: ~.}}
    until:
    - {objects: pod/early, where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    explain:
      en: Refused, though `vip` is not even bound. **Reserve** counts a Pod on its node in the scheduler's own memory, so the next cycle need not wait for the write.
      zh: '`vip` 还没绑定，`early` 就被拒绝了。**Reserve** 在调度器自己的内存里先把 Pod 记到节点上，下一轮不必等写入完成。'
  - say:
      en: '`late` is refused too, and both are set aside. A deleted Pod may free room, so it wakes them. Let a moment pass, remove `tiny` by force, and look at the [queue](component/scheduler).'
      zh: '`late` 也会被拒绝，两个都被搁置。删除 Pod 可能腾出位置，所以会唤醒它们。稍等片刻，强制删掉 `tiny`，再看看 [队列](component/scheduler)。'
    point: [pod/tiny, component/scheduler]
    actions:
    - {wait: 100ms}
    - {delete: pod/tiny, gracePeriodSeconds: 0}
    until:
    - {objects: pod/tiny, count: 0}
    explain:
      en: 'A Pod woken just after a failure is **backing off**: 1 s, doubling up to 10 s. Meanwhile others go first, though an idle scheduler takes it early. Here 100m more will not help.'
      zh: 刚失败就被唤醒的 Pod 要先 **退避**：从 1 秒起逐次翻倍，最长 10 秒。这期间别的 Pod 先走；调度器闲着的话，也会提前处理它。这次只多出 100m，无济于事。
  - say:
      en: No node has 2 CPU left. Now comes `checkout`, which needs 2 and has the highest priority of all. What happens?
      zh: 已经没有节点还剩 2 个 CPU 了。这时来了 `checkout`：它需要 2 个，优先级最高。会发生什么？
    point: ['node?']
    predict:
    - text: {en: It waits at the head of the queue, zh: 它排在队首等着}
      when:
      - {objects: pod/checkout, where: {.status.nominatedNodeName: ''}}
    - text: {en: 'It is bound at once, on top of the rest', zh: 它立刻绑定，硬挤进去}
      when:
      - {objects: pod/checkout, where: {.spec.nodeName: ~.}}
    - text: {en: A lesser Pod is deleted for it, zh: 低优先级的 Pod 被删除，给它让位}
      right: true
      when:
      - {objects: pod/batch, where: {status: Terminating}}
    do:
    - {file: checkout.yaml}
    until:
    - {objects: pod/checkout, where: {.status.nominatedNodeName: ~.}}
    - {objects: 'pod?', where: {status: Terminating, .spec.nodeName: node-2}}
    explain:
      en: That is **preemption**, which is tried when no node fits. `batch` has the lowest priority, and must go. `checkout` is only **nominated** for its node.
      zh: 这就是 **抢占**，只在哪里都放不下时才会尝试。`batch` 优先级最低，只好让位。`checkout` 目前只是被 **提名** 到它的节点。
    evidence:
    - run: kubectl get pod checkout -o wide
      prints: Pending.*node-2
  - say:
      en: '`batch` ignores SIGTERM, and has the usual 30 s of grace. How soon is `checkout` bound?'
      zh: '`batch` 不理会 SIGTERM，宽限期是默认的 30 秒。`checkout` 多久才能绑定？'
    point: [pod/batch]
    predict:
    - text: {en: 'At once: a victim gets no grace', zh: 马上：被抢占者没有宽限期}
      when:
      - {objects: pod/batch}
    - text: {en: After some 30 s, zh: 大约 30 秒后}
      right: true
      when:
      - {elapsed: 28s}
    until:
    - {objects: pod/checkout, where: {.spec.nodeName: ~.}}
    speed: 6
    explain:
      en: A victim keeps its room until it is gone. Meanwhile the nomination stops lesser Pods from taking what comes free.
      zh: 被抢占的 Pod 在消失之前一直占着位置。这期间有提名在，优先级更低的 Pod 拿不走腾出来的位置。
    evidence:
    - run: kubectl events --for pod/batch
      prints: Preempted
  - say:
      en: We clear the queue and switch on a **gang** plugin, which the default scheduler does not have. Two `train` Pods form a gang, and there is room for one. How many are bound?
      zh: 我们清空队列，并启用 **gang** 插件（默认调度器里没有它）。两个 `train` Pod 是一组，位置却只够一个。有几个会被绑定？
    point: [component/scheduler]
    predict:
    - text: {en: One, zh: 一个}
      when:
      - {objects: 'pod?app=train', where: {.spec.nodeName: ~.}, count: 1}
    - text: {en: None, zh: 一个也没有}
      right: true
      when:
      - {objects: 'pod?app=train', where: {.spec.nodeName: ''}, count: 2}
    - text: {en: Both, zh: 两个}
      when:
      - {objects: 'pod?app=train', where: {.spec.nodeName: ~.}, count: 2}
    do:
    - {delete: pod/early}
    - {delete: pod/late}
    - {scheduler: {gang: true}}
    - {file: train.yaml}
    until:
    - {elapsed: 5s}
    speed: 1
    explain:
      en: One has a reservation, and is held at **Permit**, the last stop before binding. If its partner finds no room in 60 s, it gives the reservation up.
      zh: 其中一个已经预留了位置，却被拦在绑定之前的 **Permit** 阶段。如果同伴 60 秒内还找不到位置，它就放弃预留。
  - say:
      en: Get the whole gang running.
      zh: 让整组 Pod 都运行起来。
    point: [deployment/train]
    hints:
    - en: The second Pod needs 1 CPU. Add a node, or delete a Pod.
      zh: 第二个 Pod 需要 1 个 CPU。加一个节点，或者删一个 Pod。
    solution:
    - run: kubectl delete pod vip --wait=false
    until:
    - label: {en: Both train Pods run, zh: 两个 train Pod 都在运行}
      objects: pod?app=train
      where: {status: Running}
      count: 2
    explain:
      en: Once the second had a reservation, Permit let both go, and they were bound together. Half a training job would only have held machines idle.
      zh: 第二个一拿到预留，Permit 就同时放行，两个一起绑定。训练任务只启动一半，只会白白占着机器。
