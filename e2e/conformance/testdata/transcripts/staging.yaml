# What it takes to play each transcript in kubestep. See the type staging.
# The images do what the standin/ annotations say. A pull takes 0.6 s and the size at 25 MB/s.
.plain: &plain {name: nginx, tags: ["1.27", "1.28"], size: 1Mi, shutdown: 0.1s}
.slow: &slow {<<: *plain, size: 12Mi, shutdown: 1s}

adopt-bare-pod: {images: [*plain, {name: httpd, size: 1Mi}]}
cascade-foreground: {images: [{<<: *plain, shutdown: 6s}]}
cascade-orphan: {images: [*plain]}
relabel-pod: {images: [*plain]}
recreate: {images: [*slow]}
rolling-default: {images: [*slow]}
rolling-surge1-unavailable0: {images: [*slow]}
stuck-rollout-undo: {images: [*plain]}
quota-replicaset: {images: [*plain]}
statefulset: {images: [{<<: *slow, shutdown: 2s}]}
job-backoff: {images: [{name: busybox, size: 1Mi, script: sleep 1; exit 1}]}
job-completions: {images: [{name: busybox, size: 1Mi, script: sleep 3}]}
endpointslice-terminating: {images: [{<<: *plain, size: 36Mi, shutdown: 8s}]}
drain-pdb: {images: [*slow]}
daemonset:
  images: [*plain]
node-down:
  images: [*plain]
  instead:
    annotate node node-1 standin/down=true: {fault: stop-kubelet, target: node/node-1}
    annotate node node-1 standin/down-: {cure: stop-kubelet, target: node/node-1}
tables:
  images: [*plain, {name: postgres, size: 1Mi}, {name: busybox, size: 1Mi, script: sleep 1}, {name: crashing, size: 1Mi, script: exit 1}]
  rewrite:
  - {real: "name: crashed\n    image: nginx:1.27", here: "name: crashed\n    image: crashing"}
  - {real: "name: unready\n    image: nginx:1.27", here: "name: unready\n    image: nginx:1.27\n    readinessProbe: {tcpSocket: {port: 1}}"}
