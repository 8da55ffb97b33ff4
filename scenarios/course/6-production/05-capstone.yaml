version: 1
name: capstone
title: {en: 'Capstone: four failures', zh: 综合实验：四种故障}
try:
  en: Break a shop in four ways, and take home the record of each.
  zh: 用四种办法弄坏一个商店，再把每一次的记录带走。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 2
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
            image: kubestep/app:v1
            resources:
              requests:
                cpu: 250m
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep:
                  seconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: shop
    spec:
      selector:
        app: shop
      ports:
      - port: 80
        targetPort: 8080
  report.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: report
      labels:
        app: report
    spec:
      terminationGracePeriodSeconds: 30
      containers:
      - name: app
        image: kubestep/app:v1
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: report
    spec:
      selector:
        app: report
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: shop.yaml}
- {at: 0s, file: report.yaml}
- {at: 15s, target: service/shop, traffic: {rate: 30}}
start: 20s
lesson:
  minutes: 10
  shows: [81]
  beats:
  - say:
      en: You will cause four failures, and keep the record of each. First, make [shop](deployment/shop) ask for a Pod that **no node can take**.
      zh: 你要亲手制造四种故障，并留下每一种的记录。第一种：让 [shop](deployment/shop) 产生一个 **哪个节点都放不下** 的 Pod。
    point: [deployment/shop]
    hints:
    - en: A node has 4 cores. Request more, with `kubectl set resources`.
      zh: 每个节点只有 4 核。用 `kubectl set resources` 申请更多。
    solution:
    - run: kubectl set resources deployment shop --requests=cpu=8
    until:
    - label: {en: The scheduler has turned a Pod down, zh: 调度器拒绝了一个 Pod}
      objects: pod?app=shop
      where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}
    explain:
      en: Click the Pending Pod, then **Its whole life**. One condition, `PodScheduled`, is False, with one warning. No node has acted, and the old Pods serve all the traffic.
      zh: 点击 Pending 的 Pod，再点 **看它的一生**。只有一个状况 `PodScheduled`，值为 False，外加一条警告。没有任何节点动作，流量全由旧 Pod 承担。
    evidence:
    - run: kubectl events --types=Warning | grep Scheduling
      prints: FailedScheduling
  - say:
      en: We put that right. Next, give `shop` an image that **cannot be pulled**. How far will that Pod come?
      zh: 我们先把它改回去。第二种：给 `shop` 换一个 **拉取不到** 的镜像。这个 Pod 能走到哪一步？
    point: [deployment/shop]
    predict:
    - text: {en: 'Nowhere: the scheduler checks the image', zh: 哪也去不了，调度器会检查镜像}
      when:
      - {objects: 'pod?app=shop', where: {status: ~ ImagePull, .spec.nodeName: ''}}
    - text: {en: 'To a node, with an IP', zh: 分到节点，还有了 IP}
      right: true
      when:
      - {objects: 'pod?app=shop', where: {status: ~ ImagePull, .status.podIP: ~ .}}
    - text: {en: 'Into the Service, where requests fail', zh: 进入 Service，导致请求失败}
      when:
      - {requests: service/shop, where: {failed: '> 0'}}
    do:
    - {file: shop.yaml}
    hints:
    - en: Use `kubectl set image`, with a tag such as `nope`.
      zh: 用 `kubectl set image`，标签写成 `nope` 之类的。
    solution:
    - run: kubectl set image deployment/shop app=kubestep/app:nope
    until:
    - label: {en: A Pod is in `ImagePullBackOff`, zh: 有 Pod 处于 `ImagePullBackOff`}
      objects: pod?app=shop
      where: {status: ImagePullBackOff}
    speed: 3
    explain:
      en: 'Open **Its whole life** again. `PodScheduled` is True, and there are **node actions** now: a sandbox, a pull, a wait. It was never a ready endpoint, so no request was lost.'
      zh: 再打开 **看它的一生**。这次 `PodScheduled` 是 True，也有了 **节点动作**：建沙箱、拉镜像、退避等待。它从未成为就绪的端点，所以没有丢请求。
    evidence:
    - run: kubectl get pods -o wide
      prints: ImagePullBackOff.*10\.244
  - say:
      en: We put that right too. Third, make a Pod that is serving **fail its readiness probe**. What will happen to it?
      zh: 这个也改回去。第三种：让一个正在服务的 Pod **通不过就绪探针**。它会怎样？
    point: ['pod?app=shop']
    predict:
    - text: {en: Its container is restarted, zh: 它的容器被重启}
      when:
      - {objects: 'pod?app=shop', where: {restarts: '> 0'}}
    - text: {en: The ReplicaSet replaces it with a new Pod, zh: ReplicaSet 用新 Pod 替换它}
      when:
      - {objects: 'pod?app=shop', where: {new: true, ready: true}}
    - text: {en: 'It runs on, with no requests', zh: 继续运行，但收不到请求}
      right: true
      when:
      - {objects: 'pod?app=shop', where: {status: Running, ready: false, restarts: 0}}
    do:
    - {file: shop.yaml}
    hints:
    - en: 'Click a Running Pod of `shop`: that is among its faults.'
      zh: 点击 `shop` 里一个 Running 的 Pod，它的故障选项里就有。
    solution:
    - {wait: 5s}
    - {fault: fail-readiness, target: 'pod?app=shop'}
    until:
    - label: {en: A probe has failed three times, zh: 探针失败了 3 次}
      happened: {event: Unhealthy}
      count: '>= 3'
    - label: {en: A Running Pod is not ready, zh: 有一个 Running 的 Pod 未就绪}
      objects: pod?app=shop
      where: {status: Running, '.status.conditions[?(@.type=="Ready")].status': 'False'}
    - label: {en: The Service lists it as not ready, zh: Service 把它列为未就绪}
      objects: endpointslice?kubernetes.io/service-name=shop
      where: {'.endpoints[*].conditions.ready': ~ false}
    speed: 2
    explain:
      en: 'In **Its whole life**, compare the lanes: `Unhealthy` events come first, `Ready` turns False at the third, and the endpoint follows. Until the routing tables do too, it still gets requests.'
      zh: 在 **看它的一生** 里对照各条泳道：先有 `Unhealthy` 事件，第 3 次时 `Ready` 变为 False，端点随之改变。在路由表跟上之前，请求还会发给它。
    evidence:
    - run: kubectl get pods -l app=shop
      prints: 0/1 +Running +0
  - say:
      en: We cure it. For the fourth, a customer asks [report](pod/report) for something that takes **45 s**.
      zh: 把它治好。为了第四种故障，先让一位顾客向 [report](pod/report) 发一个耗时 **45 秒** 的请求。
    point: [service/report]
    do:
    - {cure: all}
    - {target: service/report, traffic: {rate: 1, count: 1, duration: 45s}}
    until:
    - {elapsed: 3s}
    speed: 1
    explain:
      en: 'The request is under way. This app behaves well: at SIGTERM it takes no new work, and goes on with what it has.'
      zh: 请求正在处理。这个应用很规矩：收到 SIGTERM 后不再接新请求，但会继续处理手头的。
  - say:
      en: '**Delete `report`** now, before the clock runs on. Its grace period is the default, 30 s. What does the customer get?'
      zh: 趁时钟还没走，现在就 **删除 `report`**。它的宽限期是默认的 30 秒。顾客会得到什么？
    point: [pod/report]
    predict:
    - text: {en: A reset connection, zh: 连接被重置}
      right: true
      when:
      - {requests: service/report, where: {reset: 1}}
    - text: {en: 'The answer: Kubernetes waits for open requests', zh: 正常响应，Kubernetes 会等请求结束}
      when:
      - {requests: service/report, where: {served: 1}}
    - text: {en: 'Nothing, until the client times out', zh: 什么也等不到，直到客户端超时}
      when:
      - {requests: service/report, where: {timed-out: 1}}
    hints:
    - en: If the request has been answered already, go back to the start of this part.
      zh: 如果请求已经完成了，就回到这一节的开头重来。
    solution:
    - run: kubectl delete pod report --wait=false
    until:
    - label: {en: '`report` is gone', zh: '`report` 已消失'}
      objects: pod/report
      count: 0
    - label: {en: The request has been cut short, zh: 请求被中途打断}
      requests: service/report
      where: {failed: '> 0'}
    speed: 5
    explain:
      en: 'Open **Lanes** and click `report`: the request ends at SIGKILL, 30 s after SIGTERM. Kubernetes knows nothing of requests. A grace period of 60 s would have covered this one.'
      zh: 打开 **泳道图**，点击 `report`：SIGTERM 之后 30 秒，SIGKILL 到来，请求就断在那里。Kubernetes 并不知道有请求在处理。宽限期设成 60 秒就够了。
  - say:
      en: '**Lanes** has all four on one timeline, with the Pods that are gone. Find where each one stopped, then save the record as **Markdown** for a report, or as **JSON**.'
      zh: '**泳道图** 把四种故障画在同一条时间线上，已经消失的 Pod 也在。找出每一个停在了哪里，再把记录存成 **Markdown** 写报告，或者存成 **JSON**。'
    explain:
      en: 'A real cluster keeps no such record: conditions go with their Pod, and events after an hour by default. Collect them while they last.'
      zh: 真实集群不会替你留这样的记录：状况随 Pod 一起消失，事件默认只保留一小时。要趁还在的时候收集。
    evidence:
    - run: kubectl events --types=Warning
      prints: (?s)FailedScheduling.*Failed to pull.*Unhealthy
