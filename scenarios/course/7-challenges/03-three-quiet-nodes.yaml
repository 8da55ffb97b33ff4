version: 1
name: three-quiet-nodes
title: {en: Three quiet nodes, zh: 三个空闲的节点}
try:
  en: The nodes have nothing to do, and the Pods have nowhere to go.
  zh: 节点无事可做，Pod 却无处可去。
nodes:
- {name: node-1, zone: zone-a, labels: {disk: ssd}}
- {name: node-2, zone: zone-b, labels: {disk: ssd}}
- {name: node-3, zone: zone-c, labels: {disk: hdd}}
commands:
- at: 0s
  apply:
  - apiVersion: v1
    kind: Service
    metadata: {name: shop}
    spec:
      selector: {app: shop}
      ports:
      - {port: 80, targetPort: 8080}
- {at: 1s, target: service/shop, traffic: {rate: 30}}
- at: 10s
  apply:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 3
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          nodeSelector: {disk: ssd}
          containers:
          - name: app
            image: kubestep/app:v1
            resources:
              requests: {cpu: 500m, memory: 256Mi}
- {at: 10s, target: deployment/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 1m
lesson:
  minutes: 5
  challenge: true
  beats:
  - say:
      en: Each Pod of the shop needs half a core and an SSD, which `node-1` and `node-2` have. All three are Pending. **Get them serving**, with both needs still declared and no new hardware.
      zh: 商店的每个 Pod 需要半个核和一块 SSD，`node-1` 和 `node-2` 都有 SSD。现在 3 个 Pod 全是 Pending。**让它们开始服务**，两项需求都要保留，也不能加硬件。
    hints:
    - en: The scheduler gives a reason for every node that it turns down. Find its `FailedScheduling` event.
      zh: 调度器每排除一个节点，都会给出理由。找到它的 `FailedScheduling` 事件。
    until:
    - label: {en: 'Three ready Pods ask for 500m and an SSD, and have them', zh: 3 个就绪的 Pod 申请并得到了 500m 和 SSD}
      objects: pod?app=shop
      where: {ready: true, '.spec.containers[0].resources.requests.cpu': 500m, .spec.nodeSelector.disk: '~ (?i)^ssd$', .spec.nodeName: '~ ^node-[12]$'}
      count: '>= 3'
    - label: {en: The three nodes keep their size, zh: 3 个节点的规格不变}
      objects: node?
      where: {.status.allocatable.cpu: 4, new: false}
      count: 3
    - label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}
      requests: service/shop
      last: 10s
      where: {failed: 0, served: '> 250'}
    speed: 5
variants:
- commands:
  - at: 10s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: '500'}}}]}}}}
  hints:
  - en: '`Insufficient cpu`, on an empty node? See how much one Pod asks for.'
    zh: 空节点也会 `Insufficient cpu`？看看一个 Pod 申请了多少。
  - en: Half a core is written `500m`. What is `500`?
    zh: 半个核写作 `500m`。那 `500` 是多少？
  solution:
  - run: kubectl describe pods -l app=shop
    prints: '(?s)cpu: +500\s.*Insufficient cpu'
  - run: kubectl set resources deployment shop --requests=cpu=500m
  explain:
    en: 'One letter was missing: `cpu: 500` is five hundred cores. The API accepts that, and the Pod waits for a node that large.'
    zh: '少了一个字母：`cpu: 500` 是五百个核。API 照单全收，Pod 就一直等着那么大的节点出现。'
- commands:
  - at: 10s
    target: deployment/shop
    patch: {spec: {template: {spec: {nodeSelector: {disk: SSD}}}}}
  hints:
  - en: No node matches the selector. Run `kubectl get nodes -L disk`.
    zh: 没有节点符合选择器。运行 `kubectl get nodes -L disk`。
  - en: Compare that with the Pod's `nodeSelector`. Capitals count.
    zh: 再和 Pod 的 `nodeSelector` 比一比，注意大小写。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: disk=SSD
  - run: kubectl get nodes -L disk
    prints: ssd
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"nodeSelector":{"disk":"ssd"}}}}}'
  explain:
    en: 'The Pods wanted `disk=SSD`, and the nodes have `disk=ssd`. A node selector is a hard filter: there is no nearest match.'
    zh: Pod 要的是 `disk=SSD`，节点上是 `disk=ssd`。节点选择器是硬性过滤，不存在“差不多就行”。
- commands:
  - at: 10s
    target: node/node-1
    patch: {spec: {taints: [{key: maintenance, value: finished, effect: NoSchedule}]}}
  - at: 10s
    target: node/node-2
    patch: {spec: {taints: [{key: maintenance, value: finished, effect: NoSchedule}]}}
  hints:
  - en: One node has the wrong disk. What does the event say of the other two?
    zh: 有一个节点是磁盘不对。另外两个，事件里是怎么说的？
  - en: The maintenance is over, and its taint is still there. A `-` after the key removes a taint.
    zh: 维护早已结束，污点却还留着。在键名后面加 `-` 就能去掉污点。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: untolerated taint
  - run: kubectl describe nodes | grep Taints
    prints: maintenance
  - run: kubectl taint nodes node-1 node-2 maintenance-
  explain:
    en: A `NoSchedule` taint was left on both SSD nodes. They still read `Ready`, as `kubectl get nodes` shows no taints.
    zh: 两个 SSD 节点上都遗留了 `NoSchedule` 污点。`kubectl get nodes` 不显示污点，所以它们看上去仍然是 `Ready`。
- commands:
  - at: 5s
    apply:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: trial
        annotations: {kubernetes.io/description: A finished experiment. Safe to delete.}
      spec:
        replicas: 3
        selector:
          matchLabels: {app: trial}
        template:
          metadata:
            labels: {app: trial}
          spec:
            containers:
            - name: app
              image: registry.k8s.io/pause:3.10
              resources:
                requests: {cpu: 3700m}
  hints:
  - en: '`kubectl top nodes` says idle, but the scheduler counts requests. Run `kubectl describe node node-1`.'
    zh: '`kubectl top nodes` 显示很空闲，但调度器算的是请求量。运行 `kubectl describe node node-1`。'
  - en: '`trial` has booked nearly every core. Describe that Deployment: does anyone still need it?'
    zh: 几乎所有的核都被 `trial` 订走了。describe 一下这个 Deployment：还有人需要它吗？
  solution:
  - run: kubectl describe node node-1
    prints: 3700m
  - run: kubectl describe deployment trial
    prints: Safe to delete
  - run: kubectl delete deployment trial
  explain:
    en: A forgotten experiment requested 3.7 of the 4 cores on each node, and used none. The scheduler adds up requests, and never looks at usage.
    zh: 一个被遗忘的实验在每个节点上申请了 4 核中的 3.7 核，实际却一点没用。调度器只累加请求量，从不看实际用量。
