version: 1
name: up-and-down
title: {en: 'Up, down, up, down', zh: 起来，倒下，再起来}
try:
  en: The restart count climbs, and the shop never opens.
  zh: 重启次数一路上涨，商店却始终开不了门。
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
images:
- {name: shop/server, requiredEnv: [DB_URL], startup: 40s, memory: 150Mi, ports: [8080]}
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
    data: {DB_URL: 'postgres://db.example/shop'}
- {at: 1s, target: service/shop, traffic: {rate: 30}}
- at: 5s
  apply:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 2
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          containers:
          - name: app
            image: shop/server:2.0
            envFrom:
            - configMapRef: {name: settings}
            resources:
              limits: {memory: 256Mi}
            startupProbe:
              httpGet: {path: /healthz, port: 8080}
              periodSeconds: 5
              failureThreshold: 24
            livenessProbe:
              httpGet: {path: /healthz, port: 8080}
              periodSeconds: 5
            readinessProbe:
              httpGet: {path: /healthz, port: 8080}
              periodSeconds: 2
- {at: 5s, target: deployment/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 3m
lesson:
  minutes: 7
  challenge: true
  beats:
  - say:
      en: This image runs well on its author's laptop. Here its containers keep ending. **Make two Pods stay up.** Keep the image, a liveness probe and a memory limit.
      zh: 这个镜像在作者的笔记本上跑得好好的，到了这里，容器却一次次退出。**让 2 个 Pod 稳定运行。** 镜像不能换，存活探针和内存上限也要保留。
    hints:
    - en: '`CrashLoopBackOff` is only the wait between tries. Ask how the last one ended: `Last State` in `kubectl describe pods`, and `kubectl logs --previous`.'
      zh: '`CrashLoopBackOff` 只是两次尝试之间的等待。要问的是上一次怎么结束的：看 `kubectl describe pods` 里的 `Last State`，还有 `kubectl logs --previous`。'
    until:
    - label: {en: 'Two Pods are ready, with the image, the probe and a limit', zh: 2 个 Pod 就绪，镜像、探针和上限都在}
      objects: pod?app=shop
      where: {ready: true, '.spec.containers[0].image': 'shop/server:2.0', '.spec.containers[0].livenessProbe': ~ ., '.spec.containers[0].resources.limits.memory': ~ .}
      count: '>= 2'
    - label: {en: No request has failed for 30 s, zh: 连续 30 秒没有请求失败}
      requests: service/shop
      last: 30s
      where: {failed: 0, served: '> 750'}
    speed: 10
variants:
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, envFrom: null}]}}}}
  hints:
  - en: 'Exit code 1: the program gave up by itself. Its log says why.'
    zh: 退出码是 1，说明程序是自己退出的。日志里有原因。
  - en: It wants `DB_URL`. The ConfigMap `settings` has that, and nothing hands it to the container.
    zh: 它需要 `DB_URL`。ConfigMap `settings` 里有，但没有传给容器。
  solution:
  - run: kubectl logs deployment/shop --previous
    prints: DB_URL
  - run: kubectl set env deployment/shop --from=configmap/settings
  explain:
    en: The program exits without `DB_URL`, and the Pods never took it from the ConfigMap. Kubernetes saw only exit code 1. The reason was in the log alone.
    zh: 没有 `DB_URL` 程序就会退出，而 Pod 根本没有引用那个 ConfigMap。Kubernetes 只看得到退出码 1，原因只写在日志里。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, resources: {limits: {memory: 64Mi}}}]}}}}
  hints:
  - en: Exit code 137 means SIGKILL. What is the `Reason` beside it?
    zh: 退出码 137 表示 SIGKILL。旁边的 `Reason` 写的是什么？
  - en: The program needs about 150Mi. What is its limit?
    zh: 程序大约需要 150Mi 内存。它的上限是多少？
  solution:
  - run: kubectl describe pods -l app=shop
    prints: OOMKilled
  - run: kubectl set resources deployment shop --limits=memory=256Mi
  explain:
    en: The program needs 150Mi, and its limit was 64Mi. The kernel killed it each time, however much memory the node had free.
    zh: 程序需要 150Mi，上限却只有 64Mi。不管节点还剩多少内存，内核每次都会把它杀掉。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, startupProbe: null}]}}}}
  hints:
  - en: 'The program did not fail. Somebody stopped it: look for `Killing` in the events.'
    zh: 程序本身没有出错，是被别人停掉的。在事件里找找 `Killing`。
  - en: It takes 40 s to start, and the liveness probe gives up after three tries, 5 s apart. Add a `startupProbe`.
    zh: 它启动要 40 秒，而存活探针每 5 秒一次，失败 3 次就动手。加一个 `startupProbe`。
  solution:
  - run: kubectl events | grep Killing
    prints: failed liveness probe
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","startupProbe":{"httpGet":{"path":"/healthz","port":8080},"periodSeconds":5,"failureThreshold":24}}]}}}}'
  explain:
    en: The liveness probe killed a healthy program that needs 40 s to start. Readiness does not hold liveness back. A startup probe does.
    zh: 程序很健康，只是启动要 40 秒，结果被存活探针杀掉了。就绪探针拦不住存活探针，启动探针才可以。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, command: [sh, -c, echo cache warmed]}]}}}}
  hints:
  - en: 'Exit code 0: it ended with success. Did the server ever run?'
    zh: 退出码是 0，说明它是正常结束的。服务器真的运行过吗？
  - en: The container has a `command`, which replaces the image's own. Remove it.
    zh: 容器里写了 `command`，它会取代镜像自带的启动命令。把它去掉。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: '(?s)Command:.*Exit Code: +0'
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","command":null}]}}}}'
  explain:
    en: A `command` replaced the image's entry point, printed a line and ended. A Deployment's Pods restart after any exit, so success loops too.
    zh: '`command` 取代了镜像的入口，打印一行就结束了。Deployment 的 Pod 不论怎样退出都会重启，所以正常退出同样会陷入循环。'
