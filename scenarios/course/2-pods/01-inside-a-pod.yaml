version: 1
name: inside-a-pod
title: {en: Inside a Pod, zh: Pod 的内部}
try:
  en: Two containers, one address. See what they share, and what they fight over.
  zh: 两个容器，一个地址。看看它们共用什么，又会争抢什么。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  pair.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: pair
      labels:
        app: pair
    spec:
      containers:
      - name: web
        image: nginx:1.27
      - name: helper
        image: busybox:1.36
        command: [sleep, infinity]
  loner.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: loner
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                app: pair
      containers:
      - name: helper
        image: busybox:1.36
        command: [sleep, infinity]
  twins.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: twins
    spec:
      containers:
      - name: first
        image: nginx:1.27
      - name: second
        image: nginx:1.27
lesson:
  minutes: 8
  shows: [16, 17, 18, 19, 22, 23]
  beats:
  - say:
      en: "`pair.yaml` is one Pod with **two containers**: `web`, an nginx, and an idle `helper`. There are two empty nodes. Where will the containers run?"
      zh: "`pair.yaml` 是一个 Pod，里面有 **两个容器**：运行 nginx 的 `web`，和闲着的 `helper`。现在有两个空节点，它们会跑在哪里？"
    predict:
    - text: {en: "One on each node, to spread the load", zh: 一个节点一个，分摊负载}
      when: [{happened: {event: Scheduled}, count: 2}]
    - text: {en: Both on the same node, zh: 都在同一个节点上}
      right: true
      when: [{happened: {event: Scheduled}, count: 1}]
    actions:
    - {run: kubectl apply -f pair.yaml}
    until:
    - {objects: pod/pair, where: {ready: true}}
    explain:
      en: The scheduler places **Pods**, never containers. There is one node and one IP, and `2/2` counts the containers that are ready.
      zh: 调度器安排的是 **Pod**，从来不是容器。节点只有一个，IP 也只有一个；`2/2` 数的是就绪的容器。
    evidence:
    - {run: kubectl get pod pair -o wide, prints: 2/2}
  - say:
      en: Nothing listens in `helper`. If it calls **localhost**, who answers?
      zh: "`helper` 里没有任何程序在监听。它访问 **localhost**，谁会回应？"
    point: [pod/pair]
    predict:
    - text: {en: "nginx, in the other container", zh: 另一个容器里的 nginx}
      right: true
      prints: Welcome to nginx
    - text: {en: "Nobody: the connection is refused", zh: 没人回应，连接被拒绝}
      prints: refused
    - text: {en: The node, zh: 节点}
    actions:
    - {run: kubectl exec pair -c helper -- wget -qO- localhost}
    until:
    - {objects: pod/pair, where: {log: "~ GET /"}}
    explain:
      en: They share one network. [Open the Pod](pod/pair) to see both inside one boundary, which a tiny `pause` container holds. IPC, such as shared memory, is common to them too.
      zh: 它们共用一套网络。[打开这个 Pod](pod/pair)，可以看到两个容器在同一个边界之内，边界由小小的 `pause` 容器撑着。共享内存等 IPC 也是共用的。
  - say:
      en: Now nginx **crashes**. What happens to the rest of the Pod?
      zh: 现在让 nginx **崩溃**。Pod 的其余部分会怎样？
    point: [pod/pair]
    predict:
    - text: {en: The helper restarts with it, zh: helper 跟着一起重启}
      when: [{objects: pod/pair, where: {restarts: 2}}]
    - text: {en: The Pod gets a new IP, zh: Pod 换一个新 IP}
      when: [{happened: {event: SandboxChanged}}]
    - text: {en: Helper and IP both stay, zh: helper 和 IP 都不变}
      right: true
      when: [{objects: pod/pair, where: {restarts: 1, new: false, .status.podIP: '~ \.2$'}}]
    do: [{fault: crash, target: pod/pair, params: {container: web}}]
    until:
    - {objects: pod/pair, where: {restarts: "> 0", ready: true}}
    explain:
      en: Containers restart one by one. The IP belongs to the **sandbox**, which `pause` keeps open, so the new nginx came back to the same Pod at the same address.
      zh: 容器是各自重启的。IP 属于 `pause` 撑着的 **沙箱**，所以新的 nginx 回来时，Pod 还是那个 Pod，地址也还是那个地址。
    evidence:
    - {run: kubectl get pod pair -o wide, prints: '2/2 +Running +1 '}
  - say:
      en: We put the same helper in **a Pod of its own**, on the same node. Who answers when that one calls localhost?
      zh: 把同样的 helper 放进 **单独的 Pod**，节点还是同一个。这回它访问 localhost，谁会回应？
    point: [pod/loner]
    predict:
    - text: {en: "nginx, as they are on the same machine", zh: nginx，因为在同一台机器上}
      prints: Welcome to nginx
    - text: {en: "Nobody: the connection is refused", zh: 没人回应，连接被拒绝}
      right: true
      prints: refused
    do: [{file: loner.yaml}]
    until:
    - {objects: pod/loner, where: {ready: true}}
    explain:
      en: Each Pod has its own localhost. Sharing a node changes nothing about that.
      zh: 每个 Pod 都有自己的 localhost，在不在同一个节点上都一样。
    evidence:
    - {run: kubectl exec loner -- wget -qO- localhost, fails: true}
  - say:
      en: Fetch nginx's page **from `loner`** all the same. Type in the [terminal](#terminal).
      zh: 想办法 **从 `loner` 里** 取到 nginx 的页面。在 [终端](#terminal) 里输入命令。
    point: [pod/loner, pod/pair]
    hints:
    - en: Pods reach each other by IP. That of `pair` is in `kubectl get pods -o wide`.
      zh: Pod 之间靠 IP 互相访问。用 `kubectl get pods -o wide` 查出 `pair` 的 IP。
    - en: Run `kubectl exec loner -- wget -qO-` with that address at the end.
      zh: 运行 `kubectl exec loner -- wget -qO-`，末尾加上这个地址。
    solution:
    - run: kubectl exec loner -- wget -qO- $(kubectl get pod pair -o jsonpath='{.status.podIP}')
    until:
    - {label: {en: nginx has logged a visit from another Pod, zh: nginx 记录到来自其他 Pod 的访问}, objects: pod/pair, where: {log: '~ 10\.244\.\S+ .*GET /'}}
    explain:
      en: Inside a Pod it is localhost, and between Pods it is an IP. As Pods come and go, a Service usually stands in for that.
      zh: Pod 之内用 localhost，Pod 之间用 IP。因为 Pod 来来去去，通常会用 Service 来代替具体的 IP。
    evidence:
    - {run: kubectl logs pair -c web --tail=1, prints: "10.244"}
  - say:
      en: "`twins.yaml` has **two nginx** containers in one Pod. Both want port 80. What happens?"
      zh: "`twins.yaml` 在一个 Pod 里放了 **两个 nginx**，都要用 80 端口。会怎样？"
    point: [pod/twins]
    predict:
    - text: {en: "Both run, each with a port 80 of its own", zh: 都能运行，各有各的 80 端口}
      when: [{objects: pod/twins, where: {restarts: 0}}]
    - text: {en: One of them keeps crashing, zh: 其中一个不停崩溃}
      right: true
      prints: already in use
    - text: {en: The API server refuses the Pod, zh: API 服务器拒绝这个 Pod}
      when: [{objects: pod/twins, count: 0}]
    actions:
    - {run: kubectl apply -f twins.yaml}
    until:
    - {objects: pod/twins, where: {status: CrashLoopBackOff}}
    speed: 4
    explain:
      en: One network means one set of ports. The second nginx finds 80 taken and exits, at every restart. More copies of a server belong in more Pods.
      zh: 网络只有一套，端口也就只有一套。第二个 nginx 发现 80 已被占用，每次重启都只能退出。想多跑几份，应该多建几个 Pod。
    evidence:
    - {run: kubectl logs twins -c second --tail=3}
