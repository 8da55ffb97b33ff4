names: [kubestep/app]
size: 8000000
command: [app]
directories: [/data]
env:
  [PORT=8080, STARTUP_TIME=1s, WARMUP_TIME=0s, REQUEST_TIME=0s, REQUEST_CPU=0s, ON_TERM=drain, CPU=5, MEMORY=20Mi,
   MEMORY_GROWTH=0, WRITES_PER_SECOND=0, FLUSH_EVERY=30s, DATA_DIR=/data, EXIT_CODE=0]
programs:
  app: |
    say() { echo "$(date +%T) $1"; }
    refuse() { say "$1" >&2; exit 64; }
    flush() {
      @flush count
      [ $count = 0 ] && return
      saved=$((saved + count))
      echo $saved > "$DATA_DIR/writes"
      say "flushed $count writes; $saved are on disk"
    }
    drain() {
      @close
      say 'SIGTERM: taking no new requests, and finishing the others'
      @drain
      flush
      say stopped
      exit 0
    }
    for name in STARTUP_TIME WARMUP_TIME REQUEST_TIME REQUEST_CPU FLUSH_EVERY ${EXIT_AFTER:+EXIT_AFTER}; do
      @length $name || refuse "$name is not a length of time, such as 5s or 200ms"
    done
    @size memory "$MEMORY" && @size growth "$MEMORY_GROWTH" || refuse 'MEMORY and MEMORY_GROWTH must be sizes, such as 64Mi'
    case $ON_TERM in
      drain) trap drain TERM INT ;;
      exit) trap 'say "SIGTERM: exiting at once"; exit 0' TERM INT ;;
      ignore) trap '' TERM ;;
      *) refuse 'ON_TERM must be drain, exit or ignore' ;;
    esac
    @tag version
    saved=0
    @exists "$DATA_DIR/writes" && read saved < "$DATA_DIR/writes"
    @use cpu="$CPU" memory=$memory growth=$growth || refuse 'CPU must be a number of millicores'
    say "starting $version, which takes $STARTUP_TIME; $saved writes are on disk"
    [ -n "$EXIT_AFTER" ] && trap 'say "exiting with code $EXIT_CODE"; [ "$EXIT_CODE" = 0 ] && flush; exit "$EXIT_CODE"' ALRM
    [ -n "$EXIT_AFTER" ] && { sleep "$EXIT_AFTER"; kill -ALRM $$; } &
    sleep "$STARTUP_TIME"
    @serve live=/healthz ready=/ready write=/write status=503 body=$'warming up\n' needs="$DEPENDS_ON" time="$REQUEST_TIME" cost="$REQUEST_CPU"
    @listen "$PORT" || { say "cannot listen on port $PORT" >&2; exit 1; }
    say "listening on port $PORT"
    sleep "$WARMUP_TIME"
    @serve status=200 body="Hello from $HOSTNAME ($version)"$'\n'
    say ready
    @buffer "$WRITES_PER_SECOND" || refuse 'WRITES_PER_SECOND must be a whole number'
    [ "$WRITES_PER_SECOND" = 0 ] && @idle
    while sleep "$FLUSH_EVERY"; do flush; done
