version: 1
name: placed-running-ready
title: {en: 'Placed, running, ready', zh: 调度、运行、就绪}
try:
  en: Follow one Pod from the score table to Ready. Then stop the scheduler, and start a Pod anyway.
  zh: 跟着一个 Pod，从打分表一路走到 Ready。然后停掉调度器，照样启动一个 Pod。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
images:
- name: registry.example.com/shop
  size: 600Mi
  startup: 8s
  ports:
  - 8080
files:
  db.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: db
    spec:
      nodeName: node-1
      containers:
      - name: app
        image: redis:7.4
        resources:
          requests:
            cpu: '2'
            memory: 4Gi
  web.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
    spec:
      readinessGates:
      - conditionType: example.com/lb
      initContainers:
      - name: prepare
        image: busybox:1.36
        command: [sleep, '3']
      containers:
      - name: app
        image: registry.example.com/shop:v1
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        readinessProbe:
          httpGet:
            path: /
            port: 8080
          periodSeconds: 2
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: shop
      template:
        metadata:
          labels:
            app: shop
        spec:
          containers:
          - name: app
            image: registry.example.com/shop:v1
            resources:
              requests:
                cpu: 100m
                memory: 128Mi
  urgent.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: urgent
    spec:
      containers:
      - name: app
        image: nginx:1.27
