version: 1
name: who-owns-whom
title: {en: Who owns whom, zh: 谁是谁的属主}
try:
  en: Delete a Deployment in two ways. After one of them, its Pods keep coming back.
  zh: 用两种方式删除 Deployment。其中一种删完之后，Pod 还会不断冒出来。
seed: 4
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
  blog.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: blog
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: blog
      template:
        metadata:
          labels:
            app: blog
        spec:
          containers:
          - name: app
            image: nginx:1.27
commands:
- {at: 0s, file: web.yaml}
- {at: 0s, file: blog.yaml}
start: 30s
lesson:
  minutes: 8
  shows: [9, 10, 102, 103, 104]
  beats:
  - say:
      en: A Deployment owns a ReplicaSet, which owns Pods. Where is that written down?
      zh: Deployment 拥有 ReplicaSet，ReplicaSet 又拥有 Pod。这层关系记在哪里？
    point: [deployment/web, "pod?app=web"]
    predict:
    - text: {en: Each owner lists its children, zh: 属主列出自己的下级}
      when: [{objects: deployment/web, where: {".metadata.ownerReferences[0].kind": ReplicaSet}}]
    - text: {en: Each child names its owner, zh: 下级写明自己的属主}
      right: true
      prints: "(?s)kind: ReplicaSet.*uid: .*kind: Deployment"
    - text: {en: Only in their similar names, zh: 只体现在相似的名字里}
      when: [{objects: "pod?", where: {.metadata.ownerReferences: ""}}]
    explain:
      en: In `ownerReferences`, with the owner's kind, name and UID. The links only point up, and the Deployment has none.
      zh: 记在 `ownerReferences` 里，包括属主的类型、名字和 UID。引用只朝上指，Deployment 自己没有这个字段。
    evidence:
    - {run: kubectl get pods -l app=web -o yaml | grep -A6 ownerRef | head -7}
    - {run: kubectl get rs -l app=web -o yaml | grep -A6 ownerRef}
  - say:
      en: You want to know whether an **image was pulled**. Whose events does `kubectl describe` show that in?
      zh: 你想知道 **镜像拉下来没有**。该 `kubectl describe` 谁，才能看到这条事件？
    predict:
    - text: {en: The Deployment's, zh: Deployment}
      prints: 'Pulled .* deployment-controller'
    - text: {en: The ReplicaSet's, zh: ReplicaSet}
      prints: 'Pulled .* replicaset-controller'
    - text: {en: A Pod's, zh: Pod}
      right: true
      prints: 'Pulled .* kubelet'
    explain:
      en: Each level tells only its own part. The Deployment scaled a set, the set created Pods, and the rest happened to the Pods. To find a fault, walk down.
      zh: 每一层只记自己的事：Deployment 调整了副本数，ReplicaSet 创建了 Pod，其余的都记在 Pod 上。排查问题要一层层往下看。
    evidence:
    - {run: kubectl describe deploy web | tail -3, prints: ScalingReplicaSet}
    - {run: kubectl describe rs web | tail -5, prints: SuccessfulCreate}
    - {run: kubectl describe pods web | tail -5}
  - say:
      en: Delete the Deployment `blog`, then **Step**. Which goes first?
      zh: 删除 Deployment `blog`，然后按 **单步**。谁最先消失？
    point: [deployment/blog]
    predict:
    - text: {en: "The Deployment, and its Pods last", zh: Deployment 最先，Pod 最后}
      right: true
      when: [{objects: deployment/blog, count: 0}, {objects: "pod?app=blog"}]
    - text: {en: "The Pods, and their Deployment last", zh: Pod 最先，Deployment 最后}
      when: [{objects: deployment/blog}]
    - text: {en: All go in the same instant, zh: 全部同时消失}
      when: [{objects: "pod?app=blog", count: 0}]
    actions:
    - {run: kubectl delete deployment blog}
    until:
    - {objects: "pod?app=blog", where: {.metadata.deletionTimestamp: ""}, count: 0}
    explain:
      en: You deleted one object. The **garbage collector** found a ReplicaSet whose owner was gone, and deleted it. Then it found the same of the Pods.
      zh: 你只删了一个对象。**垃圾收集器** 发现有个 ReplicaSet 的属主不在了，就删掉它；接着发现那些 Pod 也是如此。
    evidence:
    - {run: kubectl get all -l app=blog, prints: Terminating}
  - say:
      en: Now delete `web` with `--cascade=orphan`, which spares what it owns. What is left?
      zh: 再删除 `web`，这次加上 `--cascade=orphan`，放过它的下级。会剩下什么？
    point: [deployment/web]
    predict:
    - text: {en: Three Pods that nobody looks after, zh: 3 个没人管的 Pod}
      when: [{objects: "pod?app=web", where: {.metadata.ownerReferences: ""}}]
    - text: {en: The ReplicaSet with its Pods, zh: ReplicaSet 和它的 Pod}
      right: true
      when: [{objects: "replicaset?app=web", where: {.metadata.ownerReferences: ""}}, {objects: "pod?app=web", where: {".metadata.ownerReferences[0].kind": ReplicaSet}, count: 3}]
    actions:
    - {run: kubectl delete deployment web --cascade=orphan --wait=false}
    until:
    - {objects: deployment/web, count: 0}
    - {objects: "pod?app=blog", count: 0}
    explain:
      en: Only one link was cut. The ReplicaSet has no owner now, but it still owns its Pods, and still counts them.
      zh: 断开的只有一层关系。ReplicaSet 没了属主，但它仍然是那些 Pod 的属主，也仍然在数着它们。
    evidence:
    - {run: "kubectl get deploy,rs", prints: replicaset.apps/web}
  - say:
      en: Change the **image** in this lone ReplicaSet to `v2`. What happens to its three `v1` Pods?
      zh: 把这个落单的 ReplicaSet 的 **镜像** 改成 `v2`。它那 3 个 `v1` 的 Pod 会怎样？
    point: ["replicaset?app=web"]
    predict:
    - text: {en: They are replaced one by one, zh: 被逐个替换}
      when: [{objects: "pod?app=web", where: {new: true}}]
    - text: {en: They restart with v2, zh: 用 v2 重启}
      when: [{objects: "pod?app=web", where: {restarts: "> 0"}}]
    - text: {en: They stay on v1, zh: 仍然是 v1}
      right: true
      when: [{objects: "pod?app=web", where: {".spec.containers[0].image": "kubestep/app:v1"}, count: 3}]
    actions:
    - {run: "kubectl set image rs -l app=web app=kubestep/app:v2"}
    until:
    - {objects: "replicaset?app=web", where: {".spec.template.spec.containers[0].image": "~ v2"}}
    - {elapsed: 30s}
    speed: 10
    explain:
      en: A ReplicaSet only **counts**, and three is three. It reads its template when it makes a Pod, and at no other time. Rolling a change out was the Deployment's job.
      zh: ReplicaSet 只会 **数数**，3 个就是 3 个。模板只在创建 Pod 时才用得上。把改动滚动发布出去，本来是 Deployment 的活。
  - say:
      en: Get **one** Pod onto `v2`, and keep the other two on `v1`.
      zh: 让 **1 个** Pod 换成 `v2`，另外 2 个保持 `v1`。
    point: ["pod?app=web"]
    hints:
    - en: Give the ReplicaSet a reason to make a Pod.
      zh: 给 ReplicaSet 一个创建 Pod 的理由。
    - en: Click a Pod and delete it.
      zh: 点击一个 Pod，把它删掉。
    solution:
    - {run: kubectl delete $(kubectl get pods -l app=web -o name | head -1) --wait=false}
    until:
    - {label: {en: One is ready on v2, zh: 1 个 v2 就绪}, objects: "pod?app=web", where: {ready: true, ".spec.containers[0].image": "~ v2"}, count: 1}
    - {label: {en: Two are ready on v1, zh: 2 个 v1 就绪}, objects: "pod?app=web", where: {ready: true, ".spec.containers[0].image": "~ v1"}, count: 2}
    explain:
      en: The orphan still replaces lost Pods, from its present template. If Pods ever keep coming back with no Deployment in sight, look for a ReplicaSet.
      zh: 成了孤儿的 ReplicaSet 照样会补 Pod，用的是现在的模板。以后要是没有 Deployment，Pod 却删了又来，就去找找 ReplicaSet。
    evidence:
    - {run: "kubectl get pods -o yaml | grep -e '- image:'", prints: v2}
