version: 1
name: drain-with-a-budget
title:
  en: Drains and budgets
  zh: 排空节点与中断预算
try:
  en: Routine maintenance takes the site down. Add a budget, try again, and find what it does not cover.
  zh: 一次例行维护让网站停了摆。加上中断预算再试一次，并找出它管不到的地方。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b, cpu: "2"}
files:
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 3
      strategy:
        rollingUpdate:
          maxUnavailable: 2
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
            - name: STARTUP_TIME
              value: 12s
            resources:
              requests:
                cpu: '1'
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
      selector:
        app: web
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, target: node/node-2, patch: {spec: {unschedulable: true}}}
- {at: 0s, file: web.yaml}
- {at: 20s, target: node/node-2, patch: {spec: {unschedulable: false}}}
- {at: 25s, target: service/web, traffic: {rate: 30}}
start: 30s
lesson:
  minutes: 9
  shows: [74, 132, 133, 134]
  beats:
  - say:
      en: "[node-1](node/node-1) needs a new kernel, and all three Pods are on it. We **drain** it. How do they leave?"
      zh: "[node-1](node/node-1) 要升级内核，而 3 个 Pod 全在它上面。我们 **排空（drain）** 这个节点，Pod 会怎样离开？"
    point: [node/node-1]
    predict:
    - text:
        en: One at a time, as in a rollout
        zh: 像滚动更新那样，一次一个
      when: [{objects: "pod?app=web", where: {ready: true}, count: 2}]
    - text:
        en: Each once its replacement is Ready
        zh: 各自等替补就绪后再走
      when: [{objects: "pod?app=web", where: {ready: true}, count: 3}]
    - text:
        en: All at once
        zh: 同时全部离开
      right: true
      when: [{objects: "pod?app=web", where: {ready: true}, count: 0}, {requests: service/web, where: {failed: "> 0"}}]
    do: [{drain: node/node-1}]
    until: [{elapsed: 8s}]
    speed: 1
    explain:
      en: >-
        No controller runs a drain. kubectl **cordons** the node, and asks to evict all its Pods together. Nothing said no, so
        the site is down until new Pods have started.
      zh: 排空并不是由哪个控制器执行的。kubectl 先 **封锁（cordon）** 节点，再同时请求驱逐上面所有的 Pod。没有谁拦着，于是新 Pod 启动之前，网站一直不可用。
    evidence:
    - {run: kubectl get nodes, prints: SchedulingDisabled}
  - say:
      en: >-
        Each Pod requests one CPU, and [node-2](node/node-2) has two, so one replacement has no room. What does the drain do
        about that?
      zh: 每个 Pod 请求 1 个 CPU，而 [node-2](node/node-2) 只有 2 个，有一个替补放不下。排空会怎样处理它？
    point: [node/node-2]
    predict:
    - text:
        en: "Nothing: it stays Pending"
        zh: 不管它，让它一直 Pending
      right: true
      when: [{objects: "pod?app=web", where: {.spec.nodeName: ""}, count: 1}]
    - text:
        en: It lets that one go back to `node-1`
        zh: 让它回到 `node-1`
      when: [{objects: "pod?app=web", where: {.spec.nodeName: node-1}}]
    - text:
        en: It squeezes it onto `node-2`
        zh: 把它硬塞到 `node-2` 上
      when: [{objects: "pod?app=web", where: {.spec.nodeName: node-2}, count: 3}]
    until: [{elapsed: 20s}]
    speed: 4
    explain:
      en: >-
        A drain **never checks for room** elsewhere. It succeeded when the old Pods were gone. To take a node out, the others
        need a node's worth to spare.
      zh: 排空 **从不检查** 别处还有没有位置，旧 Pod 一消失它就算成功。想撤下一个节点，其余节点就得留出相应的余量。
    evidence:
    - {run: kubectl events --types=Warning | grep FailedScheduling, prints: Insufficient cpu}
  - say:
      en: >-
        The kernel is done, and `node-2` is next. First get **three Pods ready**, and add a **PodDisruptionBudget** that keeps
        two of them.
      zh: 内核升级完了，下一个是 `node-2`。先让 **3 个 Pod 都就绪**，再加一个 **PodDisruptionBudget**，要求至少保留 2 个。
    point: [node/node-1]
    hints:
    - en: A drained node stays cordoned until you **uncordon** it.
      zh: 排空后的节点会一直处于封锁状态，直到你 **uncordon** 它。
    - en: "`kubectl create pdb` takes a name, `--selector` and `--min-available`."
      zh: "`kubectl create pdb` 需要名字、`--selector` 和 `--min-available`。"
    solution:
    - {run: kubectl uncordon node-1}
    - {run: kubectl create pdb web --selector=app=web --min-available=2}
    until:
    - label:
        en: Three Pods are ready
        zh: 3 个 Pod 就绪
      objects: pod?app=web
      where: {ready: true}
      count: 3
    - label:
        en: A budget keeps two, and allows one to go
        zh: 预算保留 2 个，允许中断 1 个
      objects: poddisruptionbudget?
      where: {.status.desiredHealthy: 2, .status.disruptionsAllowed: 1}
    speed: 4
    explain:
      en: Three are ready and two are needed, so **one disruption is allowed**.
      zh: 就绪 3 个，需要 2 个，所以 **允许中断 1 个**。
    evidence:
    - {run: kubectl get pdb, prints: 'N/A +1 '}
  - say:
      en: Now we drain `node-2`, which has **two** of the Pods. What happens to the two evictions?
      zh: 现在排空 `node-2`，它上面有 **2 个** Pod。这两次驱逐会怎样？
    point: [node/node-2, "poddisruptionbudget?"]
    predict:
    - text:
        en: Both are refused, and the drain fails
        zh: 都被拒绝，排空失败
      when: [{objects: "pod?app=web", where: {ready: true}, count: 3}]
    - text:
        en: One passes, and one is refused for now
        zh: 一个通过，另一个暂时被拒绝
      right: true
      when: [{objects: "pod?app=web", where: {ready: true, .spec.nodeName: node-2}, count: 1}]
    - text:
        en: Both pass, and the budget adds a Pod
        zh: 都通过，预算会另外补一个 Pod
      when: [{objects: "pod?app=web", where: {ready: true, .spec.nodeName: node-2}, count: 0}]
    do: [{drain: node/node-2}]
    until: [{elapsed: 6s}]
    speed: 1
    explain:
      en: >-
        The first took the budget to **0**, so the API refuses the second. The drain asks again every 5 s. If the replacement
        had no room, it would ask for ever.
      zh: 第一次驱逐把预算用到了 **0**，所以 API 拒绝了第二次。排空每隔 5 秒重试一次；要是替补没地方放，它就会永远试下去。
    evidence:
    - {run: kubectl get pdb, prints: 'N/A +0 '}
  - say:
      en: Watch the budget as the replacement gets Ready.
      zh: 替补就绪的那一刻，留意预算的变化。
    point: ["poddisruptionbudget?"]
    until:
    - {objects: "pod?app=web", where: {.spec.nodeName: node-2}, count: 0}
    - {objects: "poddisruptionbudget?", where: {.status.disruptionsAllowed: 1}}
    - {requests: service/web, last: 10s, where: {failed: 0}}
    speed: 3
    explain:
      en: >-
        It went to 1, the second eviction took it to 0, and it is 1 again. **Two Pods were ready throughout**, and no request
        failed.
      zh: 预算回到 1，被第二次驱逐用掉，现在又回到了 1。**全程都有 2 个 Pod 就绪**，没有请求失败。
  - say:
      en: >-
        `node-2` is back, and we roll out v2. The budget says two must stay, but this Deployment has `maxUnavailable: 2`. How
        many stay ready?
      zh: "`node-2` 恢复了，我们发布 v2。预算要求保留 2 个，而这个 Deployment 写着 `maxUnavailable: 2`。会剩几个就绪的 Pod？"
    point: [deployment/web, "poddisruptionbudget?"]
    predict:
    - text:
        en: "Two: the stricter rule wins"
        zh: 2 个：以更严格的为准
      when: [{objects: "pod?app=web", where: {ready: true}, count: 2}]
    - text:
        en: One
        zh: 1 个
      right: true
      when: [{objects: "pod?app=web", where: {ready: true}, count: 1}]
    - text:
        en: "Three: the rollout is refused"
        zh: 3 个：更新被拒绝
      when: [{objects: "pod?app=web", where: {ready: true}, count: 3}]
    do:
    - {target: node/node-2, patch: {spec: {unschedulable: false}}}
    - {target: deployment/web, patch: {spec: {template: {spec: {containers: [{name: app, image: "kubestep/app:v2"}]}}}}}
    until: [{elapsed: 5s}]
    speed: 1
    explain:
      en: >-
        A budget guards **only the Eviction API**. A rollout deletes Pods directly, as `kubectl delete` does, and a failing
        node asks nobody.
      zh: 预算 **只把守 Eviction API**。滚动更新和 `kubectl delete` 一样是直接删除 Pod，节点故障更不会事先征求同意。
    evidence:
    - {run: kubectl get deployment web, prints: 1/3}
  - say:
      en: Give rollouts a floor of **at least two** as well. Then roll out **v3**, and count the ready Pods as it goes.
      zh: 给滚动更新也设一个 **至少 2 个** 的下限，然后发布 **v3**，边看边数就绪的 Pod。
    point: [deployment/web]
    hints:
    - en: Lower `spec.strategy.rollingUpdate.maxUnavailable`. Let v2 finish before you change the image.
      zh: 调低 `spec.strategy.rollingUpdate.maxUnavailable`。等 v2 发布完，再修改镜像。
    solution:
    - run: kubectl patch deployment web -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'
    - {run: kubectl rollout status deployment web}
    - {run: kubectl set image deployment/web app=kubestep/app:v3}
    until:
    - label:
        en: At most one Pod may be unavailable
        zh: 最多允许 1 个 Pod 不可用
      objects: deployment/web
      where: {.spec.strategy.rollingUpdate.maxUnavailable: "~^([01]|[1-5]?[0-9]%|6[0-6]%)$"}
    - label:
        en: Three Pods of v3 are ready
        zh: 3 个 v3 Pod 就绪
      objects: pod?app=web
      where: {ready: true, ".spec.containers[0].image": "~v3"}
      count: 3
    speed: 4
    explain:
      en: "There are two floors, and you need both: the **budget** for drains, and the **strategy** for rollouts."
      zh: 下限有两道，缺一不可：排空靠 **预算**，发布靠 **更新策略**。
