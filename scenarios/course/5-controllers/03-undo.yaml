version: 1
name: stalled-and-undone
title:
  en: A bad rollout, and undo
  zh: 发布失败与回滚
try:
  en: Ship a tag that does not exist. Who notices, who rolls back, and what does a second undo do?
  zh: 发布一个不存在的镜像标签。谁会发现？谁来回滚？连续回滚两次又会怎样？
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
images:
- {name: shop/web, tags: [v1, v2], ports: [8080], startup: 3s}
files:
  web.yaml: |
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
            app: web
        spec:
          containers:
          - name: app
            image: shop/web:v1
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
- {at: 0s, file: web.yaml}
- {at: 20s, target: deployment/web, patch: {spec: {template: {spec: {containers: [{name: app, image: "shop/web:v2"}]}}}}}
- {at: 55s, target: service/web, traffic: {rate: 30}}
start: 1m
lesson:
  minutes: 9
  shows: [88, 90, 92]
  beats:
  - say:
      en: >-
        [web](deployment/web) has gone from v1 to v2. Now we ship **v3**, which nobody has pushed to the registry. What do the
        users get?
      zh: "[web](deployment/web) 已经从 v1 升到了 v2。现在我们发布 **v3**，可这个镜像根本没有推送到仓库。用户会遇到什么？"
    point: [deployment/web]
    predict:
    - text:
        en: An outage, as all four Pods are replaced
        zh: 服务中断，4 个 Pod 全被换掉
      when: [{requests: service/web, where: {no-endpoints: "> 0"}}]
    - text:
        en: Errors, whenever they hit a new Pod
        zh: 请求落到新 Pod 上就报错
      when: [{requests: service/web, where: {failed: "> 0"}}]
    - text:
        en: Their pages, from three old Pods
        zh: 一切正常，由 3 个旧 Pod 响应
      right: true
      when: [{requests: service/web, where: {failed: 0}}, {objects: "pod?app=web", where: {ready: true}, count: 3}]
    do: [{target: deployment/web, patch: {spec: {template: {spec: {containers: [{name: app, image: "shop/web:v3"}]}}}}}]
    until:
    - {objects: "pod?app=web", where: {status: ImagePullBackOff}, count: 2}
    speed: 3
    explain:
      en: The new Pods never get Ready, so they get no requests, and no more old Pods may go. The rollout is **stalled** at its floor.
      zh: 新 Pod 始终无法就绪，所以收不到请求，剩下的旧 Pod 也不能再撤。更新 **卡在** 了下限上。
    evidence:
    - {run: kubectl get deployment web, prints: 3/4 +2 +3}
    - {run: kubectl get replicasets, prints: 2 +2 +0}
    - {run: kubectl get pods, prints: ImagePullBackOff}
  - say:
      en: You have only a terminal, and want the registry's own error. Which command shows it?
      zh: 假设你手头只有终端，想看到镜像仓库返回的原始错误。该用哪条命令？
    predict:
    - text:
        en: "`describe deployment`"
        zh: "`describe deployment`"
    - text:
        en: "`describe pod`"
        zh: "`describe pod`"
      right: true
      prints: Failed to pull image
    - text:
        en: "`logs`"
        zh: "`logs`"
    explain:
      en: >-
        Try all three. The Deployment's events tell only of scaling, and a container that never started has no log. Failed
        pulls, probes and scheduling are events of the **Pod**.
      zh: 三条都试试。Deployment 的事件只记录扩缩容；容器从未启动，也就没有日志。拉取、探针和调度的失败，都记在 **Pod** 的事件里。
    evidence:
    - {run: kubectl describe deployment web | tail -5, prints: ScalingReplicaSet}
    - {run: "kubectl describe $(kubectl get pods -o name --field-selector status.phase=Pending | head -1) | tail -7"}
    - {run: "kubectl logs $(kubectl get pods -o name --field-selector status.phase=Pending | head -1)", fails: true, prints: waiting to start}
  - say:
      en: "`progressDeadlineSeconds` is 600 by default. What happens when those ten minutes are up?"
      zh: "`progressDeadlineSeconds` 默认是 600。这 10 分钟过完之后会怎样？"
    point: [deployment/web]
    predict:
    - text:
        en: A condition changes, and that is all
        zh: 只是一个状况（condition）变了
      right: true
      when: [{objects: "pod?app=web", where: {".spec.containers[0].image": "~v3", .metadata.deletionTimestamp: ""}, count: 2}]
    - text:
        en: Kubernetes rolls back to v2
        zh: Kubernetes 自动回滚到 v2
      when: [{objects: deployment/web, where: {".spec.template.spec.containers[0].image": "~v2"}}]
    - text:
        en: The rest of the old Pods are replaced anyway
        zh: 剩下的旧 Pod 被强行换掉
      when: [{objects: "pod?app=web", where: {ready: true}, count: 0}]
    until:
    - {objects: deployment/web, where: {".status.conditions[*].reason": "~ProgressDeadlineExceeded"}}
    speed: 100
    within: 12m
    explain:
      en: >-
        `Progressing` turns False, and `rollout status` fails, which a pipeline can act on. **Nothing is undone**: the kubelets
        go on trying to pull.
      zh: "`Progressing` 变为 False，`rollout status` 报错退出，流水线可以据此处理。但 **没有任何回滚**，kubelet 还在继续尝试拉取。"
    evidence:
    - {run: kubectl rollout status deployment web, fails: true, prints: exceeded its progress deadline}
    - {run: kubectl rollout history deployment web, prints: '1 +<none>\s+2 +<none>\s+3 '}
  - say:
      en: So it is up to you. Get back to **four ready Pods of v2**.
      zh: 所以只能靠你了。恢复到 **4 个就绪的 v2 Pod**。
    point: [deployment/web]
    hints:
    - en: The Deployment's details have **Undo**, and `kubectl rollout` has the same.
      zh: Deployment 的详情里有回滚按钮，`kubectl rollout` 也有对应的子命令。
    solution:
    - {run: kubectl rollout undo deployment web}
    until:
    - label:
        en: Four Pods of v2 are ready
        zh: 4 个 v2 Pod 就绪
      objects: pod?app=web
      where: {ready: true, ".spec.containers[0].image": "~v2"}
      count: 4
    - label:
        en: No Pod of v3 is left
        zh: 没有 v3 的 Pod
      objects: pod?app=web
      where: {".spec.containers[0].image": "~v3"}
      count: 0
    speed: 2
    explain:
      en: >-
        The template is that of v2 again, so its ReplicaSet was **reused**, with the same hash. Only its number is new:
        revision 2 is now revision 4.
      zh: 模板变回了 v2，于是原来的 ReplicaSet 被 **复用**，哈希也没变。变的只有编号：修订版本 2 现在成了 4。
    evidence:
    - {run: kubectl rollout history deployment web, prints: '1 +<none>\s+3 +<none>\s+4 '}
  - say:
      en: A colleague wants v1 back, and runs **undo again**. Where does that lead?
      zh: 一位同事想退回 v1，于是 **又执行了一次回滚**。结果会是哪个版本？
    point: [deployment/web]
    predict:
    - text:
        en: To v1, one further back
        zh: v1，再往前退一步
      when: [{objects: deployment/web, where: {".spec.template.spec.containers[0].image": "~v1"}}]
    - text:
        en: To the broken v3
        zh: 坏掉的 v3
      right: true
      when: [{objects: deployment/web, where: {".spec.template.spec.containers[0].image": "~v3"}}]
    - text:
        en: It stays at v2, the last that worked
        zh: 还是 v2，最近一个正常的版本
      when: [{objects: deployment/web, where: {".spec.template.spec.containers[0].image": "~v2"}}]
    actions:
    - {run: kubectl rollout undo deployment web}
    until:
    - {objects: "pod?app=web", where: {new: true, status: "~Pull"}, count: 2}
    speed: 1
    explain:
      en: >-
        Undo means **the revision before this one**, good or bad. Kubernetes keeps no note of which ones worked, so two undos
        bring you back to where you were.
      zh: 回滚的意思是 **回到上一个修订版本**，不管它是好是坏。Kubernetes 不记录哪个版本正常，所以回滚两次就回到了原地。
  - say:
      en: Do it properly. Take `web` to **v1**, and watch how the Pods change over.
      zh: 这次来个正确的：让 `web` 回到 **v1**，并留意 Pod 是怎样换过去的。
    point: [deployment/web]
    hints:
    - en: "`kubectl rollout history deployment web --revision=1` shows what a revision holds. Undo takes `--to-revision`."
      zh: "`kubectl rollout history deployment web --revision=1` 可以查看某个修订版本的内容。回滚时可以加上 `--to-revision`。"
    solution:
    - {run: kubectl rollout undo deployment web --to-revision=1}
    until:
    - label:
        en: Four Pods of v1 are ready
        zh: 4 个 v1 Pod 就绪
      objects: pod?app=web
      where: {ready: true, ".spec.containers[0].image": "~v1"}
      count: 4
    - label:
        en: No other Pod is left
        zh: 没有其他 Pod
      objects: pod?app=web
      where: {".spec.containers[0].image": "!~v1"}
      count: 0
    speed: 2
    explain:
      en: >-
        An undo is an **ordinary rolling update**, and takes as long as one. It brings back the Pod template only: not the
        replica count, a ConfigMap or your data.
      zh: 回滚就是一次 **普通的滚动更新**，该花的时间一点不少。它只恢复 Pod 模板，不会恢复副本数、ConfigMap，更不会恢复数据。
