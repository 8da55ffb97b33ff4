version: 1
name: no-answer
title: {en: "All Ready, and no answer", zh: 全部就绪，却没有响应}
try:
  en: Three Pods are Ready, and every request fails.
  zh: 三个 Pod 都已就绪，请求却全部失败。
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: shop
      template:
        metadata:
          labels:
            app: shop
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            ports:
            - name: http
              containerPort: 8080
commands:
- {at: 0s, file: shop.yaml}
- {at: 0s, apply: [{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {app: shop}, ports: [{port: 80, targetPort: 8080}]}}]}
- {at: 10s, target: service/shop, traffic: {rate: 30}}
start: 40s
lesson:
  minutes: 5
  challenge: true
  beats:
  - say:
      en: The shop was fine until someone tidied up its manifests. Its Pods are Ready, yet no customer gets a page. **Get the requests served again.**
      zh: 商店本来好好的，直到有人整理了一遍清单。Pod 都是就绪的，顾客却一个页面也打不开。**让请求恢复正常。**
    hints:
    - en: Between a client and a Pod there is only the Service. Compare what it says with what the Pods have.
      zh: 客户端和 Pod 之间只隔着一个 Service。把它写的内容和 Pod 的实际情况对一对。
    until:
    - {label: {en: Three Pods are ready, zh: 3 个 Pod 就绪}, objects: "pod?", where: {ready: true}, count: ">= 3"}
    - {label: {en: No request has failed for 10 s, zh: 连续 10 秒没有请求失败}, requests: service/shop, last: 10s, where: {failed: 0, served: "> 250"}}
    speed: 5
variants:
- commands:
  - {at: 25s, target: service/shop, patch: {spec: {ports: [{port: 80, targetPort: 80}]}}}
  hints:
  - en: "*Refused* means that a Pod was reached, and nothing listened. Which port does its log name?"
    zh: “被拒绝”说明已经连到了 Pod，只是那里没有程序在监听。它的日志里写的是哪个端口？
  solution:
  - {run: kubectl logs deployment/shop, prints: port 8080}
  - run: kubectl patch service shop -p '{"spec":{"ports":[{"port":80,"targetPort":8080}]}}'
  explain:
    en: The Service's `targetPort` was 80, and the app listens on 8080. Nothing checks that they agree, so the Pods stayed Ready.
    zh: Service 的 `targetPort` 写成了 80，而应用监听的是 8080。没有任何机制检查两者是否一致，所以 Pod 一直是就绪的。
- commands:
  - {at: 25s, target: service/shop, patch: {spec: {selector: {app: Shop}}}}
  hints:
  - en: Run `kubectl get endpointslices`. Why does the Service find no Pod?
    zh: 运行 `kubectl get endpointslices`。Service 为什么一个 Pod 也找不到？
  solution:
  - {run: kubectl describe service shop, prints: app=Shop}
  - run: kubectl set selector service shop app=shop
  explain:
    en: The Service selected `app=Shop`, and the Pods have `app=shop`. A selector that matches nothing is no error, only an empty list.
    zh: Service 选的是 `app=Shop`，Pod 的标签却是 `app=shop`。选择器一个也选不中并不算错误，只是得到一个空列表。
- commands:
  - {at: 25s, target: service/shop, patch: {spec: {ports: [{port: 80, targetPort: web}]}}}
  hints:
  - en: A `targetPort` may be a name. Do the Pods have a port of that name?
    zh: "`targetPort` 可以写名字。Pod 上有叫这个名字的端口吗？"
  solution:
  - {run: kubectl describe service shop, prints: web/TCP}
  - run: kubectl patch service shop -p '{"spec":{"ports":[{"port":80,"targetPort":"http"}]}}'
  explain:
    en: The Service asked for a port named `web`, and the container calls its port `http`. A Pod without that name is no endpoint for it.
    zh: Service 要找名为 `web` 的端口，而容器的端口叫 `http`。没有这个端口名的 Pod，不会成为该端口的端点。
