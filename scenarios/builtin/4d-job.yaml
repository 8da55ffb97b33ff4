version: 1
name: job
title:
  en: Work that ends
  zh: 会结束的任务
try:
  en: >-
    Press **Step**: five completions, two at a time. **Crash** a running Pod,
    and see how long the Job waits and when it gives up.
  zh: 按 **单步**：共需完成五次，每次并行两个。让一个运行中的 Pod **崩溃**，看看 Job 会等多久，何时放弃。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  job.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: render
    spec:
      completions: 5
      parallelism: 2
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: worker
            image: busybox:1.36
            command: ["sh", "-c", "echo rendering && sleep 20"]
commands:
- at: 0s
  file: job.yaml
