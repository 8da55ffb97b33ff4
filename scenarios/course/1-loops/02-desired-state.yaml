version: 1
name: a-state-not-an-order
title: {en: "A state, not an order", zh: 是状态，不是命令}
try:
  en: Apply the same file twice, then change your mind while a controller is not looking.
  zh: 把同一个文件 apply 两遍，再趁控制器不在时改两次主意。
seed: 2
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
            image: nginx:1.27
  web-5.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 5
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
            image: nginx:1.27
lesson:
  minutes: 8
  shows: [2, 3, 4, 6]
  beats:
  - say:
      en: "`web.yaml` says `replicas: 3`. Apply it, and let the Pods start."
      zh: "`web.yaml` 里写着 `replicas: 3`。apply 它，等 Pod 启动。"
    actions:
    - {run: kubectl apply -f web.yaml, prints: created}
    until:
    - {objects: deployment/web, where: {.status.readyReplicas: 3}}
    speed: 2
    explain:
      en: kubectl said `created`, as there was no Deployment of that name.
      zh: kubectl 回答 `created`，因为之前没有叫这个名字的 Deployment。
  - say:
      en: What if you apply the **same file** again?
      zh: 把 **同一个文件** 再 apply 一遍，会怎样？
    point: [deployment/web]
    predict:
    - text: {en: Three more Pods start, zh: 再启动 3 个 Pod}
      prints: "3/6"
    - text: {en: Nothing changes, zh: 什么都不变}
      right: true
      prints: "(?s)unchanged.*generation: 1"
    - text: {en: An error says that it exists, zh: 报错，说它已经存在}
      prints: AlreadyExists
    explain:
      en: The file describes a state, and the cluster is in it. Run it as often as you like. `generation`, which counts changes to the `spec`, stays at 1.
      zh: 文件描述的是一种状态，而集群已经是这个状态了。运行多少遍都一样：记录 `spec` 改动次数的 `generation` 始终是 1。
    evidence:
    - {run: kubectl apply -f web.yaml}
    - {run: "kubectl get deployment web -o yaml | grep generation:"}
  - say:
      en: "`web-5.yaml` is the same, but for `replicas: 5`. How many **new** Pods will it bring?"
      zh: "`web-5.yaml` 只有一处不同：`replicas: 5`。apply 之后会 **新建** 几个 Pod？"
    point: [deployment/web]
    predict:
    - text: {en: Two, zh: 2 个}
      right: true
      when: [{objects: "pod?app=web", where: {new: true}, count: 2}, {objects: "replicaset?", count: 1}]
    - text: {en: "Five, beside the three", zh: 5 个，加上原来的 3 个}
      when: [{objects: "pod?app=web", count: 8}]
    - text: {en: "Five, in place of the three", zh: 5 个，换掉原来的 3 个}
      when: [{objects: "pod?app=web", where: {new: true}, count: 5}]
    actions:
    - {run: kubectl apply -f web-5.yaml, prints: configured}
    until:
    - {objects: deployment/web, where: {.status.readyReplicas: 5}}
    explain:
      en: Five is the **total**. The same ReplicaSet had three, and made up the difference.
      zh: 5 是 **总数**。还是原来那个 ReplicaSet，它已有 3 个，只补上了差额。
    evidence:
    - {run: kubectl get replicasets, prints: '5\s+5\s+5'}
  - say:
      en: Five are wanted and five run. What will the two controllers write in the next **five minutes**?
      zh: 期望 5 个，运行的也是 5 个。接下来 **5 分钟**，这两个控制器会写入什么？
    point: [component/deployment, component/replicaset]
    predict:
    - text: {en: A fresh status every few seconds, zh: 每隔几秒刷新一次 status}
      when: [{happened: {object: deployment/web}}]
    - text: {en: Nothing at all, zh: 什么都不写}
      right: true
      when: [{happened: {object: deployment/web}, count: 0}, {happened: {actor: replicaset}, count: 0}]
    until:
    - {elapsed: 5m}
    speed: 60
    explain:
      en: With no gap between wish and reality, there is nothing to do. The [steps](#steps) have no new line from either.
      zh: 期望和现实没有差距，就无事可做。[步骤列表](#steps) 里，它们俩一行都没有增加。
  - say:
      en: We have **stopped** the ReplicaSet controller. Change your mind twice while it is away. Ask for nine, then for six, and let it run.
      zh: 我们把 ReplicaSet 控制器 **停掉** 了。趁它不在，改两次主意：先要 9 个，再要 6 个，然后让它运行。
    point: [component/replicaset]
    do: [{fault: stop, target: component/replicaset}]
    actions:
    - {run: kubectl scale deployment web --replicas=9}
    - {wait: 5s}
    - {run: kubectl scale deployment web --replicas=6}
    until:
    - {label: {en: The count has changed twice, zh: 数量改过两次}, objects: deployment/web, where: {.metadata.generation: ">= 4"}}
    - {label: {en: The ReplicaSet wants six, zh: ReplicaSet 期望 6 个}, objects: "replicaset?app=web", where: {.spec.replicas: 6}}
    explain:
      en: The API server took both changes. The five Pods run on, but nobody makes a sixth.
      zh: API 服务器接受了这两次修改。5 个 Pod 照常运行，只是没有谁来创建第 6 个。
  - say:
      en: The controller is about to **start again**. What will it do?
      zh: 控制器马上要 **重新启动** 了。它会怎么做？
    point: [component/replicaset]
    predict:
    - text: {en: "Catch up: create four, then delete three", zh: 补做：先建 4 个，再删 3 个}
      when: [{happened: {event: SuccessfulDelete}}]
    - text: {en: "Nothing, as it missed the changes", zh: 什么都不做，因为错过了修改}
      when: [{objects: "pod?app=web", count: 5}]
    - text: {en: Create one Pod, zh: 创建 1 个 Pod}
      right: true
      when: [{objects: "pod?app=web", where: {new: true}, count: 1}]
    do: [{cure: stop, target: component/replicaset}]
    until:
    - {objects: "pod?app=web", where: {ready: true}, count: 6}
    explain:
      en: It never learned of the nine. It compared what is wanted **now**, six, with what is there, five. That is why a controller can crash and lose nothing.
      zh: 它根本不知道有过 9 这回事，只是拿 **现在** 期望的 6 个和实际的 5 个比了比。所以控制器就算崩溃，也不会误事。
  - say:
      en: The cluster has drifted far from `web.yaml`. Bring it back to what that file says.
      zh: 集群已经和 `web.yaml` 相去甚远。让它回到这个文件描述的样子。
    point: [deployment/web]
    hints:
    - en: You need not undo anything. Just state the goal again.
      zh: 不必一步步撤销，把目标再说一遍就行。
    solution:
    - {run: kubectl apply -f web.yaml, prints: configured}
    until:
    - {label: {en: The Deployment wants three, zh: Deployment 期望 3 个}, objects: deployment/web, where: {.spec.replicas: 3}}
    - {label: {en: Three Pods are left, zh: 只剩 3 个 Pod}, objects: "pod?app=web", count: 3}
    speed: 1
    explain:
      en: One file gives three Pods, whether there were none, three or six. You say where to end up, and the loops find the way.
      zh: 不管原来是 0 个、3 个还是 6 个，同一个文件得到的都是 3 个 Pod。你只管说出终点，怎么走交给控制循环。
