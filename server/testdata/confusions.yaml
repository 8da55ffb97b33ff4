version: 1
nodes: [{name: node-1}, {name: node-2}, {name: node-3}]
files:
  probes.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: unready}
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env: [{name: DEPENDS_ON, value: "db:5432"}]
        readinessProbe: {httpGet: {path: /ready, port: 8080}}
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: impatient}
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env: [{name: STARTUP_TIME, value: 90s}]
        readinessProbe: {httpGet: {path: /ready, port: 8080}}
        livenessProbe: {httpGet: {path: /healthz, port: 8080}}
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: patient}
    spec:
      containers:
      - name: app
        image: kubestep/app:v1
        env: [{name: STARTUP_TIME, value: 90s}]
        livenessProbe: {httpGet: {path: /healthz, port: 8080}, failureThreshold: 12}
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: closed-port}
    spec:
      containers: [{name: app, image: nginx, livenessProbe: {tcpSocket: {port: 81}}}]
  spread.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: spread}
    spec:
      replicas: 6
      selector: {matchLabels: {app: spread}}
      template:
        metadata: {labels: {app: spread}}
        spec:
          containers: [{name: app, image: "kubestep/app:v1"}]
          topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: spread}}}
lesson:
  beats:
  - say: {en: Readiness restarts nothing. Liveness does not wait for it. A higher threshold saves a slow app.}
    do: [{file: probes.yaml}]
    until:
    - elapsed: 9m
    - {objects: pod/unready, where: {status: Running, ready: false, restarts: 0, log: '~ cannot reach db:5432'}}
    - {objects: pod/impatient, where: {ready: false, restarts: '> 4'}}
    - {objects: pod/patient, where: {ready: true, restarts: 0}}
    - {objects: pod/closed-port, where: {restarts: '> 4'}}
  - say: {en: A Pod as large as a node fits on none that has a request already.}
    do:
    - {delete: pod/impatient}
    - apply:
      - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {selector: {matchLabels: {app: agent}}, template: {metadata: {labels: {app: agent}},
          spec: {containers: [{name: c, image: registry.k8s.io/pause, resources: {requests: {cpu: 100m}}}]}}}}
    solution:
    - wait: 10s
    - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: four}, spec: {containers: [{name: c, image: nginx, resources: {requests: {cpu: "4"}}}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: three}, spec: {containers: [{name: c, image: nginx, resources: {requests: {cpu: "3"}}}]}}
    until:
    - {objects: pod/four, where: {'.status.conditions[0].message': ~ 3 Insufficient cpu}}
    - {objects: pod/three, where: {ready: true}}
  - say: {en: Six Pods are spread over three nodes.}
    do: [{delete: pod/three}, {delete: daemonset/agent}, {delete: pod/four}, {file: spread.yaml}]
    until: [{objects: "pod?app=spread", where: {ready: true}, count: 6}]
  - say: {en: With matchLabelKeys each revision is spread by itself.}
    do:
    - target: deployment/spread
      patch: {spec: {template: {spec: {topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, matchLabelKeys: [pod-template-hash]}]}}}}
    until:
    - {objects: "pod?app=spread", count: 6}
    - {objects: "pod?app=spread", where: {new: true, ready: true, .spec.nodeName: node-1}, count: 2}
    - {objects: "pod?app=spread", where: {new: true, ready: true, .spec.nodeName: node-2}, count: 2}
    - {objects: "pod?app=spread", where: {new: true, ready: true, .spec.nodeName: node-3}, count: 2}
  - say: {en: The Pods of a lost node are replaced while their records linger.}
    do:
    - {delete: deployment/spread}
    - apply:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
          spec: {containers: [{name: c, image: nginx}]}}}}
    solution: [{wait: 1m}, {fault: power-off, target: node/node-3}]
    until:
    - {objects: "pod?app=web", where: {ready: true}, count: 3}
    - {objects: "pod?app=web", where: {status: Terminating}, count: 1}
  - say: {en: Nothing moves back to a repaired node.}
    do: [{cure: all}]
    until:
    - elapsed: 9m
    - {objects: node/node-3, where: {ready: true}}
    - {objects: "pod?app=web", where: {.spec.nodeName: node-3}, count: 0}
  - say: {en: 'A restart uses it again, and of three replicas it starts a fourth before it stops any.'}
    solution: [{run: kubectl rollout restart deployment web}]
    until:
    - {objects: "pod?app=web", where: {.spec.nodeName: node-3}, count: 1}
    - {objects: "pod?app=web", where: {new: false, ready: true}, count: 3}
