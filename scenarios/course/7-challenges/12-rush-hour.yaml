version: 1
name: rush-hour
title: {en: Rush hour, zh: 高峰时段}
try:
  en: The Pods are swamped, and the autoscaler looks on.
  zh: Pod 已经忙不过来了，自动扩缩器却袖手旁观。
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
      - {port: 80, targetPort: 8080}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 2
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - {name: REQUEST_CPU, value: 20ms}
            resources:
              requests: {cpu: 200m}
              limits: {cpu: 250m}
            readinessProbe:
              httpGet: {path: /healthz, port: 8080}
              periodSeconds: 2
            lifecycle:
              preStop:
                sleep: {seconds: 5}
- {at: 0s, target: deployment/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
- {at: 15s, target: service/shop, traffic: {rate: 36}}
- at: 20s
  apply:
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: shop}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
      minReplicas: 2
      maxReplicas: 12
      metrics:
      - type: Resource
        resource:
          name: cpu
          target: {type: Utilization, averageUtilization: 80}
- {at: 20s, target: horizontalpodautoscaler/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 150s
lesson:
  minutes: 8
  challenge: true
  beats:
  - say:
      en: Requests time out, and `shop` stays at two Pods, though it has an autoscaler. **Make the autoscaler add Pods.** Scaling by hand or raising its minimum will not help tomorrow.
      zh: 请求不断超时，`shop` 明明配了自动扩缩器，却一直只有 2 个 Pod。**让自动扩缩器自己扩容。** 手动扩容或者调高下限，明天就不管用了。
    hints:
    - en: '`kubectl describe hpa shop` has three conditions: can it reach its target, can it measure, and is it being held back?'
      zh: '`kubectl describe hpa shop` 里有三个状况：找得到目标吗？测得到指标吗？有没有被限制住？'
    until:
    - label: {en: The autoscaler has added Pods for the load, zh: 自动扩缩器因负载而扩容}
      objects: event?
      where: {.reason: SuccessfulRescale, .message: ~ above target}
    - label: {en: 'It measures, wants four or more, and may go back to two', zh: 它能读到指标，想要至少 4 个，下限仍是 2}
      objects: horizontalpodautoscaler?
      where: {.spec.minReplicas: <= 2, .status.desiredReplicas: '>= 4', '.status.conditions[?(@.type=="ScalingActive")].status': 'True', .spec.behavior.scaleUp.selectPolicy: '!= Disabled'}
    - label: {en: No request has failed for 20 s, zh: 连续 20 秒没有请求失败}
      requests: service/shop
      last: 20s
      where: {failed: 0, served: '> 500'}
    speed: 20
variants:
- commands:
  - at: 0s
    target: deployment/shop
    patch: {spec: {template: {spec: {containers: [{name: app}, {name: metrics, image: 'prom/node-exporter:v1.8.2'}]}}}}
  hints:
  - en: The target reads `<unknown>`, though `kubectl top pods` works. A percentage of what?
    zh: '`kubectl top pods` 有数据，目标值却显示 `<unknown>`。百分比是相对什么算的？'
  - en: Every container needs a CPU request, the one called `metrics` too.
    zh: 每个容器都要有 CPU 请求量，名叫 `metrics` 的那个也不例外。
  solution:
  - run: kubectl describe hpa shop
    prints: missing request for cpu
  - run: kubectl set resources deployment shop -c metrics --requests=cpu=10m
  explain:
    en: A sidecar came with no CPU request. Utilization is a share of the whole Pod's requests, so one container without leaves it undefined, and the autoscaler does nothing.
    zh: 新加的边车容器没有 CPU 请求量。利用率是相对整个 Pod 的请求量算的，只要有一个容器没写就算不出来，自动扩缩器也就不动了。
- commands:
  - at: 20s
    target: horizontalpodautoscaler/shop
    patch: {spec: {scaleTargetRef: {name: shop-web}}}
  hints:
  - en: '`AbleToScale` is False. What is it trying to scale?'
    zh: '`AbleToScale` 是 False。它想扩缩的是谁？'
  - en: Compare `scaleTargetRef` with `kubectl get deployments`.
    zh: 把 `scaleTargetRef` 和 `kubectl get deployments` 对一对。
  solution:
  - run: kubectl describe hpa shop
    prints: FailedGetScale
  - run: kubectl patch hpa shop -p '{"spec":{"scaleTargetRef":{"name":"shop"}}}'
  explain:
    en: The autoscaler pointed at `shop-web`, which does not exist. It finds its workload by `scaleTargetRef` alone, and its own name means nothing.
    zh: 自动扩缩器指向的是并不存在的 `shop-web`。它只靠 `scaleTargetRef` 找工作负载，它自己叫什么名字无关紧要。
- commands:
  - at: 20s
    target: horizontalpodautoscaler/shop
    patch: {spec: {behavior: {scaleUp: {selectPolicy: Disabled}}}}
  hints:
  - en: It measures well above its target, and is far from its maximum. Read `ScalingLimited`, and then `Behavior`.
    zh: 它测到的值远高于目标，离上限也还很远。先看 `ScalingLimited`，再看 `Behavior`。
  - en: 'Scaling up has `selectPolicy: Disabled`. Remove that.'
    zh: '扩容方向写着 `selectPolicy: Disabled`。把它去掉。'
  solution:
  - run: kubectl describe hpa shop
    prints: 'Select Policy: Disabled'
  - run: kubectl patch hpa shop -p '{"spec":{"behavior":null}}'
  explain:
    en: '`selectPolicy: Disabled` stood under `scaleUp`, which switches that direction off. The autoscaler worked out the right number every 15 s, and was not allowed to use it.'
    zh: '`selectPolicy: Disabled` 写在了 `scaleUp` 下面，等于关掉了扩容。自动扩缩器每 15 秒都能算出正确的数字，却不能照着做。'
- commands:
  - at: 20s
    target: horizontalpodautoscaler/shop
    patch: {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 150}}}]}}
  hints:
  - en: 'It is content: the load is under its target. How high can the load get? Compare the CPU request with the limit.'
    zh: 它觉得一切正常，因为负载低于目标值。可负载最高能到多少？比较一下 CPU 的请求量和上限。
  - en: 250m is 125% of 200m. Set a target that the Pods can pass, such as 80%.
    zh: 250m 是 200m 的 125%。设一个 Pod 够得着的目标，比如 80%。
  solution:
  - run: kubectl get hpa
    prints: 12\d%/150%
  - run: kubectl patch hpa shop -p '{"spec":{"metrics":[{"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":80}}}]}}'
  explain:
    en: The target was 150% of the request, and the limit throttles a Pod at 125%. The autoscaler sees the CPU that is used, and never the requests that wait.
    zh: 目标是请求量的 150%，而 Pod 到 125% 就被上限卡住了。自动扩缩器只看得到用掉的 CPU，看不到排队的请求。
