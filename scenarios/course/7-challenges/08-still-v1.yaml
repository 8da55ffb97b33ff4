version: 1
name: still-v1
title: {en: Still on v1, zh: 还是 v1}
try:
  en: The release went out minutes ago. The customers have not noticed, and that is the trouble.
  zh: 新版本几分钟前就发了。顾客毫无察觉，问题恰恰在这里。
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
    kind: ConfigMap
    metadata: {name: settings}
    data: {currency: EUR}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 3
      progressDeadlineSeconds: 120
      strategy:
        rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: shop}
          containers:
          - name: app
            image: kubestep/app:v1
            readinessProbe:
              httpGet: {path: /ready, port: 8080}
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep: {seconds: 5}
- {at: 15s, target: service/shop, traffic: {rate: 30}}
start: 3m
lesson:
  minutes: 8
  challenge: true
  beats:
  - say:
      en: '`shop` was set to `v2`, and `v1` still answers. **Finish the rollout without losing a request.** Its Pods must go on keeping apart, one to a node, and there will be no fourth node.'
      zh: '`shop` 已经改成了 `v2`，响应请求的却还是 `v1`。**完成这次发布，一个请求都不能丢。** Pod 必须继续互相避开，每个节点一个，也不会有第四个节点。'
    hints:
    - en: Run `kubectl get replicasets,pods`. Is there a new ReplicaSet? Has it a Pod? Is that Pod ready? The first *no* tells you where to look.
      zh: 运行 `kubectl get replicasets,pods`。有新的 ReplicaSet 吗？它有 Pod 吗？那个 Pod 就绪了吗？第一个“没有”就是该查的地方。
    until:
    - label: {en: 'Three Pods of `v2` are ready, and keep apart', zh: 3 个 `v2` 的 Pod 就绪，且互相避开}
      objects: pod?app=shop
      where: {ready: true, '.spec.containers[0].image': 'kubestep/app:v2', .spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution: ~ hostname}
      count: '>= 3'
    - label: {en: The rollout is complete, zh: 发布已经完成}
      objects: deployment/shop
      where: {'.status.conditions[?(@.type=="Progressing")].reason': NewReplicaSetAvailable, .spec.paused: '!= true', '.spec.template.spec.containers[0].image': 'kubestep/app:v2'}
    - label: {en: There are three nodes, zh: 仍然是 3 个节点}
      objects: node?
      count: 3
    - label: {en: No request has failed since you began, zh: 从开始到现在没有请求失败}
      requests: service/shop
      where: {failed: 0, served: '> 250'}
    speed: 10
variants:
- commands:
  - at: 25s
    target: deployment/shop
    patch: {spec: {paused: true}}
  - at: 30s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, image: 'kubestep/app:v2'}]}}}}
  hints:
  - en: The template says `v2`, and there is no ReplicaSet for it. Read the conditions in `kubectl describe deployment shop`.
    zh: 模板里是 `v2`，却没有对应的 ReplicaSet。看看 `kubectl describe deployment shop` 里的状况。
  - en: Somebody paused it. `kubectl rollout` has a verb for that.
    zh: 有人把它暂停了。`kubectl rollout` 有个子命令正好管这个。
  solution:
  - run: kubectl describe deployment shop
    prints: DeploymentPaused
  - run: kubectl rollout resume deployment/shop
  explain:
    en: The Deployment was paused. It accepts changes to its template then, and rolls out none. Even its progress deadline stands still, so nothing ever complains.
    zh: Deployment 被暂停了。暂停期间它照样接受模板的修改，只是不发布。连进度期限也停止计时，所以不会有任何报警。
- commands:
  - at: 25s
    target: deployment/shop
    patch: {spec: {strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}}
  - at: 30s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, image: 'kubestep/app:v2'}]}}}}
  hints:
  - en: The new Pod waits for a node. What would have to go first, and what forbids that?
    zh: 新 Pod 在等节点。得先让谁走？又是什么不让它走？
  - en: 'With `maxUnavailable: 0` no old Pod leaves before a new one is ready. Allow one to.'
    zh: '`maxUnavailable: 0` 意味着新 Pod 就绪之前，旧的一个都不能走。允许先走一个。'
  solution:
  - run: kubectl describe pods -l app=shop
    prints: anti-affinity
  - run: kubectl describe deployment shop
    prints: 0 max unavailable
  - run: kubectl patch deployment shop -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":0,"maxUnavailable":1}}}}'
  explain:
    en: 'A deadlock: the new Pod needed a node with no old Pod, and no old Pod could go until the new one was ready. One Pod on every node leaves no room to surge.'
    zh: 这是死锁：新 Pod 需要一个没有旧 Pod 的节点，而旧 Pod 要等新 Pod 就绪才能走。每个节点恰好一个 Pod 时，没有地方可以先多起一个。
- commands:
  - at: 30s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, image: 'kubestep/app:v2', env: [{name: CURRENCY, valueFrom: {configMapKeyRef: {name: settings, key: CURRENCY}}}]}]}}}}
  hints:
  - en: The new Pod has its image, and still no container. Its events say what is missing.
    zh: 新 Pod 的镜像已经有了，容器却建不出来。事件里写着缺什么。
  - en: '`v2` reads a key from the ConfigMap `settings`. Compare the spelling.'
    zh: '`v2` 要从 ConfigMap `settings` 里读一个键。对一对拼写。'
  solution:
  - run: kubectl describe pods -l app=shop
    prints: couldn't find key CURRENCY
  - run: kubectl describe configmap settings
    prints: currency
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","env":[{"name":"CURRENCY","valueFrom":{"configMapKeyRef":{"key":"currency"}}}]}]}}}}'
  explain:
    en: '`v2` asked for the key `CURRENCY`, and the ConfigMap has `currency`. The rollout stopped at its first Pod, as it should. The deadline only changed a condition, and undid nothing.'
    zh: '`v2` 要的键是 `CURRENCY`，ConfigMap 里的是 `currency`。发布停在第一个 Pod 上，这正是它该做的。超过期限只会改一个状况，不会回滚。'
- commands:
  - at: 30s
    target: deployment/shop
    patch: {spec: {minReadySeconds: 30000, progressDeadlineSeconds: 60000, template: {spec: {containers: [{name: app, image: 'kubestep/app:v2'}]}}}}
  hints:
  - en: The new Pod is ready. Compare READY with AVAILABLE in `kubectl get deployment shop`.
    zh: 新 Pod 已经就绪了。比较一下 `kubectl get deployment shop` 里的 READY 和 AVAILABLE。
  - en: A Pod is available once it has been ready for `minReadySeconds`. How long is that here?
    zh: Pod 要持续就绪 `minReadySeconds` 才算可用。这里是多久？
  solution:
  - run: kubectl describe deployment shop
    prints: 'MinReadySeconds: +30000'
  - run: kubectl patch deployment shop -p '{"spec":{"minReadySeconds":30}}'
  explain:
    en: 'Somebody wrote milliseconds: `minReadySeconds: 30000` is over eight hours for each Pod. A rollout counts available Pods, and not ready ones.'
    zh: '有人按毫秒填了：`minReadySeconds: 30000` 意味着每个 Pod 要等八个多小时。滚动更新数的是可用的 Pod，而不是就绪的 Pod。'
