version: 1
name: nothing-to-describe
title: {en: Nothing to describe, zh: 连 Pod 都没有}
try:
  en: The Deployment was accepted. There is no Pod, not even a Pending one.
  zh: Deployment 创建成功了，却没有 Pod，连 Pending 的都没有。
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
commands:
- at: 0s
  apply:
  - apiVersion: v1
    kind: Service
    metadata: {name: shop}
    spec:
      selector: {app: shop}
      ports:
      - {port: 80, targetPort: 8080}
  - apiVersion: v1
    kind: ServiceAccount
    metadata: {name: shop}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: team}
    spec:
      hard: {requests.cpu: 1500m}
  - apiVersion: v1
    kind: LimitRange
    metadata: {name: team}
    spec:
      limits:
      - type: Container
        max: {memory: 512Mi}
- {at: 1s, target: service/shop, traffic: {rate: 30}}
- at: 5s
  apply:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 3
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          serviceAccountName: shop
          containers:
          - name: app
            image: kubestep/app:v1
            resources:
              requests: {cpu: 250m, memory: 128Mi}
              limits: {memory: 256Mi}
- {at: 5s, target: deployment/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 40s
lesson:
  minutes: 5
  challenge: true
  beats:
  - say:
      en: '`kubectl apply` said *created*, and `kubectl get pods` finds nothing. The app is small: 250m and 256Mi are plenty. **Get three Pods serving.** The rules of the namespace are not yours to change.'
      zh: '`kubectl apply` 显示 created，`kubectl get pods` 却什么也找不到。这个应用很小，250m 和 256Mi 就足够了。**让 3 个 Pod 开始服务。** 命名空间的规则你无权修改。'
    hints:
    - en: 'A Deployment makes no Pods. Its ReplicaSet does, so that is where a refusal is recorded: `kubectl describe replicasets`.'
      zh: Deployment 不直接创建 Pod，创建 Pod 的是 ReplicaSet，被拒绝的记录也在那里：`kubectl describe replicasets`。
    until:
    - label: {en: Three Pods are ready, zh: 3 个 Pod 就绪}
      objects: pod?app=shop
      where: {ready: true}
      count: '>= 3'
    - label: {en: The rule for totals is as it was, zh: 对总量的规则保持原样}
      objects: resourcequota/team
      where: {new: false, .spec.hard.requests\.cpu: 1500m}
    - label: {en: So is the rule for each container, zh: 对单个容器的规则保持原样}
      objects: limitrange/team
      where: {new: false, '.spec.limits[0].max.memory': 512Mi}
    - label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}
      requests: service/shop
      last: 10s
      where: {failed: 0, served: '> 250'}
    speed: 5
variants:
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: '2'}}}]}}}}
  hints:
  - en: '`FailedCreate` gives three numbers: requested, used and limited.'
    zh: '`FailedCreate` 给出了三个数：requested、used 和 limited。'
  - en: One Pod asks for more CPU than the whole namespace may have. Lower its request.
    zh: 一个 Pod 申请的 CPU 就超过了整个命名空间的配额。把请求量调低。
  solution:
  - run: kubectl describe replicasets
    prints: exceeded quota
  - run: kubectl set resources deployment shop --requests=cpu=250m
  explain:
    en: Each Pod asked for 2 cores, under a quota of 1.5. The API server refused to create it, so the scheduler never saw a Pod, and nothing was Pending.
    zh: 每个 Pod 申请 2 核，而配额只有 1.5 核。API 服务器直接拒绝创建，调度器根本见不到 Pod，自然也没有 Pending。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: null}}}]}}}}
  hints:
  - en: The quota is not used up. What does it say that a Pod *must specify*?
    zh: 配额并没有用完。它说 Pod “must specify” 什么？
  - en: Give the container a CPU request, with `kubectl set resources`.
    zh: 用 `kubectl set resources` 给容器加上 CPU 请求量。
  solution:
  - run: kubectl describe replicasets
    prints: must specify requests.cpu
  - run: kubectl set resources deployment shop --requests=cpu=250m
  explain:
    en: Where a quota counts CPU requests, every container must state one, or get one from a LimitRange. Asking for nothing is refused too.
    zh: 只要配额统计 CPU 请求量，每个容器就必须写明，或者由 LimitRange 补上默认值。什么都不申请，同样会被拒绝。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {serviceAccountName: shop-app, serviceAccount: shop-app}}}}
  hints:
  - en: The refusal is not about resources. What could the API server not find?
    zh: 这次被拒绝与资源无关。API 服务器没找到什么？
  - en: Compare the template's `serviceAccountName` with `kubectl get serviceaccounts`.
    zh: 把模板里的 `serviceAccountName` 和 `kubectl get serviceaccounts` 对一对。
  solution:
  - run: kubectl describe replicasets
    prints: '"shop-app" not found'
  - run: kubectl get serviceaccounts
    prints: shop
  - run: kubectl set serviceaccount deployment shop shop
  explain:
    en: The template named a ServiceAccount that does not exist. That is checked when a Pod is created, and not when a Deployment is, so `apply` succeeded.
    zh: 模板引用了一个不存在的 ServiceAccount。这项检查发生在创建 Pod 时，而不是创建 Deployment 时，所以 `apply` 是成功的。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, resources: {limits: {memory: 1Gi}}}]}}}}
  hints:
  - en: There is a maximum for each container. Run `kubectl describe limitrange`.
    zh: 每个容器都有一个最大值。运行 `kubectl describe limitrange`。
  - en: Bring the container's memory limit down to 512Mi or less.
    zh: 把容器的内存上限降到 512Mi 以内。
  solution:
  - run: kubectl describe replicasets
    prints: maximum memory usage per Container is 512Mi
  - run: kubectl set resources deployment shop --limits=memory=256Mi
  explain:
    en: The memory limit was 1Gi, and the LimitRange allows 512Mi. It judges Pods and not templates, so only the ReplicaSet heard the refusal.
    zh: 内存上限写的是 1Gi，LimitRange 最多允许 512Mi。它只审查 Pod，不审查模板，所以只有 ReplicaSet 收到了拒绝。
