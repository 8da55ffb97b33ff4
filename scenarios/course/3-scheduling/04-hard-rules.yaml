version: 1
name: hard-rules
title: {en: 'Free nodes, Pending Pods', zh: 节点空着，Pod 却在等}
try:
  en: A disk ties one Pod to a zone, and a single word stalls a rollout.
  zh: 一块磁盘把 Pod 拴在一个可用区，一个单词让发布寸步难行。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: 1Gi
  db.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: db
    spec:
      replicas: 1
      strategy:
        type: Recreate
      selector:
        matchLabels:
          app: db
      template:
        metadata:
          labels:
            app: db
        spec:
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: data
          containers:
          - name: app
            image: redis:7.4
            volumeMounts:
            - name: data
              mountPath: /data
  web-preferred.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 4
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
            rule: preferred
        spec:
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                podAffinityTerm:
                  topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels:
                      app: web
          containers:
          - name: app
            image: nginx:1.27
  web-required.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 4
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
            rule: required
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app: web
          containers:
          - name: app
            image: nginx:1.27
commands:
- {at: 0s, file: claim.yaml}
start: 5s
lesson:
  minutes: 9
  shows: [36, 38, 43, 44]
  beats:
  - say:
      en: 'The claim [data](pvc/data) has no disk yet: its class waits for the first Pod that uses it. Here comes that Pod. Which happens first?'
      zh: 存储声明 [data](pvc/data) 还没有磁盘：它的存储类要等第一个使用它的 Pod。现在这个 Pod 来了，哪件事先发生？
    point: [component/scheduler]
    predict:
    - text: {en: The Pod gets its `nodeName`, zh: Pod 被写上 `nodeName`}
      when:
      - {objects: 'pod?app=db', where: {.spec.nodeName: ~.}}
    - text: {en: The claim is Bound, zh: 声明变成 Bound}
      right: true
      when:
      - {objects: 'pod?app=db', where: {.spec.nodeName: ''}}
      - {objects: pvc/data, where: {.status.phase: Bound}}
    do:
    - {file: db.yaml}
    until:
    - {objects: pvc/data, where: {.status.phase: Bound}}
    explain:
      en: The scheduler chose a node, noted it on the claim, and waited in **PreBind** while a disk was made in that zone. Only now can **Bind** write `nodeName`.
      zh: 调度器先选好节点，记在声明上，然后在 **PreBind** 阶段等磁盘在那个可用区建好。到这时，**Bind** 才能写入 `nodeName`。
    evidence:
    - run: kubectl get pvc,pods -o wide
      prints: (?s)Bound.*Pending
  - say:
      en: Let it start. Then we cordon its node, the only one in that zone, and delete the Pod. Two nodes are empty. Where does the replacement go?
      zh: 先让它启动，再封锁它的节点（那个可用区只有这一个），并删除 Pod。另外两个节点都空着，替补会去哪里？
    point: ['pod?app=db']
    predict:
    - text: {en: Nowhere, zh: 哪里也去不了}
      right: true
      when:
      - {objects: 'pod?app=db', where: {new: true, .spec.nodeName: ''}}
    - text: {en: 'To another node, and the disk follows', zh: 去别的节点，磁盘跟着过去}
      when:
      - {objects: 'pod?app=db', where: {new: true, .spec.nodeName: ~.}}
    - text: {en: 'To another node, with a fresh disk', zh: 去别的节点，换一块新磁盘}
      when:
      - {objects: 'pv?', where: {new: true}}
    actions:
    - {wait: 15s}
    - run: kubectl cordon $(kubectl get pods -l app=db -o jsonpath='{.items[0].spec.nodeName}')
    - run: kubectl delete pod -l app=db --wait=false
    until:
    - {objects: 'pod?app=db', where: {new: true, '.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    - {objects: 'pod?app=db', count: 1}
    explain:
      en: The disk exists in **one zone**, and its volume says so with a node affinity. From now on that is a filter for every Pod that uses it.
      zh: 磁盘只存在于 **一个可用区**，它的 PV 用节点亲和性写明了这一点。从此，每个使用它的 Pod 都得过这一关。
    evidence:
    - run: kubectl events --types=Warning
      prints: PersistentVolume's node affinity
  - say:
      en: Get `db` running again, with the same disk.
      zh: 让 `db` 带着原来的磁盘重新运行起来。
    point: [deployment/db]
    hints:
    - en: It needs a node in the disk's zone that takes new Pods.
      zh: 它需要一个与磁盘同区、又肯接收新 Pod 的节点。
    solution:
    - run: kubectl uncordon -l topology.kubernetes.io/zone
    until:
    - label: {en: db is Ready, zh: db 已就绪}
      objects: pod?app=db
      where: {ready: true}
    - label: {en: The claim is the same, zh: 声明还是原来那个}
      objects: pvc/data
      where: {new: false}
    explain:
      en: Spare nodes help such a Pod only if they are in its zone.
      zh: 对这样的 Pod 来说，备用节点只有在同一个可用区才有用。
  - say:
      en: 'Rules can also be about other Pods. `web` has an **anti-affinity**: its replicas *prefer* not to share a node. There are four, for three nodes. How many run?'
      zh: 规则也可以针对别的 Pod。`web` 设置了 **反亲和性**：副本之间 *尽量* 不共用节点。四个副本，三个节点，能运行几个？
    point: ['node?']
    predict:
    - text: {en: Three, zh: 三个}
      when:
      - {objects: 'pod?app=web', where: {.spec.nodeName: ''}}
    - text: {en: Four, zh: 四个}
      right: true
      when:
      - {objects: 'pod?app=web', where: {ready: true}, count: 4}
    do:
    - {file: web-preferred.yaml}
    until:
    - {objects: 'pod?app=web', where: {ready: true}, count: 4}
    speed: 2
    explain:
      en: A **preferred** rule only changes scores. With no better node left, two replicas share one.
      zh: '**preferred** 规则只影响打分。没有更好的节点时，两个副本就挤在一起。'
  - say:
      en: We change that rule from preferred to **required**, which starts a rollout. How many of the new Pods get to run?
      zh: 把这条规则从 preferred 改成 **required**，这会触发一次发布。新 Pod 能运行几个？
    point: [deployment/web]
    predict:
    - text: {en: All four, zh: 四个都能}
      when:
      - {objects: 'pod?rule=required', where: {ready: true}, count: 4}
    - text: {en: 'Three, one on each node', zh: 三个，每个节点一个}
      when:
      - {objects: 'pod?rule=required', where: {ready: true}, count: 3}
    - text: {en: None, zh: 一个也不能}
      right: true
      when:
      - {objects: 'pod?rule=required', where: {.spec.nodeName: ~.}, count: 0}
      - {objects: 'pod?rule=required', where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    do:
    - {file: web-required.yaml}
    until:
    - {elapsed: 20s}
    speed: 4
    explain:
      en: A required rule is a **filter**, and the old Pods are `app=web` too. Each node still has one. The new Pods wait for the old to go, and the rollout waits for the new.
      zh: required 规则是 **过滤器**，而旧 Pod 同样带着 `app=web`，每个节点上都还有一个。新 Pod 等旧的离开，发布却在等新的就绪。
    evidence:
    - run: kubectl events --types=Warning | tail -2
      prints: anti-affinity rules
  - say:
      en: 'Break the deadlock the rough way: delete the old ReplicaSet with its Pods. How many run then?'
      zh: 用粗暴的办法打破僵局：把旧的 ReplicaSet 连同 Pod 一起删掉。这下能运行几个？
    point: [deployment/web]
    predict:
    - text: {en: Three, zh: 三个}
      right: true
      when:
      - {objects: 'pod?app=web', where: {ready: true}, count: 3}
      - {objects: 'pod?app=web', where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}, count: 1}
    - text: {en: 'Four: a node has plenty of room', zh: 四个：节点上空得很}
      when:
      - {objects: 'pod?app=web', where: {.spec.nodeName: ~.}, count: 4}
    actions:
    - run: kubectl delete replicaset -l rule=preferred
    until:
    - {objects: 'pod?rule=required', where: {ready: true}, count: '>= 3'}
    - {objects: 'pod?rule=preferred', count: 0}
    speed: 1
    explain:
      en: One to a node, and the fourth is Pending until there is a fourth node. A hard rule holds even when it costs you a replica, so use it only where that is better than sharing.
      zh: 每个节点一个，第四个会一直 Pending，直到有第四个节点。硬性规则宁可少一个副本也不让步，所以只在“宁缺毋滥”时才用它。
    evidence:
    - run: kubectl get pods -l app=web -o wide
      prints: Pending
