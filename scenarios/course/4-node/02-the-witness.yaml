version: 1
name: the-only-witness
title: {en: The only witness, zh: 唯一的目击者}
try:
  en: All that the API knows of a container, it has from one kubelet. Catch it being wrong.
  zh: API 对容器的了解，全靠 kubelet 一面之词。来抓它说错的时候。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  web.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-1
      containers:
      - name: app
        image: kubestep/app:v1
      - name: cache
        image: redis:7.4
  db.yaml: |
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
      name: db
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-2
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
  report.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: report
    spec:
      nodeSelector:
        kubernetes.io/hostname: node-1
      containers:
      - name: app
        image: nginx:1.27
commands:
- {at: 0s, file: web.yaml}
- {at: 0s, file: db.yaml}
start: 30s
lesson:
  minutes: 8
  shows: [52, 56, 57, 75]
  beats:
  - say:
      en: '[web](pod/web) has two containers. We crash one of them, and hold the clock. What does `kubectl get` say at that instant?'
      zh: '[web](pod/web) 有两个容器。我们让其中一个崩溃，并让时钟停在这一刻。这时 `kubectl get` 会显示什么？'
    point: [pod/web]
    predict:
    - text: {en: 1/2 Error, zh: 1/2 Error}
      prints: 1/2 +Error
    - text: {en: 2/2 Running, zh: 2/2 Running}
      right: true
      prints: 2/2 +Running
    - text: {en: 1/2 CrashLoopBackOff, zh: 1/2 CrashLoopBackOff}
      prints: CrashLoopBackOff
    do:
    - {fault: crash, target: pod/web, params: {container: app}}
    explain:
      en: 'The process is dead, and the API does not know. Status is a **report**: the kubelet asks the runtime for changes once a second (PLEG), and then writes. Open [web](pod/web) for both views.'
      zh: 进程已经死了，API 还不知道。状态只是一份 **报告**：kubelet 每秒向容器运行时查询一次变化（PLEG），然后才写入。打开 [web](pod/web)，两种视角都能看到。
    evidence:
    - run: kubectl get pod web
      prints: web
  - say:
      en: Let the kubelet notice. What does it restart?
      zh: 让 kubelet 发现这件事。它会重启什么？
    point: [pod/web]
    predict:
    - text: {en: The one container, zh: 只重启那一个容器}
      right: true
      when:
      - {objects: pod/web, where: {'.status.containerStatuses[0].restartCount': 1, '.status.containerStatuses[1].restartCount': 0}}
    - text: {en: 'Both: they live and die together', zh: 两个都重启：它们同生共死}
      when:
      - {objects: pod/web, where: {restarts: 2}}
    until:
    - {objects: pod/web, where: {restarts: '> 0', ready: true}}
    explain:
      en: The other container and the IP were never touched. The kubelet did this on its own, and reported it.
      zh: 另一个容器和 IP 都没受影响。这是 kubelet 自己做的，做完再上报。
    evidence:
    - run: kubectl get pod web -o wide
      prints: '2/2 +Running +1 '
  - say:
      en: Now we kill the **sandbox**, which holds the Pod's network. And this time?
      zh: 现在杀掉持有 Pod 网络的 **沙箱**。这一次呢？
    point: [pod/web]
    predict:
    - text: {en: A new Pod replaces it, zh: 换成一个新 Pod}
      when:
      - {objects: 'pod?', where: {new: true}}
    - text: {en: The containers run on without it, zh: 容器照常运行}
      when:
      - {objects: pod/web, where: {restarts: 1}}
    - text: {en: Both containers restart, zh: 两个容器都重启}
      right: true
      when:
      - {objects: pod/web, where: {new: false, restarts: 3}}
    do:
    - {fault: lose-sandbox, target: pod/web}
    until:
    - {objects: pod/web, where: {restarts: '>= 3', ready: true}}
    speed: 3
    explain:
      en: The kubelet made a new sandbox, here with a new IP, and started every container in it. It is still the same Pod, with the same UID.
      zh: kubelet 建了一个新沙箱（这里 IP 也换了），再把所有容器在里面重新启动。Pod 还是原来那个，UID 没变。
    evidence:
    - run: kubectl events --for pod/web
      prints: SandboxChanged
  - say:
      en: We stop the **kubelet** of node-1. The node still looks Ready, so a new Pod is bound to it. Who starts that Pod?
      zh: 我们停掉 node-1 的 **kubelet**。节点看上去仍是 Ready，于是一个新 Pod 被绑定了上去。谁来启动它？
    point: [node/node-1]
    predict:
    - text: {en: The kubelet of node-2 steps in, zh: node-2 的 kubelet 来代劳}
      when:
      - {objects: pod/report, where: {running: true}}
    - text: {en: Nobody, zh: 没有谁}
      right: true
      when:
      - {objects: pod/report, where: {running: false, .spec.nodeName: node-1}}
    - text: {en: The scheduler binds it elsewhere, zh: 调度器把它改绑到别处}
      when:
      - {objects: pod/report, where: {.spec.nodeName: node-2}}
    do:
    - {fault: stop-kubelet, target: node/node-1}
    - {file: report.yaml}
    until:
    - {elapsed: 30s}
    speed: 6
    explain:
      en: A kubelet minds only the Pods that name **its own node**, and a binding is final. `report` is Pending, with a node. `web` runs on, as containers do not need the kubelet to run.
      zh: kubelet 只管写着 **自己节点名** 的 Pod，而绑定是改不了的。`report` 有节点，却仍是 Pending。`web` 照常运行，因为容器跑起来之后并不依赖 kubelet。
    evidence:
    - run: kubectl get pod report -o wide
      prints: Pending.*node-1
  - say:
      en: Get [report](pod/report) running where it is.
      zh: 让 [report](pod/report) 就在这个节点上运行起来。
    point: [node/node-1]
    hints:
    - en: Nothing is wrong with the Pod. Click node-1, and start its kubelet.
      zh: Pod 本身没问题。点击 node-1，启动它的 kubelet。
    solution:
    - {cure: stop-kubelet, target: node/node-1}
    until:
    - {objects: pod/report, where: {ready: true, .spec.nodeName: node-1}}
    explain:
      en: Nobody had to send the order again. The kubelet listed its Pods, compared them with what runs, and started the one that was missing.
      zh: 不需要谁重发指令。kubelet 列出属于自己的 Pod，和实际运行的一比，把缺的那个启动了。
  - say:
      en: node-2 is **cut off** from the control plane, so a deleted [db](pod/db) would stay Terminating. Delete it by **force**. What happens to its process?
      zh: node-2 与控制平面 **失联** 了，正常删除 [db](pod/db) 只会一直 Terminating。那就 **强制** 删除它。它的进程会怎样？
    point: [node/node-2]
    predict:
    - text: {en: 'It is killed at once, with no grace period', zh: 立刻被杀掉，没有宽限期}
      when:
      - {happened: {event: Killing}}
    - text: {en: 'It runs on, and holds its disk', zh: 继续运行，还占着磁盘}
      right: true
      when:
      - {objects: pod/db, count: 0}
      - {objects: node/node-2, where: {'.status.volumesInUse[*]': ~.}}
      - {happened: {event: Killing}, count: 0}
    do:
    - {fault: cut-off, target: node/node-2}
    actions:
    - run: kubectl delete pod db --force --grace-period=0
    until:
    - {objects: pod/db, count: 0}
    - {objects: node/node-2, where: {ready: false}}
    speed: 10
    explain:
      en: Force removes the **record**, without waiting for the witness. The dashed card is a process that the API no longer knows. A StatefulSet would now create a second `db`, so first be sure that the machine is off.
      zh: 强制删除只是抹掉 **记录**，不等目击者确认。虚线卡片就是 API 已经不知道的那个进程。换作 StatefulSet，这时就会再建一个 `db`，所以务必先确认机器真的关了。
    evidence:
    - run: kubectl get pods,volumeattachments
      prints: node-2 +true
  - say:
      en: Give node-2 its link back.
      zh: 恢复 node-2 的连接。
    point: [node/node-2]
    actions:
    - {cure: cut-off, target: node/node-2}
    until:
    - {objects: node/node-2, where: {ready: true, '.status.volumesInUse[*]': ''}}
    speed: 2
    explain:
      en: Only now did the kubelet learn of the deletion, stop the process and release the disk.
      zh: 直到这时，kubelet 才得知 Pod 已被删除，于是停掉进程，释放磁盘。
