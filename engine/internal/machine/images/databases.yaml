names: [redis]
size: 45000000
tags: '[2-9](\.\d{1,2}){0,2}'
command: [redis-server]
ports: [6379]
directories: [/data]
workingDir: /data
programs:
  redis-server: |
    say() { echo "$$:M $(date '+%d %b %Y %T.%3N') $1"; }
    case ${1:--} in -*) ;; *) @guess "redis-server $*" ;; esac
    port=6379
    @flag port port "$@"
    trap '@close; say "# User requested shutdown..."; sleep 0.1; say "# Redis is now ready to exit, bye bye..."; exit 0' TERM INT
    @use cpu=2 memory=4M
    sleep 0.03
    @listen "$port" || { say "# Could not create server TCP listening socket *:$port: bind: Address already in use"; exit 1; }
    say '* Ready to accept connections tcp'
    @idle
  redis-cli: |
    host=127.0.0.1 port=6379
    @flag host h "$@"
    @flag port p "$@"
    @ask why "$host" "$port" || { echo "Could not connect to Redis at $host:$port: $why" >&2; exit 1; }
    words=" $* "
    case ${words,,} in
      *' ping '*) echo PONG ;;
      *' shutdown '*) pkill redis-server ;;
      *) @guess "redis-cli $*" ;;
    esac
---
names: [mysql]
size: 230000000
tags: 'lts|innovation|oracle|[589](\.\d{1,2}){0,2}'
command: [mysqld]
ports: [3306]
directories: [/var/lib/mysql, /etc/mysql/conf.d]
programs:
  mysqld: |
    say() { echo "$(date +%FT%T.%3NZ) 0 [$1] [Server] $2" >&2; }
    data=/var/lib/mysql port=3306 saved=0
    @flag port port "$@"
    @use cpu=8 memory=350M
    if ! @exists $data/mysql; then
      if [ -z "$MYSQL_ROOT_PASSWORD$MYSQL_ROOT_PASSWORD_FILE$MYSQL_ALLOW_EMPTY_PASSWORD$MYSQL_RANDOM_ROOT_PASSWORD" ]; then
        echo "$(date '+%F %T+00:00') [ERROR] [Entrypoint]: Database is uninitialized and password option is not specified
        You need to specify one of the following as an environment variable:
        - MYSQL_ROOT_PASSWORD
        - MYSQL_ALLOW_EMPTY_PASSWORD
        - MYSQL_RANDOM_ROOT_PASSWORD" >&2
        exit 1
      fi
      echo "$(date '+%F %T+00:00') [Note] [Entrypoint]: Initializing database files"
      sleep 8
      mkdir $data/mysql || exit 1
    fi
    @exists $data/writes && read saved < $data/writes
    flush() { @flush count; saved=$((saved + count)); echo $saved > $data/writes; }
    stop() {
      @close
      say System 'Received SHUTDOWN. Shutting down mysqld.'
      sleep 1.5
      flush
      @buffer 0
      rm -f $data/running
      say System "Shutdown complete: $count buffered writes flushed, $saved on disk."
      exit 0
    }
    trap stop TERM INT
    if @exists $data/running; then
      say Warning 'Database was not shutdown normally! Starting crash recovery.'
      sleep 3
    fi
    touch $data/running
    sleep 1.5
    @listen "$port" || { say ERROR "Can't start server: Bind on TCP/IP port: Address already in use"; exit 1; }
    say System "/usr/sbin/mysqld: ready for connections. port: $port, writes on disk: $saved"
    @buffer 5
    while sleep 60; do flush; done
  mysqladmin: |
    host=localhost port=3306
    @flag host 'h|host' "$@"
    @flag port 'P|port' "$@"
    @ask why "$host" "$port" || { echo "mysqladmin: connect to server at '$host' failed" >&2; exit 1; }
    case " $* " in
      *' ping '*) echo 'mysqld is alive' ;;
      *' shutdown '*) killall mysqld ;;
      *) @guess mysqladmin ;;
    esac
  mysql: |
    host=localhost port=3306 query=
    @flag host 'h|host' "$@"
    @flag port 'P|port' "$@"
    @flag query 'e|execute' "$@"
    @ask why "$host" "$port" || { echo "ERROR 2003 (HY000): Can't connect to MySQL server on '$host:$port' (111)" >&2; exit 1; }
    case ${query,,} in
      'select 1' | 'select 1;') printf '1\n1\n' ;;
      *) @guess mysql ;;
    esac
---
names: [postgres]
size: 155000000
tags: '(9|1[0-9])(\.\d{1,2}){0,2}'
command: [postgres]
ports: [5432]
env: [PGDATA=/var/lib/postgresql/data]
directories: [/var/lib/postgresql/data]
programs:
  postgres: |
    say() { echo "$(date '+%F %T.%3N UTC') [$$] $1" >&2; }
    port=${PGPORT:-5432}
    @flag port 'p|port' "$@"
    @use cpu=3 memory=30M
    if ! @exists "$PGDATA/PG_VERSION"; then
      if [ -z "$POSTGRES_PASSWORD$POSTGRES_PASSWORD_FILE" ] && [ "$POSTGRES_HOST_AUTH_METHOD" != trust ]; then
        sleep 0.2
        echo 'Error: Database is uninitialized and superuser password is not specified.
           You must specify POSTGRES_PASSWORD to a non-empty value for the superuser.' >&2
        exit 1
      fi
      sleep 2
      mkdir -p "$PGDATA" && touch "$PGDATA/PG_VERSION" || exit 1
      echo 'PostgreSQL init process complete; ready for start up.'
    fi
    trap '@close; say "LOG:  received fast shutdown request"; sleep 0.3; say "LOG:  database system is shut down"; exit 0' TERM INT
    sleep 0.3
    @listen "$port" || { say 'FATAL:  could not create any TCP/IP sockets'; exit 1; }
    say 'LOG:  database system is ready to accept connections'
    @idle
  pg_isready: |
    host=${PGHOST:-localhost} port=${PGPORT:-5432}
    @flag host 'h|host' "$@"
    @flag port 'p|port' "$@"
    case $host in /*) host=localhost ;; esac
    @ask why "$host" "$port" || { echo "$host:$port - no response"; exit 2; }
    echo "$host:$port - accepting connections"
