version: 1
name: the-last-requests
title: {en: Leave without losing a request, zh: 退场，但不丢请求}
try:
  en: Delete three Pods under traffic, each a little wiser than the last. Then save a 45-second request.
  zh: 带着流量依次删除三个 Pod，一个比一个周到。最后救下一个耗时 45 秒的请求。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  web.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: abrupt
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env:
        - name: ON_TERM
          value: exit
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: drains
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env:
        - name: ON_TERM
          value: drain
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: careful
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env:
        - name: ON_TERM
          value: drain
        lifecycle:
          preStop:
            sleep:
              seconds: 5
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: stays
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env:
        - name: ON_TERM
          value: drain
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
    ---
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: shop
    spec:
      rules:
      - host: shop.example.com
        http:
          paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  number: 80
  export.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: export
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: export
      template:
        metadata:
          labels:
            app: export
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: ON_TERM
              value: drain
            lifecycle:
              preStop:
                sleep:
                  seconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: export
    spec:
      selector:
        app: export
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: web.yaml}
- {at: 0s, file: export.yaml}
- {at: 15s, target: service/web, traffic: {rate: 60, duration: 1s}}
- {at: 15s, target: ingress/shop, traffic: {rate: 30, duration: 1s}}
start: 20s
lesson:
  minutes: 9
  shows: [70, 71, 72]
  beats:
  - say:
      en: Four Pods serve `web`, and each request takes 1 s. [abrupt](pod/abrupt) exits the moment it gets SIGTERM. We delete it. Which requests fail?
      zh: 四个 Pod 在为 `web` 服务，每个请求耗时 1 秒。[abrupt](pod/abrupt) 一收到 SIGTERM 就退出。删除它，哪些请求会失败？
    point: [pod/abrupt]
    predict:
    - text: {en: 'None: it is taken out of the Service first', zh: 都不会：它会先被移出 Service}
      when:
      - {requests: service/web, where: {failed: 0}}
    - text: {en: Only those that it is working on, zh: 只有它正在处理的}
      when:
      - {requests: service/web, where: {refused: 0}}
    - text: {en: 'Those under way, and some new ones', zh: 正在处理的，还有一些新来的}
      right: true
      when:
      - {requests: service/web, where: {reset: '> 0', refused: '> 0'}}
    do:
    - {delete: pod/abrupt}
    until:
    - {elapsed: 4s}
    speed: 1
    explain:
      en: Those under way were **reset**, and new ones **refused**. SIGTERM does not wait for the routing tables or the Ingress to hear the news. Open [the Service](service/web) to see when each learned of it.
      zh: 处理到一半的被 **重置**，新来的被 **拒绝**。SIGTERM 不会等路由表和 Ingress 得到消息。打开 [Service](service/web)，看看各方分别是何时得知的。
  - say:
      en: '[drains](pod/drains) does better: at SIGTERM it closes its port, finishes what it has, and then exits. Which requests fail now?'
      zh: '[drains](pod/drains) 做得好一些：收到 SIGTERM 后先关闭端口，处理完手头的请求再退出。这次哪些请求会失败？'
    point: [pod/drains]
    predict:
    - text: {en: None, zh: 都不会}
      when:
      - {requests: service/web, where: {failed: 0}}
    - text: {en: Only some new ones, zh: 只有一些新来的}
      right: true
      when:
      - {requests: service/web, where: {reset: 0, refused: '> 0'}}
    - text: {en: The same as before, zh: 和刚才一样}
      when:
      - {requests: service/web, where: {reset: '> 0'}}
    do:
    - {delete: pod/drains}
    until:
    - {elapsed: 4s}
    speed: 1
    explain:
      en: '**Draining** saved the requests under way. But for a moment the others still sent new ones, to a port that was closed. Behind the Ingress, which here heard last, users saw 502s.'
      zh: '**排空** 保住了处理中的请求。但其他各方在短时间内仍把新请求发往已经关闭的端口。这里 Ingress 最晚得知，经过它的用户看到的是 502。'
  - say:
      en: '[careful](pod/careful) drains too, and has a preStop hook that does nothing but sleep for 5 s. Does that help?'
      zh: '[careful](pod/careful) 也会排空，另外还有一个 preStop 钩子，什么都不做，只等 5 秒。有用吗？'
    point: [pod/careful]
    predict:
    - text: {en: 'Yes: nothing fails', zh: 有用：没有请求失败}
      right: true
      when:
      - {requests: service/web, where: {failed: 0}}
      - {requests: ingress/shop, where: {failed: 0}}
    - text: {en: 'No: the same errors, 5 s later', zh: 没用：同样的错误，晚 5 秒而已}
      when:
      - {requests: service/web, where: {failed: '> 0'}}
    do:
    - {delete: pod/careful}
    until:
    - {objects: pod/careful, count: 0}
    - {elapsed: 8s}
    speed: 1
    explain:
      en: 'The counts of failures have not moved. The news spread **during** the sleep, while the app still served. When SIGTERM came, nobody was sending any more. It takes both: wait, then drain.'
      zh: 失败计数没有再涨。消息正是在等待 **期间** 传开的，而应用还在照常服务。SIGTERM 到来时，已经没有谁再发请求了。两样缺一不可：先等待，再排空。
  - say:
      en: '[export](deployment/export) has the same hook, and drains. It is deleted just as it takes a request that needs **45 s**. Does the client get its answer?'
      zh: '[export](deployment/export) 有同样的钩子，也会排空。它刚接到一个需要 **45 秒** 的请求就被删除了。客户端等得到响应吗？'
    point: [service/export]
    predict:
    - text: {en: 'Yes: Kubernetes waits for open requests', zh: 等得到：Kubernetes 会等请求结束}
      when:
      - {requests: service/export, where: {served: 1}}
    - text: {en: 'Yes: the new Pod takes it over', zh: 等得到：新 Pod 会接手}
      when:
      - {requests: service/export, where: {served: 1}}
    - text: {en: 'No: it is cut off', zh: 等不到：请求被切断}
      right: true
      when:
      - {requests: service/export, where: {reset: 1}}
    do:
    - {target: service/web, traffic: {rate: 0}}
    - {target: ingress/shop, traffic: {rate: 0}}
    - {target: service/export, traffic: {rate: 1, count: 1, duration: 45s}}
    - {delete: 'pod?app=export'}
    until:
    - {requests: service/export, where: {failed: '> 0'}}
    speed: 6
    explain:
      en: The kubelet knows nothing of requests. The default grace period of **30 s** ran out, and SIGKILL ended the process in the middle of its work.
      zh: kubelet 对请求一无所知。默认的 **30 秒** 宽限期一到，SIGKILL 就结束了还在干活的进程。
  - say:
      en: Give `export` enough time. At worst, a 45 s request arrives at the very end of the 5 s hook.
      zh: 给 `export` 留足时间。最坏的情况是：5 秒的钩子快结束时，才来了一个 45 秒的请求。
    point: [deployment/export]
    hints:
    - en: The grace period includes the hook, so it must be over 5 s + 45 s.
      zh: 宽限期把钩子也算在内，所以要大于 5 秒 + 45 秒。
    - en: 'Set `terminationGracePeriodSeconds: 60` in the Pod template''s spec.'
      zh: '在 Pod 模板的 spec 里设置 `terminationGracePeriodSeconds: 60`。'
    solution:
    - run: kubectl patch deployment export -p '{"spec":{"template":{"spec":{"terminationGracePeriodSeconds":60}}}}'
    until:
    - label: {en: A Ready Pod has over 50 s of grace, zh: 就绪的 Pod 有超过 50 秒的宽限期}
      objects: pod?app=export
      where: {ready: true, .spec.terminationGracePeriodSeconds: '> 50'}
    - label: {en: The old Pod is gone, zh: 旧 Pod 已消失}
      objects: pod?app=export
      where: {.spec.terminationGracePeriodSeconds: <= 50}
      count: 0
    speed: 2
    explain:
      en: It took a new Pod. The old one left with the grace period that it was created with.
      zh: 这需要换一个新 Pod。旧 Pod 退场时，用的仍是它创建时的宽限期。
  - say:
      en: The same request, and the same deletion.
      zh: 同样的请求，同样的删除，再来一次。
    point: [service/export]
    do:
    - {target: service/export, traffic: {rate: 1, count: 1, duration: 45s}}
    - {delete: 'pod?app=export'}
    until:
    - {requests: service/export, where: {served: 1}}
    speed: 8
    explain:
      en: Answered after 45 s, by a Pod that was Terminating all along. Make the grace period cover the time for the news to spread, plus your slowest request.
      zh: 45 秒后响应送达，而这个 Pod 全程都是 Terminating。宽限期要盖得住消息传开的时间，再加上最慢的那个请求。
