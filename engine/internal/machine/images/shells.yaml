names: [busybox, registry.k8s.io/busybox, k8s.gcr.io/busybox]
size: 2200000
command: [sh]
missing: [bash, curl]
---
names: [alpine]
size: 3600000
command: [/bin/sh]
missing: [bash, curl]
---
names: [bash]
size: 6200000
command: [bash]
---
names: [debian]
size: 49000000
command: [bash]
---
names: [ubuntu]
size: 30000000
command: [/bin/bash]
---
names: [centos, fedora, rockylinux, almalinux, amazonlinux]
size: 70000000
command: [/bin/bash]
---
names: [golang]
size: 300000000
command: [bash]
---
# An interpreter with no arguments ends with its input.
names: [python]
size: 380000000
command: [python3]
programs:
  python3: |
    [ $# = 0 ] || @guess python3
    cat >/dev/null
---
names: [node]
size: 400000000
command: [node]
programs:
  node: |
    [ $# = 0 ] || @guess node
    cat >/dev/null
---
names: [hello-world]
size: 2400
bare: true
command: [/hello]
programs:
  hello: echo 'Hello from Docker!'
---
names: [curlimages/curl]
size: 10000000
user: true
command: [curl]
---
names: [nicolaka/netshoot]
size: 200000000
command: [bash]
---
names: [registry.k8s.io/pause, k8s.gcr.io/pause]
size: 320000
user: true
bare: true
entrypoint: [/pause]
programs:
  pause: |
    trap 'echo "Shutting down, got signal: Terminated" >&2; sleep 0.01; exit 0' TERM INT
    @idle
