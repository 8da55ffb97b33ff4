version: 1
name: until-it-is-done
title:
  en: "Job: until it is done"
  zh: Job：做完为止
try:
  en: Work that ends, and work that always fails. How often is it tried, and by whom?
  zh: 有的任务能做完，有的永远失败。它会被重试几次？由谁来重试？
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  render.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: render
    spec:
      completions: 3
      parallelism: 2
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: work
            image: busybox:1.36
            command:
            - sh
            - -c
            - echo rendering; sleep 10
  never.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: import
    spec:
      backoffLimit: 4
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: work
            image: busybox:1.36
            command:
            - sh
            - -c
            - sleep 2; if [ -z "$SOURCE" ]; then echo "SOURCE is not set"; exit 1; fi; echo imported
            env:
            - name: SOURCE
              value: ''
  on-failure.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: retry
    spec:
      backoffLimit: 4
      template:
        spec:
          restartPolicy: OnFailure
          containers:
          - name: work
            image: busybox:1.36
            command:
            - sh
            - -c
            - sleep 2; exit 1
  always.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: again
    spec:
      backoffLimit: 4
      template:
        spec:
          restartPolicy: Always
          containers:
          - name: work
            image: busybox:1.36
            command:
            - sh
            - -c
            - echo done
  fixed.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: import
    spec:
      backoffLimit: 4
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: work
            image: busybox:1.36
            command:
            - sh
            - -c
            - sleep 2; if [ -z "$SOURCE" ]; then echo "SOURCE is not set"; exit 1; fi; echo imported
            env:
            - name: SOURCE
              value: orders.csv
