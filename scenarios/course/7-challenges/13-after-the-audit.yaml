version: 1
name: after-the-audit
title: {en: After the audit, zh: 安全审计之后}
try:
  en: The network is locked down at last. The customers are locked out with everyone else.
  zh: 网络终于收紧了，可顾客也一起被挡在了门外。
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
  - apiVersion: v1
    kind: Service
    metadata: {name: stock}
    spec:
      selector: {app: stock}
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
            - {name: DEPENDS_ON, value: 'stock:80'}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: stock}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: stock}
      template:
        metadata:
          labels: {app: stock}
        spec:
          containers:
          - {name: app, image: 'kubestep/app:v1'}
  - apiVersion: v1
    kind: Namespace
    metadata: {name: guests}
  - apiVersion: v1
    kind: Pod
    metadata: {name: visitor, namespace: guests}
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sleep, infinity]
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: shop}
    spec:
      rules:
      - host: shop.example
        http:
          paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: shop
                port: {number: 80}
- {at: 15s, target: ingress/shop, traffic: {rate: 30}}
- {at: 15s, target: service/shop, traffic: {rate: 2, from: pod/guests/visitor}}
- at: 30s
  apply:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: shop}
    spec:
      rules:
      - host: shop.example
        http:
          paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: shop
                port: {number: 80}
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: deny-all}
    spec:
      podSelector: {}
      policyTypes: [Ingress, Egress]
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: shop}
    spec:
      podSelector:
        matchLabels: {app: shop}
      policyTypes: [Ingress, Egress]
      ingress:
      - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: ingress-nginx}
        ports:
        - {port: 8080}
      egress:
      - to:
        - podSelector:
            matchLabels: {app: stock}
        ports:
        - {port: 8080}
      - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
        ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: stock}
    spec:
      podSelector:
        matchLabels: {app: stock}
      ingress:
      - from:
        - podSelector:
            matchLabels: {app: shop}
- {at: 30s, target: ingress/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
- {at: 30s, target: networkpolicy/shop, patch: {metadata: {annotations: null}}} # last-applied would give the answer away
start: 1m
lesson:
  minutes: 10
  challenge: true
  beats:
  - say:
      en: Customers come through the Ingress, whose proxy runs in the namespace `ingress-nginx`, to `shop`, which calls `stock`. **Let them in again.** `deny-all` stays, and `visitor` must still not reach `shop` directly.
      zh: 顾客经由 Ingress（代理运行在命名空间 `ingress-nginx`）访问 `shop`，`shop` 再调用 `stock`。**让顾客重新进得来。** `deny-all` 必须保留，`visitor` 也仍然不能直连 `shop`。
    hints:
    - en: Try each hop alone. `kubectl exec deployment/shop -- curl -s localhost:8080` tries the one to `stock`. If that works, the trouble is in front of `shop`.
      zh: 一跳一跳地试。`kubectl exec deployment/shop -- curl -s localhost:8080` 能试出到 `stock` 这一跳。如果是通的，问题就在 `shop` 前面。
    until:
    - label: {en: No customer has failed for 10 s, zh: 连续 10 秒没有顾客的请求失败}
      requests: ingress/shop
      last: 10s
      where: {failed: 0, served: '> 250'}
    - label: {en: '`visitor` tries, and is kept out', zh: '`visitor` 还在尝试，但进不来'}
      requests: service/shop
      last: 10s
      where: {served: 0, timed-out: '> 10'}
    - label: {en: '`deny-all` is as it was', zh: '`deny-all` 保持原样'}
      objects: networkpolicy/deny-all
      where: {'.spec.policyTypes[*]': Ingress Egress, .spec.ingress: '', .spec.egress: '', .spec.podSelector: '{}'}
    - label: {en: '`shop` still calls `stock`', zh: '`shop` 仍然调用 `stock`'}
      objects: pod?app=shop
      where: {ready: true, '.spec.containers[0].env[?(@.name=="DEPENDS_ON")].value': ~ ^stock}
      count: '>= 2'
    speed: 5
variants:
- commands:
  - at: 30s
    target: networkpolicy/shop
    patch: {spec: {egress: [{to: [{podSelector: {matchLabels: {app: stock}}}], ports: [{port: 8080}]}]}}
  hints:
  - en: '`shop` may talk to `stock`. What must it do before it can? Try `nslookup stock` in it.'
    zh: '`shop` 可以访问 `stock`。可在那之前它得先做什么？在它里面试试 `nslookup stock`。'
  - en: DNS is traffic too. Allow egress to port 53 in `kube-system`, by UDP and TCP.
    zh: DNS 也是流量。放行到 `kube-system` 的 53 端口，UDP 和 TCP 都要。
  solution:
  - run: kubectl exec deployment/shop -- nslookup stock
    prints: timed out
    fails: true
  - run: kubectl patch networkpolicy shop -p '{"spec":{"egress":[{"to":[{"podSelector":{"matchLabels":{"app":"stock"}}}],"ports":[{"port":8080}]},{"to":[{"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"kube-system"}}}],"ports":[{"port":53,"protocol":"UDP"},{"port":53,"protocol":"TCP"}]}]}}'
  explain:
    en: The policy let `shop` reach `stock`, but not the DNS server, so it never learned the address. Denying all egress denies name lookups too.
    zh: 策略允许 `shop` 访问 `stock`，却没放行 DNS，所以它根本查不到地址。禁止所有出站流量，域名解析也会一起被禁。
- commands:
  - at: 30s
    target: networkpolicy/shop
    patch: {spec: {ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress-nginx}}}], ports: [{port: 80}]}]}}
  hints:
  - en: '504: the proxy cannot connect. Which port does the policy `shop` open, and on which do the Pods listen?'
    zh: 504 说明代理连不上。策略 `shop` 放行的是哪个端口？Pod 监听的又是哪个？
  - en: A policy knows nothing of Services. It needs the Pod's port, 8080.
    zh: 网络策略不认识 Service，要写的是 Pod 的端口 8080。
  solution:
  - run: kubectl describe networkpolicy shop
    prints: 'To Port: 80/TCP'
  - run: kubectl patch networkpolicy shop -p '{"spec":{"ingress":[{"from":[{"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"ingress-nginx"}}}],"ports":[{"port":8080}]}]}}'
  explain:
    en: The policy opened 80, the Service's port. It is applied at the Pod, where connections arrive on 8080.
    zh: 策略放行的是 Service 的 80 端口。但它作用在 Pod 上，而连接到达 Pod 时用的是 8080。
