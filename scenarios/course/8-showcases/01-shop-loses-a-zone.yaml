version: 1
name: shop-loses-a-zone
title: {en: A shop loses a zone, zh: 商店失去一个可用区}
try:
  en: 'Press **Play** at **5×**: `zone-b` goes dark for three minutes. Browsing recovers by itself. Why does `checkout` not, with Pods in every zone?'
  zh: 选 **5×** 再按 **播放**：`zone-b` 将断电三分钟。浏览商品会自行恢复；`checkout` 在每个可用区都有 Pod，为什么却恢复不了？
seed: 1
nodes:
- {name: a-1, zone: zone-a}
- {name: a-2, zone: zone-a}
- {name: b-1, zone: zone-b}
- {name: b-2, zone: zone-b}
- {name: c-1, zone: zone-c, cpu: '8', memory: 16Gi}
files:
  orders.yaml: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: orders
    spec:
      replicas: 1
      serviceName: orders
      volumeClaimTemplates:
      - metadata:
          name: data
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 10Gi
      selector:
        matchLabels:
          app: orders
      template:
        metadata:
          labels:
            app: orders
        spec:
          nodeSelector:
            topology.kubernetes.io/zone: zone-b
          tolerations:
          - key: node.kubernetes.io/unreachable
            operator: Exists
            effect: NoExecute
            tolerationSeconds: 30
          containers:
          - name: redis
            image: redis:7.4
            resources:
              requests:
                cpu: 400m
                memory: 1Gi
            volumeMounts:
            - name: data
              mountPath: /data
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: orders
    spec:
      selector:
        app: orders
      ports:
      - port: 6379
        targetPort: 6379
  browsing.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: front
    spec:
      replicas: 9
      selector:
        matchLabels:
          app: front
      template:
        metadata:
          labels:
            app: front
        spec:
          topologySpreadConstraints:
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels:
                app: front
          tolerations:
          - key: node.kubernetes.io/unreachable
            operator: Exists
            effect: NoExecute
            tolerationSeconds: 30
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: DEPENDS_ON
              value: catalog:80
            resources:
              requests:
                cpu: 400m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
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
      name: catalog
    spec:
      replicas: 9
      selector:
        matchLabels:
          app: catalog
      template:
        metadata:
          labels:
            app: catalog
        spec:
          topologySpreadConstraints:
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels:
                app: catalog
          tolerations:
          - key: node.kubernetes.io/unreachable
            operator: Exists
            effect: NoExecute
            tolerationSeconds: 30
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: DEPENDS_ON
              value: search:80
            resources:
              requests:
                cpu: 400m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: catalog
    spec:
      selector:
        app: catalog
      ports:
      - port: 80
        targetPort: 8080
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: search
    spec:
      replicas: 6
      selector:
        matchLabels:
          app: search
      template:
        metadata:
          labels:
            app: search
        spec:
          topologySpreadConstraints:
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels:
                app: search
          tolerations:
          - key: node.kubernetes.io/unreachable
            operator: Exists
            effect: NoExecute
            tolerationSeconds: 30
          containers:
          - name: app
            image: kubestep/app:v1
            resources:
              requests:
                cpu: 400m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /healthz
                port: 8080
              periodSeconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: search
    spec:
      selector:
        app: search
      ports:
      - port: 80
        targetPort: 8080
  checkout.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: checkout
    spec:
      replicas: 6
      selector:
        matchLabels:
          app: checkout
      template:
        metadata:
          labels:
            app: checkout
        spec:
          topologySpreadConstraints:
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels:
                app: checkout
          tolerations:
          - key: node.kubernetes.io/unreachable
            operator: Exists
            effect: NoExecute
            tolerationSeconds: 30
          containers:
          - name: app
            image: kubestep/app:v1
            env:
            - name: DEPENDS_ON
              value: orders:6379
            resources:
              requests:
                cpu: 400m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: checkout
    spec:
      selector:
        app: checkout
      ports:
      - port: 80
        targetPort: 8080
  ingress.yaml: |
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: shop
    spec:
      rules:
      - host: shop.example
        http:
          paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: front
                port:
                  number: 80
          - path: /checkout
            pathType: Prefix
            backend:
              service:
                name: checkout
                port:
                  number: 80
commands:
- {at: 0s, file: orders.yaml}
- {at: 0s, file: browsing.yaml}
- {at: 0s, file: checkout.yaml}
- {at: 0s, file: ingress.yaml}
- {at: 30s, target: ingress/shop, traffic: {rate: 300, path: /}}
- {at: 30s, target: service/checkout, traffic: {rate: 60}}
- {at: 1m, fault: lose-zone, target: zone/zone-b}
- {at: 4m, cure: lose-zone, target: zone/zone-b}
start: 57s
