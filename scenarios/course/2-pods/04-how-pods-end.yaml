version: 1
name: how-pods-end
title: {en: How Pods end, zh: Pod 的几种结局}
try:
  en: The same successful command is a job well done, or a crash loop. It depends on who runs it.
  zh: 同一条成功的命令，可以是圆满完成，也可以是崩溃循环，全看由谁来运行。
seed: 4
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  three.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: server
    spec:
      restartPolicy: Never
      containers:
      - name: app
        image: nginx:1.27
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: exit-0
    spec:
      restartPolicy: Never
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c, sleep 3; exit 0]
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: exit-1
    spec:
      restartPolicy: Never
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c, sleep 3; exit 1]
lesson:
  minutes: 9
  shows: [27, 28, 29]
  beats:
  - say:
      en: "Three Pods with `restartPolicy: Never`: a server, a script that exits with 0, and one that exits with 1. Which **phase** does the successful script end in?"
      zh: "三个 `restartPolicy: Never` 的 Pod：一个服务器，一个以 0 退出的脚本，一个以 1 退出的脚本。成功的那个脚本最后处于哪个 **阶段**（phase）？"
    predict:
    - text: {en: Completed, zh: Completed}
      when: [{objects: pod/exit-0, where: {.status.phase: Completed}}]
    - text: {en: Succeeded, zh: Succeeded}
      right: true
      when: [{objects: pod/exit-0, where: {.status.phase: Succeeded, status: Completed}}]
    - text: {en: Terminated, zh: Terminated}
      when: [{objects: pod/exit-0, where: {.status.phase: Terminated}}]
    actions:
    - {run: kubectl apply -f three.yaml}
    until:
    - {objects: pod/server, where: {ready: true}}
    - {objects: "pod?", where: {.status.phase: "~ Succeeded|Failed"}, count: ">= 2"}
    speed: 1
    explain:
      en: There are five phases. Pending lasts until the containers start, then comes Running, then Succeeded or Failed. Unknown is obsolete. `Completed` and `Error` are only words for the STATUS column.
      zh: 阶段一共五个：容器启动之前是 Pending，然后是 Running，最后是 Succeeded 或 Failed；Unknown 已经弃用。`Completed` 和 `Error` 只是 STATUS 一列的显示用词。
    evidence:
    - {run: kubectl get pods, prints: "(?s)Completed.*Error.*Running"}
    - {run: "kubectl get pods -o custom-columns=NAME:.metadata.name,PHASE:.status.phase", prints: "(?s)Succeeded.*Failed.*Running"}
  - say:
      en: "`date` prints the time and exits with 0. What do you get if a **Deployment** runs it?"
      zh: "`date` 打印出时间，然后以 0 退出。如果用 **Deployment** 来运行它，会得到什么？"
    point: ["pod?app=loop"]
    predict:
    - text: {en: "One Pod that stays Completed", zh: 一个停在 Completed 的 Pod}
      when: [{objects: "pod?app=loop", where: {.status.phase: Succeeded}}]
    - text: {en: A new Pod each time it exits, zh: 每退出一次就换一个新 Pod}
      when: [{happened: {event: SuccessfulCreate}, count: "> 1"}]
    - text: {en: CrashLoopBackOff, zh: CrashLoopBackOff}
      right: true
      when: [{objects: "pod?app=loop", where: {status: CrashLoopBackOff, .status.phase: Running}}]
    do: [{delete: pod/exit-0}, {delete: pod/exit-1}]
    actions:
    - {run: "kubectl create deployment loop --image=busybox:1.36 -- date"}
    until:
    - {objects: "pod?app=loop", where: {status: CrashLoopBackOff, restarts: ">= 2"}}
    speed: 5
    explain:
      en: "A Deployment is for servers, so its Pods have `restartPolicy: Always`. Any exit, even with 0, brings a restart and a longer pause. The phase is Running all the while."
      zh: "Deployment 是给常驻服务用的，它的 Pod 都是 `restartPolicy: Always`。只要退出，哪怕退出码是 0，也会被重启，而且越等越久。这期间阶段一直是 Running。"
    evidence:
    - {run: "kubectl get pods -l app=loop -o yaml | grep -E 'phase|exitCode'", prints: "(?s)exitCode: 0.*phase: Running"}
  - say:
      en: Work that is meant to end belongs in a **Job**. Run the same command as one.
      zh: 本来就该结束的工作，要交给 **Job**。用 Job 运行同一条命令。
    actions:
    - {run: "kubectl create job once --image=busybox:1.36 -- date"}
    until:
    - {objects: "job?", where: {.status.succeeded: 1}}
    explain:
      en: Here an exit with 0 is the goal. The Pod stays `Completed`. It uses no CPU or memory, and you can still read its log.
      zh: 在这里，以 0 退出正是目标。Pod 停在 `Completed`，不再占用 CPU 和内存，日志却还能看。
    evidence:
    - {run: kubectl logs job/once, prints: "2026"}
  - say:
      en: A **CronJob** makes such a Job every minute. How many of its Pods are there after five runs?
      zh: "**CronJob** 每分钟创建一个这样的 Job。运行 5 次之后，它留下几个 Pod？"
    point: [cronjob/tick]
    predict:
    - text: {en: "One, restarted each minute", zh: 1 个，每分钟重启一次}
      prints: '\A[^\n]*\n(tick.*\n){1}\z'
    - text: {en: The last three, zh: 最近的 3 个}
      right: true
      when: [{objects: "pod?job-name,job-name!=once", count: 3}]
    - text: {en: All five, zh: 5 个都在}
      when: [{objects: "pod?job-name,job-name!=once", count: 5}]
    actions:
    - {run: "kubectl create cronjob tick --image=busybox:1.36 --schedule='* * * * *' -- date"}
    until:
    - {happened: {event: SawCompletedJob}, count: ">= 5"}
    - {objects: "pod?job-name,job-name!=once", where: {status: Completed}, count: 3}
    - {objects: "pod?job-name,job-name!=once", count: 3}
    speed: 30
    explain:
      en: Each run is a new Job with a new Pod. By default the last three successful ones are kept, with their logs. A trail of `Completed` Pods is no fault.
      zh: 每次运行都是新的 Job、新的 Pod。默认保留最近 3 次成功的，连同日志。看到一串 `Completed` 的 Pod，并不是出了故障。
    evidence:
    - {run: "kubectl logs -l job-name --prefix", prints: "(?s)tick.*tick.*tick"}
  - say:
      en: "[server](pod/server) is a **bare** Pod, like those of `kubectl run`. We clear the CronJob away, then delete `server` and the Pod of `loop`. Which will be replaced?"
      zh: "[server](pod/server) 是一个 **裸** Pod，`kubectl run` 建出来的也是这种。我们先清掉 CronJob，再删除 `server` 和 `loop` 的 Pod，谁会被补上？"
    point: [pod/server, "pod?app=loop"]
    predict:
    - text: {en: "Only that of `loop`", zh: 只有 `loop` 的}
      right: true
      when: [{objects: "pod?", where: {new: true}, count: 1}, {objects: "pod?app=loop", where: {new: true}}]
    - text: {en: "Only `server`, as it was healthy", zh: 只有 `server`，因为它是健康的}
      when: [{objects: "pod?app=loop", count: 0}]
    - text: {en: Both, zh: 两个都会}
      when: [{objects: "pod?", where: {new: true}, count: 2}]
    do: [{delete: cronjob/tick}, {delete: pod/server}, {delete: "pod?app=loop"}]
    until:
    - {objects: pod/server, count: 0}
    - {elapsed: 10s}
    speed: 2
    explain:
      en: Replacing is a controller's work, and no controller counted `server`. No `restartPolicy` would have helped. Had it been evicted, or its node lost for good, it would be just as gone.
      zh: 补 Pod 是控制器的事，而 `server` 不归任何控制器管，换哪种 `restartPolicy` 都没用。被驱逐，或者节点彻底丢失，结局也一样。
  - say:
      en: Run `nginx:1.27` again, this time so that it **comes back** when its Pod is deleted.
      zh: 重新运行 `nginx:1.27`，这次要让它在 Pod 被删除后 **自己回来**。
    hints:
    - en: It is a server, so it needs what `loop` has. Try `kubectl create deployment --help`.
      zh: 它是常驻服务，应该用 `loop` 那种方式。看看 `kubectl create deployment --help`。
    solution:
    - {run: "kubectl create deployment server --image=nginx:1.27"}
    until:
    - label: {en: An nginx Pod with a controller is ready, zh: 有控制器管理的 nginx Pod 已就绪}
      objects: "pod?"
      where: {ready: true, ".spec.containers[0].image": "~ nginx", ".metadata.ownerReferences[0].kind": "~ Set$"}
    speed: 2
    explain:
      en: A Deployment for what should keep running, a Job for what should finish, a CronJob for what should recur. Keep bare Pods for experiments.
      zh: 要一直运行的用 Deployment，做完就结束的用 Job，定时重复的用 CronJob。裸 Pod 留着做实验就好。
