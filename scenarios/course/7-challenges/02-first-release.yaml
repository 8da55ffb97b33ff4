version: 1
name: first-release
title: {en: The first release, zh: 第一次发布}
try:
  en: The build is green and the image is pushed. Not one container starts.
  zh: 构建通过了，镜像也推送了，容器却一个都没启动。
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
images:
- {name: registry.example/shop, tags: [1.4.2], private: true, ports: [8080]}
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
  - apiVersion: v1
    kind: Secret
    metadata: {name: registry-login}
    type: kubernetes.io/dockerconfigjson
    stringData: {.dockerconfigjson: '{"auths":{"registry.example":{"username":"shop","password":"example"}}}'}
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
          imagePullSecrets:
          - {name: registry-login}
          containers:
          - {name: app, image: 'registry.example/shop:1.4.2'}
- {at: 5s, target: deployment/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 1m
lesson:
  minutes: 5
  challenge: true
  beats:
  - say:
      en: The team has pushed `registry.example/shop:1.4.2` to its own registry, and deployed it. Nothing runs. **Get three Pods of that image serving.**
      zh: 团队把 `registry.example/shop:1.4.2` 推送到了自己的镜像仓库，也做了部署，可是什么都没跑起来。**让 3 个使用该镜像的 Pod 开始服务。**
    hints:
    - en: The status names the stage, and the events give the reason. Read the end of `kubectl describe pods`.
      zh: 状态只说明卡在哪一步，原因写在事件里。看看 `kubectl describe pods` 的末尾。
    until:
    - label: {en: Three Pods of that image are ready, zh: 3 个使用该镜像的 Pod 就绪}
      objects: pod?app=shop
      where: {ready: true, '.spec.containers[0].image': 'registry.example/shop:1.4.2'}
      count: '>= 3'
    - label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}
      requests: service/shop
      last: 10s
      where: {failed: 0, served: '> 250'}
    speed: 5
variants:
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, image: 'registry.example/shop:v1.4.2'}]}}}}
  hints:
  - en: The registry answered, and says that it has no such thing. What exactly was it asked for?
    zh: 镜像仓库有回应，只是说没有这个东西。kubelet 向它要的到底是什么？
  - en: Compare the tag in the Deployment with the one that was pushed, letter by letter.
    zh: 把 Deployment 里的标签和推送的那个逐字对一遍。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: not found
  - run: kubectl set image deployment/shop app=registry.example/shop:1.4.2
  explain:
    en: The Deployment asked for `v1.4.2`, and the tag is `1.4.2`. The API server never asks a registry, so the first to notice was the kubelet.
    zh: Deployment 要的是 `v1.4.2`，实际的标签是 `1.4.2`。API 服务器从不访问镜像仓库，所以最先发现问题的是 kubelet。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {imagePullSecrets: null}}}}
  hints:
  - en: The registry does not know who is asking. What does `kubectl get secrets` show?
    zh: 镜像仓库不知道是谁在拉取。`kubectl get secrets` 里有什么？
  - en: The Secret `registry-login` is there, but the Pods have no `imagePullSecrets`.
    zh: Secret `registry-login` 是有的，但 Pod 里没有写 `imagePullSecrets`。
  solution:
  - run: kubectl describe pods -l app=shop
    prints: (?i)authoriz|denied
  - run: kubectl get secrets
    prints: registry-login
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"imagePullSecrets":[{"name":"registry-login"}]}}}}'
  explain:
    en: 'The registry is private, and the Pods named no pull secret. A Secret does nothing by being there: the Pod, or its ServiceAccount, has to name it.'
    zh: 镜像仓库是私有的，Pod 却没有指定拉取凭据。Secret 光放在那里不起作用，必须由 Pod 或它的 ServiceAccount 引用。
- commands:
  - at: 5s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app, imagePullPolicy: Never}]}}}}
  hints:
  - en: There is no `Pulling` event. Why does the kubelet not even try?
    zh: 事件里没有 `Pulling`。kubelet 为什么连试都不试？
  - en: Look at the container's `imagePullPolicy`.
    zh: 看看容器的 `imagePullPolicy`。
  solution:
  - run: kubectl get pods
    prints: ErrImageNeverPull
  - run: kubectl patch deployment shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","imagePullPolicy":"IfNotPresent"}]}}}}'
  explain:
    en: '`imagePullPolicy: Never` works on a laptop where the image was built. These nodes never had it, and were forbidden to fetch it.'
    zh: '在构建镜像的那台笔记本上，`imagePullPolicy: Never` 没有问题。可这些节点上从来没有这个镜像，又不许去拉取。'
