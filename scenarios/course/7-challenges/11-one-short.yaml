version: 1
name: one-short
title: {en: One short, zh: 三缺一}
try:
  en: The database should have three members. One will not come back.
  zh: 数据库应该有 3 个成员，有一个却怎么也回不来。
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
commands:
- at: 0s
  apply:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: local}
    provisioner: kubernetes.io/no-provisioner
    volumeBindingMode: WaitForFirstConsumer
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-1}
    spec:
      storageClassName: local
      capacity: {storage: 1Gi}
      accessModes: [ReadWriteOnce]
      persistentVolumeReclaimPolicy: Retain
      local: {path: /mnt/disk}
      nodeAffinity:
        required:
          nodeSelectorTerms:
          - matchExpressions:
            - key: kubernetes.io/hostname
              operator: In
              values: [node-1]
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-2}
    spec:
      storageClassName: local
      capacity: {storage: 1Gi}
      accessModes: [ReadWriteOnce]
      persistentVolumeReclaimPolicy: Retain
      local: {path: /mnt/disk}
      nodeAffinity:
        required:
          nodeSelectorTerms:
          - matchExpressions:
            - key: kubernetes.io/hostname
              operator: In
              values: [node-2]
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-3}
    spec:
      storageClassName: local
      capacity: {storage: 1Gi}
      accessModes: [ReadWriteOnce]
      persistentVolumeReclaimPolicy: Retain
      local: {path: /mnt/disk}
      nodeAffinity:
        required:
          nodeSelectorTerms:
          - matchExpressions:
            - key: kubernetes.io/hostname
              operator: In
              values: [node-3]
  - apiVersion: v1
    kind: Service
    metadata: {name: db}
    spec:
      clusterIP: None
      selector: {app: db}
      ports:
      - {port: 6379, targetPort: 6379}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: 3
      serviceName: db
      volumeClaimTemplates:
      - metadata: {name: data}
        spec:
          accessModes: [ReadWriteOnce]
          storageClassName: local
          resources:
            requests: {storage: 1Gi}
      selector:
        matchLabels: {app: db}
      template:
        metadata:
          labels: {app: db}
        spec:
          containers:
          - name: redis
            image: redis:7.4
            readinessProbe:
              exec:
                command: [redis-cli, ping]
              periodSeconds: 3
            volumeMounts:
            - {name: data, mountPath: /data}
- {at: 50s, target: service/db, traffic: {rate: 30}}
start: 4m
lesson:
  minutes: 8
  challenge: true
  beats:
  - say:
      en: '`db` has three members, each with its data on one node''s own disk. After last night''s work it is not whole. **Get all three ready, on the three disks that hold the data**, and keep their probe.'
      zh: '`db` 有 3 个成员，数据分别存在各节点的本地磁盘上。昨晚操作之后，它就不完整了。**让 3 个成员都就绪，并且用的还是存着数据的那 3 块盘**，探针也要保留。'
    hints:
    - en: Run `kubectl get pods,pvc,pv`. A StatefulSet goes in order, so begin with the lowest Pod that is not ready.
      zh: 运行 `kubectl get pods,pvc,pv`。StatefulSet 是按顺序来的，所以先从序号最小的未就绪 Pod 查起。
    until:
    - label: {en: 'Three members are ready, by their probe', zh: 3 个成员都通过探针就绪}
      objects: pod?app=db
      where: {ready: true, '.spec.containers[0].readinessProbe': ~ ping, '.spec.volumes[*].persistentVolumeClaim.claimName': ~ data-db}
      count: 3
    - label: {en: The three old volumes are bound, zh: 原来的 3 个卷都已绑定}
      objects: persistentvolume?
      where: {new: false, .status.phase: Bound}
      count: 3
    - label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}
      requests: service/db
      last: 10s
      where: {failed: 0, served: '> 250'}
    speed: 10
