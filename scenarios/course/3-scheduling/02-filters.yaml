version: 1
name: three-refusals
title: {en: 'Three nodes, three refusals', zh: 三个节点，三种拒绝}
try:
  en: Every node says no, each for its own reason. Read the message, and clear the way.
  zh: 每个节点都说不行，理由各不相同。读懂那条消息，再逐个扫清障碍。
seed: 1
nodes:
- {name: node-1, zone: zone-a, labels: {disk: ssd}}
- {name: node-2, zone: zone-b, labels: {disk: ssd}}
- {name: node-3, zone: zone-c}
files:
  db.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: db
    spec:
      nodeName: node-1
      containers:
      - name: app
        image: redis:7.4
        resources:
          requests:
            cpu: '3'
            memory: 128Mi
  report.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: report
    spec:
      nodeSelector:
        disk: ssd
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: '2'
            memory: 128Mi
  train.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: train
    spec:
      nodeSelector:
        disk: ssd
      containers:
      - name: app
        image: nginx:1.27
        resources:
          requests:
            cpu: '3'
            memory: 128Mi
  notebook.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: notebook
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: notebook
      template:
        metadata:
          labels:
            app: notebook
        spec:
          tolerations:
          - key: team
            value: ml
            effect: NoSchedule
          containers:
          - name: app
            image: nginx:1.27
            resources:
              requests:
                cpu: 100m
                memory: 128Mi
