version: 1
name: running-not-serving
title: {en: 'Running, and no use', zh: 在运行，却用不了}
try:
  en: Every Pod is Running, none has restarted, and the shop is shut.
  zh: 每个 Pod 都是 Running，一次也没重启，商店却打不开。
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
    kind: Service
    metadata: {name: db}
    spec:
      selector: {app: db}
      ports:
      - {port: 6379, targetPort: 6379}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: 1
      serviceName: db
      selector:
        matchLabels: {app: db}
      template:
        metadata:
          labels: {app: db}
        spec:
          containers:
          - {name: redis, image: 'redis:7.4'}
- {at: 1s, target: service/shop, traffic: {rate: 30}}
- at: 15s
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
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - {name: DEPENDS_ON, value: 'db:6379'}
            readinessProbe:
              httpGet: {path: /ready, port: 8080}
              periodSeconds: 2
- {at: 15s, target: deployment/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 80s
lesson:
  minutes: 7
  challenge: true
  beats:
  - say:
      en: The shop keeps its carts in `db`. Its three Pods have been `0/1 Running` for a minute. **Get them ready.** They must still use `db`, and still be probed at `/ready`.
      zh: 商店把购物车存在 `db` 里。它的 3 个 Pod 已经 `0/1 Running` 一分钟了。**让它们就绪。** 它们必须继续使用 `db`，也必须继续探测 `/ready`。
    hints:
    - en: 'Read how the probe fails, in the `Unhealthy` event. *Refused* means that nobody listens there. *503* is the app saying no, so ask it why: `kubectl exec deployment/shop -- curl -s localhost:8080/ready`.'
      zh: 在 `Unhealthy` 事件里看探针是怎么失败的。“refused”说明那里没有程序监听；“503”是应用自己说不行，那就问问它为什么：`kubectl exec deployment/shop -- curl -s localhost:8080/ready`。
    until:
    - label: {en: 'Three Pods are ready, by `/ready`, and use `db`', zh: 3 个 Pod 通过 `/ready` 就绪，并使用 `db`}
      objects: pod?app=shop
      where: {ready: true, '.spec.containers[0].readinessProbe.httpGet.path': /ready, '.spec.containers[0].env[?(@.name=="DEPENDS_ON")].value': '~ ^db[.:]'}
      count: '>= 3'
    - label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}
      requests: service/shop
      last: 10s
      where: {failed: 0, served: '> 250'}
    speed: 5
variants:
- commands:
  - at: 15s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, readinessProbe: {httpGet: {port: 80}}}]}}}}
  hints:
  - en: The probe is refused. Which port does it try, and which does the log name?
    zh: 探针被拒绝了。它连的是哪个端口？日志里写的又是哪个？
  - en: A probe goes straight to the Pod, so it needs the container's port and not the Service's.
    zh: 探针直接连 Pod，所以要写容器的端口，而不是 Service 的端口。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: connection refused
  - run: kubectl logs deployment/shop
    prints: '8080'
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","readinessProbe":{"httpGet":{"port":8080}}}]}}}}'
  explain:
    en: The probe tried 80, the Service's port, and the app listens on 8080. The app was well all along. A failing readiness probe restarts nothing, so that could last for ever.
    zh: 探针连的是 Service 的 80 端口，而应用监听的是 8080。应用一直是好的。就绪探针失败不会触发重启，所以这种状态可以永远持续下去。
- commands:
  - at: 15s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, env: [{name: DEPENDS_ON, value: 'db.prod:6379'}]}]}}}}
  hints:
  - en: The app cannot reach its database. What name does it use?
    zh: 应用连不上数据库。它用的是什么名字？
  - en: '`db.prod` means the Service `db` in the namespace `prod`. Where is yours?'
    zh: '`db.prod` 指的是命名空间 `prod` 里的 Service `db`。你的 `db` 在哪里？'
  solution:
  - run: kubectl exec deployment/shop -- curl -s localhost:8080/ready
    prints: cannot reach db\.prod
  - run: kubectl get services -A
    prints: default +db
  - run: kubectl set env deployment/shop DEPENDS_ON=db:6379
  explain:
    en: The address came from another cluster, where `db` lives in the namespace `prod`. Here that name does not resolve, so the app rightly said that it was not ready.
    zh: 这个地址是从另一个集群抄来的，那里的 `db` 在命名空间 `prod` 里。在这里它解析不了，所以应用如实报告自己没有就绪。
- commands:
  - at: 15s
    target: service/db
    patch: {spec: {selector: {app: redis}}}
  hints:
  - en: The app cannot reach `db`, though `db-0` is ready. What lies between them?
    zh: '`db-0` 是就绪的，应用却连不上 `db`。两者之间还隔着什么？'
  - en: '`kubectl describe service db` lists no endpoints. Compare its selector with the labels of `db-0`.'
    zh: '`kubectl describe service db` 里没有端点。把它的选择器和 `db-0` 的标签对一对。'
  solution:
  - run: kubectl exec deployment/shop -- curl -s localhost:8080/ready
    prints: cannot reach db:6379
  - run: kubectl describe service db
    prints: app=redis
  - run: kubectl set selector service db app=db
  explain:
    en: 'The Service `db` selected no Pod. The symptom was one hop from the cause: the shop turned ready again with no change and no restart.'
    zh: Service `db` 一个 Pod 也没选中。症状和病因隔了一跳：商店本身没改动，也没重启，就重新就绪了。
- commands:
  - {at: 15s, fault: hang, target: pod/db-0}
  hints:
  - en: '`db-0` has no probe, so its `1/1` proves little. Ask it yourself: `kubectl exec db-0 -- timeout 2 redis-cli ping`.'
    zh: '`db-0` 没有探针，它的 `1/1` 说明不了什么。自己问问它：`kubectl exec db-0 -- timeout 2 redis-cli ping`。'
  - en: The database process is frozen. Delete `db-0`, and its StatefulSet makes another.
    zh: 数据库进程卡死了。删掉 `db-0`，StatefulSet 会再建一个。
  solution:
  - run: kubectl exec deployment/shop -- curl -s localhost:8080/ready
    prints: cannot reach db:6379
  - run: kubectl exec db-0 -- timeout 2 redis-cli ping || echo no answer
    prints: no answer
  - run: kubectl delete pod db-0
  explain:
    en: The database had frozen. With no probe, a process that exists counts as ready. A liveness probe that runs `redis-cli ping` would have restarted it without you.
    zh: 数据库卡死了。没有探针时，进程只要还在就算就绪。如果配上执行 `redis-cli ping` 的存活探针，不用你动手它就会被重启。
