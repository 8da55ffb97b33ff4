version: 1
name: one-address
title:
  en: One address, many Pods
  zh: 一个地址，多个 Pod
try:
  en: Pods fail, leave and are replaced. See what a Service follows, and what it never checks.
  zh: Pod 会故障、会离开、会被替换。看看 Service 跟踪什么，又从不检查什么。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep:
                  seconds: 3
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: web
    spec:
      clusterIP: 10.96.0.80
      selector:
        app: web
      ports:
      - port: 80
        targetPort: 80
commands:
- {at: 0s, file: web.yaml}
start: 20s
lesson:
  minutes: 8
  shows: [93, 94, 95, 96, 97]
  beats:
  - say:
      en: >-
        Three Pods are Ready, and listen on **8080**. [The Service](service/web) has `port: 80` and `targetPort: 80`. We send
        it requests. How do they end?
      zh: "3 个 Pod 都已就绪，监听 **8080**。[Service](service/web) 写的是 `port: 80`、`targetPort: 80`。现在向它发请求，结果会怎样？"
    point: [service/web]
    predict:
    - text:
        en: "Served: it finds the open port"
        zh: 成功：它会找到开着的端口
      when: [{requests: service/web, where: {served: "> 0"}}]
    - text:
        en: Refused, by the Pods
        zh: 到了 Pod，但连接被拒绝
      right: true
      when: [{requests: service/web, where: {refused: "> 0", served: 0}}]
    - text:
        en: "Nowhere to go: it lists no Pod"
        zh: 无处可去：端点列表是空的
      when: [{requests: service/web, where: {no-endpoints: "> 0"}}]
    do: [{target: service/web, traffic: {rate: 30}}]
    until: [{elapsed: 4s}]
    speed: 1
    explain:
      en: >-
        Callers use `port`, and the request goes on to `targetPort` of a Pod. All three Pods are listed, at port 80. **Nobody
        checks** that anything listens there.
      zh: 调用方访问的是 `port`，请求随后被转到 Pod 的 `targetPort`。3 个 Pod 都在列表里，端口是 80，但 **没有谁检查** 那里是否真有程序在监听。
    evidence:
    - {run: kubectl get endpointslices, prints: 'IPv4 +80 '}
  - say:
      en: Get the requests **served**. Callers should go on using port 80.
      zh: 让请求 **成功**。调用方仍然要使用 80 端口。
    point: [service/web]
    hints:
    - en: Change `targetPort` with `kubectl edit service web`, or in `web.yaml`.
      zh: 用 `kubectl edit service web` 修改 `targetPort`，或者直接改 `web.yaml`。
    solution:
    - run: kubectl patch service web -p '{"spec":{"ports":[{"port":80,"targetPort":8080}]}}'
    until:
    - label:
        en: No request has failed for 3 s
        zh: 连续 3 秒没有请求失败
      requests: service/web
      last: 3s
      where: {failed: 0, served: "> 60"}
    speed: 1
    explain:
      en: >-
        Click [the Service](service/web) for each Pod's hits: about a third each. It spreads **connections**, so a client that
        keeps one open stays with one Pod.
      zh: 点开 [Service](service/web) 看各个 Pod 的命中数，大约各占三分之一。它分配的是 **连接**，所以保持长连接的客户端会一直访问同一个 Pod。
  - say:
      en: One Pod starts to **fail its readiness probe**. What becomes of its share of the requests?
      zh: 某个 Pod 的 **就绪探针开始失败**。原本分给它的请求会怎样？
    point: [service/web]
    predict:
    - text:
        en: The other two take it
        zh: 由另外两个分担
      right: true
      when: [{objects: "pod?app=web", where: {ready: true}, count: 2}, {requests: service/web, last: 2s, where: {failed: 0}}]
    - text:
        en: It fails until the Pod is restarted
        zh: 一直失败，直到 Pod 重启
      when: [{requests: service/web, last: 2s, where: {failed: "> 0"}}]
    - text:
        en: The Service starts a new Pod for it
        zh: Service 会新建一个 Pod 来接手
      when: [{objects: "pod?app=web", where: {new: true}}]
    do: [{fault: fail-readiness, target: "pod?app=web"}]
    until: [{elapsed: 10s}]
    speed: 2
    explain:
      en: >-
        After three failed probes the Pod is not Ready. Its endpoint is marked so, and the nodes stop routing to it. It is
        neither restarted nor replaced.
      zh: 探针连续失败 3 次后，Pod 变为未就绪，对应的端点也被标记，各节点便不再向它转发。它既不会被重启，也不会被替换。
    evidence:
    - {run: "kubectl describe endpointslices | grep Ready:", prints: "false"}
  - say:
      en: That Pod is being cured. Now take a Pod out of the Service **for good, and keep it running**, as you would to study it.
      zh: 那个 Pod 马上就会恢复。现在请把一个 Pod **彻底移出 Service，但让它继续运行**，好留着慢慢排查。
    point: ["pod?app=web"]
    do: [{cure: all}]
    hints:
    - en: The Service knows no Pod by name. It selects `app=web`.
      zh: Service 不认 Pod 的名字，只认 `app=web`。
    - en: Change that label on one Pod, with `kubectl label --overwrite`.
      zh: 用 `kubectl label --overwrite` 改掉某个 Pod 的这个标签。
    solution:
    - {run: "kubectl label $(kubectl get pods -o name | head -1) app=debug --overwrite"}
    until:
    - label:
        en: A Pod runs outside the Service
        zh: 有一个 Pod 在 Service 之外运行
      objects: pod?
      where: {running: true, .metadata.labels.app: "!= web"}
    - label:
        en: Three others are ready in it
        zh: Service 里另有 3 个就绪的 Pod
      objects: pod?app=web
      where: {ready: true}
      count: 3
    - {objects: "endpointslice?kubernetes.io/service-name=web", where: {".endpoints[*].conditions.ready": "!~false"}}
    speed: 1
    explain:
      en: >-
        The backends are whichever Pods **match and are Ready**. The ReplicaSet selects on that label too, so it let the Pod go
        and made another.
      zh: 哪些 Pod **标签匹配且已就绪**，哪些就是后端。ReplicaSet 也靠这个标签认 Pod，所以它放掉了这一个，又补了一个新的。
    evidence:
    - {run: kubectl get pods --show-labels}
  - say:
      en: We roll out v2, which replaces **every backend**, each with a new IP. Callers use `10.96.0.80`. What must they do?
      zh: 我们发布 v2，**所有后端** 都会被替换，IP 也全是新的。调用方一直在访问 `10.96.0.80`，它们需要做什么？
    point: [service/web]
    predict:
    - text:
        en: Look up the Service's new address
        zh: 重新解析 Service 的新地址
      when: [{objects: service/web, where: {.spec.clusterIP: "!= 10.96.0.80"}}]
    - text:
        en: Retry until the rollout is over
        zh: 不断重试，直到更新结束
      when: [{requests: service/web, last: 8s, where: {failed: "> 0"}}]
    - text:
        en: Nothing
        zh: 什么也不用做
      right: true
      when: [{objects: service/web, where: {.spec.clusterIP: 10.96.0.80}}, {requests: service/web, last: 8s, where: {failed: 0}}]
    do: [{target: deployment/web, patch: {spec: {template: {spec: {containers: [{name: app, image: "kubestep/app:v2"}]}}}}}]
    until:
    - {objects: "pod?app=web", where: {ready: true, new: true}, count: 3}
    - {objects: "pod?app=web", count: 3}
    speed: 2
    explain:
      en: >-
        The name and the ClusterIP last as long as the Service. Only the list behind them changed. No request was lost, as
        these Pods have a readiness probe and a `preStop` wait.
      zh: 只要 Service 还在，名字和 ClusterIP 就不会变，变的只是背后的列表。这些 Pod 配了就绪探针和 `preStop` 等待，所以也没有丢请求。
    evidence:
    - {run: "kubectl get service,endpointslices", prints: 10.96.0.80}
  - say:
      en: Last, we **delete the Service**. What goes with it?
      zh: 最后，我们 **删除 Service**。什么会跟着一起消失？
    point: [service/web]
    predict:
    - text:
        en: Its three Pods
        zh: 它的 3 个 Pod
      when: [{objects: "pod?app=web", where: {ready: true}, count: 0}]
    - text:
        en: Its EndpointSlice
        zh: 它的 EndpointSlice
      right: true
      when: [{objects: "endpointslice?kubernetes.io/service-name=web", count: 0}, {objects: "pod?app=web", where: {ready: true}, count: 3}]
    - text:
        en: The Deployment of the same name
        zh: 同名的 Deployment
      when: [{objects: deployment/web, count: 0}]
    do: [{delete: service/web}]
    until: [{elapsed: 3s}]
    speed: 1
    explain:
      en: A Service **owns its list, and none of the Pods** on it. They run on, but the name `web` no longer leads to them.
      zh: Service **只拥有那份列表，不拥有任何 Pod**。Pod 照常运行，只是通过 `web` 这个名字再也找不到它们了。
    evidence:
    - {run: kubectl get pods, prints: Running}
