version: 1
name: delete-or-crash
title:
  en: Delete against crash
  zh: 删除与崩溃
try:
  en: >-
    Click one Pod and **delete** it, then click another and **crash** it.
    Watch the names: which comes back as itself, and who brings it back?
  zh: 点击一个 Pod 并 **删除** 它，再点击另一个并让它 **崩溃**。留意名字：哪一个回来的还是它自己？又是谁让它回来的？
seed: 2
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
            resources:
              requests:
                cpu: 500m
                memory: 512Mi
            readinessProbe:
              httpGet:
                path: /
                port: 80
              initialDelaySeconds: 2
              periodSeconds: 3
commands:
- at: 0s
  file: web.yaml
start: 20s
