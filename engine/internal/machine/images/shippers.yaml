# A log shipper prints the lines of the files in its volumes, whatever its configuration says.
names: [fluentd, fluent/fluentd, fluent/fluentd-kubernetes-daemonset, quay.io/fluentd_elasticsearch/fluentd, registry.k8s.io/fluentd-gcp]
size: 60000000
user: true
command: [fluentd]
programs:
  fluentd: |
    trap 'echo "[info]: fluentd worker is now stopping worker=0"; sleep 0.5; exit 0' TERM INT
    @use cpu=4 memory=60M
    sleep 1.5
    @listen declared
    echo '[info]: fluentd worker is now running worker=0'
    @ship
---
names: [fluent/fluent-bit, cr.fluentbit.io/fluent/fluent-bit]
size: 40000000
bare: true
entrypoint: [/fluent-bit/bin/fluent-bit]
programs:
  fluent-bit: |
    trap 'echo "[engine] caught signal (SIGTERM)" >&2; sleep 1; exit 0' TERM INT
    @use cpu=2 memory=6M
    sleep 0.1
    @listen declared
    echo '[ info] [sp] stream processor started' >&2
    @ship
---
names: [elastic/filebeat, docker.elastic.co/beats/filebeat]
size: 150000000
user: true
command: [filebeat]
programs:
  filebeat: |
    [ "$1" = test ] && exit 0
    trap 'echo "filebeat stopped." >&2; sleep 0.3; exit 0' TERM INT
    @use cpu=4 memory=45M
    sleep 0.5
    @listen declared
    echo 'filebeat start running.' >&2
    @ship
