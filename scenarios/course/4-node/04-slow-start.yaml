version: 1
name: slow-start
title: {en: Killed before it is up, zh: 还没起来就被杀}
try:
  en: The new version is only slow, and its own probe keeps killing it. Three fixes, and one is no fix.
  zh: 新版本只是启动慢，却被自己的探针一次次杀掉。三种改法，有一种根本没用。
seed: 1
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
            attempt: first
        spec:
          terminationGracePeriodSeconds: 5
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: STARTUP_TIME
              value: 1s
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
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
  v2.yaml: |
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
            attempt: tight
        spec:
          terminationGracePeriodSeconds: 5
          containers:
          - name: app
            image: kubestep/app:v2
            env:
            - name: STARTUP_TIME
              value: 40s
            - name: WARMUP_TIME
              value: 15s
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
  v2-timeout.yaml: |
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
            attempt: timeout
        spec:
          terminationGracePeriodSeconds: 5
          containers:
          - name: app
            image: kubestep/app:v2
            env:
            - name: STARTUP_TIME
              value: 40s
            - name: WARMUP_TIME
              value: 15s
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
              timeoutSeconds: 60
  v2-delay.yaml: |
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
            attempt: delay
        spec:
          terminationGracePeriodSeconds: 5
          containers:
          - name: app
            image: kubestep/app:v2
            env:
            - name: STARTUP_TIME
              value: 40s
            - name: WARMUP_TIME
              value: 15s
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /healthz
                port: 8080
              initialDelaySeconds: 45
              periodSeconds: 5
              failureThreshold: 6
  v3.yaml: |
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
            attempt: startup
        spec:
          terminationGracePeriodSeconds: 5
          containers:
          - name: app
            image: kubestep/app:v3
            env:
            - name: STARTUP_TIME
              value: 70s
            startupProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
              failureThreshold: 8
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
commands:
- {at: 0s, file: web.yaml}
- {at: 15s, target: service/web, traffic: {rate: 30}}
start: 20s
lesson:
  minutes: 9
  shows: [59, 60, 65, 66]
  beats:
  - say:
      en: 'v2 needs 40 s to open its port. The liveness probe is still v1''s: every 5 s, with a restart at the third failure. We roll v2 out. What do the **users** see?'
      zh: v2 要 40 秒才能打开端口，存活探针却还是 v1 的：每 5 秒一次，失败三次就重启。现在发布 v2，**用户** 会看到什么？
    point: [deployment/web, service/web]
    predict:
    - text: {en: 'Errors, as the Pods crash', zh: Pod 不断崩溃，请求报错}
      when:
      - {requests: service/web, where: {failed: '> 0'}}
    - text: {en: 'v1, with no errors', zh: 一直是 v1，没有错误}
      right: true
      when:
      - {requests: service/web, where: {failed: 0}}
      - {objects: 'pod?attempt=first', where: {ready: true}, count: 2}
    - text: {en: 'v2, a little late', zh: 稍晚一点看到 v2}
      when:
      - {objects: 'pod?attempt=tight', where: {ready: true}}
    do:
    - {file: v2.yaml}
    until:
    - {objects: 'pod?attempt=tight', where: {status: CrashLoopBackOff}}
    speed: 8
    explain:
      en: The probe kills v2 after some 15 s, every time, until it is in **CrashLoopBackOff** with no bug of its own. It is never Ready, so the rollout stalls and the old Pods serve.
      zh: 探针每次都在 15 秒左右杀掉 v2，它自己没有 bug，却进了 **CrashLoopBackOff**。它始终没有就绪，于是发布停滞，旧 Pod 继续服务。
    evidence:
    - run: kubectl get pods
      prints: CrashLoopBackOff
  - say:
      en: A colleague raises the probe's `timeoutSeconds` from 1 to 60. Does v2 come up now?
      zh: 同事把探针的 `timeoutSeconds` 从 1 调到了 60。这下 v2 起得来吗？
    point: [deployment/web]
    predict:
    - text: {en: 'Yes: 60 s is more than 40', zh: 起得来：60 秒比 40 秒长}
      when:
      - {objects: 'pod?attempt=timeout', where: {restarts: 0}}
    - text: {en: 'No: it is killed just as soon', zh: 起不来：照样很快被杀}
      right: true
      when:
      - {objects: 'pod?attempt=timeout', where: {restarts: '> 0'}}
    do:
    - {file: v2-timeout.yaml}
    until:
    - {objects: 'pod?attempt=timeout', where: {restarts: '> 0'}}
    speed: 4
    explain:
      en: The timeout limits **one attempt**, and a closed port refuses at once. The time allowed for a start is about `initialDelaySeconds` + `failureThreshold` × `periodSeconds`.
      zh: 超时只限制 **单次探测**，而端口没开时连接会立刻被拒绝。留给启动的时间大约是 `initialDelaySeconds` + `failureThreshold` × `periodSeconds`。
    evidence:
    - run: kubectl events --types=Warning | grep Liveness | tail -1
      prints: connection refused
  - say:
      en: 'Next try: liveness waits 45 s, and restarts only at the sixth failure. Readiness stays strict. v2 opens its port at 40 s, and warms up for 15 more. How is it at 50 s?'
      zh: 再试一次：存活探针先等 45 秒，失败六次才重启；就绪探针依然严格。v2 在第 40 秒打开端口，之后还要预热 15 秒。第 50 秒时它是什么状态？
    point: [deployment/web]
    predict:
    - text: {en: 'Alive, and not Ready', zh: 活着，但未就绪}
      right: true
      when:
      - {objects: 'pod?attempt=delay', where: {restarts: 0, status: Running, ready: false}}
    - text: {en: 'Ready, as liveness passes', zh: 已就绪，因为存活探针通过了}
      when:
      - {objects: 'pod?attempt=delay', where: {ready: true}}
    - text: {en: 'Restarted, as readiness fails', zh: 被重启了，因为就绪探针失败}
      when:
      - {objects: 'pod?attempt=delay', where: {restarts: '> 0'}}
    do:
    - {target: service/web, traffic: {rate: 0}}
    - {file: v2-delay.yaml}
    until:
    - {elapsed: 53s}
    speed: 8
    explain:
      en: 'Liveness passes while readiness fails: leave it alone, and send it nothing. Keep liveness the **looser** of the two, as its mistakes cost more.'
      zh: 存活探针通过，就绪探针失败：别动它，也别给它流量。存活探针误判的代价更大，所以要比就绪探针 **宽松**。
  - say:
      en: Let the rollout finish.
      zh: 让发布完成。
    point: [deployment/web]
    until:
    - {objects: 'pod?attempt=delay', where: {ready: true}, count: 2}
    - {objects: 'pod?app=web', count: 2}
    speed: 12
    explain:
      en: 'Ready, with no restart. But a delay is a fixed guess: liveness is blind for 45 s after every start, however quick, and a slower version breaks it again.'
      zh: 就绪了，一次也没重启。可延迟只是个写死的估计：无论启动多快，存活探针每次都要先空等 45 秒；换个更慢的版本，又会不够用。
    evidence:
    - run: kubectl get pods
      prints: (?s)1/1 +Running +0.*1/1 +Running +0
  - say:
      en: 'v3 needs 70 s. It has the tight liveness probe again, and also a **startup probe**: eight tries, 5 s apart. When is it first killed?'
      zh: v3 需要 70 秒。它换回了严格的存活探针，但加了一个 **启动探针**：每 5 秒一次，共八次。它第一次被杀是在什么时候？
    point: [deployment/web]
    predict:
    - text: {en: 'At 15 s, by liveness', zh: 第 15 秒，被存活探针}
      prints: Liveness probe failed
    - text: {en: 'Never: a startup probe only waits', zh: 不会被杀：启动探针只是等待}
      when:
      - {objects: 'pod?attempt=startup', where: {restarts: 0}}
    - text: {en: 'At 40 s, by the startup probe', zh: 第 40 秒，被启动探针}
      right: true
      when:
      - {elapsed: 70s}
      prints: failed startup probe
    do:
    - {file: v3.yaml}
    until:
    - {objects: 'pod?attempt=startup', where: {restarts: 2}}
    speed: 10
    explain:
      en: 'Until a startup probe passes, the other two **do not run**: see [the Pod](pod?attempt=startup). But its tries are a budget. 8 × 5 s ran out, twice so far, and each time the container was restarted.'
      zh: 启动探针通过之前，另外两种探针 **根本不执行**，看看 [这个 Pod](pod?attempt=startup) 就知道。但它的次数是有限的：8 × 5 秒已经两次用尽，每次容器都被重启。
    evidence:
    - run: kubectl describe pod -l attempt=startup | grep -A20 ^Events
      prints: Startup probe failed
  - say:
      en: Get v3 rolled out. It must keep its startup probe and its liveness probe.
      zh: 把 v3 发布出去。启动探针和存活探针都要保留。
    point: [deployment/web]
    hints:
    - en: The budget is `failureThreshold` × `periodSeconds`, and must be well over 70 s.
      zh: 可用的时间是 `failureThreshold` × `periodSeconds`，要比 70 秒宽裕得多。
    - en: In `v3.yaml`, or with `kubectl edit deployment web`, raise the startup probe's `failureThreshold` to 30.
      zh: 在 `v3.yaml` 里，或者用 `kubectl edit deployment web`，把启动探针的 `failureThreshold` 调到 30。
    solution:
    - run: kubectl patch deployment web --type=json -p '[{"op":"add","path":"/spec/template/spec/containers/0/startupProbe/failureThreshold","value":30}]'
    until:
    - label: {en: 'Two v3 Pods are Ready, with both probes', zh: 两个 v3 Pod 已就绪，两种探针都在}
      objects: pod?app=web
      where: {ready: true, '.spec.containers[0].image': '~:v3$', '.spec.containers[0].startupProbe.periodSeconds': '> 0', '.spec.containers[0].livenessProbe.periodSeconds': '> 0'}
      count: '>= 2'
    speed: 15
    explain:
      en: 'A generous budget does not slow a good start: at its first pass the startup probe retires, and the tight liveness probe takes over.'
      zh: 次数给得宽裕，并不会拖慢正常的启动：启动探针一通过就退场，由严格的存活探针接手。
