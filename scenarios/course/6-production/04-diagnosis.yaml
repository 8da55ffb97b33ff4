version: 1
name: whom-to-ask
title: {en: 'Stuck? Whom to ask', zh: 卡住了，该问谁}
try:
  en: Five ways for a Pod to be stuck, and for each the one place that says why.
  zh: Pod 有五种卡法，每一种都有一个地方写着原因。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  report.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: report
    spec:
      nodeSelector:
        gpu: 'true'
      containers:
      - name: app
        image: kubestep/app:v1
  upload.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: upload
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            preference:
              matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values:
                - node-2
      containers:
      - name: app
        image: kubestep/app:v1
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
          containers:
          - name: nginx
            image: nginx:1.27
            readinessProbe:
              httpGet:
                path: /healthz
                port: 80
              periodSeconds: 5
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
        targetPort: 80
  worker.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: worker
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command:
        - sh
        - -c
        - echo "starting"; sleep 3; echo "no queue is configured" >&2; exit 3
  leaving.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: finalizer
      labels:
        group: leaving
      finalizers:
      - example.com/cleanup
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-1
      containers:
      - name: app
        image: kubestep/app:v1
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: slow-hook
      labels:
        group: leaving
    spec:
      terminationGracePeriodSeconds: 60
      nodeSelector:
        kubernetes.io/hostname: node-1
      containers:
      - name: app
        image: kubestep/app:v1
        lifecycle:
          preStop:
            sleep:
              seconds: 45
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: long-grace
      labels:
        group: leaving
    spec:
      terminationGracePeriodSeconds: 120
      nodeSelector:
        kubernetes.io/hostname: node-2
      containers:
      - name: app
        image: kubestep/app:v1
        env:
        - name: ON_TERM
          value: ignore
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: lost-node
      labels:
        group: leaving
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-3
      containers:
      - name: app
        image: kubestep/app:v1