variants:
- commands:
  - {at: 1m, drain: node/node-2}
  hints:
  - en: Two nodes are open, and the Pod can use neither. The event says why, and what is up with the third.
    zh: 有两个节点可以调度，这个 Pod 却都用不了。事件里写了原因，也写了第三个节点的情况。
  - en: Its disk is in `node-2`, which was drained and never uncordoned.
    zh: 它的磁盘在 `node-2` 上，而那个节点排空之后一直没有解除封锁。
  solution:
  - run: kubectl describe pods -l app=db
    prints: PersistentVolume's node affinity
  - run: kubectl get nodes
    prints: SchedulingDisabled
  - run: kubectl uncordon node-2
  explain:
    en: '`node-2` was left cordoned. A local volume ties its Pod to one node, so the member could only wait for it.'
    zh: '`node-2` 一直处于封锁状态。本地卷把 Pod 拴在了一个节点上，这个成员只能等它。'
- commands:
  - at: 1m
    target: statefulset/db
    patch: {spec: {template: {spec: {containers: [{name: redis, image: 'redis:74'}]}}}}
  - at: 2m
    target: statefulset/db
    patch: {spec: {template: {spec: {containers: [{name: redis, image: 'redis:7.4'}]}}}}
  hints:
  - en: Compare the image of `db-2` with the one in the StatefulSet.
    zh: 比较一下 `db-2` 的镜像和 StatefulSet 里写的镜像。
  - en: The template is mended already. The controller waits for `db-2` to be ready before it replaces it, so delete it yourself.
    zh: 模板已经改回来了。但控制器要等 `db-2` 就绪才肯替换它，所以得你自己删。
  solution:
  - run: kubectl describe pod db-2
    prints: redis:74
  - run: kubectl get statefulset db -o wide
    prints: redis:7\.4\s
  - run: kubectl delete pod db-2
  explain:
    en: A bad image was rolled out and taken back. With `OrderedReady`, the controller waits for the broken Pod to be ready before it changes anything, even to undo. That Pod must be deleted by hand.
    zh: 有人发布了错误的镜像，随后又撤回了。在 `OrderedReady` 下，控制器要等坏掉的 Pod 就绪才会继续，哪怕是回滚也一样。这个 Pod 只能手动删除。
- commands:
  - {at: 1m, target: statefulset/db, patch: {spec: {replicas: 2}}}
  - {at: 70s, delete: persistentvolumeclaim/data-db-2}
  - {at: 80s, target: statefulset/db, patch: {spec: {replicas: 3}}}
  hints:
  - en: 'The claim of `db-2` is new, and Pending. One volume is not Bound: what is it instead?'
    zh: '`db-2` 的 PVC 是新建的，还在 Pending。有一个卷不是 Bound，那它是什么状态？'
  - en: A `Released` volume still names its old claim, by UID. Remove its `spec.claimRef`.
    zh: '`Released` 的卷还按 UID 记着原来的 PVC。去掉它的 `spec.claimRef`。'
  solution:
  - run: kubectl get pv
    prints: Released
  - run: kubectl patch pv $(kubectl get pv -o jsonpath='{.items[?(@.status.phase=="Released")].metadata.name}') -p '{"spec":{"claimRef":null}}'
  explain:
    en: Somebody deleted the claim. `Retain` saved the data, but a Released volume binds to nothing, not even a claim of the same name, until you clear its `claimRef`.
    zh: 有人删掉了 PVC。`Retain` 保住了数据，但在清除 `claimRef` 之前，Released 的卷不会再绑定任何 PVC，同名的也不行。
- commands:
  - {at: 1m, fault: hang, target: pod/db-0}
  - {at: 80s, delete: pod/db-2}
  hints:
  - en: '`db-2` has not even been created. What must be true of the Pods below it?'
    zh: '`db-2` 根本没有被创建。排在它前面的 Pod 得满足什么条件？'
  - en: 'The probe of `db-0` times out, and nothing will restart it. Delete it: its claim stays.'
    zh: '`db-0` 的探针一直超时，又没有谁会重启它。删掉它，PVC 会保留下来。'
  solution:
  - run: kubectl describe pod db-0
    prints: Readiness probe (failed|errored)
  - run: kubectl delete pod db-0
  explain:
    en: '`db-0` had frozen, and a readiness probe restarts nothing. A StatefulSet creates a Pod only when all below it are ready, so `db-2` was missing through no fault of its own.'
    zh: '`db-0` 卡死了，而就绪探针不会重启任何东西。StatefulSet 要等前面的 Pod 全部就绪才创建下一个，所以 `db-2` 缺席并不是它自己的问题。'
