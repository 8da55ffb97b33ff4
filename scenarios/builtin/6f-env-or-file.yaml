version: 1
name: env-or-file
title:
  en: A ConfigMap as env and as a file
  zh: ConfigMap：环境变量与文件
try:
  en: >-
    The Pod prints one setting, read three ways. Change `color` in `settings.yaml`, apply it, and follow `kubectl
    logs -f reader`. Which value changes, and how late? Then **crash** the Pod.
  zh: 这个 Pod 用三种方式读取同一项设置并打印出来。修改 `settings.yaml` 里的 `color` 并应用，再用 `kubectl logs -f reader` 观察。哪个值会变？晚了多久？然后让这个 Pod **崩溃**。
seed: 6
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
    data:
      color: blue
  reader.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: reader
    spec:
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c, 'while true; do echo "env=$COLOR file=$(cat /settings/color) subPath=$(cat /color)"; sleep 10; done']
        env:
        - name: COLOR
          valueFrom:
            configMapKeyRef: {name: settings, key: color}
        volumeMounts:
        - {name: settings, mountPath: /settings}
        - {name: settings, mountPath: /color, subPath: color}
      volumes:
      - name: settings
        configMap: {name: settings}
commands:
- {at: 0s, file: settings.yaml}
- {at: 0s, file: reader.yaml}
start: 20s
