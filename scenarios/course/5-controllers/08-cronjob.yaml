version: 1
name: late-runs
title:
  en: "CronJob: late and missed runs"
  zh: CronJob：迟到与错过
try:
  en: A seven-minute backup, every five minutes. Then the controller is away for half an hour.
  zh: 备份要跑 7 分钟，却每 5 分钟触发一次。接着，控制器又停了半小时。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  backup.yaml: |
    apiVersion: batch/v1
    kind: CronJob
    metadata:
      name: backup
    spec:
      schedule: '*/5 * * * *'
      jobTemplate:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: backup
                image: busybox:1.36
                command:
                - sh
                - -c
                - echo backing up; sleep 420
commands:
- {at: 0s, file: backup.yaml}
start: 1m
lesson:
  minutes: 8
  shows: [126, 127, 128, 129]
  beats:
  - say:
      en: >-
        [This CronJob](cronjob/backup) has the schedule `*/5 * * * *`: every five minutes. What does its controller create at
        minute 5?
      zh: "[这个 CronJob](cronjob/backup) 的时间表是 `*/5 * * * *`，也就是每 5 分钟一次。到第 5 分钟，它的控制器会创建什么？"
    point: [cronjob/backup]
    predict:
    - text:
        en: A Pod
        zh: 一个 Pod
      when: [{objects: "pod?", where: {".metadata.ownerReferences[0].kind": CronJob}}]
    - text:
        en: A Job
        zh: 一个 Job
      right: true
      when: [{objects: "job?", where: {".metadata.ownerReferences[0].kind": CronJob}}]
    until:
    - {objects: "pod?", where: {status: Running}}
    speed: 60
    explain:
      en: >-
        The CronJob controller only **makes Jobs on time**. The Job controller makes the Pod, and does any retrying. The number
        in the Job's name is its scheduled time, in minutes since 1970.
      zh: CronJob 控制器只负责 **按时创建 Job**，创建 Pod 和重试都是 Job 控制器的事。Job 名字里的数字就是计划时间，即从 1970 年算起的分钟数。
    evidence:
    - {run: "kubectl get cronjobs,jobs,pods", prints: 'job.batch/backup-\d+'}
  - say:
      en: A backup takes **seven** minutes, so this one is still running at minute 10. What happens then, by default?
      zh: 一次备份要 **7 分钟**，所以到第 10 分钟时它还没跑完。默认情况下会怎样？
    point: [cronjob/backup]
    predict:
    - text:
        en: The next run waits for it
        zh: 下一次运行等它结束
      when: [{objects: "pod?", where: {status: Completed}}]
    - text:
        en: It is stopped, to make way
        zh: 它被终止，给下一次让路
      when: [{objects: "job?", count: 1}]
    - text:
        en: Two backups run at once
        zh: 两个备份同时运行
      right: true
      when: [{objects: "pod?", where: {status: Running}, count: 2}]
    until:
    - {objects: "pod?", where: {status: Running, new: true}}
    speed: 60
    explain:
      en: >-
        The default `concurrencyPolicy` is **Allow**. Two backups now compete for one database, and slower runs would pile up
        further.
      zh: "`concurrencyPolicy` 默认是 **Allow**。现在两个备份在争用同一个数据库，如果跑得更慢，还会越积越多。"
    evidence:
    - {run: kubectl get jobs, prints: "(?s)Running.*Running"}
  - say:
      en: Change the CronJob so that runs **never overlap**, and none is cut short.
      zh: 修改 CronJob，让各次运行 **不再重叠**，也不会被中途终止。
    point: [cronjob/backup]
    hints:
    - en: "`spec.concurrencyPolicy` may be `Allow`, `Forbid` or `Replace`. The last deletes the Job that is running."
      zh: "`spec.concurrencyPolicy` 可以是 `Allow`、`Forbid` 或 `Replace`，最后一种会删掉正在运行的 Job。"
    solution:
    - run: kubectl patch cronjob backup -p '{"spec":{"concurrencyPolicy":"Forbid"}}'
    until:
    - {objects: cronjob/backup, where: {.spec.concurrencyPolicy: Forbid}}
    within: 30s
    explain:
      en: That holds for runs to come. The Jobs that have started go on.
      zh: 这只对以后的运行生效，已经开始的 Job 会继续跑。
  - say:
      en: The run of minute 10 lasts until minute 17. So what becomes of the run that is due at **minute 15**?
      zh: 第 10 分钟开始的那次要跑到第 17 分钟。那么本该在 **第 15 分钟** 开始的那一次呢？
    point: [cronjob/backup]
    predict:
    - text:
        en: It starts late, at minute 17
        zh: 推迟到第 17 分钟开始
      right: true
      when: [{objects: "job?", where: {new: true, .metadata.creationTimestamp: "~T09:17"}}]
    - text:
        en: It is dropped; the next is at minute 20
        zh: 被跳过，下一次在第 20 分钟
      when: [{objects: "job?", where: {new: true, .metadata.creationTimestamp: "~T09:20"}}]
    - text:
        en: Its Job is made on time, and is Pending
        zh: Job 按时创建，但处于 Pending
      when: [{objects: "job?", where: {new: true, .metadata.creationTimestamp: "~T09:15"}}]
    until:
    - {objects: "pod?", where: {status: Running, new: true}}
    speed: 60
    explain:
      en: >-
        Forbid **holds a run back**. When the Job in its way ends, the controller sees a scheduled time that has had no Job,
        and starts it then.
      zh: Forbid 只是 **暂时拦住** 这次运行。挡路的 Job 一结束，控制器发现有个计划时间还没有对应的 Job，就马上补上。
    evidence:
    - {run: kubectl describe cronjob backup | tail -8, prints: JobAlreadyActive}
  - say:
      en: Now the CronJob controller is **down for 30 minutes**. Let them pass.
      zh: 现在 CronJob 控制器要 **停机 30 分钟**。让这段时间过去吧。
    point: [component/cronjob]
    do: [{fault: stop, target: component/cronjob}]
    until: [{elapsed: 30m}]
    within: 31m
    speed: 400
    explain:
      en: The running backup finished, as that is the Job controller's business. **Six** scheduled times went by with no Job.
      zh: 正在运行的备份照常完成了，因为那归 Job 控制器管。但有 **6 个** 计划时间就这样错过了。
  - say:
      en: The controller comes back. How many Jobs does it start for those six?
      zh: 控制器恢复了。它会为错过的这 6 次启动几个 Job？
    point: [cronjob/backup]
    predict:
    - text:
        en: Six, one after another
        zh: 6 个，一个接一个
      when: [{objects: "job?", where: {new: true, .metadata.name: backup-29454320}}]
    - text:
        en: "None: it waits for the next time"
        zh: 一个也不补，等下一个时间点
      when: [{objects: "job?", where: {new: true}, count: 0}]
    - text:
        en: One, for the latest
        zh: 1 个，只补最近的那次
      right: true
      when: [{objects: "job?", where: {new: true}, count: 1}, {objects: cronjob/backup, where: {.status.lastScheduleTime: "~T09:45"}}]
    do: [{cure: all}]
    until: [{elapsed: 10s}]
    speed: 3
    explain:
      en: >-
        There is no queue. Under any policy, only the **latest** missed time is made up for, here that of minute 45. The other
        five never run.
      zh: 这里没有排队一说。无论哪种策略，都只补 **最近** 错过的那一次，也就是第 45 分钟的。其余 5 次永远不会运行。
    evidence:
    - {run: "kubectl get cronjob backup -o yaml | grep lastScheduleTime", prints: "09:45:00"}
  - say:
      en: Some work is better skipped than late. Let a run start **at most 60 seconds** late, and wait for the next Job.
      zh: 有些任务宁可跳过也不要迟到。规定每次运行 **最多晚 60 秒** 开始，然后等下一个 Job 出现。
    point: [cronjob/backup]
    hints:
    - en: The field is `spec.startingDeadlineSeconds`.
      zh: 要设置的字段是 `spec.startingDeadlineSeconds`。
    solution:
    - run: kubectl patch cronjob backup -p '{"spec":{"startingDeadlineSeconds":60}}'
    until:
    - label:
        en: The deadline is 60 s
        zh: 启动期限是 60 秒
      objects: cronjob/backup
      where: {.spec.startingDeadlineSeconds: 60}
    - label:
        en: A Job has started on time
        zh: 有一个 Job 准时开始
      objects: job?
      where: {new: true, .metadata.creationTimestamp: '~:\d[05]:\d\dZ'}
    speed: 60
    explain:
      en: >-
        When the running backup ended, the run that it had held back was too late, so **none** was made up for. With this
        deadline, the outage would have had no catch-up Job either.
      zh: 上一个备份结束时，被它拦住的那次已经超过了期限，所以 **没有补跑**。要是早有这个期限，刚才停机之后也不会补跑。
    evidence:
    - {run: kubectl get jobs}
