version: 1
name: the-last-thirty-seconds
title: {en: The last thirty seconds, zh: 最后三十秒}
try:
  en: Deleting a Pod starts a countdown. See who leaves early, and who has to be killed.
  zh: 删除 Pod，其实是启动一个倒计时。看看谁提前离场，谁非杀不可。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  web.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: nginx:1.27
        lifecycle:
          preStop:
            sleep:
              seconds: 10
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
        targetPort: 80
  worker.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: worker
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c]
        args:
        - |
          while true; do
            echo working
            sleep 1
          done
  worker-trap.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: worker
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c]
        args:
        - |
          trap 'echo bye; exit 0' TERM
          while true; do
            echo working
            sleep 1
          done
  stubborn.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: stubborn
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sleep, infinity]
        lifecycle:
          preStop:
            exec:
              command: [sleep, '600']
commands:
- {at: 0s, file: web.yaml}
- {at: 0s, file: worker.yaml}
- {at: 0s, file: stubborn.yaml}
start: 20s
lesson:
  minutes: 8
  shows: [67, 68, 69, 73]
  beats:
  - say:
      en: '[web](pod/web) is nginx, with a **preStop** hook that sleeps for 10 s. We delete it, and hold the clock. What has changed in the API?'
      zh: '[web](pod/web) 是一个 nginx，带有等待 10 秒的 **preStop** 钩子。我们删除它，并让时钟停在这一刻。API 里有什么变化？'
    point: [pod/web]
    predict:
    - text: {en: The object is gone, zh: 对象没了}
      when:
      - {objects: pod/web, count: 0}
    - text: {en: 'It is there, with a deadline', zh: 对象还在，多了一个期限}
      right: true
      when:
      - {objects: pod/web, where: {.metadata.deletionTimestamp: ~.}}
    - text: {en: Its phase is Terminating, zh: 它的 phase 变成了 Terminating}
      when:
      - {objects: pod/web, where: {.status.phase: Terminating}}
    do:
    - {delete: pod/web}
    explain:
      en: 'Deleting sets `deletionTimestamp`, 30 s ahead: the end of the **grace period**. Terminating is only kubectl''s word for that. The phase is still Running.'
      zh: 删除只是写上 `deletionTimestamp`，时间在 30 秒之后，也就是 **宽限期** 的终点。Terminating 只是 kubectl 对此的叫法，phase 仍是 Running。
    evidence:
    - run: kubectl get pod web -o yaml | grep -E "deletion|phase"
      prints: '(?s)deletionTimestamp.*phase: Running'
  - say:
      en: While the hook sleeps, nginx runs as before. What does the [Service](service/web)'s EndpointSlice say of it?
      zh: 钩子等待期间，nginx 照常运行。[Service](service/web) 的 EndpointSlice 会怎么记录它？
    point: [service/web]
    predict:
    - text: {en: 'Ready, until the hook has ended', zh: 仍然就绪，直到钩子结束}
      prints: '"ready":true'
    - text: {en: 'Nothing: it is off the list', zh: 不再记录：已从列表中移除}
      when:
      - {objects: 'endpointslice?kubernetes.io/service-name=web', where: {'.endpoints[*].addresses': ''}}
    - text: {en: 'Not ready, but still serving', zh: 未就绪，但仍能服务}
      right: true
      prints: '"ready":false,"serving":true,"terminating":true'
    until:
    - {elapsed: 2s}
    speed: 1
    explain:
      en: '`ready: false`, `terminating: true`, `serving: true`. The deletion alone did that, with no probe, and **at the same time** as the hook began. New traffic goes to ready Pods, if there are any.'
      zh: '`ready: false`、`terminating: true`、`serving: true`。这是删除本身造成的，与探针无关，而且和钩子 **同时** 开始。只要还有就绪的 Pod，新流量就会转向它们。'
    evidence:
    - run: kubectl get endpointslices -l kubernetes.io/service-name=web -o jsonpath='{.items[0].endpoints[0].conditions}'
      prints: terminating
  - say:
      en: After the hook comes **SIGTERM**, which nginx obeys. When is the Pod gone?
      zh: 钩子结束后是 **SIGTERM**，nginx 收到就会退出。Pod 什么时候消失？
    point: [pod/web]
    predict:
    - text: {en: About 10 s after the delete, zh: 删除后大约 10 秒}
      right: true
      when:
      - {objects: pod/web, count: 0}
      - {elapsed: 7s}
    - text: {en: 'At 30 s: grace is always waited out', zh: 第 30 秒：宽限期总要等满}
      when:
      - {elapsed: 27s}
    until:
    - {objects: pod/web, count: 0}
    speed: 2
    explain:
      en: The grace period is a **limit**, not a wait. Once the process had exited, the kubelet cleaned up and removed the object.
      zh: 宽限期是 **上限**，不是非等不可的时间。进程一退出，kubelet 就做完清理，移除对象。
  - say:
      en: '[worker](pod/worker) is a shell loop, with no hook and no signal handler. We delete it. How does it end?'
      zh: '[worker](pod/worker) 是一段 shell 循环，没有钩子，也没有信号处理。删除它，它会怎样结束？'
    point: [pod/worker]
    predict:
    - text: {en: 'At once, by SIGTERM', zh: 立刻被 SIGTERM 结束}
      when:
      - {objects: pod/worker, where: {'.status.containerStatuses[0].state.terminated.exitCode': 143}}
    - text: {en: 'After 30 s, by SIGKILL', zh: 30 秒后被 SIGKILL 结束}
      right: true
      when:
      - {objects: pod/worker, where: {'.status.containerStatuses[0].state.terminated.exitCode': 137}}
      - {elapsed: 29s}
    do:
    - {delete: pod/worker}
    until:
    - {objects: pod/worker, where: {'.status.containerStatuses[0].state.terminated.reason': ~.}}
    speed: 6
    explain:
      en: 'In a container the shell is **process 1**, which ignores SIGTERM unless it has a handler. So it worked on until the deadline, and was killed in mid-stride: exit code **137**.'
      zh: 在容器里，这个 shell 是 **1 号进程**，没有处理函数就会忽略 SIGTERM。于是它一直干到期限，被当场杀掉，退出码 **137**。
    evidence:
    - run: kubectl describe pod worker | grep "Exit Code"
      prints: '137'
  - say:
      en: '[stubborn](pod/stubborn) ignores SIGTERM too, and its preStop hook wants 10 minutes. Its grace is 30 s. How long does it last?'
      zh: '[stubborn](pod/stubborn) 同样不理会 SIGTERM，它的 preStop 钩子还想等 10 分钟，而宽限期是 30 秒。它能撑多久？'
    point: [pod/stubborn]
    predict:
    - text: {en: '10 minutes, and then 30 s', zh: 10 分钟，再加 30 秒}
      when:
      - {elapsed: 10m}
    - text: {en: '30 s for the hook, 30 s for SIGTERM', zh: 钩子 30 秒，SIGTERM 再 30 秒}
      when:
      - {elapsed: 59s}
    - text: {en: 32 s, zh: 32 秒}
      right: true
      when:
      - {elapsed: 32s}
      - {objects: pod/stubborn, where: {'.status.containerStatuses[0].state.terminated.exitCode': 137}}
    do:
    - {delete: pod/stubborn}
    until:
    - {objects: pod/stubborn, where: {'.status.containerStatuses[0].state.terminated.reason': ~.}}
    speed: 6
    explain:
      en: Hook and SIGTERM share **one** countdown. At its end the kubelet gave up on the hook, sent SIGTERM, allowed 2 s more, and killed. A hook that overruns uses up the app's time to stop.
      zh: 钩子和 SIGTERM 共用 **同一个** 倒计时。时间一到，kubelet 不再等钩子，发出 SIGTERM，再给 2 秒就强杀。钩子拖得太久，耗掉的是应用收尾的时间。
  - say:
      en: 'Teach the script in `worker.yaml` to leave when asked. Start it, let it run, then delete it: it should exit with code 0.'
      zh: 改一改 `worker.yaml` 里的脚本，让它收到信号就退出。启动它，运行起来后再删除：退出码应当是 0。
    hints:
    - en: A shell handles a signal with `trap`.
      zh: shell 用 `trap` 来处理信号。
    - en: Put `trap 'exit 0' TERM` before the loop, as `worker-trap.yaml` does.
      zh: 在循环前面加上 `trap 'exit 0' TERM`，可以参考 `worker-trap.yaml`。
    solution:
    - {wait: 2s}
    - run: kubectl apply -f worker-trap.yaml
    - {wait: 10s}
    - run: kubectl delete pod worker --wait=false
    until:
    - {objects: 'pod?', where: {new: true, .metadata.deletionTimestamp: ~., '.status.containerStatuses[0].state.terminated.reason': Completed}}
    explain:
      en: A second or two in place of thirty, and a clean end. When every Pod takes exactly 30 s to go, suspect a process 1 that ignores SIGTERM.
      zh: 从三十秒变成一两秒，而且是正常退出。如果每个 Pod 都正好要 30 秒才消失，多半是 1 号进程没理会 SIGTERM。
