version: 1
name: alive-or-ready
title: {en: 'Alive, or ready?', zh: 活着，还是就绪？}
try:
  en: Two probes ask two questions. One failure costs a restart, and the other only traffic.
  zh: 两种探针，两个问题。一种失败了要重启，另一种只是不给流量。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
files:
  worker.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: worker
    spec:
      terminationGracePeriodSeconds: 3
      containers:
      - name: app
        image: busybox:1.36
        command: [sh, -c]
        args:
        - |
          touch /tmp/alive
          echo "taking jobs"
          sleep 22
          echo "lost my queue, giving up"
          rm /tmp/alive
          sleep 3600
        livenessProbe:
          exec:
            command: [cat, /tmp/alive]
          initialDelaySeconds: 3
          periodSeconds: 5
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          terminationGracePeriodSeconds: 5
          containers:
          - name: app
            image: kubestep/app:v1
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
              periodSeconds: 2
            livenessProbe:
              httpGet:
                path: /healthz
                port: 8080
              initialDelaySeconds: 5
              periodSeconds: 5
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: web
    spec:
      selector:
        app: web
      ports:
      - port: 80
        targetPort: 8080
commands:
- {at: 0s, file: web.yaml}
- {at: 5s, file: worker.yaml}
start: 20s
lesson:
  minutes: 8
  shows: [58, 61, 62]
  beats:
  - say:
      en: Every 5 s, the **liveness probe** of [worker](pod/worker) runs `cat /tmp/alive`. Soon the script removes that file, but does not exit. What follows the first failed probe?
      zh: '[worker](pod/worker) 的 **存活探针** 每 5 秒执行一次 `cat /tmp/alive`。脚本很快会删掉这个文件，但并不退出。第一次探测失败后会怎样？'
    point: [pod/worker]
    predict:
    - text: {en: The container is killed, zh: 容器被杀掉}
      when:
      - {happened: {event: Killing}}
    - text: {en: The Pod stops being Ready, zh: Pod 不再就绪}
      when:
      - {objects: pod/worker, where: {ready: false}}
    - text: {en: Only an event, zh: 只多了一条事件}
      right: true
      when:
      - {objects: pod/worker, where: {ready: true, restarts: 0}}
      - {happened: {event: Killing}, count: 0}
    until:
    - {happened: {event: Unhealthy, object: pod/worker}}
    speed: 3
    explain:
      en: One failure may be bad luck. By default it takes **three in a row**. Open [worker](pod/worker) to watch the count.
      zh: 失败一次也许只是不巧，默认要 **连续三次** 才算数。打开 [worker](pod/worker) 可以看到计数。
    evidence:
    - run: kubectl events --for pod/worker
      prints: Liveness probe failed
  - say:
      en: The file stays away. What follows the third failure?
      zh: 文件一直没有回来。第三次失败之后呢？
    point: [pod/worker]
    predict:
    - text: {en: 'A new container, in the same Pod', zh: 同一个 Pod 里换一个新容器}
      right: true
      when:
      - {objects: pod/worker, where: {new: false, restarts: 1}}
    - text: {en: 'A new Pod, perhaps on another node', zh: 换一个新 Pod，也许还换节点}
      when:
      - {objects: 'pod?', where: {new: true}}
    until:
    - {objects: pod/worker, where: {restarts: 1, status: Running}}
    speed: 3
    explain:
      en: The kubelet stopped the container and started another, which ran the script from the top. Name and IP are the same. Only RESTARTS gives it away.
      zh: kubelet 停掉容器，又启动了一个，脚本从头再跑。名字和 IP 都没变，只有 RESTARTS 露出了痕迹。
    evidence:
    - run: kubectl events --for pod/worker
      prints: failed liveness probe, will be restarted
  - say:
      en: Before it gave up, the script printed why. Will `kubectl logs worker` show that?
      zh: 脚本在放弃之前打印了原因。`kubectl logs worker` 能看到那句话吗？
    point: [pod/worker]
    predict:
    - text: {en: 'Yes: it is the same Pod', zh: 能：还是同一个 Pod}
      prints: \Ataking jobs\s+lost
    - text: {en: 'No, but it can still be read', zh: 不能，但还有办法读到}
      right: true
      prints: \Ataking jobs\s+taking jobs\s+lost my queue
    - text: {en: 'No, it is gone for good', zh: 不能，已经彻底没了}
      prints: not found
    explain:
      en: A log belongs to one **run** of a container. `--previous` shows the run before, and that is as far back as it goes. After a restart, look there first.
      zh: 日志属于容器的某 **一次运行**。`--previous` 显示上一次的，再早的就看不到了。遇到重启，先看这里。
    evidence:
    - run: kubectl logs worker
      prints: taking jobs
    - run: kubectl logs worker --previous
      prints: lost my queue
  - say:
      en: '`web` has both probes, on different paths. In one Pod, the **readiness** check now fails for a whole minute. How often is it restarted?'
      zh: '`web` 两种探针都有，检查的路径不同。现在让其中一个 Pod 的 **就绪** 检查连续失败一分钟，它会被重启几次？'
    point: [service/web]
    predict:
    - text: {en: 'Once, at the third failure', zh: 一次，在第三次失败时}
      when:
      - {objects: 'pod?app=web', where: {restarts: 1}}
    - text: {en: Again and again, zh: 一次又一次}
      when:
      - {objects: 'pod?app=web', where: {restarts: '> 1'}}
    - text: {en: Never, zh: 一次也不会}
      right: true
      when:
      - {objects: 'pod?app=web', where: {restarts: 0}, count: 2}
      - {objects: 'pod?app=web', where: {status: Running, ready: false}, count: 1}
    do:
    - {delete: pod/worker}
    - {target: service/web, traffic: {rate: 30}}
    - {fault: fail-readiness, target: 'pod?app=web'}
    until:
    - {elapsed: 1m}
    speed: 8
    explain:
      en: 'It is **Running 0/1**: alive, and not Ready. Its endpoint says `ready: false`, so all requests go to the other Pod. Readiness steers traffic, and kills nothing.'
      zh: '它是 **Running 0/1**：活着，但没就绪。它的端点标着 `ready: false`，请求全都去了另一个 Pod。就绪探针只管流量，从不杀容器。'
    evidence:
    - run: kubectl get pods -l app=web
      prints: 0/1 +Running +0
    - run: 'kubectl get endpointslices -l kubernetes.io/service-name=web -o yaml | grep ready:'
      prints: 'ready: false'
  - say:
      en: Bring that Pod back into service, without replacing or restarting it.
      zh: 让这个 Pod 重新接收流量，但不要替换它，也不要重启它。
    point: ['pod?app=web']
    hints:
    - en: 'Mend the app: click the fault at the bottom of the page. The probe does the rest.'
      zh: 把应用修好就行：点击页面底部的那个故障，剩下的交给探针。
    solution:
    - {cure: all}
    until:
    - label: {en: 'The same two Pods are Ready, with no restart', zh: 原来的两个 Pod 都就绪，且没有重启}
      objects: pod?app=web
      where: {ready: true, new: false, restarts: 0}
      count: 2
    - label: {en: Both endpoints are ready, zh: 两个端点都已就绪}
      objects: endpointslice?kubernetes.io/service-name=web
      where: {'.endpoints[*].conditions.ready': true true}
    explain:
      en: The probe never stopped asking. One pass was enough, and the endpoint is ready again.
      zh: 探针一直没停过。只要通过一次，端点就重新就绪。
  - say:
      en: 'Now one process **hangs**: it is still there, and answers nothing. Both probes time out. Which of them gets it working again?'
      zh: 现在一个进程 **卡死** 了：它还在，却毫无响应，两种探针都会超时。哪一个能让它恢复工作？
    point: ['pod?app=web']
    predict:
    - text: {en: Readiness, zh: 就绪探针}
    - text: {en: Liveness, zh: 存活探针}
      right: true
      prints: failed liveness probe
    - text: {en: 'Neither: the ReplicaSet replaces it', zh: 都不是：ReplicaSet 会换掉它}
      when:
      - {objects: 'pod?app=web', where: {new: true}}
    do:
    - {fault: hang, target: 'pod?app=web'}
    until:
    - {objects: 'pod?app=web', where: {restarts: 1, ready: true}}
    speed: 3
    explain:
      en: Readiness took the traffic away, and liveness ended the hang. A process that exits is restarted with no probe at all. Liveness is for one that is stuck and will **not** exit.
      zh: 就绪探针撤走流量，存活探针结束卡死。进程自己退出的话，不用探针也会重启；存活探针对付的是卡住却 **不退出** 的进程。
    evidence:
    - run: kubectl events | grep Killing
      prints: web-.*liveness
