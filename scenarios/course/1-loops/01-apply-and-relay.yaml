version: 1
name: apply-and-relay
title: {en: Your first apply, zh: 第一次 apply}
try:
  en: Ask for three web servers, and follow your wish from hand to hand until they run.
  zh: 要三个 Web 服务器，然后一步一步看这个愿望经过谁的手，最终运行起来。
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
            image: nginx:1.27
lesson:
  minutes: 7
  shows: [1, 5]
  beats:
  - say:
      en: Here are three empty machines, called **nodes**. The file `web.yaml` asks for three copies of a web server. Click the command to hand it to the cluster.
      zh: 这里有三台空着的机器，叫作 **节点**。文件 `web.yaml` 想要三份 Web 服务器。点击下面的命令，把它交给集群。
    actions:
    - {run: kubectl apply -f web.yaml, prints: created}
    until:
    - {objects: deployment/web}
    explain:
      en: Nothing runs yet. The API server has only stored an object, a **Deployment**. Its `spec` says what you want. Its `status`, what the cluster has seen, is still empty.
      zh: 现在还什么都没运行。API 服务器只是存下了一个对象：**Deployment**。它的 `spec` 写着你想要什么；`status` 记录集群看到了什么，眼下还是空的。
    evidence:
    - {run: kubectl get deployment web -o yaml | grep -E '^spec|^status| replicas', prints: 'replicas: 3\nstatus: \{\}'}
  - say:
      en: Each copy will run in a **Pod**. Press **Step**, at the top, until three Pods exist. Each time, read who acted in the large sentence.
      zh: 每一份都会运行在一个 **Pod** 里。按顶部的 **单步**，直到出现 3 个 Pod。每按一次，读一读上方的大字：是谁动的手？
    point: [deployment/web]
    until:
    - {label: {en: A ReplicaSet exists, zh: 有了 ReplicaSet}, objects: "replicaset?app=web"}
    - {label: {en: Three Pods exist, zh: 有了 3 个 Pod}, objects: "pod?app=web", count: ">= 3"}
    explain:
      en: Two **controllers** took turns. One saw your Deployment and wrote a ReplicaSet. The other saw that and wrote three Pods. So far these are only records, on no node.
      zh: 两个 **控制器** 先后出手：一个看到 Deployment，写下 ReplicaSet；另一个看到 ReplicaSet，写下 3 个 Pod。到目前为止，它们还只是记录，不在任何节点上。
    evidence:
    - {run: kubectl get pods, prints: Pending}
  - say:
      en: The **scheduler** is next. What will it do with each Pod? Choose, then keep stepping.
      zh: 接下来轮到 **调度器**。它会对每个 Pod 做什么？先选一个答案，再继续单步。
    point: [component/scheduler]
    predict:
    - text: {en: Pick a node and start the server there, zh: 选一个节点，并在那里启动服务器}
      when: [{objects: "pod?app=web", where: {running: true}}]
    - text: {en: Only write a node's name into it, zh: 只往里面写一个节点名}
      right: true
      when: [{objects: "pod?app=web", where: {running: false, .spec.nodeName: "~ node"}, count: 3}]
    until:
    - {objects: "pod?app=web", where: {.spec.nodeName: "~ node"}, count: ">= 3"}
    explain:
      en: It filled in one field, `nodeName`, and called nobody. Every part works this way. It watches the API server, does one small job, and writes the result back.
      zh: 它只填了一个字段 `nodeName`，没有通知任何人。每个组件都是这样：盯着 API 服务器，做好一件小事，再把结果写回去。
    evidence:
    - {run: kubectl get pods -o wide, prints: node-1}
  - say:
      en: On each node, a **kubelet** looks out for Pods that bear its node's name. Keep stepping, or let it run, and watch **ready** catch up with **wants**.
      zh: 每个节点上都有一个 **kubelet**，专等写着自己节点名的 Pod。继续单步，或者让它运行，看就绪数怎样追上期望数。
    point: [deployment/web]
    until:
    - {objects: deployment/web, where: {.status.readyReplicas: ">= 3"}}
    explain:
      en: The kubelets fetched the image, started the containers and reported back. The news went up the same chain, and now `status` agrees with `spec`.
      zh: kubelet 拉取镜像、启动容器，然后上报结果。消息沿原路传回，现在 `status` 和 `spec` 一致了。
    evidence:
    - {run: kubectl get deployment web -o yaml | grep -i replicas, prints: "readyReplicas: 3"}
  - say:
      en: Could you cheat? Suppose you edit the Deployment so that its `status` says **9** are ready. What happens?
      zh: 能不能作弊？假如你直接修改 Deployment，让 `status` 写着有 **9** 个就绪，会怎样？
    predict:
    - text: {en: Six more Pods start, zh: 再启动 6 个 Pod}
      when: [{objects: "pod?app=web", count: "> 3"}]
    - text: {en: It shows 9 from now on, zh: 从此显示 9 个}
      prints: 9/3
    - text: {en: The edit is ignored, zh: 修改被忽略}
      right: true
      prints: "(?s)no change.*3/3"
    explain:
      en: An ordinary edit cannot touch `status`. You write the wish, and the controllers write the report. Try it.
      zh: 普通的修改碰不到 `status`。愿望由你来写，报告由控制器来写。试试看。
    evidence:
    - run: kubectl patch deployment web -p '{"status":{"readyReplicas":9}}'
    - {run: kubectl get deployment web}
  - say:
      en: Your turn. Get a **fourth** server running.
      zh: 轮到你了：让 **第 4 个** 服务器运行起来。
    point: [deployment/web]
    hints:
    - en: Press **+** beside the Deployment, then let it run.
      zh: 点击 Deployment 旁边的 **+**，然后让它运行。
    solution:
    - {run: kubectl scale deployment web --replicas=4}
    until:
    - {label: {en: "`spec` wants four", zh: "`spec` 期望 4 个"}, objects: deployment/web, where: {.spec.replicas: ">= 4"}}
    - {label: {en: "`status` reports four ready", zh: "`status` 报告 4 个就绪"}, objects: deployment/web, where: {.status.readyReplicas: ">= 4"}}
    explain:
      en: "You changed the wish, and the same relay ran again: Deployment controller, ReplicaSet controller, scheduler, kubelet."
      zh: 你改的只是愿望，同一场接力又跑了一遍：Deployment 控制器、ReplicaSet 控制器、调度器、kubelet。
