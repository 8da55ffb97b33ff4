version: 1
name: rollout-floor
title:
  en: How low a rollout goes
  zh: 更新时还剩几个
try:
  en: Keep all eight Pods available through a rollout. Is that enough to lose no request?
  zh: 让 8 个 Pod 在更新期间一个不少。这样就不会丢请求了吗？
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
      replicas: 8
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
            env:
            - name: WARMUP_TIME
              value: 4s
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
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
  no-dip.yaml: |
    spec:
      strategy:
        rollingUpdate:
          maxUnavailable: 0
  pre-stop.yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            lifecycle:
              preStop:
                sleep:
                  seconds: 3
commands:
- {at: 0s, file: web.yaml}
- {at: 20s, target: service/web, traffic: {rate: 100}}
start: 25s
lesson:
  minutes: 8
  shows: [87, 88, 97]
  beats:
  - say:
      en: "[web](deployment/web) has **eight** replicas and the default strategy. We roll out v2. How few Pods will be available?"
      zh: "[web](deployment/web) 有 **8 个** 副本，使用默认策略。我们发布 v2，可用的 Pod 最少会剩几个？"
    point: [deployment/web]
    predict:
    - text:
        en: "Eight: new ones always come first"
        zh: 8 个：总是先启动新的
      when: [{objects: deployment/web, where: {.status.availableReplicas: 8}}]
    - text:
        en: "Seven: they go one at a time"
        zh: 7 个：一次只换一个
      when: [{objects: deployment/web, where: {.status.availableReplicas: 7}}]
    - text:
        en: Six
        zh: 6 个
      right: true
      when: [{objects: deployment/web, where: {.status.availableReplicas: 6}}]
    do: [{target: deployment/web, patch: {spec: {template: {spec: {containers: [{name: app, image: "kubestep/app:v2"}]}}}}}]
    until: [{elapsed: 3s}]
    speed: 1
    explain:
      en: >-
        25% of eight is two, and those two went at once. `maxUnavailable` rounds **down** and `maxSurge` rounds **up**, so with
        three replicas the same defaults start a new Pod first.
      zh: 8 的 25% 是 2，这两个 Pod 一开始就被撤下了。`maxUnavailable` **向下** 取整，`maxSurge` **向上** 取整，所以只有 3 个副本时，同样的默认值会先启动新 Pod。
  - say:
      en: |
        Follow the rest as a release script would. Start this, and let the clock run.
        ```sh
        kubectl rollout status deployment web
        ```
      zh: |
        像发布脚本那样跟踪剩下的过程：先运行这条命令，再让时钟走起来。
        ```sh
        kubectl rollout status deployment web
        ```
    point: [deployment/web]
    until:
    - {objects: deployment/web, where: {.status.replicas: 8, .status.updatedReplicas: 8, .status.availableReplicas: 8}}
    - {objects: "pod?app=web", count: 8}
    - {objects: "endpointslice?kubernetes.io/service-name=web", where: {".endpoints[*].conditions.ready": "!~false"}}
    speed: 3
    explain:
      en: >-
        It prints a line as the counts change, and returns when every replica is new and available. `rollout history` lists the
        revisions.
      zh: 它随着数量变化逐行输出，直到所有副本都已更新且可用才返回。`rollout history` 则列出各个修订版本。
    evidence:
    - {run: kubectl rollout history deployment web, prints: '1 +<none>\s+2 +<none>'}
  - say:
      en: Six Pods may be too few at peak time. Change the **strategy**, so that a rollout never goes below eight.
      zh: 高峰期只剩 6 个 Pod 可能扛不住。修改 **更新策略**，让可用的 Pod 在更新期间始终不少于 8 个。
    point: [deployment/web]
    hints:
    - en: The floor is `replicas` minus `maxUnavailable`, which is under `spec.strategy.rollingUpdate`.
      zh: 下限等于 `replicas` 减去 `maxUnavailable`，后者位于 `spec.strategy.rollingUpdate` 之下。
    - en: Use `kubectl edit deployment web`, or patch it with the file `no-dip.yaml`.
      zh: 可以用 `kubectl edit deployment web`，也可以用 `no-dip.yaml` 打补丁。
    solution:
    - {run: kubectl patch deployment web --patch-file no-dip.yaml}
    until:
    - {objects: deployment/web, where: {.spec.strategy.rollingUpdate.maxUnavailable: "~^(0|[0-9]%|1[0-2]%)$"}}
    explain:
      en: >-
        The strategy is no part of the template, so this starts no rollout. The next one can move only by its surge: two extra
        Pods, which need room on the nodes.
      zh: 策略不属于 Pod 模板，所以改它不会触发更新。下一次更新只能靠 surge 推进：多出 2 个 Pod，节点上得有地方放。
  - say:
      en: Now v3, with eight Pods available all the way. Do the callers of [the Service](service/web) notice?
      zh: 现在发布 v3，全程都有 8 个 Pod 可用。[Service](service/web) 的调用方会察觉到吗？
    point: [service/web]
    predict:
    - text:
        en: No, not one request fails
        zh: 不会，一个请求也不会失败
      when: [{requests: service/web, where: {failed: 0}}]
    - text:
        en: Yes, a few are refused
        zh: 会，少量请求被拒绝
      right: true
      when: [{requests: service/web, where: {refused: "> 0"}}]
    - text:
        en: Yes, for a while there is no endpoint
        zh: 会，有一段时间没有任何端点
      when: [{requests: service/web, where: {no-endpoints: "> 0"}}]
    do: [{target: deployment/web, patch: {spec: {template: {spec: {containers: [{name: app, image: "kubestep/app:v3"}]}}}}}]
    until:
    - {objects: "pod?app=web", where: {ready: true, ".spec.containers[0].image": "~v3"}, count: 8}
    - {objects: "pod?app=web", count: 8}
    - {objects: "endpointslice?kubernetes.io/service-name=web", where: {".endpoints[*].conditions.ready": "!~false"}}
    speed: 3
    explain:
      en: >-
        The floor held, and the address never changed. But an old Pod closes its port at SIGTERM, a moment **before** the nodes
        stop routing to it. Click the Service to count the losses.
      zh: 下限守住了，地址也一直没变。可是旧 Pod 一收到 SIGTERM 就关闭端口，而各节点要 **稍后** 才停止向它转发。点开 Service 看看丢了多少。
  - say:
      en: Close that gap. Have each Pod **wait a few seconds** before it gets SIGTERM, and let that change roll out.
      zh: 把这个空档补上：让每个 Pod 在收到 SIGTERM 之前 **先等几秒**，并等这次变更发布完成。
    point: [deployment/web]
    hints:
    - en: A `preStop` hook runs before the signal. `pre-stop.yaml` is a patch that adds one.
      zh: "`preStop` 钩子在信号之前执行。`pre-stop.yaml` 就是加上这个钩子的补丁。"
    solution:
    - {run: kubectl patch deployment web --patch-file pre-stop.yaml}
    until:
    - label:
        en: Eight ready Pods have a preStop hook
        zh: 8 个就绪的 Pod 带有 preStop 钩子
      objects: pod?app=web
      where: {ready: true, ".spec.containers[0].lifecycle.preStop": "~."}
      count: ">= 8"
    - label:
        en: The old Pods are gone
        zh: 旧 Pod 已全部消失
      objects: pod?app=web
      where: {".spec.containers[0].lifecycle.preStop": ""}
      count: 0
    - label:
        en: No request has failed for 3 s
        zh: 连续 3 秒没有请求失败
      requests: service/web
      last: 3s
      where: {failed: 0}
    speed: 5
    explain:
      en: That rollout still lost requests, as the Pods that it stopped had no hook yet. The next one is the test.
      zh: 这一次仍然丢了请求，因为被停掉的那批 Pod 还没有钩子。下一次才见分晓。
  - say:
      en: Once more, to v4. Watch the requests change colour, and look for red.
      zh: 再来一次，发布 v4。看着请求逐渐变色，找找还有没有红色的。
    point: [service/web]
    do: [{target: deployment/web, patch: {spec: {template: {spec: {containers: [{name: app, image: "kubestep/app:v4"}]}}}}}]
    until:
    - {objects: "pod?app=web", where: {ready: true, ".spec.containers[0].image": "~v4"}, count: 8}
    - {objects: "pod?app=web", count: 8}
    - {objects: "endpointslice?kubernetes.io/service-name=web", where: {".endpoints[*].conditions.ready": "!~false"}}
    - {requests: service/web, last: 25s, where: {failed: 0}}
    speed: 3
    explain:
      en: >-
        The count of failures has not moved. It takes three things: a **floor** for capacity, a **readiness probe** for the
        Pods that come, and a **wait** for those that go.
      zh: 失败数一个也没有增加。三样东西缺一不可：用 **下限** 保住容量，用 **就绪探针** 把关新来的 Pod，再让要走的 Pod **多等一会儿**。
