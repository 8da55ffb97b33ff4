names: [nginx]
size: 72000000
tags: 'stable|mainline|perl|otel|1(\.([12]?[0-9]|3[01])(\.\d{1,2})?)?'
command: [nginx, -g, "daemon off;"]
ports: [80]
missing: [killall]
directories: [/etc/nginx/conf.d, /var/log/nginx, /var/cache/nginx]
files:
  /usr/share/nginx/html/index.html: |
    <!DOCTYPE html>
    <html>
    <head><title>Welcome to nginx!</title></head>
    <body><h1>Welcome to nginx!</h1></body>
    </html>
programs:
  nginx: |
    say() { echo "$(date '+%Y/%m/%d %T') [$1] $$#$$: $2" >&2; }
    @tag version
    case $version in 1.*) version=${version%%-*} ;; *) version=1.29.1 ;; esac
    case "$*" in
      '-g daemon off;') ;;
      '-s quit' | '-s stop') pkill nginx; exit ;;
      '-s reload') say notice 'signal process started'; exit 0 ;;
      -v) echo "nginx version: nginx/$version" >&2; exit 0 ;;
      *) @guess "nginx $*" ;;
    esac
    @changed /etc/nginx && @guess "nginx with its own configuration"
    trap '@close; say notice "gracefully shutting down"; @drain; sleep 0.2; say notice exit; exit 0' TERM QUIT INT
    @use cpu=1 memory=4M
    sleep 0.02
    @serve root=/usr/share/nginx/html log=/var/log/nginx/access.log
    @listen 80 || {
      say emerg 'bind() to 0.0.0.0:80 failed (98: Address already in use)'
      say emerg 'still could not bind()'
      exit 1
    }
    say notice "nginx/$version"
    say notice 'start worker processes'
    @idle
---
names: [httpd]
size: 58000000
tags: '2(\.[24](\.\d{1,2})?)?'
command: [httpd-foreground]
ports: [80]
directories: [/usr/local/apache2/conf, /usr/local/apache2/logs]
files:
  /usr/local/apache2/htdocs/index.html: |
    <html><body><h1>It works!</h1></body></html>
programs:
  httpd: exec httpd-foreground
  httpd-foreground: |
    say() { echo "[$(date)] [mpm_event:notice] [pid $$] $1" >&2; }
    [ $# = 0 ] || @guess "httpd-foreground $*"
    @changed /usr/local/apache2/conf && @guess "httpd with its own configuration"
    trap '@close; say "AH00492: caught SIGWINCH, shutting down gracefully"; @drain; sleep 0.3; exit 0' TERM INT
    @use cpu=1 memory=8M
    sleep 0.06
    @serve root=/usr/local/apache2/htdocs log=-
    @listen 80 || { echo '(98)Address already in use: AH00072: make_sock: could not bind to address 0.0.0.0:80' >&2; exit 1; }
    say 'AH00489: Apache/2.4 (Unix) configured -- resuming normal operations'
    @idle
---
names: [registry.k8s.io/hpa-example, k8s.gcr.io/hpa-example]
size: 164000000
command: [apache2-foreground]
ports: [80]
programs:
  apache2-foreground: |
    trap '@close; @drain; sleep 0.3; exit 0' TERM INT
    @use cpu=1 memory=10M
    sleep 0.1
    @serve body='OK!' cost=0.1 log=-
    @listen 80 || { echo '(98)Address already in use: AH00072: make_sock: could not bind to address 0.0.0.0:80' >&2; exit 1; }
    echo 'AH00163: Apache/2.4.10 (Debian) PHP/5.6.14 configured -- resuming normal operations' >&2
    @idle
---
names: [hashicorp/http-echo]
size: 4600000
user: true
bare: true
entrypoint: [/http-echo]
env: [ECHO_TEXT=hello-world]
programs:
  http-echo: |
    say() { echo "$(date '+%Y/%m/%d %T') $1" >&2; }
    listen=:5678 text=$ECHO_TEXT status=200
    @flag listen listen "$@"
    @flag text text "$@"
    @flag status status-code "$@"
    trap '@close; say "[INFO] received interrupt, shutting down..."; @drain; exit 2' TERM INT
    @use cpu=1 memory=2M
    sleep 0.01
    @serve body="$text"$'\n' status="$status" live=/health log=-
    @listen "${listen##*:}" || { say "[ERR] server exited with: listen tcp $listen: bind: address already in use"; exit 1; }
    say "[INFO] server is listening on $listen"
    @idle
---
names: [prom/node-exporter, quay.io/prometheus/node-exporter]
size: 12000000
user: true
entrypoint: [/bin/node_exporter]
programs:
  node_exporter: |
    listen=:9100
    @flag listen web.listen-address "$@"
    trap 'exit 2' TERM INT
    @use cpu=3 memory=10M
    echo 'level=info msg="Starting node_exporter"' >&2
    sleep 0.05
    @serve body=$'# TYPE node_exporter_build_info gauge\nnode_exporter_build_info 1\n'
    @listen "${listen##*:}" || { echo "level=error err=\"listen tcp $listen: bind: address already in use\"" >&2; exit 1; }
    echo "level=info msg=\"Listening on\" address=$listen" >&2
    @idle
