version: 1
name: ingress-and-policy
title:
  en: An Ingress and a NetworkPolicy
  zh: Ingress 与 NetworkPolicy
try:
  en: >-
    Press **Play**: the Ingress sends `/cart` to `cart`. Click it and ask for `/` instead.
    Then run `kubectl apply -f deny.yaml` to shut everyone out, and `kubectl apply -f allow.yaml` to let the Ingress in.
  zh: 按 **播放**：Ingress 把 `/cart` 转给 `cart`。点击它，把路径改成 `/` 试试。然后运行 `kubectl apply -f deny.yaml` 拒绝所有连接，再运行 `kubectl apply -f allow.yaml` 只放行 Ingress。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
files:
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: front
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: front
      template:
        metadata:
          labels:
            app: front
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: front
    spec:
      selector:
        app: front
      ports:
      - port: 80
        targetPort: 8080
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: cart
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: cart
      template:
        metadata:
          labels:
            app: cart
        spec:
          containers:
          - name: app
            image: kubestep/app:v1
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: cart
    spec:
      selector:
        app: cart
      ports:
      - port: 80
        targetPort: 8080
    ---
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: shop
    spec:
      rules:
      - host: shop.example
        http:
          paths:
          - path: /cart
            pathType: Prefix
            backend:
              service:
                name: cart
                port:
                  number: 80
          - path: /
            pathType: Prefix
            backend:
              service:
                name: front
                port:
                  number: 80
  deny.yaml: |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: deny-all
    spec:
      podSelector: {}
      policyTypes: [Ingress]
  allow.yaml: |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: allow-ingress
    spec:
      podSelector: {}
      ingress:
      - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: ingress-nginx
commands:
- {at: 0s, file: shop.yaml}
- {at: 15s, target: ingress/shop, traffic: {rate: 30}}
start: 20s