start: 1s
lesson:
  minutes: 8
  shows: [123, 124, 125]
  beats:
  - say:
      en: >-
        We create a **Job** with `completions: 3` and `parallelism: 2`, so two Pods start. When both have succeeded, how many
        start next?
      zh: "我们创建一个 `completions: 3`、`parallelism: 2` 的 **Job**，它会先启动 2 个 Pod。等它们都成功了，接下来会启动几个？"
    point: [job/render]
    predict:
    - text:
        en: Two, to keep two running
        zh: 2 个，保持 2 个并行
      when: [{objects: "pod?", count: 4}]
    - text:
        en: One
        zh: 1 个
      right: true
      when: [{objects: "pod?", count: 3}]
    - text:
        en: "None: one of the two runs again"
        zh: 不启动新的，其中一个再跑一遍
      when: [{objects: "pod?", where: {restarts: "> 0"}}]
    do: [{file: render.yaml}]
    until:
    - {objects: job/render, where: {.status.succeeded: 2}}
    - {objects: "pod?", where: {status: Running}}
    speed: 3
    explain:
      en: >-
        A Job counts **successes**, where a ReplicaSet counts Pods that are alive. One is missing, and it never runs more Pods
        than it still needs.
      zh: ReplicaSet 数的是活着的 Pod，Job 数的则是 **成功的次数**。现在只差 1 次，而它同时运行的 Pod 不会多于还差的次数。
  - say:
      en: Let the third one finish.
      zh: 让第三个也跑完。
    point: [job/render]
    until:
    - {objects: job/render, where: {".status.conditions[*].type": "~Complete"}}
    speed: 3
    explain:
      en: >-
        Complete, 3/3. The Pods hold no CPU or memory now, but they **stay**, with their logs, until the Job is deleted.
        `ttlSecondsAfterFinished` can see to that.
      zh: Complete，3/3。这些 Pod 不再占用 CPU 和内存，但会连同日志一起 **保留**，直到 Job 被删除。设置 `ttlSecondsAfterFinished` 可以自动清理。
    evidence:
    - {run: kubectl get jobs, prints: Complete +3/3}
    - {run: kubectl logs job/render, prints: rendering}
  - say:
      en: "The next Job **always fails**. It has `restartPolicy: Never` and `backoffLimit: 4`. What is left in the end?"
      zh: "下一个 Job **每次都会失败**，它写着 `restartPolicy: Never` 和 `backoffLimit: 4`。最后会留下什么？"
    point: [job/import]
    predict:
    - text:
        en: "One failed Pod: Never means no retry"
        zh: 1 个失败的 Pod：Never 就是不重试
      when: [{objects: "pod?job-name=import", count: 1}]
    - text:
        en: Four failed Pods
        zh: 4 个失败的 Pod
      when: [{objects: "pod?job-name=import", count: 4}]
    - text:
        en: Five failed Pods
        zh: 5 个失败的 Pod
      right: true
      when: [{objects: "pod?job-name=import", where: {status: Error}, count: 5}]
    do: [{delete: job/render}, {file: never.yaml}]
    until:
    - {objects: job/import, where: {".status.conditions[*].type": "~Failed"}}
    speed: 15
    explain:
      en: >-
        One try and four retries, after 10, 20, 40 and 80 s. `Never` speaks only to the kubelet. The **Job controller** retries
        with new Pods, until `BackoffLimitExceeded`.
      zh: 首次尝试加 4 次重试，间隔依次是 10、20、40、80 秒。`Never` 只是说给 kubelet 听的，**Job 控制器** 照样会用新 Pod 重试，直到 `BackoffLimitExceeded`。
    evidence:
    - {run: kubectl get pods --sort-by=.metadata.creationTimestamp, prints: Error}
    - {run: kubectl describe job import | tail -3, prints: BackoffLimitExceeded}
  - say:
      en: "Another Job that always fails, now with `restartPolicy: OnFailure`. What do its retries look like?"
      zh: "再来一个必定失败的 Job，这次是 `restartPolicy: OnFailure`。它的重试是什么样的？"
    point: [job/retry]
    predict:
    - text:
        en: One Pod, whose restarts go up
        zh: 只有 1 个 Pod，重启次数不断增加
      right: true
      when: [{objects: "pod?job-name=retry", count: 1}, {objects: "pod?job-name=retry", where: {restarts: 3}}]
    - text:
        en: A new Pod for each failure, as before
        zh: 和刚才一样，每失败一次换一个 Pod
      when: [{objects: "pod?job-name=retry", count: "> 1"}]
    do: [{file: on-failure.yaml}]
    until:
    - {objects: "pod?job-name=retry", where: {restarts: 3}}
    speed: 8
    explain:
      en: >-
        Now the **kubelet** retries, in the same Pod. Restarts count towards `backoffLimit` too. At the limit the Job deletes
        that Pod and its logs, so `Never` is easier to debug.
      zh: 这次是 **kubelet** 在同一个 Pod 里重试。重启次数同样计入 `backoffLimit`。到达上限后，Job 会把这个 Pod 连同日志一起删掉，所以用 `Never` 更便于排查。
  - say:
      en: The third policy is `Always`, which every Deployment uses. What does a Job do with it?
      zh: 第三种策略是 `Always`，所有 Deployment 用的都是它。Job 用它会怎样？
    predict:
    - text:
        en: It runs its work again and again
        zh: 任务一遍又一遍地运行
      prints: created
    - text:
        en: It treats it as `OnFailure`
        zh: 被当作 `OnFailure` 处理
      prints: created
    - text:
        en: The API refuses the Job
        zh: API 拒绝这个 Job
      right: true
      prints: restartPolicy
    explain:
      en: >-
        Try it. Such a Pod could never succeed. `Always` is also a Pod's default, so a Job that **leaves the field out** is
        refused too.
      zh: 试试看。这样的 Pod 永远不可能“成功结束”。`Always` 又是 Pod 的默认值，所以 **不写这个字段** 的 Job 同样会被拒绝。
    evidence:
    - {run: kubectl apply -f always.yaml, fails: true}
  - say:
      en: Back to [import](job/import). Find out why it failed, and get a Job of that name to **Complete**.
      zh: 回到 [import](job/import)。查出它失败的原因，并让这个名字的 Job 变成 **Complete**。
    point: [job/import]
    hints:
    - en: The failed Pods still have their logs. `fixed.yaml` supplies what they miss.
      zh: 失败的 Pod 还留着日志。它们缺的东西，`fixed.yaml` 里已经补上了。
    - en: A Job's template cannot be changed. Delete the Job first.
      zh: Job 的模板不能修改，得先把 Job 删掉。
    solution:
    - {run: kubectl logs job/import, prints: SOURCE is not set}
    - {run: kubectl delete job import}
    - {run: kubectl apply -f fixed.yaml}
    until:
    - {objects: job/import, where: {".status.conditions[*].type": "~Complete"}}
    speed: 2
    explain:
      en: >-
        A Job is **one run**, and Failed is final. To try again, you make a new Job. As any Pod may be retried, write work that
        is safe to do twice.
      zh: 一个 Job 就是 **一次运行**，Failed 之后不会再变，想重来只能新建一个。Pod 随时可能被重试，所以任务要写成重复执行也无妨的。
    evidence:
    - {run: kubectl logs job/import, prints: imported}
