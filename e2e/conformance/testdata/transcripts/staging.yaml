# What it takes to play each transcript in kubestep. See the type staging.
# The images do what the standin/ annotations say. A pull takes 0.6 s and the size at 25 MB/s.
.plain: &plain {name: nginx, tags: ["1.27", "1.28"], size: 1Mi, shutdown: 0.1s}
.slow: &slow {<<: *plain, size: 12Mi, shutdown: 1s}

adopt-bare-pod:
  images: [*plain, {name: httpd, size: 1Mi}]
  differs:
  - {real: Normal Scheduled pod/late} # the scheduler won a race with the ReplicaSet controller
cascade-foreground: {images: [{<<: *plain, shutdown: 6s}]}
cascade-orphan: {images: [*plain]}
relabel-pod: {images: [*plain]}
recreate: {images: [*slow]}
rolling-default: {images: [*slow]}
rolling-surge1-unavailable0: {images: [*slow]}
stuck-rollout-undo: {images: [*plain]}
quota-replicaset:
  images: [*plain]
  differs:
  # Of two creates sent side by side, the refused one was answered first.
  - {real: Warning FailedCreate replicaset/web-(1) Error, here: Warning FailedCreate replicaset/web-(1) Error}
  # A Pod that turns ready causes one more try, and the recorded ones were ready at once.
  - {real: Warning FailedCreate AGE (x2, here: Warning FailedCreate AGE (x3}
statefulset: {images: [{<<: *slow, shutdown: 2s}]}
job-backoff: {images: [{name: busybox, size: 1Mi, script: sleep 1; exit 1}]}
job-completions: {images: [{name: busybox, size: 1Mi, script: sleep 3}]}
endpointslice-terminating: {images: [{<<: *plain, size: 36Mi, shutdown: 8s}]}
drain-pdb:
  images: [*slow]
  differs:
  - {real: '{"taints":[{"effect":"NoSchedule"', here: '{"podCIDR":"IP/24","podCIDRs":["IP/24"],"taints":[{"effect":"NoSchedule"'} # the recorded plane gave nodes no Pod range
daemonset:
  images: [*plain]
  boot: 5s # the recorded node was ready at once
  unread: [get pod agent-rvqs7 -o yaml]
  differs:
  - {real: Normal SuccessfulDelete daemonset/agent} # two controllers raced to delete one Pod
node-down:
  images: [*plain]
  instead:
    annotate node node-1 standin/down=true: {fault: stop-kubelet, target: node/node-1}
    annotate node node-1 standin/down-: {cure: stop-kubelet, target: node/node-1}
  start: 2s
  unread: [get node node-1 -o yaml]
  differs:
  - {here: PodScheduled=True} # the stand-in lacks these two
  - {here: PodReadyToStartContainers=True}
  - {real: "annotations:"}
  - {real: endpoints.kubernetes.io/last-change-trigger-time}
tables:
  images: [*plain, {name: postgres, size: 1Mi}, {name: busybox, size: 1Mi, script: sleep 1}, {name: crashing, size: 1Mi, script: exit 1}]
  first: [{fault: stop, target: component/load-balancer}] # the recorded cluster had no cloud
  rewrite:
  - {real: "name: crashed\n    image: nginx:1.27", here: "name: crashed\n    image: crashing"}
  - {real: "name: unready\n    image: nginx:1.27", here: "name: unready\n    image: nginx:1.27\n    readinessProbe: {tcpSocket: {port: 1}}"}
  unread: [get nodes -o wide, describe node node-1, get events -o wide]
  differs:
  # The recorded cluster had no metrics server.
  - {real: Warning FailedGetResourceMetric, here: Warning FailedGetResourceMetric}
  - {real: Warning FailedComputeMetricsReplicas, here: Warning FailedComputeMetricsReplicas}
  # The real scheduler starts a second Event for repeats.
  - {real: Warning FailedScheduling pod/huge}
  - {real: Warning FailedScheduling AGE default-scheduler}
  - {real: Warning FailedScheduling AGE (x2, here: Warning FailedScheduling AGE (x}
  - {here: Normal NoPods} # time stands still during one kubectl apply, so the budget comes before the Pods
  - {real: Normal WaitForFirstConsumer, here: Normal WaitForFirstConsumer} # it is not repeated every 15 s
  - {real: pod/typo 0/1, here: pod/typo 0/1} # a kubelet goes back and forth between two words, and the stand-in does not
