version: 1
name: cronjob
title:
  en: A run that overruns
  zh: 任务比间隔长
try:
  en: >-
    The work takes longer than the gap, and the policy is Forbid. Is the 09:10 run lost?
    Guess, then press **Step**.
  zh: 任务耗时比间隔还长，而并发策略是 Forbid。09:10 那一次会丢吗？先猜一猜，再按 **单步**。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  cronjob.yaml: |
    apiVersion: batch/v1
    kind: CronJob
    metadata:
      name: backup
    spec:
      schedule: "*/5 * * * *"
      concurrencyPolicy: Forbid
      jobTemplate:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: backup
                image: busybox:1.36
                command: ["sh", "-c", "echo backing up && sleep 420"]
commands:
- at: 0s
  file: cronjob.yaml
