version: 1
name: held-by-labels
title: {en: Held together by labels, zh: 全靠标签维系}
try:
  en: Change one word on a Pod, and its ReplicaSet lets it go. Can you slip a stranger in?
  zh: 改掉 Pod 上的一个词，ReplicaSet 就不认它了。那能不能混进去一个外人？
seed: 5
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
            tier: front
            env: prod
        spec:
          containers:
          - name: app
            image: nginx:1.27
  cache.yaml: |
    apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: cache
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: cache
      template:
        metadata:
          labels:
            app: cache
            tier: back
            env: prod
        spec:
          containers:
          - name: app
            image: redis:7.2
  preview.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: preview
      labels:
        app: preview
        tier: front
        env: test
    spec:
      containers:
      - name: app
        image: nginx:1.27
  stray-cache.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: stray-cache
      labels:
        app: cache
    spec:
      containers:
      - name: app
        image: redis:7.2
  stray-web.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: stray-web
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: nginx:1.27
commands:
- {at: 0s, file: web.yaml}
- {at: 0s, file: cache.yaml}
- {at: 0s, file: preview.yaml}
start: 30s
lesson:
  minutes: 8
  shows: [98, 99, 100, 101]
  beats:
  - say:
      en: Three of these Pods have the label `tier=front`, and four have `env=prod`. How many does the **selector** `tier=front,env=prod` find?
      zh: 这些 Pod 里，3 个带有标签 `tier=front`，4 个带有 `env=prod`。**选择器** `tier=front,env=prod` 能选中几个？
    point: ["pod?"]
    predict:
    - text: {en: "Five: those with either label", zh: 5 个：带有任意一个标签的}
      prints: "pod/preview"
    - text: {en: "Two: those with both", zh: 2 个：两个标签都有的}
      right: true
      prints: '(?m)^pod/web-\S+\npod/web-\S+\n\z'
    explain:
      en: A comma means **and**. Groups overlap, so a `web` Pod is in three at once. Open **Selector**, above the nodes, and try `app=web`, `tier=front` and `env=prod`.
      zh: 逗号表示 **并且**。分组可以重叠，一个 `web` Pod 就同时属于三个组。点开节点上方的 **选择器**，分别试试 `app=web`、`tier=front` 和 `env=prod`。
    evidence:
    - {run: "kubectl get pods -L app,tier,env"}
    - {run: "kubectl get pods -l tier=front,env=prod -o name"}
  - say:
      en: A ReplicaSet finds its Pods by a selector too. Give one `web` Pod an **extra** label. What will its ReplicaSet do?
      zh: ReplicaSet 也靠选择器来找自己的 Pod。给一个 `web` Pod **多加** 一个标签，它的 ReplicaSet 会怎么做？
    point: ["pod?app=web"]
    predict:
    - text: {en: Nothing, zh: 什么都不做}
      right: true
      when: [{objects: "pod?note", where: {".metadata.ownerReferences[0].kind": ReplicaSet}}, {objects: "pod?", where: {new: true}, count: 0}]
    - text: {en: Remove the label, zh: 把标签去掉}
      when: [{objects: "pod?note", count: 0}]
    - text: {en: Replace the Pod, zh: 换掉这个 Pod}
      when: [{objects: "pod?", where: {new: true}}]
    actions:
    - {run: kubectl label $(kubectl get pods -l app=web -o name | head -1) note=mine}
    until:
    - {objects: "pod?app=web,note"}
    - {elapsed: 3s}
    explain:
      en: The Pod still matches, so it still counts. Labels that the selector does not name are none of its business.
      zh: 这个 Pod 仍然匹配，就仍然算数。选择器没提到的标签，它一概不管。
  - say:
      en: Now **overwrite** that Pod's `app` label, which the selector does name. What becomes of the Pod?
      zh: 现在 **改写** 这个 Pod 的 `app` 标签，这可是选择器里有的。它会怎样？
    point: ["pod?note"]
    predict:
    - text: {en: "It is deleted, and a new one takes its place", zh: 被删除，由新的 Pod 顶替}
      when: [{happened: {event: Killing}}]
    - text: {en: Its label is put back, zh: 标签被改回去}
      when: [{objects: "pod?app=debug", count: 0}]
    - text: {en: "It runs on, and a new one comes", zh: 继续运行，另外多出一个新的}
      right: true
      when: [{objects: "pod?app=debug", where: {ready: true, .metadata.ownerReferences: ""}}, {objects: "pod?app=web", where: {new: true}, count: 1}]
    actions:
    - {run: kubectl label pods -l note=mine app=debug --overwrite}
    until:
    - {objects: "pod?note,app!=web"}
    - {objects: "pod?app=web", where: {ready: true}, count: 2}
    explain:
      en: The ReplicaSet **released** it, counted one too few, and made another. The old Pod has no owner now. This is a way to set a sick Pod aside and examine it.
      zh: ReplicaSet **放弃** 了它，一数少了一个，就又建了一个。旧 Pod 从此没有属主。想把出问题的 Pod 留下来慢慢查，就可以用这一招。
    evidence:
    - {run: "kubectl get pods -o 'custom-columns=NAME:.metadata.name,OWNER:.metadata.ownerReferences[0].name'", prints: 'web-\S+\s+<none>'}
  - say:
      en: The other way round. [cache](replicaset/cache) is a plain ReplicaSet that wants two Pods with `app=cache`. What if you make a third **by hand**?
      zh: 反过来试试。[cache](replicaset/cache) 是一个单独的 ReplicaSet，想要 2 个带 `app=cache` 的 Pod。如果你 **手动** 再建一个呢？
    point: [replicaset/cache]
    predict:
    - text: {en: It is left alone and runs, zh: 没人管它，照常运行}
      when: [{objects: "pod?app=cache", count: 3}]
    - text: {en: "It is adopted, then deleted", zh: 先被收养，再被删除}
      right: true
      when: [{objects: pod/stray-cache, count: 0}, {happened: {event: SuccessfulDelete}}]
    - text: {en: The API server refuses it, zh: API 服务器拒绝创建}
      prints: Error
    actions:
    - {run: kubectl apply -f stray-cache.yaml}
    until:
    - {happened: {event: SuccessfulDelete}}
    - {objects: "pod?app=cache", count: 2}
    explain:
      en: It matched and had no owner, so the ReplicaSet **adopted** it. That made three, one too many, and a Pod that has not started yet is the first to go.
      zh: 它既匹配又没有属主，于是被 ReplicaSet **收养**。这下成了 3 个，多出一个，而最先被删的正是还没启动的 Pod。
    evidence:
    - {run: kubectl describe replicaset cache | tail -4, prints: "Deleted pod: stray-cache"}
  - say:
      en: The same trick on the **Deployment**, whose selector is `app=web`. What happens to a hand-made Pod with that label?
      zh: 对 **Deployment** 故技重施，它的选择器是 `app=web`。手动建一个带这个标签的 Pod，会怎样？
    point: [deployment/web]
    predict:
    - text: {en: It is left alone and runs, zh: 没人管它，照常运行}
      right: true
      when: [{objects: pod/stray-web, where: {.metadata.ownerReferences: ""}}, {objects: "pod?app=web", count: 3}]
    - text: {en: "It is adopted, then deleted", zh: 先被收养，再被删除}
      when: [{happened: {event: SuccessfulDelete}}]
    actions:
    - {run: kubectl apply -f stray-web.yaml}
    until:
    - {objects: pod/stray-web, where: {ready: true}}
    explain:
      en: A Deployment adds one more label to its ReplicaSet's selector, `pod-template-hash`. Your Pod lacks it, so it does not match.
      zh: Deployment 会给它的 ReplicaSet 的选择器多加一个标签 `pod-template-hash`。你的 Pod 没有这个标签，所以不匹配。
    evidence:
    - {run: kubectl get replicasets -o wide, prints: "app=web,pod-template-hash="}
  - say:
      en: The Pod that you set aside still has that hash. Get the ReplicaSet to **take it back**.
      zh: 你刚才摘出来的那个 Pod 还带着这个哈希。想办法让 ReplicaSet **重新收下它**。
    point: ["pod?note"]
    hints:
    - en: Only one label keeps it from matching. Click the Pod and open **Labels**.
      zh: 它只差一个标签就能匹配。点击这个 Pod，展开 **标签**。
    solution:
    - {run: kubectl label pods -l note=mine app=web --overwrite}
    until:
    - {label: {en: No Pod is set aside, zh: 没有被摘出的 Pod}, objects: "pod?pod-template-hash,app!=web", count: 0}
    - {label: {en: The ReplicaSet has removed the surplus, zh: ReplicaSet 删掉了多余的一个}, happened: {event: SuccessfulDelete}}
    explain:
      en: It was adopted, which made three, so one has to go. A ReplicaSet keeps no list of its Pods. It looks them up afresh each time.
      zh: 它被收养后就成了 3 个，于是得删掉一个。ReplicaSet 手里没有 Pod 名单，每次都是现查的。
