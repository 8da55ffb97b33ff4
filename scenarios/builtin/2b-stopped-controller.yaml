version: 1
name: stopped-controller
title:
  en: A controller stops
  zh: 控制器停了
try:
  en: >-
    **Step** stops the ReplicaSet controller, deletes a Pod and scales to 6 and then to 4. How many Pods will it create
    when it starts again? Then stop one yourself, under **All controllers**.
  zh: 按 **单步**：ReplicaSet 控制器被停掉，接着一个 Pod 被删除，副本数先调到 6 再调到 4。它重新启动后会创建几个 Pod？然后在 **全部控制器** 里自己停一个试试。
seed: 3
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
          - name: nginx
            image: nginx:1.27
            ports:
            - containerPort: 80
            readinessProbe:
              httpGet:
                path: /
                port: 80
              initialDelaySeconds: 2
              periodSeconds: 3
commands:
- at: 0s
  file: web.yaml
- {at: 21s, fault: stop, target: component/replicaset}
- {at: 25s, delete: pod/web-958c44f5d-2bhjn}
- {at: 30s, target: deployment/web, patch: {spec: {replicas: 6}}}
- {at: 35s, target: deployment/web, patch: {spec: {replicas: 4}}}
- {at: 40s, cure: stop, target: component/replicaset}
start: 20s
