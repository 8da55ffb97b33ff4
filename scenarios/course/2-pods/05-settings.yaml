version: 1
name: settings-and-secrets
title: {en: Settings and secrets, zh: 配置与 Secret}
try:
  en: You changed the ConfigMap. Why does the app still see the old value?
  zh: ConfigMap 明明改了，应用看到的为什么还是旧值？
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
      size: large
    ---
    apiVersion: v1
    kind: Secret
    metadata:
      name: login
    stringData:
      password: example
  green.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
    data:
      color: green
      size: large
  reader.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: reader
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: reader
      template:
        metadata:
          labels:
            app: reader
        spec:
          terminationGracePeriodSeconds: 2
          containers:
          - name: app
            image: busybox:1.36
            command:
            - sh
            - -c
            - while true; do echo "env=$COLOR file=$(cat /settings/color) subPath=$(cat /color)"; sleep 5; done
            env:
            - name: COLOR
              valueFrom:
                configMapKeyRef:
                  name: settings
                  key: color
            - name: PASSWORD
              valueFrom:
                secretKeyRef:
                  name: login
                  key: password
            volumeMounts:
            - name: settings
              mountPath: /settings
            - name: settings
              mountPath: /color
              subPath: color
            - name: login
              mountPath: /login
          volumes:
          - name: settings
            configMap:
              name: settings
          - name: login
            secret:
              secretName: login
commands:
- {at: 0s, file: settings.yaml}
- {at: 0s, file: reader.yaml}
start: 20s
lesson:
  minutes: 7
  shows: [105, 106, 107]
  beats:
  - say:
      en: "[This Pod](pod?app=reader) takes the **variable** `COLOR` from a ConfigMap, and `PASSWORD` from a Secret. The API shows that password as `ZXhhbXBsZQ==`. What does the program get?"
      zh: "[这个 Pod](pod?app=reader) 的 **环境变量** `COLOR` 来自 ConfigMap，`PASSWORD` 来自 Secret。在 API 里，这个密码显示为 `ZXhhbXBsZQ==`。程序拿到的是什么？"
    point: ["pod?app=reader"]
    predict:
    - text: {en: "That text, which it has to decode", zh: 就是这串字符，得自己解码}
      prints: PASSWORD=ZX
    - text: {en: The plain password, zh: 密码原文}
      right: true
      prints: PASSWORD=example
    explain:
      en: Both arrive as ordinary variables. The odd text is only base64, which anyone can decode. It is not encryption.
      zh: 两者都是普通的环境变量。那串字符只是 base64 编码，谁都能解开，并不是加密。
    evidence:
    - {run: kubectl get secret login -o yaml | head -3, prints: ZXhhbXBsZQ==}
    - {run: "kubectl exec deploy/reader -- env | grep -E 'COLOR|PASSWORD'", prints: COLOR=blue}
  - say:
      en: The ConfigMap has the keys `color` and `size`. It is also mounted as a **volume** at `/settings`. What is in that folder?
      zh: 这个 ConfigMap 有 `color` 和 `size` 两个键，它还作为 **卷** 挂载在 `/settings`。这个目录里有什么？
    point: ["pod?app=reader"]
    predict:
    - text: {en: A file for each key, zh: 每个键一个文件}
      right: true
      prints: 'color\s+size'
    - text: {en: One YAML file with both keys, zh: 一个包含两个键的 YAML 文件}
      prints: '\.yaml'
    explain:
      en: The key is the file's name, and the value its content. A Secret is mounted in the same way.
      zh: 键是文件名，值是文件内容。Secret 挂载起来也是这样。
    evidence:
    - {run: kubectl exec deploy/reader -- ls /settings /login, prints: password}
    - {run: kubectl exec deploy/reader -- cat /settings/color, prints: blue}
  - say:
      en: Change `color` from blue to **green**. What does the Deployment do about it?
      zh: 把 `color` 从 blue 改成 **green**。Deployment 会有什么反应？
    point: [deployment/reader]
    predict:
    - text: {en: It rolls out a new Pod, zh: 滚动更新出一个新 Pod}
      when: [{objects: "pod?app=reader", where: {new: true}}]
    - text: {en: It restarts the container, zh: 重启容器}
      when: [{objects: "pod?app=reader", where: {restarts: "> 0"}}]
    - text: {en: Nothing, zh: 没有反应}
      right: true
      when: [{objects: "pod?app=reader", where: {new: false, restarts: 0}}, {objects: "replicaset?", count: 1}]
    actions:
    - {run: kubectl apply -f green.yaml, prints: configured}
    until:
    - {objects: configmap/settings, where: {.data.color: green}}
    - {elapsed: 10s}
    speed: 3
    explain:
      en: Its template holds only the ConfigMap's **name**, and that has not changed. The app prints what it sees every 5 s, and so far all of it is blue.
      zh: 它的模板里只有 ConfigMap 的 **名字**，而名字没变。应用每 5 秒打印一次自己看到的值，目前全都还是 blue。
    evidence:
    - {run: kubectl logs deploy/reader --tail=2, prints: 'env=blue file=blue subPath=blue\n\z'}
  - say:
      en: "The app reads `color` in three ways: as a variable, as a file in the mounted folder, and as a single file mounted by `subPath`. Which turn green if we **wait**?"
      zh: 应用用三种方式读取 `color`：环境变量、挂载目录里的文件、用 `subPath` 单独挂载的文件。**等一会儿**，哪些会变成 green？
    point: ["pod?app=reader"]
    predict:
    - text: {en: "All three, sooner or later", zh: 三个迟早都会变}
      prints: env=green
    - text: {en: Only the file in the folder, zh: 只有目录里的文件}
      right: true
      prints: env=blue file=green subPath=blue
    - text: {en: "Both files, but not the variable", zh: 两个文件都变，环境变量不变}
      prints: subPath=green
    until:
    - {objects: "pod?app=reader", where: {log: "~ file=green"}}
    speed: 10
    explain:
      en: The kubelet refreshes the folder when it next syncs the Pod, often a minute or so later. Variables and `subPath` files are fixed when the container starts.
      zh: kubelet 下一次同步这个 Pod 时才刷新目录，往往要等一分钟左右。环境变量和 `subPath` 文件则在容器启动时就定下了。
    evidence:
    - {run: kubectl logs deploy/reader --tail=3}
  - say:
      en: Get the app to see green in **all three** places.
      zh: 让应用在 **三处** 看到的都是 green。
    point: [deployment/reader]
    hints:
    - en: Only a container that starts anew reads them again.
      zh: 只有重新启动的容器才会再读一遍。
    - en: Click the Deployment and press **Restart**.
      zh: 点击 Deployment，再按 **滚动重启**。
    solution:
    - {run: kubectl rollout restart deployment reader}
    until:
    - {label: {en: The app prints green three times, zh: 应用打印出三个 green}, objects: "pod?app=reader", where: {ready: true, log: "~ env=green file=green subPath=green"}}
    - {label: {en: No older Pod is left, zh: 没有旧 Pod 留下}, objects: "pod?app=reader", count: 1}
    speed: 1
    explain:
      en: A new container reads everything afresh. A crash would have done that too, at a time that nobody chose. So after changing settings, roll them out on purpose.
      zh: 新容器会把所有配置重读一遍。崩溃重启也有同样的效果，只是时机由不得你。所以改完配置，最好主动发布一次。
    evidence:
    - {run: kubectl logs deploy/reader --tail=1, prints: env=green}
