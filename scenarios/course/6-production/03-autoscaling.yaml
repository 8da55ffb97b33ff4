version: 1
name: who-sets-replicas
title:
  en: Who sets the replicas
  zh: 副本数谁说了算
try:
  en: You scale to ten, and the autoscaler disagrees. Learn which numbers are yours to change.
  zh: 你扩到 10 个，自动扩缩器却不同意。看看哪些数字才该由你来改。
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
      replicas: 2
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
            env:
            - name: REQUEST_CPU
              value: 10ms
            resources:
              requests:
                cpu: 200m
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep:
                  seconds: 3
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
    ---
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: web
    spec:
      scaleTargetRef:
        apiVersion: apps/v1
        kind: Deployment
        name: web
      minReplicas: 2
      maxReplicas: 4
      metrics:
      - type: Resource
        resource:
          name: cpu
          target:
            type: Utilization
            averageUtilization: 50
commands:
- {at: 0s, file: web.yaml}
- {at: 10s, target: service/web, traffic: {rate: 12}}
start: 92s
lesson:
  minutes: 8
  shows: [130, 131]
  beats:
  - say:
      en: >-
        [An autoscaler](horizontalpodautoscaler/web) keeps `web` between 2 and 4 Pods, aiming at 50% of their CPU request. We
        scale to **10** by hand. Who wins?
      zh: "[自动扩缩器（HPA）](horizontalpodautoscaler/web) 把 `web` 控制在 2 到 4 个 Pod，目标是 CPU 用量为请求值的 50%。我们手动扩到 **10 个**，最后听谁的？"
    point: [horizontalpodautoscaler/web]
    predict:
    - text:
        en: We do, as we wrote last
        zh: 听我们的，后写的生效
      when: [{objects: deployment/web, where: {.spec.replicas: 10}}]
    - text:
        en: "It does: ten start, and it cuts them back"
        zh: 听它的：先启动 10 个，再被它缩回去
      right: true
      when: [{objects: deployment/web, where: {.spec.replicas: 4}}, {happened: {event: SuccessfulCreate}}]
    - text:
        en: "It does: the API refuses our change"
        zh: 听它的：API 直接拒绝我们的修改
      when: [{happened: {event: SuccessfulCreate}, count: 0}]
    do: [{target: deployment/web, patch: {spec: {replicas: 10}}}]
    until: [{happened: {event: SuccessfulRescale}}]
    speed: 2
    explain:
      en: >-
        Both write the **same field**, `replicas`. We wrote once, and it looks every 15 s. Ten is over its maximum, so it wrote
        4. Its details list who wrote what.
      zh: 双方写的是 **同一个字段** `replicas`。我们只写了一次，它却每 15 秒检查一次。10 超过了上限，于是它改成了 4。它的详情里列着每个值是谁写的。
    evidence:
    - {run: kubectl describe hpa web | tail -3, prints: above Spec.MaxReplicas}
  - say:
      en: Four is within its bounds. But the load needs only two, so let it look again.
      zh: 4 已经在范围之内了。不过现在的负载 2 个就够，让它再检查几次。
    point: [horizontalpodautoscaler/web]
    until:
    - {objects: "pod?app=web", count: 2}
    speed: 5
    explain:
      en: >-
        Nothing is left of our change. Applying a manifest that has `replicas` starts the same fight, so **leave that field
        out** under an autoscaler.
      zh: 我们的修改已经荡然无存。apply 一份带 `replicas` 的清单也会引起同样的拉锯，所以用了 HPA，就 **别在清单里写这个字段**。
  - say:
      en: The load grows more than fourfold. It would take **six** Pods to be at 50%. How many do we get?
      zh: 负载涨到了原来的四倍多，要 **6 个** Pod 才能维持在 50%。实际会有几个？
    point: [service/web]
    predict:
    - text:
        en: Four, each busier than the target
        zh: 4 个，每个都比目标更忙
      right: true
      when: [{objects: "pod?app=web", count: 4}, {objects: horizontalpodautoscaler/web, where: {".status.conditions[*].reason": "~TooManyReplicas"}}]
    - text:
        en: Six, as the target comes first
        zh: 6 个，优先满足目标
      when: [{objects: "pod?app=web", where: {ready: true}, count: 6}]
    - text:
        en: Six, of which two are Pending
        zh: 6 个，其中 2 个 Pending
      when: [{objects: "pod?app=web", where: {status: Pending}, count: 2}]
    do: [{target: service/web, traffic: {rate: 54}}]
    until: [{elapsed: 90s}]
    speed: 10
    explain:
      en: >-
        It works out Pods × usage ÷ target, and then applies its **bounds**. The condition `ScalingLimited` says that it wanted
        more.
      zh: 它先算出“Pod 数 × 用量 ÷ 目标”，再套上 **上下限**。`ScalingLimited` 这个状况说明，它本来还想要更多。
    evidence:
    - {run: kubectl get hpa, prints: '7\d%/50%'}
    - {run: kubectl describe hpa web | grep ScalingLimited, prints: True +TooManyReplicas}
  - say:
      en: Give `web` the **six Pods** that it needs, in a way that lasts.
      zh: 让 `web` 得到它需要的 **6 个 Pod**，而且不会再被改回去。
    point: [horizontalpodautoscaler/web]
    hints:
    - en: Scaling the Deployment is undone. Change the autoscaler's `maxReplicas`.
      zh: 直接给 Deployment 扩容会被改回去。要改的是 HPA 的 `maxReplicas`。
    solution:
    - run: kubectl patch hpa web -p '{"spec":{"maxReplicas":9}}'
    until:
    - label:
        en: The autoscaler allows six or more
        zh: HPA 允许 6 个或更多
      objects: horizontalpodautoscaler/web
      where: {.spec.maxReplicas: ">= 6"}
    - label:
        en: It may still go down to two
        zh: 它仍然可以缩到 2 个
      objects: horizontalpodautoscaler/web
      where: {.spec.minReplicas: "<= 2"}
    - label:
        en: Six Pods are ready
        zh: 6 个 Pod 就绪
      objects: pod?app=web
      where: {ready: true}
      count: ">= 6"
    speed: 4
    explain:
      en: You moved the ceiling, and **it** chose the number. A higher maximum adds Pods only while the old one is in the way.
      zh: 你只是抬高了上限，具体几个仍由 **它** 决定。只有原来的上限真的挡了路，调高上限才会增加 Pod。
  - say:
      en: The rush is over, and the load is as low as before. When does the first Pod go?
      zh: 高峰过去了，负载回到了原来的水平。多久之后才开始缩容？
    point: [horizontalpodautoscaler/web]
    predict:
    - text:
        en: At its next look, within 15 s
        zh: 下一次检查时，15 秒之内
      when: [{happened: {event: SuccessfulRescale}}, {requests: service/web, where: {served: "< 1000"}}]
    - text:
        en: "Never: it only scales up"
        zh: 永远不会，它只管扩容
      when: [{happened: {event: SuccessfulRescale}, count: 0}]
    - text:
        en: After about five minutes
        zh: 大约 5 分钟之后
      right: true
      when: [{elapsed: 280s}]
    do: [{target: service/web, traffic: {rate: 12}}]
    until:
    - {objects: deployment/web, where: {.spec.replicas: "< 6"}}
    speed: 40
    explain:
      en: >-
        On the way down it takes the **highest** result of the last 300 s, so a short lull costs no Pods. Our ten went quickly
        because it had never asked for them.
      zh: 缩容时，它取最近 300 秒内算出的 **最大值**，所以短暂的低谷不会让 Pod 减少。先前那 10 个很快就被撤掉，是因为它从来没有要过那么多。
  - say:
      en: A sale starts soon, and new Pods would come too late. Have **seven Pods ready before** the load arrives.
      zh: 促销马上开始，到时再扩容就来不及了。请在流量到来 **之前准备好 7 个 Pod**。
    point: [horizontalpodautoscaler/web]
    hints:
    - en: The load is low, so a higher maximum does nothing. Which bound pushes upwards?
      zh: 现在负载很低，调高上限没有用。哪个边界能把数量往上顶？
    solution:
    - run: kubectl patch hpa web -p '{"spec":{"minReplicas":7,"maxReplicas":9}}'
    until:
    - label:
        en: The autoscaler will not go below seven
        zh: HPA 不会缩到 7 个以下
      objects: horizontalpodautoscaler/web
      where: {.spec.minReplicas: ">= 7"}
    - label:
        en: Seven Pods are ready
        zh: 7 个 Pod 就绪
      objects: pod?app=web
      where: {ready: true}
      count: ">= 7"
    speed: 4
    explain:
      en: >-
        `replicas` is the autoscaler's, and the bounds are yours. Raise the **maximum** when it is capped, and the **minimum**
        when you know what is coming.
      zh: "`replicas` 归 HPA 管，上下限归你管。它被卡住了，就调高 **上限**；你预知高峰要来，就调高 **下限**。"
    evidence:
    - {run: kubectl get hpa, prints: '50% +7 '}