start: 1s
lesson:
  minutes: 10
  shows: [76, 77, 78, 79, 80]
  beats:
  - say:
      en: A stuck Pod tells you whom to ask, by how far it has come. We create `report`, which will stay **Pending**. Who will say why?
      zh: Pod 卡在哪一步，就该去问负责那一步的角色。我们创建 `report`，它会一直 **Pending**。原因会由谁给出？
    predict:
    - text: {en: 'The container, in its log', zh: 容器，写在日志里}
      when:
      - {objects: pod/report, where: {log: ~ .}}
    - text: {en: 'The scheduler, in an event', zh: 调度器，写在事件里}
      right: true
      prints: FailedScheduling.*default-scheduler
    - text: {en: The kubelet of the node that it waits on, zh: 它所在节点的 kubelet}
      when:
      - {objects: pod/report, where: {.spec.nodeName: ~ .}}
    do:
    - {file: report.yaml}
    until:
    - {happened: {event: FailedScheduling}}
    explain:
      en: 'It has **no node**, so no kubelet has taken it on and there is no log. `FailedScheduling` counts the nodes that each rule turned down: here, none has the label `gpu`.'
      zh: 它 **没有节点**，所以没有 kubelet 接手，也不会有日志。`FailedScheduling` 会列出每条规则排除了几个节点：这里是没有节点带 `gpu` 标签。
    evidence:
    - run: kubectl get pod report -o wide
      prints: Pending.*<none>
    - run: kubectl describe pod report | tail -4
      prints: didn't match
  - say:
      en: '`upload` gets a node, `node-2`, and sticks at **ContainerCreating**. The other two nodes are fine. Where is it a minute later?'
      zh: '`upload` 分到了 `node-2`，却卡在 **ContainerCreating**。另外两个节点都正常。一分钟后它会在哪里？'
    predict:
    - text: {en: Running on another node, zh: 在另一个节点上运行}
      when:
      - {objects: pod/upload, where: {ready: true}}
    - text: {en: Back in the scheduler's queue, zh: 回到调度器的队列里}
      when:
      - {objects: pod/upload, where: {.spec.nodeName: ''}}
    - text: {en: Still on `node-2`, zh: 还在 `node-2` 上}
      right: true
      when:
      - {objects: pod/upload, where: {.spec.nodeName: node-2, status: ContainerCreating}}
    point: [node/node-2]
    do:
    - {delete: pod/report}
    - {fault: break-cni, target: node/node-2}
    - {file: upload.yaml}
    until:
    - {elapsed: 1m}
    speed: 10
    explain:
      en: '**A node is set**, so the scheduler is done for good. Ask the kubelet''s events: `FailedMount` is a volume, `Pulling` an image, and `FailedCreatePodSandBox`, as here, mostly the network plugin.'
      zh: '**节点已经定了**，调度器不会再管。该看 kubelet 的事件：`FailedMount` 是卷，`Pulling` 是镜像，而这里的 `FailedCreatePodSandBox` 多半是网络插件。'
    evidence:
    - run: kubectl describe pod upload | tail -4
      prints: FailedCreatePodSandBox.*kubelet
  - say:
      en: '`web` will be **Running**, and not ready. Kubernetes has done its part, so look at the app. Let it start, find out what is wrong, and **get it ready** without removing the probe.'
      zh: '`web` 会进入 **Running**，却不就绪。Kubernetes 该做的都做了，该查的是应用。等它启动，找出问题，在不删探针的前提下 **让它就绪**。'
    point: [deployment/web]
    do:
    - {delete: pod/upload}
    - {cure: all}
    - {file: web.yaml}
    hints:
    - en: 'Ask three witnesses: `kubectl describe pods`, `kubectl logs deployment/web` and `kubectl get endpointslices -o yaml`.'
      zh: 问三个证人：`kubectl describe pods`、`kubectl logs deployment/web` 和 `kubectl get endpointslices -o yaml`。
    - en: nginx has no page `/healthz`. Probe `/`, or give it that page.
      zh: nginx 没有 `/healthz` 这个页面。要么改成探测 `/`，要么把页面补上。
    solution:
    - {wait: 15s}
    - run: kubectl describe pods -l app=web | tail -3
      prints: 'statuscode: 404'
    - run: kubectl logs deployment/web --tail=2
      prints: /healthz.*404
    - run: 'kubectl get endpointslices -o yaml | grep ready:'
      prints: 'ready: false'
    - run: kubectl patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"nginx","readinessProbe":{"httpGet":{"path":"/"}}}]}}}}'
    until:
    - label: {en: A Pod of `web` passes its probe, zh: '`web` 的 Pod 通过了探针'}
      objects: pod?app=web
      where: {ready: true, '.spec.containers[0].readinessProbe': ~ .}
    speed: 3
    explain:
      en: 'All three told one story: the event said 404, the log showed the probe asking for `/healthz`, and the endpoint was not ready. A 503 would have pointed at the app, or at something it depends on.'
      zh: 三处说的是同一件事：事件里是 404，日志里是探针在请求 `/healthz`，端点则是未就绪。如果是 503，就该怀疑应用本身或者它依赖的服务。
  - say:
      en: '`worker` exits a few seconds after every start: **CrashLoopBackOff**. What does the kubelet do in the long run?'
      zh: '`worker` 每次启动几秒后就退出，这就是 **CrashLoopBackOff**。时间长了，kubelet 会怎么办？'
    predict:
    - text: {en: 'It waits longer, up to 5 minutes', zh: 越等越久，最长 5 分钟}
      right: true
      when:
      - {objects: pod/worker, where: {'.status.containerStatuses[0].state.waiting.message': ~ back-off 5m0s}}
    - text: {en: 'It gives up after five tries, and the Pod fails', zh: 试 5 次就放弃，Pod 变成 Failed}
      when:
      - {objects: pod/worker, where: {.status.phase: Failed}}
    - text: {en: It goes on restarting every 10 s, zh: 一直每 10 秒重启一次}
      when:
      - {objects: pod/worker, where: {restarts: '> 15'}}
    point: [pod/worker]
    do:
    - {delete: deployment/web}
    - {delete: service/web}
    - {file: worker.yaml}
    until:
    - {objects: pod/worker, where: {'.status.containerStatuses[0].state.waiting.message': ~ back-off 5m0s}}
    speed: 60
    within: 15m
    explain:
      en: 'The wait doubles from 10 s to a cap of 300 s, and the tries never end. The status names only that wait. The cause is in the **last** run: its exit code, and its log.'
      zh: 等待时间从 10 秒起翻倍，到 300 秒封顶，重试永不停止。这个状态只表示“正在等”，原因要到 **上一次** 运行里找：退出码和日志。
    evidence:
    - run: kubectl describe pod worker | grep -A4 "Last State"
      prints: 'Exit Code: +3'
    - run: kubectl logs worker --previous
      prints: no queue is configured
  - say:
      en: Last, **Terminating**. Here come four Pods, each named after what will hold it up when it is deleted.
      zh: 最后是 **Terminating**。下面这 4 个 Pod，名字就是它们被删除时会卡住的原因。
    point: ['pod?group=leaving']
    do:
    - {delete: pod/worker}
    - {file: leaving.yaml}
    until:
    - {objects: 'pod?group=leaving', where: {ready: true}, count: 4}
    speed: 1
    explain:
      en: '`finalizer` has one that nobody removes. `slow-hook` sleeps 45 s in preStop. `long-grace` ignores SIGTERM, with 120 s of grace. And the node of `lost-node` is about to lose power.'
      zh: '`finalizer` 带着一个没人处理的 finalizer；`slow-hook` 在 preStop 里等 45 秒；`long-grace` 不理会 SIGTERM，宽限期有 120 秒；`lost-node` 所在的节点马上要断电。'
  - say:
      en: We cut the power of `node-3`, and delete all four. Which are left after three minutes?
      zh: 我们给 `node-3` 断电，再把 4 个全部删除。3 分钟后还剩哪些？
    predict:
    - text: {en: 'None: every grace period is over', zh: 一个不剩，宽限期都过了}
      when:
      - {objects: 'pod?group=leaving', count: 0}
    - text: {en: '`finalizer` and `lost-node`', zh: '`finalizer` 和 `lost-node`'}
      right: true
      when:
      - {objects: 'pod?group=leaving', count: 2}
      - {objects: pod/finalizer}
      - {objects: pod/lost-node}
    - text: {en: 'Only `long-grace`, which ignores the signal', zh: 只剩不理会信号的 `long-grace`}
      when:
      - {objects: pod/long-grace}
    point: ['pod?group=leaving']
    do:
    - {fault: power-off, target: node/node-3}
    - {delete: pod/finalizer}
    - {delete: pod/slow-hook}
    - {delete: pod/long-grace}
    - {delete: pod/lost-node}
    until:
    - {elapsed: 3m}
    speed: 20
    explain:
      en: 'Time freed two: one when its hook ended, and one by SIGKILL. The others have no deadline. One waits for its finalizer to be removed, and one for a kubelet to confirm its end.'
      zh: 有两个是时间解决的：一个等到钩子结束，一个等到 SIGKILL。另外两个没有期限：一个在等 finalizer 被移除，一个在等 kubelet 确认它已结束。
    evidence:
    - run: kubectl get pods -o wide
      prints: (?s)finalizer.*lost-node
    - run: kubectl get nodes
      prints: node-3 +NotReady
  - say:
      en: '**Free the last two.** Each needs something different.'
      zh: '**把最后两个也清掉。** 它们需要的办法各不相同。'
    point: ['pod?group=leaving']
    hints:
    - en: '`--force` does not pass a finalizer. Take it out of `metadata.finalizers`.'
      zh: '`--force` 绕不过 finalizer，要把它从 `metadata.finalizers` 里去掉。'
    - en: Give `node-3` its power back. Or, as you know that it is off, delete the Pod by force.
      zh: 给 `node-3` 恢复供电。或者，既然确定它已关机，也可以强制删除 Pod。
    solution:
    - run: kubectl patch pod finalizer -p '{"metadata":{"finalizers":null}}'
    - run: kubectl delete pod lost-node --force
    until:
    - label: {en: '`finalizer` is gone', zh: '`finalizer` 已消失'}
      objects: pod/finalizer
      count: 0
    - label: {en: '`lost-node` is gone', zh: '`lost-node` 已消失'}
      objects: pod/lost-node
      count: 0
    speed: 5
    explain:
      en: Removing a finalizer skips somebody's clean-up, and `--force` removes only the record. On a real cluster, first make sure that the work is done, or that the machine is truly off.
      zh: 移除 finalizer 等于跳过别人的善后工作，`--force` 也只是删掉记录。在真实集群里，要先确认善后已经做完，或者机器确实关了。
