version: 1
name: before-the-start
title: {en: Before the container starts, zh: 容器启动之前}
try:
  en: A Pod has its node and still will not start. Peel off five obstacles, in the kubelet's own order.
  zh: Pod 已经有了节点，却迟迟不启动。按 kubelet 的顺序，逐个排除五道障碍。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  shop.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: shop
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-1
      imagePullSecrets:
      - name: registry
      volumes:
      - name: settings
        configMap:
          name: settings
      containers:
      - name: app
        image: registry.example.com/private/shop:v1
        env:
        - name: PASSWORD
          valueFrom:
            secretKeyRef:
              name: db
              key: password
        volumeMounts:
        - name: settings
          mountPath: /etc/shop
  web.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-2
      containers:
      - name: app
        image: nginx:1.27
  store.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: 1Gi
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: store
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-1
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
start: 5s
lesson:
  minutes: 8
  shows: [53, 54, 55]
  beats:
  - say:
      en: '`shop` needs three things that do not exist: a ConfigMap to mount, a Secret to pull its private image, and a Secret for a variable. Which does the kubelet miss first?'
      zh: '`shop` 需要的三样东西都不存在：要挂载的 ConfigMap、拉取私有镜像用的 Secret，以及环境变量引用的 Secret。kubelet 最先卡在哪一样？'
    point: [node/node-1]
    predict:
    - text: {en: The pull secret, zh: 拉取镜像的 Secret}
      when:
      - {happened: {status: ErrImagePull}}
    - text: {en: The variable, zh: 环境变量}
      when:
      - {happened: {status: CreateContainerConfigError}}
    - text: {en: The volume, zh: 卷}
      right: true
      when:
      - {happened: {event: FailedMount}}
      - {objects: pod/shop, where: {.status.podIP: ''}}
    do:
    - {file: shop.yaml}
    until:
    - {happened: {event: FailedMount}}
    - {objects: pod/shop, where: {status: ContainerCreating}}
    explain:
      en: '**Volumes come first**, even before the network, so the Pod has no IP. Its status only says ContainerCreating, and the cause is in the events. Open [shop](pod/shop) to see the stages.'
      zh: '**卷排在最前面**，比网络还早，所以 Pod 连 IP 都没有。状态只显示 ContainerCreating，原因得看事件。打开 [shop](pod/shop) 可以看到各个阶段。'
    evidence:
    - run: kubectl events --for pod/shop
      prints: configmap "settings" not found
  - say:
      en: Create the ConfigMap, and leave the Pod as it is. What does it show next?
      zh: 创建这个 ConfigMap，Pod 保持不动。接下来它会显示什么？
    point: [pod/shop]
    predict:
    - text: {en: ErrImagePull, zh: ErrImagePull}
      right: true
      when:
      - {objects: pod/shop, where: {status: ErrImagePull}}
    - text: {en: CreateContainerConfigError, zh: CreateContainerConfigError}
      when:
      - {objects: pod/shop, where: {status: CreateContainerConfigError}}
    - text: {en: 'The same, until it is created again', zh: 不变，除非重建 Pod}
      when:
      - {objects: pod/shop, where: {status: ContainerCreating}}
    actions:
    - run: kubectl create configmap settings --from-literal=color=blue
    until:
    - {objects: pod/shop, where: {status: ~ErrImagePull|ImagePullBackOff}}
    explain:
      en: The kubelet keeps trying by itself. It mounted the volume, made the sandbox and got an IP. Then the registry turned it away, for want of **credentials**.
      zh: kubelet 会自己不断重试。它挂好了卷，建好了沙箱，也拿到了 IP，然后因为没有 **凭据** 被镜像仓库拒之门外。
    evidence:
    - run: kubectl events --for pod/shop | tail -4
      prints: Failed to pull
  - say:
      en: Give it the credentials.
      zh: 把凭据给它。
    point: [pod/shop]
    actions:
    - run: kubectl create secret docker-registry registry --docker-server=registry.example.com --docker-username=shop --docker-password=example
    until:
    - {objects: pod/shop, where: {status: CreateContainerConfigError}}
    speed: 5
    explain:
      en: The image is here. **Variables** are read last, just before the container is created, so only now is the other Secret missed.
      zh: 镜像到了。**环境变量** 最后才读取，就在创建容器之前，所以直到现在才发现还缺另一个 Secret。
  - say:
      en: One obstacle is left. Find out exactly what is missing, and get [shop](pod/shop) running.
      zh: 只剩最后一道障碍了。查清楚到底缺什么，让 [shop](pod/shop) 运行起来。
    point: [pod/shop]
    hints:
    - en: '`kubectl describe pod shop` names the Secret and its key, under Environment.'
      zh: '`kubectl describe pod shop` 的 Environment 一栏写着 Secret 的名字和键。'
    - en: Create a Secret `db` with the key `password`. Any value will do.
      zh: 创建名为 `db` 的 Secret，键是 `password`，值随意。
    solution:
    - run: kubectl create secret generic db --from-literal=password=example
    until:
    - {objects: pod/shop, where: {ready: true}}
    speed: 4
    explain:
      en: 'No restart was counted: until now there was no container to restart. Each obstacle hid the next.'
      zh: 重启次数还是 0：在此之前根本没有容器可重启。每道障碍都遮住了下一道。
    evidence:
    - run: kubectl get pod shop
      prints: Running +0
  - say:
      en: The node can be at fault too. We break the network plugin, **CNI**, on node-2, and send a sound Pod there. What does it show?
      zh: 问题也可能出在节点上。我们弄坏 node-2 的网络插件 **CNI**，再把一个没毛病的 Pod 派过去。它会显示什么？
    point: [node/node-2]
    predict:
    - text: {en: 'Running, but out of reach', zh: Running，但访问不到}
      when:
      - {objects: pod/web, where: {status: Running}}
    - text: {en: ContainerCreating, zh: ContainerCreating}
      right: true
      when:
      - {objects: pod/web, where: {status: ContainerCreating, .status.podIP: ''}}
    - text: {en: CrashLoopBackOff, zh: CrashLoopBackOff}
      when:
      - {objects: pod/web, where: {status: CrashLoopBackOff}}
    do:
    - {fault: break-cni, target: node/node-2}
    - {file: web.yaml}
    until:
    - {happened: {event: FailedCreatePodSandBox}, count: 2}
    speed: 4
    explain:
      en: Containers join a **sandbox**, and a sandbox needs an IP from CNI. Without one, the image is not even pulled. The node stays Ready, so more Pods may be sent to it.
      zh: 容器要加入 **沙箱**，沙箱又得从 CNI 拿到 IP。拿不到，连镜像都不会去拉。节点仍是 Ready，所以还会有 Pod 被派过来。
    evidence:
    - run: kubectl events --for pod/web
      prints: FailedCreatePodSandBox
  - say:
      en: On node-1 we break **mounting**, and start `store`, which has a disk. Will `kubectl get pods` tell its trouble from `web`'s?
      zh: 再弄坏 node-1 的 **挂载** 功能，并启动带磁盘的 `store`。只看 `kubectl get pods`，分得清它和 `web` 的毛病吗？
    point: [node/node-1]
    predict:
    - text: {en: 'Yes: it will say FailedMount', zh: 分得清：它会显示 FailedMount}
      when:
      - {objects: pod/store, where: {status: FailedMount}}
    - text: {en: 'No: both say the same', zh: 分不清：两个显示得一样}
      right: true
      when:
      - {objects: 'pod?', where: {status: ContainerCreating}, count: 2}
    do:
    - {fault: break-mounts, target: node/node-1}
    - {file: store.yaml}
    until:
    - {happened: {event: FailedMount, object: pod/store}}
    - {happened: {event: SuccessfulAttachVolume}}
    - {elapsed: 12s}
    speed: 3
    explain:
      en: The disk is attached to the machine, and cannot be mounted. One status word covers both faults. For ContainerCreating, always read the Pod's **events**.
      zh: 磁盘已经挂接到机器上，却挂载不了。两种故障，同一个状态词。遇到 ContainerCreating，一定要看 Pod 的 **事件**。
    evidence:
    - run: kubectl events --for pod/store
      prints: FailedMount
  - say:
      en: Mend both nodes, and let the two Pods start.
      zh: 修好两个节点，让这两个 Pod 启动。
    point: ['node?']
    hints:
    - en: The faults are listed at the bottom of the page. Click one to cure it.
      zh: 故障都列在页面底部，点一下就能修复。
    solution:
    - {cure: all}
    until:
    - label: {en: web is Ready, zh: web 已就绪}
      objects: pod/web
      where: {ready: true}
    - label: {en: store is Ready, zh: store 已就绪}
      objects: pod/store
      where: {ready: true}
    speed: 5
    explain:
      en: Volumes, sandbox and network, image, variables, container. The kubelet retries a failed stage for as long as the Pod is its own.
      zh: 卷、沙箱与网络、镜像、环境变量、容器。只要 Pod 还归它管，kubelet 就会在失败的那一步一直重试。
