version: 1
name: namespaces-and-nodes
title: {en: Namespaces and nodes, zh: 命名空间与节点}
try:
  en: Two teams share one cluster. Find out what a namespace keeps apart, and what it does not.
  zh: 两个团队共用一个集群。看看命名空间隔开了什么，又没有隔开什么。
seed: 3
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
      replicas: 1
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
            resources:
              requests:
                cpu: 500m
                memory: 512Mi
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
  team-b.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata:
      name: team-b
    ---
    apiVersion: v1
    kind: ResourceQuota
    metadata:
      name: small
      namespace: team-b
    spec:
      hard:
        pods: "3"
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: client
      namespace: team-b
    spec:
      containers:
      - name: shell
        image: busybox:1.36
        command: [sleep, infinity]
  policy.yaml: |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: only-us
    spec:
      podSelector: {}
      ingress:
      - from:
        - podSelector: {}
commands:
- {at: 0s, file: web.yaml}
- {at: 0s, file: team-b.yaml}
start: 30s
lesson:
  minutes: 9
  shows: [12, 13, 14, 15]
  beats:
  - say:
      en: "[web](deployment/web) was applied with no **namespace**, so it is in `default`. Another team applies the same file in `team-b`. What happens?"
      zh: "[web](deployment/web) 在 apply 时没有指定 **命名空间**，所以落在 `default` 里。另一个团队把同一个文件 apply 到 `team-b`，会怎样？"
    point: [deployment/web]
    predict:
    - text: {en: "It is refused: the name is taken", zh: 被拒绝：名字已被占用}
      when: [{objects: deployment/team-b/web, count: 0}]
    - text: {en: The first one moves to team-b, zh: 原来那个搬到 team-b}
      when: [{objects: deployment/web, count: 0}]
    - text: {en: There are two called web, zh: 有两个都叫 web}
      right: true
      when: [{objects: deployment/web}, {objects: deployment/team-b/web}]
    actions:
    - {run: kubectl apply -f web.yaml -n team-b, prints: created}
    until:
    - {objects: "pod/team-b?app=web", where: {ready: true}}
    speed: 2
    explain:
      en: A name need only be unique for its kind **within** a namespace. Create it once more in the same one, and you get `AlreadyExists`.
      zh: 同类对象的名字，只需在同一个命名空间 **之内** 不重复。在同一处再创建一次，就会得到 `AlreadyExists`。
    evidence:
    - {run: kubectl get deployments -A, prints: "(?s)default +web.*team-b +web"}
    - {run: kubectl create -f web.yaml -n team-b, fails: true, prints: AlreadyExists}
  - say:
      en: The Pod [client](pod/team-b/client), in `team-b`, is about to call the [Service](service/web) in `default`. Do its requests get through?
      zh: "`team-b` 里的 Pod [client](pod/team-b/client) 马上要访问 `default` 里的 [Service](service/web)。请求能通吗？"
    point: [pod/team-b/client, service/web]
    predict:
    - text: {en: "Yes, all of them", zh: 能，全部都通}
      right: true
      when: [{requests: service/web, where: {failed: 0}}]
    - text: {en: "No, namespaces are walled off", zh: 不能，命名空间之间是隔离的}
      when: [{requests: service/web, where: {served: 0}}]
    do: [{target: service/web, traffic: {rate: 10, from: pod/team-b/client}}]
    until:
    - {elapsed: 5s}
    speed: 1
    explain:
      en: A namespace separates names, not networks. From `team-b`, plain `web` means its own Service, and `web.default` the other.
      zh: 命名空间隔开的是名字，不是网络。在 `team-b` 里，`web` 指自己的 Service，`web.default` 就是对方的。
    evidence:
    - {run: kubectl exec client -n team-b -- wget -qO- web.default, prints: nginx}
  - say:
      en: A wall has to be asked for. This **NetworkPolicy** lets only Pods of `default` reach the Pods of `default`.
      zh: 想要隔离，得自己提出来。这条 **NetworkPolicy** 规定：`default` 里的 Pod 只接受同一命名空间的 Pod 访问。
    point: [service/web]
    actions:
    - {run: kubectl apply -f policy.yaml}
    until:
    - {requests: service/web, where: {timed-out: ">= 10"}}
    speed: 2
    explain:
      en: Now the requests are dropped, and time out. On a real cluster this needs a network plugin that enforces policies.
      zh: 现在请求被丢弃，只能等到超时。在真实集群里，这需要网络插件支持 NetworkPolicy 才会生效。
  - say:
      en: "We take the policy away. `team-b` has a **quota** of three Pods, and runs two. We scale both `web` Deployments to three. What becomes of the Pod that is over the quota?"
      zh: "我们撤掉这条策略。`team-b` 的 **配额** 是 3 个 Pod，已经用了 2 个。我们把两个 `web` 都扩到 3 个副本。超出配额的那个 Pod 会怎样？"
    point: [deployment/team-b/web]
    predict:
    - text: {en: It waits as Pending, zh: 一直 Pending}
      when: [{objects: "pod/team-b?", where: {status: Pending}}]
    - text: {en: It is never created, zh: 根本建不出来}
      right: true
      when: [{objects: "pod/team-b?app=web", count: 2}, {happened: {event: FailedCreate}}]
    - text: {en: It starts and is evicted, zh: 启动后被驱逐}
      when: [{happened: {event: Killing}}]
    do:
    - {target: service/web, traffic: {rate: 0}}
    - {delete: networkpolicy/only-us}
    - {target: deployment/web, patch: {spec: {replicas: 3}}}
    - {target: deployment/team-b/web, patch: {spec: {replicas: 3}}}
    until:
    - {objects: deployment/web, where: {.status.readyReplicas: 3}}
    - {objects: deployment/team-b/web, where: {.status.readyReplicas: ">= 2"}}
    speed: 1
    explain:
      en: The API server refuses it, so the complaint is on the ReplicaSet. `default` is not affected. Permissions (RBAC) can be granted by namespace too, though kubestep does not enforce them.
      zh: API 服务器拒绝了创建，所以报错记在 ReplicaSet 上。`default` 不受影响。权限（RBAC）也可以按命名空间授予，不过 kubestep 不检查权限。
    evidence:
    - {run: kubectl describe rs -n team-b | tail -2, prints: exceeded quota}
  - say:
      en: Get `web` in `team-b` its **third** Pod.
      zh: 让 `team-b` 的 `web` 得到 **第 3 个** Pod。
    point: [deployment/team-b/web]
    hints:
    - en: "`kubectl describe quota -n team-b` shows what is used. Raise the quota, or free a place in it."
      zh: "`kubectl describe quota -n team-b` 能看到用量。可以调高配额，也可以腾出一个名额。"
    solution:
    - run: kubectl patch quota small -n team-b -p '{"spec":{"hard":{"pods":"4"}}}'
    until:
    - {label: {en: Three are ready in team-b, zh: team-b 里 3 个就绪}, objects: deployment/team-b/web, where: {.status.readyReplicas: ">= 3"}}
    speed: 5
    explain:
      en: Nobody had to ask again. The ReplicaSet controller kept trying, with longer and longer pauses, until a try went through.
      zh: 不需要谁再提一次。ReplicaSet 控制器一直在重试，间隔越来越长，直到某一次成功。
  - say:
      en: A **Node** is an object too, in no namespace. What will `kubectl describe node` list as running on one?
      zh: "**节点** 也是一个对象，它不属于任何命名空间。`kubectl describe node` 会列出哪些东西在它上面运行？"
    point: [node/node-1]
    predict:
    - text: {en: "Pods, ReplicaSets and Services", zh: Pod、ReplicaSet 和 Service}
      prints: ReplicaSet
    - text: {en: The Pods of one namespace, zh: 某一个命名空间的 Pod}
    - text: {en: "Pods, of any namespace", zh: 只有 Pod，不分命名空间}
      right: true
      prints: "(?s)Non-terminated Pods.*default .*team-b "
    explain:
      en: Only Pods are placed on nodes, and the teams share them. Look for its health in **Conditions** and **Taints**, its size in **Capacity** and **Allocatable**, and what Pods request in **Allocated resources**.
      zh: 只有 Pod 会被放到节点上，各团队共用节点。**Conditions** 和 **Taints** 反映它的状况，**Capacity** 和 **Allocatable** 是容量，**Allocated resources** 是 Pod 请求的总量。
    evidence:
    - {run: kubectl describe node node-1, prints: "(?s)Taints:.*Conditions:.*Capacity:.*Allocatable:.*Allocated resources:"}
