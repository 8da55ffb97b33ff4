names: [registry.k8s.io/e2e-test-images/agnhost, k8s.gcr.io/e2e-test-images/agnhost]
size: 52000000
entrypoint: [/agnhost]
command: [pause]
programs:
  agnhost: |
    serve() {
      sleep 0.03
      @listen "$1" || { echo "listen tcp :$1: bind: address already in use" >&2; exit 1; }
    }
    trap 'exit 2' TERM INT
    @use cpu=1 memory=6M
    case $1 in
      pause)
        echo Paused ;;
      liveness)
        @serve body=ok
        serve 8080
        sleep 10
        @serve status=500 body='error: more than 10 seconds have passed' ;;
      netexec | serve-hostname)
        port=8080
        [ "$1" = netexec ] || port=9376
        @flag port 'http-port|port' "$@"
        @serve body="$HOSTNAME"
        serve "$port"
        echo "Started HTTP server on port $port" >&2 ;;
      grpc-health-checking)
        port=5000 delay=-1
        @flag port port "$@"
        @flag delay delay-unhealthy-sec "$@"
        serve "$port"
        [ "$delay" -ge 0 ] && sleep "$delay" && @serve status=503 ;;
      *)
        @guess "agnhost $1" ;;
    esac
    @idle
---
names: [registry.k8s.io/liveness, k8s.gcr.io/liveness]
size: 2000000
bare: true
command: [/server]
programs:
  server: |
    trap 'exit 2' TERM INT
    @use cpu=1 memory=2M
    @serve body=ok
    @listen 8080 || exit 1
    sleep 10
    @serve status=500
    @idle
---
names: [polinux/stress]
size: 4000000
command: [bash]
programs:
  stress: |
    cpu=0 vm=0 bytes=256M limit=infinity
    @flag cpu 'c|cpu' "$@"
    @flag vm 'm|vm' "$@"
    @flag bytes vm-bytes "$@"
    @flag limit 't|timeout' "$@"
    echo "stress: info: [$$] dispatching hogs: $cpu cpu, 0 io, $vm vm, 0 hdd"
    load=$((cpu * 1000 + vm * 1000))
    @flag - vm-hang "$@" && load=$((cpu * 1000 + vm * 50))
    @size bytes "$bytes" || @guess "stress $*"
    sleep 0.2
    @use cpu=$load memory=$((vm * bytes))
    sleep "$limit"
    echo "stress: info: [$$] successful run completed in ${limit%s}s"
---
names: [vish/stress]
size: 1600000
bare: true
entrypoint: [/stress]
programs:
  stress: |
    cpus=0 total=0
    @flag cpus cpus "$@"
    @flag total mem-total "$@"
    trap 'exit 2' TERM INT
    echo "Allocating \"$total\" memory, and spawning $cpus threads to consume CPU" >&2
    @size total "$total" || @guess "stress $*"
    sleep 0.2
    @use cpu=$((cpus * 1000)) memory=$total
    @idle
---
names: [perl]
size: 380000000
tags: 'slim|threaded|stable|5(\.\d{1,2}){0,2}'
command: [perl, -de0]
programs:
  perl: |
    [ "$*" = -de0 ] && exit 0
    [[ $* =~ print\ bpi\(([1-9][0-9]?[0-9]?[0-9]?)\)$ ]] || @guess perl
    digits=${BASH_REMATCH[1]}
    @use cpu=1000 memory=12M
    @work $((100 + digits * digits / 800))ms
    @pi "$digits"
---
names: ["gcr.io/kuar-demo/kuard-*"]
size: 11000000
user: true
command: [/kuard]
ports: [8080]
programs:
  kuard: |
    say() { echo "$(date '+%Y/%m/%d %T') $1" >&2; }
    address=:8080 keys=0 code=0 made=0
    @flag address address "$@"
    @flag keys keygen-num-to-gen "$@"
    @flag code keygen-exit-code "$@"
    # How much a queue holds is not known, so its worker is taken to find one item.
    @flag - keygen-memq-server "$@" && keys=1 && @assume "kuard's queue"
    trap 'exit 2' TERM INT
    @use cpu=1 memory=6M
    say 'Starting kuard'
    sleep 0.03
    @serve body=ok
    @listen "${address##*:}" || { say "listen tcp $address: bind: address already in use"; exit 1; }
    say "Serving on HTTP on $address"
    if @flag - keygen-enable "$@"; then
      @use cpu=1000
      [ "$keys" = 0 ] && @idle
      while [ $made -lt "$keys" ]; do
        @work 2
        made=$((made + 1))
        say "(ID 0 $made/$keys) Item done"
      done
      say '(ID 0) Workload exiting'
      @flag - keygen-exit-on-complete "$@" && exit "$code"
      @use cpu=1
    fi
    @idle
