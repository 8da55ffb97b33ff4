version: 1
name: bad-rollout
title:
  en: A bad rollout
  zh: 一次失败的发布
try:
  en: >-
    The next **Step** ships a tag with a typo. See how many old Pods keep running, and whether anything undoes it.
    Then click the Deployment and roll out `nginx:1.28`.
  zh: 下一次 **单步** 会发布一个拼错的镜像标签。看看有多少旧 Pod 仍在运行，会不会有谁自动回滚。然后点击 Deployment，发布 `nginx:1.28`。
seed: 4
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
      replicas: 4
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
- at: 21s
  target: deployment/web
  patch: {spec: {template: {spec: {containers: [{name: nginx, image: "nginx:1.161"}]}}}}
start: 20s
