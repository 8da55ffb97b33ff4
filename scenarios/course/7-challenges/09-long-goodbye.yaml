version: 1
name: long-goodbye
title: {en: The long goodbye, zh: 漫长的告别}
try:
  en: A Pod was deleted minutes ago. It is still there, and its successor cannot come.
  zh: Pod 几分钟前就被删除了，却还赖着不走，接替它的也来不了。
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-a}
images:
- name: shop/ledger
  ports: [8080]
  script: |
    if [ -f /data/closing ]; then echo "the last shutdown was cut short: the books are damaged"; exit 1; fi
    echo "the books are intact"
    app
commands:
- {at: 0s, target: node/node-2, patch: {spec: {unschedulable: true}}}
- at: 0s
  apply:
  - apiVersion: v1
    kind: Service
    metadata: {name: ledger}
    spec:
      selector: {app: ledger}
      ports:
      - {port: 80, targetPort: 8080}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: ledger}
    spec:
      replicas: 1
      serviceName: ledger
      volumeClaimTemplates:
      - metadata: {name: data}
        spec:
          accessModes: [ReadWriteOnce]
          resources:
            requests: {storage: 1Gi}
      selector:
        matchLabels: {app: ledger}
      template:
        metadata:
          labels: {app: ledger}
        spec:
          terminationGracePeriodSeconds: 3600
          containers:
          - name: app
            image: shop/ledger:3.1
            lifecycle:
              preStop:
                exec:
                  command: [sh, -c, 'touch /data/closing; while [ -f /tmp/backup.lock ]; do sleep 1; done; rm /data/closing']
            volumeMounts:
            - {name: data, mountPath: /data}
- {at: 20s, target: node/node-2, patch: {spec: {unschedulable: false}}}
- {at: 25s, target: service/ledger, traffic: {rate: 30}}
start: 3m
lesson:
  minutes: 8
  challenge: true
  beats:
  - say:
      en: '`ledger-0` was deleted for a routine restart, and is still listed. **Get a new one serving from the same disk.** Do not cut short a shutdown that is under way: that would damage the books.'
      zh: 为了例行重启，`ledger-0` 被删除了，可它到现在还在列表里。**让新的 Pod 用同一块磁盘开始服务。** 如果它还在收尾，就不能强行打断，否则账本会损坏。
    hints:
    - en: Find out who is waiting for whom before you reach for `--force`. Does the container still run? Is its node Ready? What is in its `metadata`?
      zh: 先别急着用 `--force`，弄清楚是谁在等谁。容器还在运行吗？节点是 Ready 吗？`metadata` 里有什么？
    until:
    - label: {en: 'A new `ledger-0` is ready, with its books intact', zh: 新的 `ledger-0` 就绪，账本完好}
      objects: pod/ledger-0
      where: {new: true, ready: true, log: ~ books are intact}
    - label: {en: Its claim is the old one, zh: 用的还是原来的 PVC}
      objects: persistentvolumeclaim/data-ledger-0
      where: {new: false}
    - label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}
      requests: service/ledger
      last: 10s
      where: {failed: 0, served: '> 250'}
    speed: 10
variants:
- commands:
  - at: 40s
    target: pod/ledger-0
    patch: {metadata: {finalizers: [audit.example/archive]}}
  - {at: 45s, delete: pod/ledger-0}
  hints:
  - en: The container ended long ago, and only the record is left. Read the top of `kubectl get pod ledger-0 -o yaml`.
    zh: 容器早就结束了，剩下的只是一条记录。看看 `kubectl get pod ledger-0 -o yaml` 的开头。
  - en: Nothing in this cluster looks after that finalizer any more. Remove it yourself.
    zh: 集群里已经没有谁负责那个 finalizer 了。自己把它去掉。
  solution:
  - run: kubectl get pod ledger-0 -o yaml
    prints: audit.example/archive
  - run: kubectl patch pod ledger-0 -p '{"metadata":{"finalizers":null}}'
  explain:
    en: A finalizer held the record, and the controller that should remove it is gone. Even `--force` does not pass a finalizer. Remove one by hand only when its work no longer matters.
    zh: 一个 finalizer 拖住了这条记录，而本该移除它的控制器已经不在了。`--force` 也绕不过 finalizer。只有确定它的善后工作不再需要，才可以手动移除。
- commands:
  - {at: 40s, target: pod/ledger-0, exec: {command: [sh, -c, echo "left by a backup that crashed" > /tmp/backup.lock]}}
  - {at: 45s, delete: pod/ledger-0}
  hints:
  - en: The container still runs, with an hour of grace. What does its `preStop` hook wait for? `kubectl exec` still works.
    zh: 容器还在运行，宽限期有一个小时。它的 `preStop` 钩子在等什么？`kubectl exec` 现在还能用。
  - en: Read `/tmp/backup.lock` in the container. If it is stale, remove it, and the hook ends by itself.
    zh: 看看容器里的 `/tmp/backup.lock`。如果已经没用了，就删掉它，钩子会自己结束。
  solution:
  - run: kubectl get pod ledger-0 -o yaml
    prints: backup.lock
  - run: kubectl exec ledger-0 -- cat /tmp/backup.lock
    prints: crashed
  - run: kubectl exec ledger-0 -- rm /tmp/backup.lock
  explain:
    en: The `preStop` hook waited for a stale lock, and had an hour of grace to do so. SIGTERM comes only after the hook, so the program had not even been asked to stop.
    zh: '`preStop` 钩子在等一个失效的锁，而宽限期允许它等上一小时。SIGTERM 要等钩子结束才发出，所以程序甚至还没收到停止的通知。'
- commands:
  - {at: 40s, fault: power-off, target: node/node-1}
  - {at: 45s, delete: pod/ledger-0}
  hints:
  - en: 'Only its kubelet can confirm that a Pod has stopped, and `node-1` is silent. You ring the data centre: that machine has lost power for good.'
    zh: 只有 kubelet 能确认 Pod 已经停止，而 `node-1` 没有音讯。你打电话问了机房：那台机器断电了，修不好了。
  - en: Tell Kubernetes so, with the taint `node.kubernetes.io/out-of-service`. That frees the disk too.
    zh: 用污点 `node.kubernetes.io/out-of-service` 把这件事告诉 Kubernetes，磁盘也会一并释放。
  solution:
  - run: kubectl get nodes
    prints: node-1 +NotReady
  - run: kubectl taint node node-1 node.kubernetes.io/out-of-service=nodeshutdown:NoExecute
  explain:
    en: The node had lost power, so nobody could confirm the end. The out-of-service taint is your word that it is off, and frees Pod and disk. After `--force` alone, the disk stays attached for six more minutes.
    zh: 节点断电了，没有谁能确认 Pod 已经结束。out-of-service 污点等于你担保机器已关机，Pod 和磁盘随即释放。如果只用 `--force`，磁盘还要再挂 6 分钟。