- commands:
  - at: 30s
    target: networkpolicy/shop
    patch: {spec: {ingress: [{from: [{podSelector: {matchLabels: {app.kubernetes.io/name: ingress-nginx}}}], ports: [{port: 8080}]}]}}
  hints:
  - en: '504: the proxy cannot connect. In which namespace does the policy `shop` look for it?'
    zh: 504 说明代理连不上。策略 `shop` 是在哪个命名空间里找代理的？
  - en: A `podSelector` alone means the policy's own namespace. Use a `namespaceSelector` on `kubernetes.io/metadata.name`.
    zh: 只写 `podSelector`，指的是策略自己所在的命名空间。改用 `namespaceSelector`，匹配 `kubernetes.io/metadata.name`。
  solution:
  - run: kubectl describe networkpolicy shop
    prints: 'From:\s+PodSelector: app.kubernetes.io/name'
  - run: kubectl patch networkpolicy shop -p '{"spec":{"ingress":[{"from":[{"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"ingress-nginx"}}}],"ports":[{"port":8080}]}]}}'
  explain:
    en: The rule had only a `podSelector`, which picks Pods of its own namespace. The proxy lives in another, and matched nothing.
    zh: 规则里只有 `podSelector`，它只能选中本命名空间的 Pod。代理在另一个命名空间，自然匹配不上。
- commands:
  - at: 30s
    target: ingress/shop
    patch: {spec: {rules: [{host: shop.example, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 8080}}}}]}}]}}
  hints:
  - en: '503 from the proxy: it knows no endpoint. Perhaps the policies are innocent. Run `kubectl describe ingress shop`.'
    zh: 代理返回 503，说明它找不到端点。也许网络策略是无辜的。运行 `kubectl describe ingress shop`。
  - en: A backend names a port of the Service. Which ports does the Service have?
    zh: 后端里写的应该是 Service 的端口。这个 Service 有哪些端口？
  solution:
  - run: kubectl describe ingress shop
    prints: shop:8080
  - run: kubectl get service shop
    prints: ' 80/TCP'
  - run: kubectl patch ingress shop -p '{"spec":{"rules":[{"host":"shop.example","http":{"paths":[{"path":"/","pathType":"Prefix","backend":{"service":{"name":"shop","port":{"number":80}}}}]}}]}}'
  explain:
    en: The policies were right. The Ingress named port 8080, which is the Pod's, and the Service has only 80. An Ingress takes the Service's port, and a policy the Pod's.
    zh: 网络策略没有错。Ingress 写的 8080 是 Pod 的端口，而 Service 只有 80。Ingress 要写 Service 的端口，网络策略才写 Pod 的端口。