commands:
- {at: 0s, file: db.yaml}
- {at: 0s, target: node/node-2, patch: {spec: {taints: [{key: team, value: ml, effect: NoSchedule}]}}}
start: 20s
lesson:
  minutes: 7
  shows: [32, 34, 35, 37, 46]
  beats:
  - say:
      en: '`report` requests 2 CPU and a node labelled `disk=ssd`. node-1 has 1 CPU left, node-2 has a taint, and node-3 lacks the label. What happens?'
      zh: '`report` 请求 2 个 CPU，还要求节点带有 `disk=ssd` 标签。node-1 只剩 1 个 CPU，node-2 有污点，node-3 没有这个标签。结果会怎样？'
    point: ['node?']
    predict:
    - text: {en: It gets the node that comes closest, zh: 它被放到最接近要求的节点}
      when:
      - {objects: pod/report, where: {.spec.nodeName: ~.}}
    - text: {en: The API server refuses the Pod, zh: API 服务器拒绝创建它}
      when:
      - {objects: pod/report, count: 0}
    - text: {en: 'It exists, with no node', zh: 它创建成功，但没有节点}
      right: true
      when:
      - {objects: pod/report, where: {.spec.nodeName: ''}}
    do:
    - {file: report.yaml}
    until:
    - {objects: pod/report, where: {'.status.conditions[?(@.type=="PodScheduled")].status': 'False'}}
    explain:
      en: A **filter** says yes or no, never nearly. One message counts the nodes by the first reason that each gave, and names none. Open [report](pod/report) to see which node said what.
      zh: '**过滤器** 只回答行或不行，没有“差不多”。消息按各节点给出的第一个原因计数，并不点名。打开 [report](pod/report)，看看每个原因出自哪个节点。'
    evidence:
    - run: kubectl events --for pod/report
      prints: '0/3 nodes are available: 1 Insufficient cpu, 1 node.*, 1 node'
  - say:
      en: Suppose that node-3 gets the missing label. What becomes of the Pod that was refused?
      zh: 如果给 node-3 补上那个标签，刚才被拒绝的 Pod 会怎样？
    point: [node/node-3]
    predict:
    - text: {en: 'Nothing, until it is created again', zh: 没有变化，除非重新创建}
      when:
      - {objects: pod/report, where: {.spec.nodeName: ''}}
    - text: {en: The same Pod is bound, zh: 还是这个 Pod，被绑定到节点}
      right: true
      when:
      - {objects: pod/report, where: {new: false, .spec.nodeName: node-3}}
    actions:
    - run: kubectl label node node-3 disk=ssd
    until:
    - {objects: pod/report, where: {.spec.nodeName: ~.}}
    explain:
      en: Pending is not a verdict. The scheduler set the Pod aside, and **tried again** as soon as something changed that could help. Freed CPU would have woken it too.
      zh: Pending 不是终审判决。调度器只是把它搁在一边，一有可能管用的变化就 **再试一次**。腾出 CPU 同样能唤醒它。
    evidence:
    - run: kubectl events --for pod/report
      prints: (?s)FailedScheduling.*Scheduled
  - say:
      en: '[train](pod/train) needs 3 CPU, which only node-2 has. Its **taint**, `team=ml:NoSchedule`, keeps others out and must stay. Get `train` running there.'
      zh: '[train](pod/train) 需要 3 个 CPU，只有 node-2 够用。它的 **污点** `team=ml:NoSchedule` 是用来挡住别人的，不能去掉。让 `train` 在那里运行起来。'
    point: [node/node-2, pod/train]
    do:
    - {file: train.yaml}
    hints:
    - en: A taint is on the node. Its answer, a **toleration**, is on the Pod.
      zh: 污点在节点上，与之对应的 **容忍** 写在 Pod 上。
    - en: 'Tolerations may be added to a Pod that exists. With `kubectl edit pod train`, add `{key: team, value: ml, effect: NoSchedule}`.'
      zh: '已有的 Pod 也可以追加容忍。用 `kubectl edit pod train` 加上 `{key: team, value: ml, effect: NoSchedule}`。'
    solution:
    - run: kubectl patch pod train --type=json -p '[{"op":"add","path":"/spec/tolerations/-","value":{"key":"team","value":"ml","effect":"NoSchedule"}}]'
    until:
    - label: {en: node-2 keeps its taint, zh: node-2 的污点还在}
      objects: node/node-2
      where: {'.spec.taints[*].key': ~team}
    - label: {en: train runs on node-2, zh: train 在 node-2 上运行}
      objects: pod/train
      where: {status: Running, .spec.nodeName: node-2}
    explain:
      en: The taint still turns away every Pod that does not tolerate it.
      zh: 不能容忍这个污点的 Pod，依然会被挡在外面。
  - say:
      en: Three small `notebook` Pods have that same toleration, and all would fit on node-2. Where do they land?
      zh: 三个很小的 `notebook` Pod 也带着同样的容忍，而且 node-2 全都放得下。它们会落在哪里？
    point: [node/node-2]
    predict:
    - text: {en: On any of the nodes, zh: 哪个节点都有可能}
      right: true
      when:
      - {objects: 'pod?app=notebook', where: {.spec.nodeName: '!= node-2'}}
    - text: {en: 'All on node-2, whose taint they match', zh: 全在 node-2，因为污点对得上}
      when:
      - {objects: 'pod?app=notebook', where: {.spec.nodeName: node-2}, count: 3}
    do:
    - {file: notebook.yaml}
    until:
    - {objects: 'pod?app=notebook', where: {.spec.nodeName: ~.}, count: 3}
    explain:
      en: A toleration **permits**, and does not attract. To keep Pods on their own nodes, also give them a `nodeSelector` or a node affinity.
      zh: 容忍只是 **允许**，并不会吸引。要让 Pod 只去专用节点，还得加上 `nodeSelector` 或节点亲和性。
    evidence:
    - run: kubectl get pods -l app=notebook -o wide
      prints: node-3
  - say:
      en: We take the label `disk=ssd` off node-3 again, where [report](pod/report) runs. What happens to it?
      zh: 现在把 node-3 的 `disk=ssd` 标签再去掉，而 [report](pod/report) 正在上面运行。它会怎样？
    point: [pod/report]
    predict:
    - text: {en: It is evicted, zh: 被驱逐}
      when:
      - {objects: pod/report, count: 0}
    - text: {en: It goes back to Pending, zh: 退回 Pending}
      when:
      - {objects: pod/report, where: {status: Pending}}
    - text: {en: It runs on, zh: 继续运行}
      right: true
      when:
      - {objects: pod/report, where: {status: Running, .spec.nodeName: node-3}}
    do:
    - {target: node/node-3, patch: {metadata: {labels: {disk: null}}}}
    until:
    - {elapsed: 1m}
    speed: 15
    explain:
      en: The scheduler judges a Pod **until it is bound**, and never after. A new `NoSchedule` taint would leave it alone too. A `NoExecute` taint would evict it.
      zh: 调度器只在 **绑定之前** 审查 Pod，之后就不再过问。新加 `NoSchedule` 污点也动不了它，`NoExecute` 污点才会把它驱逐。
    evidence:
    - run: kubectl get nodes -L disk
      prints: DISK
