# What every image has. An image that is not known has only this.
size: 40000000
env: ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", HOME=/root]
directories: [/bin, /dev, /etc, /home, /mnt, /opt, /proc, /root, /run, /srv, /sys, /tmp, /usr/bin, /usr/local/bin, /usr/share, /var/lib, /var/log, /var/run, /var/spool, /var/tmp, /var/www]
programs:
  # These three stand in for what is not modelled, and for an app that a fault has broken.
  "@server": |
    trap '@close; @drain; sleep 0.2; exit 0' TERM INT
    @use cpu=2 memory=16M
    sleep 0.02
    @listen declared
    @idle
  "@task": |
    trap 'exit 0' TERM INT
    @use cpu=2 memory=16M
    sleep 2
  "@crash": |
    sleep 0.3
    echo 'fatal: the app has crashed (the crash-loop fault is on)' >&2
    exit 1
  docker-entrypoint.sh: exec "$@"
  # The one of BusyBox, which has no handler for SIGTERM.
  httpd: |
    @flag - f "$@" || @flag - fv "$@" || @flag - vf "$@" || @guess "httpd $*"
    port=80 root=$PWD
    @flag port p "$@"
    @flag root h "$@"
    @serve root="$root"
    @listen "${port##*:}" || { echo 'httpd: bind: Address already in use' >&2; exit 1; }
    @idle
