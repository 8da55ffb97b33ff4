version: 1
name: due-for-repair
title: {en: Due for repair, zh: 等着检修}
try:
  en: The node should have been empty long ago. The technician is waiting.
  zh: 这个节点早就该腾空了，维修的人还在等。
nodes:
- {name: node-1, zone: zone-a, labels: {pool: web}}
- {name: node-2, zone: zone-b, labels: {pool: web}}
- {name: node-3, zone: zone-c, labels: {pool: web}}
commands:
- {at: 0s, target: node/node-2, patch: {spec: {unschedulable: true}}}
- {at: 0s, target: node/node-3, patch: {spec: {unschedulable: true}}}
- at: 0s
  apply:
  - apiVersion: v1
    kind: Service
    metadata: {name: shop}
    spec:
      selector: {app: shop}
      ports:
      - {port: 80, targetPort: 8080}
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
          nodeSelector: {pool: web}
          containers:
          - name: app
            image: kubestep/app:v1
            readinessProbe:
              httpGet: {path: /ready, port: 8080}
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep: {seconds: 5}
- {at: 15s, target: node/node-2, patch: {spec: {unschedulable: false}}}
- {at: 15s, target: node/node-3, patch: {spec: {unschedulable: false}}}
- {at: 15s, target: service/shop, traffic: {rate: 30}}
- at: 30s
  apply:
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: shop}
    spec:
      minAvailable: 2
      selector:
        matchLabels: {app: shop}
- {at: 30s, target: poddisruptionbudget/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 150s
lesson:
  minutes: 8
  challenge: true
  beats:
  - say:
      en: A drain of `node-1` began two minutes ago, and Pods are still on it. **Get it empty without losing a request.** The budget `shop` must go on protecting two Pods, and the next drain must not stick.
      zh: '`node-1` 两分钟前就开始排空了，上面却还有 Pod。**把它腾空，一个请求都不能丢。** 中断预算 `shop` 必须继续保住 2 个 Pod，而且下次排空不能再卡住。'
    hints:
    - en: A drain only asks, and the budget answers. Run `kubectl get pdb` and `kubectl get pods -o wide`.
      zh: 排空只是提出请求，批不批由中断预算决定。运行 `kubectl get pdb` 和 `kubectl get pods -o wide`。
    until:
    - label: {en: '`node-1` has no Pod', zh: '`node-1` 上没有 Pod'}
      objects: pod?
      where: {.spec.nodeName: node-1}
      count: 0
    - label: {en: No Pod is left waiting, zh: 没有 Pod 还在等待}
      objects: pod?app=shop
      where: {.status.phase: Pending}
      count: 0
    - label: {en: '`shop` protects two Pods, and allows a disruption', zh: '`shop` 保住 2 个 Pod，并允许一次中断'}
      objects: poddisruptionbudget/shop
      where: {.status.desiredHealthy: '>= 2', .status.disruptionsAllowed: '>= 1'}
    - label: {en: No other rule is in the way, zh: 没有别的规则挡路}
      objects: poddisruptionbudget?
      count: <= 1
    - label: {en: No request has failed since you began, zh: 从开始到现在没有请求失败}
      requests: service/shop
      where: {failed: 0, served: '> 250'}
    speed: 10
variants:
- commands:
  - at: 30s
    target: poddisruptionbudget/shop
    patch: {spec: {minAvailable: 3}}
  - {at: 40s, drain: node/node-1}
  hints:
  - en: All three Pods are healthy, and no disruption is allowed. Do the subtraction.
    zh: 3 个 Pod 都很健康，允许的中断数却是 0。做个减法。
  - en: Three must stay, out of three. Ask for two, or run a fourth.
    zh: 一共 3 个，却要求保住 3 个。要么只要求 2 个，要么再加一个副本。
  solution:
  - run: kubectl get pdb
    prints: shop +3 +N/A +0
  - run: kubectl patch pdb shop -p '{"spec":{"minAvailable":2}}'
  explain:
    en: '`minAvailable: 3` of three replicas never allows an eviction. A drain starts no spare Pod first: it only asks again, every five seconds.'
    zh: '3 个副本配上 `minAvailable: 3`，就永远不允许驱逐。排空不会先多起一个 Pod，只会每 5 秒再问一次。'
- commands:
  - at: 35s
    target: node/node-2
    patch: {metadata: {labels: {pool: null}}}
  - at: 35s
    target: node/node-3
    patch: {metadata: {labels: {pool: null}}}
  - {at: 40s, drain: node/node-1}
  hints:
  - en: One Pod was evicted, and the budget waits for its replacement. Why is that Pending?
    zh: 已经驱逐了一个 Pod，中断预算在等它的替补。替补为什么是 Pending？
  - en: The Pods want `pool=web`. Which nodes have that label?
    zh: 这些 Pod 要求 `pool=web`。哪些节点有这个标签？
  solution:
  - run: kubectl describe pods -l app=shop
    prints: node affinity/selector
  - run: kubectl get nodes -L pool
    prints: node-1.*web
  - run: kubectl label nodes node-2 node-3 pool=web
  explain:
    en: 'Only the drained node had `pool=web`, so the replacement had nowhere to go. The budget was right to refuse: without it, the shop would have had no Pod at all.'
    zh: 只有正在排空的节点带着 `pool=web`，替补无处可去。中断预算拒绝得对：没有它，商店就一个 Pod 都不剩了。
- commands:
  - {at: 35s, fault: break-cni, target: node/node-2}
  - {at: 40s, drain: node/node-1}
  hints:
  - en: A replacement has a node, and does not start. Until it does, the budget allows no more. Read its events.
    zh: 有个替补分到了节点，却起不来。它不起来，中断预算就不再放行。看看它的事件。
  - en: '`node-2` cannot start Pods. Cordon it, and delete the Pod that is stuck there.'
    zh: '`node-2` 启动不了 Pod。先封锁它，再删掉卡在上面的 Pod。'
  solution:
  - run: kubectl describe pods -l app=shop
    prints: FailedCreatePodSandBox
  - run: kubectl cordon node-2
  - run: kubectl delete pods --field-selector spec.nodeName=node-2
  explain:
    en: 'The trouble was on another node: the network plugin of `node-2` was broken, and a replacement stuck there used up the budget''s one disruption.'
    zh: 问题出在另一个节点上：`node-2` 的网络插件坏了，卡在那里的替补占掉了预算里仅有的一次中断。
- commands:
  - at: 35s
    apply:
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: platform-default}
      spec:
        maxUnavailable: 1
        selector:
          matchLabels: {app: shop}
  - {at: 40s, drain: node/node-1}
  hints:
  - en: A disruption is allowed, and still nothing was evicted. Run `kubectl drain node-1` yourself, and read the error.
    zh: 明明允许中断，却一个 Pod 也没被驱逐。自己运行一次 `kubectl drain node-1`，看看报什么错。
  - en: Two budgets select the same Pods. Keep `shop`, and drain again.
    zh: 两个中断预算选中了同一批 Pod。留下 `shop`，再排空一次。
  solution:
  - run: kubectl drain node-1
    prints: more than one PodDisruptionBudget
    fails: true
  - run: kubectl delete pdb platform-default
  - run: kubectl drain node-1
  explain:
    en: Two budgets covered the same Pods. Each would have allowed an eviction, but the Eviction API refuses any Pod that has more than one, and the drain gave up.
    zh: 两个中断预算覆盖了同一批 Pod。单看哪一个都允许驱逐，但只要一个 Pod 有多个预算，驱逐 API 就一律拒绝，排空也就失败了。
