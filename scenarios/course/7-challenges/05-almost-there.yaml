version: 1
name: almost-there
title: {en: Almost there, zh: 就差一步}
try:
  en: A Pod has its node, and there it sits, with no address and no log.
  zh: Pod 已经分到了节点，却一直干等着：没有地址，也没有日志。
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
commands:
- at: 0s
  apply:
  - apiVersion: v1
    kind: Service
    metadata: {name: shop}
    spec:
      selector: {app: shop}
      ports:
      - {port: 80, targetPort: 80}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: pages}
    data: {index.html: Welcome to the shop}
- {at: 1s, target: service/shop, traffic: {rate: 30}}
- at: 5s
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
          volumes:
          - name: pages
            configMap: {name: pages}
          containers:
          - name: app
            image: nginx:1.27
            volumeMounts:
            - {name: pages, mountPath: /usr/share/nginx/html}
- {at: 5s, target: deployment/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 90s
lesson:
  minutes: 5
  challenge: true
  beats:
  - say:
      en: The shop wants three Pods that serve its pages from a ConfigMap. `ContainerCreating` has lasted far too long. **Get all three ready, with their pages.** You cannot log in to the machines.
      zh: 商店需要 3 个 Pod，页面来自一个 ConfigMap。`ContainerCreating` 已经持续太久了。**让 3 个 Pod 都带着页面就绪。** 你无法登录这些机器。
    hints:
    - en: 'The scheduler is done, so ask the kubelet. Run `kubectl get pods -o wide`: is it every Pod, or one node? Then read the events.'
      zh: 调度器的事已经做完了，该问 kubelet。运行 `kubectl get pods -o wide`：是所有 Pod 都卡住，还是只有某个节点上的？然后看事件。
    until:
    - label: {en: 'Three Pods are ready, with the pages mounted', zh: 3 个 Pod 就绪，并挂载了页面}
      objects: pod?app=shop
      where: {ready: true, '.spec.volumes[*].configMap.name': ~ ., '.spec.volumes[*].configMap.optional': '!= true', '.spec.containers[0].volumeMounts[*].mountPath': ~ /usr/share/nginx/html}
      count: '>= 3'
    - label: {en: No Pod is left waiting, zh: 没有 Pod 还在等待}
      objects: pod?app=shop
      where: {.status.phase: Pending}
      count: 0
    - label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}
      requests: service/shop
      last: 10s
      where: {failed: 0, served: '> 250'}
    speed: 5
variants:
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {volumes: [{name: pages, configMap: {name: shop-pages}}]}}}}
  hints:
  - en: '`FailedMount` names what the kubelet is looking for. Does it exist?'
    zh: '`FailedMount` 写明了 kubelet 在找什么。它存在吗？'
  - en: Compare the volume's ConfigMap with `kubectl get configmaps`.
    zh: 把卷引用的 ConfigMap 和 `kubectl get configmaps` 对一对。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: '"shop-pages" not found'
  - run: kubectl get configmaps
    prints: pages
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"volumes":[{"name":"pages","configMap":{"name":"pages"}}]}}}}'
  explain:
    en: The volume named `shop-pages`, and the ConfigMap is `pages`. Volumes are mounted before the sandbox is made, so the Pods had no IP either.
    zh: 卷引用的是 `shop-pages`，ConfigMap 却叫 `pages`。挂载卷在创建沙箱之前，所以 Pod 连 IP 都没有。
- commands:
  - {at: 4s, fault: break-cni, target: node/node-2}
  hints:
  - en: The same template works on two nodes. What fails on the third?
    zh: 同一个模板在两个节点上都正常。第三个节点上是哪一步失败了？
  - en: '`node-2` cannot give a Pod a network. Delete the Pod, and the next lands there too, unless you cordon the node first.'
    zh: '`node-2` 无法给 Pod 配置网络。直接删 Pod，新的还会落到那里，所以要先封锁节点。'
  solution:
  - run: kubectl describe pods -l app=shop
    prints: FailedCreatePodSandBox
  - run: kubectl get pods -o wide
    prints: ContainerCreating.*node-2
  - run: kubectl drain node-2 --ignore-daemonsets
  explain:
    en: 'The network plugin of `node-2` was broken, yet the node stayed Ready and looked invitingly empty. A Pod never moves: keep new ones off the node, and have this one replaced.'
    zh: '`node-2` 的网络插件坏了，节点却仍是 Ready，而且显得最空。Pod 不会搬家：只能先不让新 Pod 上这个节点，再把卡住的换掉。'
- commands:
  - {at: 4s, fault: break-mounts, target: node/node-3}
  hints:
  - en: A mount fails, but two other Pods have mounted the same ConfigMap. So is the manifest at fault?
    zh: 挂载失败了，可另外两个 Pod 挂载同一个 ConfigMap 都没问题。那还会是清单的错吗？
  - en: '`node-3` can mount nothing at all. Take it out of service with `kubectl drain`.'
    zh: '`node-3` 什么都挂载不了。用 `kubectl drain` 让它退出服务。'
  solution:
  - run: kubectl describe pods -l app=shop
    prints: FailedMount
  - run: kubectl get pods -o wide
    prints: ContainerCreating.*node-3
  - run: kubectl drain node-3 --ignore-daemonsets
  explain:
    en: '`node-3` could mount no volume, which no node condition reports. When copies of one template fail on just one node, suspect the node.'
    zh: '`node-3` 挂载不了任何卷，而节点的各项状况都不会反映这一点。同一个模板只在某个节点上失败，就该怀疑那个节点。'
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {volumes: [{name: pages, configMap: {name: pages, items: [{key: index.htm, path: index.html}]}}]}}}}
  hints:
  - en: The ConfigMap is there. What in it does `FailedMount` miss?
    zh: ConfigMap 是存在的。`FailedMount` 说里面缺了什么？
  - en: Compare the volume's `items` with the keys in `kubectl describe configmap pages`.
    zh: 把卷的 `items` 和 `kubectl describe configmap pages` 里的键对一对。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: non-existent config key
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"volumes":[{"name":"pages","configMap":{"items":null}}]}}}}'
  explain:
    en: The volume asked for the key `index.htm`, and the ConfigMap has `index.html`. One missing key fails the whole mount, and the kubelet tries again for ever.
    zh: 卷要的键是 `index.htm`，ConfigMap 里的是 `index.html`。缺一个键，整个挂载就会失败，kubelet 会一直重试下去。
