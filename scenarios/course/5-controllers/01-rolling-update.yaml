version: 1
name: old-and-new
title:
  en: A rolling update
  zh: 滚动更新
try:
  en: Change one tag, and watch two ReplicaSets trade Pods while the requests keep coming.
  zh: 只改一个镜像标签，看两个 ReplicaSet 如何在请求不断的情况下完成交接。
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
      replicas: 2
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
  relabel.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 4
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: shop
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
            lifecycle:
              preStop:
                sleep:
                  seconds: 3
commands:
- {at: 0s, file: web.yaml}
- {at: 20s, target: service/web, traffic: {rate: 30}}
start: 25s
lesson:
  minutes: 8
  shows: [82, 83, 84, 85, 86, 89, 91]
  beats:
  - say:
      en: We **scale** [web](deployment/web) from two Pods to four. How do the two new ones arrive?
      zh: 我们把 [web](deployment/web) 从 2 个 Pod **扩容** 到 4 个。新增的两个会怎样出现？
    point: [deployment/web]
    predict:
    - text:
        en: The second waits until the first is Ready
        zh: 第一个就绪后，才创建第二个
      when: [{happened: {event: SuccessfulCreate}, count: 2}]
    - text:
        en: Together, in the same ReplicaSet
        zh: 同时出现，属于原来的 ReplicaSet
      right: true
      when: [{happened: {event: SuccessfulCreate}, count: 1}, {objects: "replicaset?", count: 1}]
    - text:
        en: In a new ReplicaSet, as revision 2
        zh: 属于新的 ReplicaSet，算作第 2 个修订版本
      when: [{objects: "replicaset?", count: 2}]
    do: [{target: deployment/web, patch: {spec: {replicas: 4}}}]
    until:
    - {objects: deployment/web, where: {.status.availableReplicas: 4}}
    speed: 2
    explain:
      en: >-
        They are copies with random names, so none has to wait for another. The Pod **template** has not changed, so there is
        still one ReplicaSet and one revision.
      zh: 它们只是名字随机的副本，谁也不用等谁。Pod **模板** 没有变，所以仍然只有一个 ReplicaSet、一个修订版本。
    evidence:
    - {run: kubectl rollout history deployment web, prints: '1 +<none>\s*$'}
  - say:
      en: >-
        Now for the template. `relabel.yaml` changes its label to `app=shop`, and leaves the selector at `app=web`. What would
        applying it do?
      zh: 再来改模板。`relabel.yaml` 把模板的标签改成了 `app=shop`，选择器却还是 `app=web`。apply 之后会怎样？
    point: [deployment/web]
    predict:
    - text:
        en: "Nothing: the API refuses it"
        zh: 什么也不会变：API 直接拒绝
      right: true
      prints: does not match template
    - text:
        en: Make Pods without end, as none is counted
        zh: 新 Pod 都数不到，于是不停地创建
      prints: configured
    - text:
        en: Change the selector to match
        zh: 选择器会自动跟着改
      prints: configured
    explain:
      en: >-
        Try it below. A Deployment that could not find its own Pods is never stored. The template may have **more** labels than
        the selector asks for, but none may be missing.
      zh: 点下面的命令试试。找不到自己 Pod 的 Deployment 根本存不进去。模板的标签可以比选择器要求的 **多**，但一个也不能少。
    evidence:
    - {run: kubectl apply -f relabel.yaml, fails: true}
  - say:
      en: Make a change that counts. Give `web` the image **kubestep/app:v2**.
      zh: 来一次真正的变更：把 `web` 的镜像换成 **kubestep/app:v2**。
    point: [deployment/web]
    hints:
    - en: Click the Deployment and change its image, or use `kubectl set image`. The container is called `app`.
      zh: 点开 Deployment 修改镜像，或者用 `kubectl set image`。容器名是 `app`。
    solution:
    - {run: kubectl set image deployment/web app=kubestep/app:v2}
    until:
    - label:
        en: A ReplicaSet for v2 exists
        zh: 出现了 v2 的 ReplicaSet
      objects: replicaset?
      where: {".spec.template.spec.containers[0].image": "kubestep/app:v2"}
    explain:
      en: >-
        No Pod was edited. The Deployment controller made a **second ReplicaSet** for the new template. From here on, it only
        changes the sizes of the two.
      zh: 没有任何 Pod 被修改。Deployment 控制器为新模板建了 **第二个 ReplicaSet**，接下来它要做的只是调整两者的副本数。
    evidence:
    - {run: kubectl get replicasets, prints: "(?s)web-.*web-"}
  - say:
      en: Four replicas, and the default strategy. How far does the rollout go **before any new Pod is Ready**?
      zh: 4 个副本，默认策略。**在任何新 Pod 就绪之前**，更新会推进到哪一步？
    point: [deployment/web]
    predict:
    - text:
        en: Four old Pods and four new
        zh: 4 个旧的，4 个新的
      when: [{objects: "pod?app=web", count: 8}]
    - text:
        en: Four old Pods and one new
        zh: 4 个旧的，1 个新的
      when: [{objects: "pod?app=web", where: {ready: true}, count: 4}]
    - text:
        en: Three old Pods and two new
        zh: 3 个旧的，2 个新的
      right: true
      when:
      - {objects: "pod?app=web", where: {ready: true}, count: 3}
      - {objects: "pod?app=web", where: {ready: false, ".spec.containers[0].image": "~v2"}, count: 2}
    until:
    - {objects: "pod?app=web", where: {status: Running, ".spec.containers[0].image": "~v2"}, count: ">= 2"}
    explain:
      en: >-
        `maxSurge` and `maxUnavailable` are both 25%, here one Pod each: **at most five** Pods, and **at least three**
        available. The controller uses both allowances at once. A Terminating Pod is not counted.
      zh: "`maxSurge` 和 `maxUnavailable` 默认都是 25%，在这里各是 1 个：总数 **最多 5 个**，可用的 **至少 3 个**。控制器会同时用足这两个额度。Terminating 的 Pod 不计在内。"
  - say:
      en: >-
        Each new Pod that turns Ready lets an old one go. Click [the Deployment](deployment/web) for the two curves, and watch
        the colours of the requests.
      zh: 每有一个新 Pod 就绪，就可以撤下一个旧的。点开 [Deployment](deployment/web) 看两条曲线，同时留意请求的颜色。
    point: [service/web]
    until:
    - {objects: "pod?app=web", where: {ready: true, ".spec.containers[0].image": "~v2"}, count: ">= 2"}
    - {elapsed: 8s}
    speed: 1
    explain:
      en: >-
        Halfway, **both versions answer**, as the Service selects only on `app=web`. So v1 and v2 must be able to work side by
        side, on the same data.
      zh: 更新到一半时，**两个版本都在响应**，因为 Service 只认 `app=web`。所以 v1 和 v2 必须能同时运行、共用同一份数据。
  - say:
      en: When the last v1 Pod has gone, what becomes of its ReplicaSet?
      zh: 最后一个 v1 Pod 消失之后，它的 ReplicaSet 会怎样？
    point: [deployment/web]
    predict:
    - text:
        en: It is deleted
        zh: 被删除
      when: [{objects: "replicaset?", count: 1}]
    - text:
        en: It stays, with no Pods
        zh: 留着，但没有 Pod
      right: true
      when: [{objects: "replicaset?", where: {.spec.replicas: 0}, count: 1}]
    - text:
        en: It keeps one Pod, for a quick way back
        zh: 保留 1 个 Pod，方便快速回滚
      when: [{objects: "replicaset?", where: {.spec.replicas: 1}}]
    until:
    - {objects: "pod?app=web", where: {".spec.containers[0].image": "~v1"}, count: 0}
    - {objects: "pod?app=web", where: {ready: true}, count: ">= 4"}
    speed: 2
    explain:
      en: >-
        It keeps the old template, for an undo. By default ten are kept. The label `pod-template-hash` tells the sets apart, so
        neither counts the other's Pods.
      zh: 它保存着旧模板，供回滚使用，默认最多保留 10 个。各个 ReplicaSet 靠 `pod-template-hash` 标签区分，所以不会数到对方的 Pod。
    evidence:
    - {run: kubectl get replicasets --show-labels, prints: '0 +0 +0 .*pod-template-hash='}
