version: 1
name: init-comes-first
title: {en: Init comes first, zh: 先过 Init 这一关}
try:
  en: A Pod is stuck at `Init:0/2`. Find out what it waits for, and let it through.
  zh: 一个 Pod 卡在 `Init:0/2`。查出它在等什么，放它过去。
seed: 3
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  shop.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: shop
    spec:
      initContainers:
      - name: first
        image: busybox:1.36
        command:
        - sh
        - -c
        - until nslookup db.default.svc.cluster.local >/dev/null 2>&1; do echo waiting for Service db; sleep 2; done
      - name: second
        image: busybox:1.36
        command:
        - sh
        - -c
        - until nslookup cache.default.svc.cluster.local >/dev/null 2>&1; do echo waiting for Service cache; sleep 2; done
      containers:
      - name: app
        image: nginx:1.27
  orders.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: orders
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: orders
      template:
        metadata:
          labels:
            app: orders
        spec:
          initContainers:
          - name: migrate
            image: busybox:1.36
            command:
            - sh
            - -c
            - |
              sleep 2
              if [ -z "$DB_HOST" ]; then echo "DB_HOST is not set"; exit 1; fi
              echo migrated
          containers:
          - name: app
            image: nginx:1.27
lesson:
  minutes: 8
  shows: [25, 26]
  beats:
  - say:
      en: The Pod `shop` has an app and two **init containers**. Each of those waits for a Service that does not exist yet. Which containers will start?
      zh: Pod `shop` 有一个应用容器和两个 **Init 容器**。这两个 Init 容器各自在等一个还不存在的 Service。哪些容器会启动？
    point: [pod/shop]
    predict:
    - text: {en: All three, zh: 三个都启动}
      when: [{happened: {event: Started}, count: 3}]
    - text: {en: "Both init containers, side by side", zh: 两个 Init 容器同时启动}
      when: [{happened: {event: Started}, count: 2}]
    - text: {en: Only the first init container, zh: 只有第一个 Init 容器}
      right: true
      when: [{happened: {event: Started}, count: 1}, {objects: pod/shop, where: {status: "Init:0/2"}}]
    actions:
    - {run: kubectl apply -f shop.yaml}
    until:
    - {objects: pod/shop, where: {log: "~ (?s)(waiting.*){4}"}}
    speed: 2
    explain:
      en: Init containers run **one at a time**, and each must succeed before the next starts. `Init:0/2` says that neither has finished.
      zh: Init 容器 **逐个** 运行，前一个成功了，后一个才启动。`Init:0/2` 表示两个里还没有一个完成。
    evidence:
    - {run: kubectl logs shop -c first, prints: waiting for Service db}
  - say:
      en: The first one looks up the name `db`. Create that Service, with no Pod behind it.
      zh: 第一个在查询 `db` 这个名字。把这个 Service 建出来，后面先不放任何 Pod。
    point: [pod/shop]
    actions:
    - {run: kubectl create service clusterip db --tcp=5432}
    until:
    - {objects: pod/shop, where: {status: "~ Init:1/2|PodInitializing|Running", ".status.initContainerStatuses[1].state.waiting": ""}}
    speed: 1
    explain:
      en: The name resolved, the script exited with 0, and the Pod is at `Init:1/2`. An init container proves only what it checks, and there is still no database.
      zh: 名字解析成功，脚本以 0 退出，Pod 来到 `Init:1/2`。Init 容器只能保证它检查过的事：数据库其实还不存在。
  - say:
      en: Find out what the **second** one waits for, and provide it.
      zh: 查出 **第二个** 在等什么，然后满足它。
    point: [pod/shop]
    hints:
    - en: Read `kubectl logs shop -c second`.
      zh: 看看 `kubectl logs shop -c second`。
    - en: Create a Service as before, with the other name. Any port will do.
      zh: 照刚才的办法再建一个 Service，换个名字就行，端口随意。
    solution:
    - {run: kubectl logs shop -c second, prints: cache}
    - {run: kubectl create service clusterip cache --tcp=6379}
    until:
    - {label: {en: Both init containers have finished, zh: 两个 Init 容器都已完成}, objects: pod/shop, where: {status: "~ PodInitializing|Running"}}
    speed: 1
    explain:
      en: "`PodInitializing` means that the init containers are done, and the app has yet to start. Only now is its image pulled."
      zh: "`PodInitializing` 表示 Init 容器都已完成，应用还没启动。直到这时，才开始拉取应用的镜像。"
  - say:
      en: The app is about to start. What will `kubectl get` show under READY for this Pod of three containers?
      zh: 应用马上就要启动。这个 Pod 一共有三个容器，`kubectl get` 的 READY 一列会显示什么？
    point: [pod/shop]
    predict:
    - text: {en: 1/1, zh: 1/1}
      right: true
      prints: 1/1 +Running
    - text: {en: 1/3, zh: 1/3}
      prints: 1/3
    - text: {en: 3/3, zh: 3/3}
      prints: 3/3
    until:
    - {objects: pod/shop, where: {ready: true}}
    explain:
      en: "The init containers have exited, and do not count. The exception is one with `restartPolicy: Always`. That is a **sidecar**, which need only start, and then runs beside the app."
      zh: "Init 容器已经退出，不计在内。例外是写了 `restartPolicy: Always` 的那种：它是 **边车**，只要启动了就放行，之后一直陪着应用运行。"
    evidence:
    - {run: kubectl get pod shop}
  - say:
      en: The Deployment `orders` migrates its database in an init container. That is going to **exit with 1**. What then?
      zh: Deployment `orders` 用 Init 容器做数据库迁移，而这次迁移会 **以 1 退出**。然后呢？
    point: ["pod?app=orders"]
    predict:
    - text: {en: The app starts anyway, zh: 应用照样启动}
      when: [{objects: "pod?app=orders", where: {.status.phase: Running}}]
    - text: {en: It is tried again and again, zh: 迁移被一遍遍重试}
      right: true
      when: [{objects: "pod?app=orders", where: {restarts: ">= 2", .status.phase: Pending}}]
    - text: {en: The Pod fails and is replaced, zh: Pod 失败，被换成新的}
      when: [{happened: {event: SuccessfulCreate}, count: "> 1"}]
    actions:
    - {run: kubectl apply -f orders.yaml}
    until:
    - {objects: "pod?app=orders", where: {restarts: ">= 2", status: "Init:CrashLoopBackOff"}}
    speed: 4
    explain:
      en: The kubelet retries it in the same Pod, with growing pauses. The status goes between `Init:Error` and `Init:CrashLoopBackOff`, and the app has never started.
      zh: kubelet 在同一个 Pod 里反复重试，间隔越来越长。状态在 `Init:Error` 和 `Init:CrashLoopBackOff` 之间来回变，应用一次也没启动过。
    evidence:
    - {run: kubectl logs deploy/orders -c app, fails: true, prints: waiting to start}
  - say:
      en: Find out why the migration fails, and get `orders` **ready**.
      zh: 查出迁移为什么失败，让 `orders` **就绪**。
    point: [deployment/orders]
    hints:
    - en: "Name the init container: `kubectl logs deploy/orders -c migrate`."
      zh: 要指明 Init 容器的名字：`kubectl logs deploy/orders -c migrate`。
    - en: With `kubectl edit deploy orders`, give `migrate` an `env` entry `DB_HOST` with the value `db`.
      zh: 用 `kubectl edit deploy orders` 给 `migrate` 加一项 `env`：名字是 `DB_HOST`，值是 `db`。
    solution:
    - {run: kubectl logs deploy/orders -c migrate, prints: DB_HOST}
    - run: kubectl patch deploy orders -p '{"spec":{"template":{"spec":{"initContainers":[{"name":"migrate","env":[{"name":"DB_HOST","value":"db"}]}]}}}}'
    until:
    - {label: {en: A Pod of orders is ready, zh: orders 有 Pod 就绪}, objects: "pod?app=orders", where: {ready: true}}
    - {label: {en: No failing Pod is left, zh: 失败的 Pod 已经清除}, objects: "pod?app=orders", where: {ready: false}, count: 0}
    speed: 2
    explain:
      en: The changed template made a new Pod, whose migration passed. Every new Pod runs its init containers again, so they must be safe to repeat.
      zh: 模板一改，就有了新的 Pod，这次迁移通过了。每个新 Pod 都会把 Init 容器重跑一遍，所以它们必须经得起重复执行。
