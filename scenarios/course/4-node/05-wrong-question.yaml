version: 1
name: the-wrong-question
title: {en: Probes that ask the wrong thing, zh: 问错了问题的探针}
try:
  en: One probe lets users in too early. Another turns a database outage into a wave of restarts.
  zh: 一个探针过早放进了用户，另一个把数据库故障变成了一轮集体重启。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  db.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: db
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: db
      template:
        metadata:
          labels:
            app: db
        spec:
          containers:
          - name: app
            image: redis:7.4
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: db
    spec:
      selector:
        app: db
      ports:
      - port: 6379
        targetPort: 6379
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
              value: 10s
            - name: DEPENDS_ON
              value: db:6379
            readinessProbe:
              tcpSocket:
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /ready
                port: 8080
              initialDelaySeconds: 20
              periodSeconds: 5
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
- {at: 0s, file: db.yaml}
- {at: 10s, file: web.yaml}
- {at: 40s, target: service/web, traffic: {rate: 30}}
start: 45s
lesson:
  minutes: 8
  shows: [63, 64]
  beats:
  - say:
      en: '`web` opens its port at once, then answers 503 for 10 s while it warms up. Its readiness probe is a `tcpSocket` check. We add a third replica. Do requests fail?'
      zh: '`web` 一启动就打开端口，但随后 10 秒都在预热，只会返回 503。它的就绪探针是 `tcpSocket`。现在加第三个副本，会有请求失败吗？'
    point: [service/web]
    predict:
    - text: {en: 'No: it has a readiness probe', zh: 不会：它有就绪探针}
      when:
      - {requests: service/web, where: {failed: 0}}
    - text: {en: 'Yes, for some seconds', zh: 会，持续好几秒}
      right: true
      when:
      - {requests: service/web, where: {5xx: '> 30'}}
    do:
    - {target: deployment/web, patch: {spec: {replicas: 3}}}
    until:
    - {requests: service/web, where: {5xx: '>= 50'}}
    speed: 2
    explain:
      en: '`tcpSocket` asks only whether the **port is open**. It is, so the Pod is Ready, and gets a third of the requests while it can answer none.'
      zh: '`tcpSocket` 只问 **端口开没开**。端口开了，Pod 就算就绪，分走三分之一的请求，却一个也处理不了。'
    evidence:
    - run: kubectl get deployment web
      prints: 3/3
  - say:
      en: The app's `/ready` answers 200 only when it can do real work. Make the readiness probe ask that, and let the change roll out.
      zh: 应用的 `/ready` 只有在真能干活时才返回 200。让就绪探针改查这个路径，并等发布完成。
    point: [deployment/web]
    hints:
    - en: 'With `kubectl edit deployment web`, put `httpGet: {path: /ready, port: 8080}` in place of `tcpSocket`.'
      zh: '用 `kubectl edit deployment web`，把 `tcpSocket` 换成 `httpGet: {path: /ready, port: 8080}`。'
    solution:
    - run: kubectl patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","readinessProbe":{"tcpSocket":null,"httpGet":{"path":"/ready","port":8080}}}]}}}}'
    until:
    - label: {en: Readiness asks /ready in three Ready Pods, zh: 三个就绪的 Pod 都改查 /ready}
      objects: pod?app=web
      where: {ready: true, '.spec.containers[0].readinessProbe.httpGet.path': /ready}
      count: '>= 3'
    - label: {en: No old Pod is left, zh: 旧 Pod 都已消失}
      objects: pod?app=web
      where: {'.spec.containers[0].readinessProbe.httpGet.path': '!= /ready'}
      count: 0
    - label: {en: No request has failed for 3 s, zh: 最近 3 秒没有请求失败}
      requests: service/web
      last: 3s
      where: {failed: 0}
    speed: 6
    explain:
      en: This time each new Pod stayed at 0/1 until it was warm.
      zh: 这一次，每个新 Pod 都停在 0/1，直到预热完毕。
  - say:
      en: 'The same test again: one more replica, as slow as ever. Do requests fail?'
      zh: 再做一次同样的试验：加一个副本，预热还是那么慢。会有请求失败吗？
    point: [service/web]
    predict:
    - text: {en: None, zh: 一个也没有}
      right: true
      when:
      - {requests: service/web, where: {failed: 0}}
    - text: {en: 'Yes: its probe gets 503s', zh: 会：它的探针收到了 503}
      when:
      - {requests: service/web, where: {failed: '> 0'}}
    do:
    - {target: deployment/web, patch: {spec: {replicas: 4}}}
    until:
    - {objects: 'pod?app=web', where: {ready: true}, count: 4}
    - {elapsed: 16s}
    speed: 3
    explain:
      en: The probe took the 503s, so that no user had to. The count of failures has not moved.
      zh: 503 都让探针挨了，用户一个也没碰上，失败计数没有再涨。
    evidence:
    - run: kubectl events --types=Warning | tail -1
      prints: Readiness probe failed.*503
  - say:
      en: '`/ready` also fails when the database is away, and the **liveness** probe asks `/ready` too. We stop [db](deployment/db). What happens to the four `web` Pods?'
      zh: 数据库连不上时 `/ready` 也会失败，而 **存活** 探针查的也是 `/ready`。现在停掉 [db](deployment/db)，四个 `web` Pod 会怎样？
    point: [deployment/db]
    predict:
    - text: {en: 'They wait, unready', zh: 变成未就绪，原地等待}
      when:
      - {objects: 'pod?app=web', where: {restarts: 0}, count: 4}
    - text: {en: 'They restart, but one is always kept', zh: 会重启，但总会留下一个}
      when:
      - {objects: 'pod?app=web', where: {ready: true}}
    - text: {en: All are restarted, zh: 全部被重启}
      right: true
      when:
      - {objects: 'pod?app=web', where: {restarts: '> 0'}, count: 4}
    do:
    - {target: deployment/db, patch: {spec: {replicas: 0}}}
    until:
    - {objects: 'pod?app=web', where: {restarts: '> 0'}, count: 4}
    speed: 3
    explain:
      en: Each kubelet acts alone, and no budget holds it back. A restart cannot mend a database. It only throws away warm processes, and the back-off will delay the recovery.
      zh: 每个 kubelet 各自行事，没有什么预算拦得住它。重启修不好数据库，只会白白丢掉预热好的进程，退避还会拖慢恢复。
    evidence:
    - run: kubectl get pods -l app=web
      prints: 'Running +1 '
  - say:
      en: Bring the database back, and make liveness ask only about the process itself. The app has `/healthz` for that.
      zh: 恢复数据库，再让存活探针只关心进程本身。应用的 `/healthz` 就是干这个的。
    point: [deployment/web, deployment/db]
    hints:
    - en: Scale `db` to 1. Then change the path of `livenessProbe` in `web`, and leave `readinessProbe` alone.
      zh: 把 `db` 扩回 1 个，再修改 `web` 里 `livenessProbe` 的路径，`readinessProbe` 不要动。
    solution:
    - run: kubectl scale deployment db --replicas=1
    - run: kubectl patch deployment web --type=json -p '[{"op":"add","path":"/spec/template/spec/containers/0/livenessProbe/httpGet/path","value":"/healthz"}]'
    until:
    - label: {en: db is Ready, zh: db 已就绪}
      objects: pod?app=db
      where: {ready: true}
    - label: {en: Liveness asks /healthz in every Pod, zh: 所有 Pod 的存活探针都查 /healthz}
      objects: pod?app=web
      where: {'.spec.containers[0].livenessProbe.httpGet.path': '!= /healthz'}
      count: 0
    - label: {en: Four web Pods are Ready, zh: 四个 web Pod 已就绪}
      objects: pod?app=web
      where: {ready: true}
      count: '>= 4'
    speed: 6
    explain:
      en: Liveness should fail only for what a restart can cure.
      zh: 只有重启治得好的毛病，才该让存活探针失败。
  - say:
      en: We stop the database once more, for a minute. What happens now?
      zh: 再把数据库停掉一分钟。这次会怎样？
    point: [deployment/db]
    predict:
    - text: {en: They stay Ready, zh: 保持就绪}
      when:
      - {objects: 'pod?app=web', where: {ready: true}}
    - text: {en: 'They wait, unready', zh: 变成未就绪，原地等待}
      right: true
      when:
      - {objects: 'pod?app=web', where: {restarts: 0, ready: false}, count: 4}
    - text: {en: 'They restart, only later', zh: 还是会重启，只是晚一些}
      when:
      - {objects: 'pod?app=web', where: {restarts: '> 0'}}
    do:
    - {target: deployment/db, patch: {spec: {replicas: 0}}}
    until:
    - {elapsed: 1m}
    speed: 10
    explain:
      en: 'No restarts. Requests still fail, as the Service has no ready endpoint: if the app can do anything without its database, leave that out of readiness too. Scale `db` up, and all are back in seconds.'
      zh: 没有重启。请求仍会失败，因为 Service 没有就绪的端点；如果应用离了数据库还能做点事，就绪探针也不该查它。把 `db` 扩回来，几秒内就全部恢复。
    evidence:
    - run: kubectl get pods -l app=web
      prints: 0/1 +Running +0