commands:
- {at: 0s, file: db.yaml}
start: 20s
lesson:
  minutes: 8
  shows: [30, 31, 40]
  beats:
  - say:
      en: A new Pod, `web`, fits on all three nodes. Half of [node-1](node/node-1) is taken, and the others are empty. Where does the scheduler put it?
      zh: 新 Pod `web` 在三个节点上都放得下。[node-1](node/node-1) 已被占去一半，另外两个是空的。调度器会把它放在哪里？
    point: [component/scheduler]
    predict:
    - text: {en: 'On node-1, the first that fits', zh: node-1，第一个放得下的节点}
      when:
      - {objects: pod/web, where: {.spec.nodeName: node-1}}
    - text: {en: 'On either empty node, at random', zh: 两个空节点中随机选一个}
      right: true
      when:
      - {objects: pod/web, where: {.spec.nodeName: '~node-[23]'}}
    - text: {en: On whichever kubelet claims it first, zh: 哪个 kubelet 先认领就归谁}
      when:
      - {happened: {actor: kubelet, object: pod/web}}
    do:
    - {file: web.yaml}
    until:
    - {objects: pod/web, where: {.spec.nodeName: ~.}}
    explain:
      en: Plugins **score** each node that fits. The highest weighted sum wins, and a tie is drawn by lot. Open [web](pod/web), then **Why this node**. The Pod is now scheduled, and nothing runs yet.
      zh: 各个插件给放得下的节点 **打分**，加权总分最高者胜出，并列时随机选。打开 [web](pod/web) 可以看到打分表。现在它只是调度完了，还什么都没运行。
    evidence:
    - run: kubectl get pod web -o wide
      prints: Pending.*node-
  - say:
      en: The four marks on its card are four **conditions**. The kubelet runs an init container, then starts the app. When the status first says Running, how many are true?
      zh: 卡片上的四个小格是四个 **状况**（condition）。kubelet 先运行初始化容器，再启动应用。状态刚变成 Running 时，其中几个为真？
    point: [pod/web]
    predict:
    - text: {en: 'All four: it runs', zh: 四个：它已经在运行了}
      when:
      - {objects: pod/web, where: {ready: true}}
    - text: {en: 'Three: all but Ready', zh: 三个：只差 Ready}
      when:
      - {objects: pod/web, where: {'.status.conditions[?(@.type=="ContainersReady")].status': 'True'}}
    - text: {en: Two, zh: 两个}
      right: true
      when:
      - {objects: pod/web, where: {'.status.conditions[?(@.type=="Initialized")].status': 'True', '.status.conditions[?(@.type=="ContainersReady")].status': 'False'}}
    until:
    - {objects: pod/web, where: {status: Running}}
    speed: 5
    explain:
      en: '`PodScheduled` and `Initialized`. A process has started, but its readiness probe has yet to pass: **Running 0/1**.'
      zh: 只有 `PodScheduled` 和 `Initialized`。进程启动了，但就绪探针还没通过，所以是 **Running 0/1**。
    evidence:
    - run: kubectl describe pod web | grep -A7 ^Conditions
      prints: ContainersReady +False
  - say:
      en: 'Let the probe pass. This Pod also has a **readiness gate**: it waits for the word of a load balancer.'
      zh: 让探针通过。这个 Pod 还有一道 **就绪门控**：它要等负载均衡器点头。
    point: [pod/web]
    until:
    - {objects: pod/web, where: {'.status.conditions[?(@.type=="ContainersReady")].status': 'True'}}
    speed: 2
    explain:
      en: '`ContainersReady` is true, and `Ready` is not. Without a gate, as in most Pods, these two turn together.'
      zh: '`ContainersReady` 为真了，`Ready` 还不是。大多数 Pod 没有门控，这两个状况会同时变为真。'
    evidence:
    - run: kubectl describe pod web | grep -A7 ^Conditions
      prints: ContainersReady +True
  - say:
      en: 'Play the load balancer''s controller: write the condition that the gate waits for.'
      zh: 你来扮演负载均衡器的控制器，写入门控在等的那个状况。
    point: [pod/web]
    actions:
    - run: kubectl patch pod web --subresource=status -p '{"status":{"conditions":[{"type":"example.com/lb","status":"True"}]}}'
    until:
    - {objects: pod/web, where: {ready: true}}
    explain:
      en: Four conditions, four moments. Only from now on would a Service send it requests.
      zh: 四个状况，四个时刻。从这一刻起，Service 才会把请求发给它。
  - say:
      en: Only one node has `web`'s large image. A Deployment now asks for three Pods with that same image. Where do they go?
      zh: '`web` 的镜像很大，目前只有一个节点上有。现在一个 Deployment 要用同一个镜像创建三个 Pod，它们会去哪里？'
    point: [component/scheduler]
    predict:
    - text: {en: They spread over several nodes, zh: 分散到多个节点}
      right: true
      when:
      - {objects: 'pod?app=shop', where: {.spec.nodeName: node-2}}
      - {objects: 'pod?app=shop', where: {.spec.nodeName: node-3}}
    - text: {en: All to the node that has the image, zh: 全去已有镜像的那个节点}
    do:
    - {file: shop.yaml}
    until:
    - {objects: 'pod?app=shop', where: {.spec.nodeName: ~.}, count: 3}
    explain:
      en: 'A cached image earns points, with weight 1. Keeping a workload''s Pods apart has weight 2, and here it wins. Compare **Why this node** of [these Pods](pod?app=shop): no single plugin decides.'
      zh: 已有镜像能加分，权重是 1；把同一工作负载的 Pod 分散开，权重是 2，这里后者占了上风。对比 [这几个 Pod](pod?app=shop) 的打分表：结果不由哪一个插件说了算。
    evidence:
    - run: kubectl get pods -l app=shop -o wide
      prints: node-3
  - say:
      en: We have **stopped** the scheduler, so [urgent](pod/urgent) is stuck in its queue. Leave it stopped, and get a new Pod running all the same.
      zh: 我们 **停掉** 了调度器，[urgent](pod/urgent) 只能在队列里干等。别启动调度器，想办法让一个新 Pod 运行起来。
    point: [component/scheduler]
    do:
    - {fault: stop, target: component/scheduler}
    - {file: urgent.yaml}
    hints:
    - en: All that the scheduler writes is one field of the spec.
      zh: 调度器写的，不过是 spec 里的一个字段。
    - en: 'Create a Pod that has `nodeName: node-1` in its spec from the start.'
      zh: '创建一个 Pod，一开始就在 spec 里写上 `nodeName: node-1`。'
    solution:
    - run: kubectl run direct --image=nginx:1.27 --overrides='{"spec":{"nodeName":"node-1"}}'
    until:
    - label: {en: The scheduler is stopped, zh: 调度器仍是停止的}
      fault: stop
    - label: {en: A new Pod runs, zh: 有一个新 Pod 在运行}
      objects: pod?
      where: {new: true, status: Running}
    - label: {en: The scheduler has placed nothing, zh: 调度器没有调度任何 Pod}
      happened: {event: Scheduled}
      count: 0
    speed: 4
    explain:
      en: Only Pods **without** `nodeName` are queued. Yours went straight to a kubelet, with no filter, no score and no `Scheduled` event. Had it not fitted, the kubelet would have failed it.
      zh: 只有 **没写** `nodeName` 的 Pod 才会排队。你的 Pod 直接到了 kubelet 手里，没有过滤和打分，也没有 `Scheduled` 事件。要是放不下，kubelet 会直接判它失败。
    evidence:
    - run: kubectl get events --field-selector reason=Scheduled
      prints: pod/web
