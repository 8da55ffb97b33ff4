version: 1
name: replaced-or-restarted
title: {en: Replaced or restarted, zh: 替换还是重启}
try:
  en: Delete one Pod and crash another. Two different actors answer, in two different ways.
  zh: 删除一个 Pod，再让另一个崩溃。出手的是两个不同的角色，做法也不一样。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: web
    spec:
      selector:
        app: web
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: web.yaml}
start: 20s
lesson:
  minutes: 7
  shows: [7, 8, 11]
  beats:
  - say:
      en: The [Deployment](deployment/web) wants three Pods and has three. We are about to **delete** one. What comes next?
      zh: 这个 [Deployment](deployment/web) 想要 3 个 Pod，现在也正好有 3 个。我们马上 **删除** 其中一个，接下来会怎样？
    point: [deployment/web]
    predict:
    - text: {en: The same Pod starts again, zh: 同一个 Pod 重新启动}
      when: [{objects: "pod?app=web", where: {restarts: "> 0"}}]
    - text: {en: "A new Pod comes, with a new name", zh: 出现一个新名字的 Pod}
      right: true
      when: [{objects: "pod?app=web", where: {new: true}, count: 1}]
    - text: {en: "Two are left, until someone applies the file again", zh: 只剩两个，直到有人重新 apply}
      when: [{objects: "pod?app=web", count: 2}]
    do: [{delete: "pod?app=web"}]
    until:
    - {objects: "pod?app=web", where: {ready: true}, count: 3}
    explain:
      en: >-
        Nobody brought it back. The ReplicaSet controller **counted**, found two, and made a third: a new name, UID and IP.
        It did not wait for the old one to go.
      zh: 没有谁把它救回来。ReplicaSet 控制器 **数了一下**，发现只有两个，就又建了一个：名字、UID 和 IP 都是新的。它甚至没有等旧的那个消失。
    evidence:
    - {run: kubectl get pods -o wide, prints: "(?s)Running.*Running.*Running"}
  - say:
      en: Now the **process** in one Pod crashes. What happens this time?
      zh: 现在，某个 Pod 里的 **进程** 崩溃了。这一次会怎样？
    point: ["pod?app=web"]
    predict:
    - text: {en: The Pod is thrown away and replaced, zh: 这个 Pod 被丢弃，换一个新的}
      when: [{objects: "pod?app=web", where: {new: true}}]
    - text: {en: The Pod moves to another node, zh: 这个 Pod 搬到别的节点}
      when: [{happened: {event: Scheduled}}]
    - text: {en: "The container starts again, in the same Pod", zh: 容器在同一个 Pod 里重新启动}
      right: true
      when: [{objects: "pod?app=web", where: {restarts: 1, new: false}}]
    do: [{fault: crash, target: "pod?app=web"}]
    until:
    - {objects: "pod?app=web", where: {restarts: 1, ready: true}}
    explain:
      en: "The **kubelet** restarted the container: same name, same IP, one more restart. The ReplicaSet counted three all along, and did nothing."
      zh: 是 **kubelet** 重启了容器：名字和 IP 都没变，只是重启次数加了一。ReplicaSet 数到的一直是 3，所以什么也没做。
    evidence:
    - {run: kubectl get pods, prints: '1 \(\d+s ago\)'}
  - say:
      en: The count can be right while the app is wrong. Make one Pod **answer 500**, and watch the requests below the nodes.
      zh: 数量对了，不代表应用是好的。让一个 Pod **返回 500**，看看节点下方的请求。
    point: [service/web]
    do: [{target: service/web, traffic: {rate: 30}}]
    actions:
    - {fault: answer-500, target: "pod?app=web"}
    until:
    - {requests: service/web, where: {5xx: ">= 30"}}
    speed: 1
    explain:
      en: A third of the requests fail, and Kubernetes still says **3/3**. It counts Pods and never reads their answers.
      zh: 三分之一的请求失败了，Kubernetes 却仍然显示 **3/3**。它只数 Pod，从不看响应的内容。
    evidence:
    - {run: kubectl get deployment web, prints: 3/3}
  - say:
      en: Counting works downwards too. Bring `web` to **one** Pod, in any way you like.
      zh: 多了也一样会被纠正。用你喜欢的任何办法，让 `web` 只剩 **1 个** Pod。
    point: [deployment/web]
    hints:
    - en: Deleting Pods will not do, as they are replaced. Change what is **wanted**.
      zh: 删 Pod 没有用，它们会被补上。要改的是 **期望** 的数量。
    solution:
    - {run: kubectl scale deployment web --replicas=1}
    until:
    - {label: {en: The Deployment wants one, zh: Deployment 期望 1 个}, objects: deployment/web, where: {.spec.replicas: 1}}
    - {label: {en: One Pod is left, zh: 只剩 1 个 Pod}, objects: "pod?app=web", count: 1}
    explain:
      en: You changed one number. The same loop found two too many, and deleted them.
      zh: 你只改了一个数字。还是那个循环，它发现多出两个，就把它们删掉了。
