#!/usr/bin/env bash
# Debian's real node_exporter and Prometheus scrape the metrics of several processes that share one
# config, and a query gives the report's launch count. The packages are unpacked and not installed,
# so that no service starts, and all of it runs on loopback in a network namespace of its own.

self=$(realpath "$0")
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

TOOLS=$CACHE/prometheus/usr/bin

unpack_tools() {
    command -v apt-get >/dev/null || skip "it needs Debian's packages"
    local packages=(prometheus prometheus-node-exporter) package
    apt-cache show prometheus >/dev/null 2>&1 || as_root apt-get update -qq
    # Later releases have promtool in a package of its own.
    [[ $(LC_ALL=C apt-cache policy promtool) != *'Candidate: '[0-9]* ]] || packages+=(promtool)
    apt-get download -qq "${packages[@]}"
    for package in ./*.deb; do
        dpkg-deb --extract "$package" unpacked
    done
    mkdir -p "$CACHE"
    rm -rf "$CACHE/prometheus"
    mv unpacked "$CACHE/prometheus"
}

if [ "${1:-}" != --inside ]; then
    [ -x "$BUILD/hosts/soak_device" ] || skip "it needs the tests built"
    unshare -rn true || skip "'unshare -rn' cannot make a network namespace here"
    need_apt curl iproute2 jq
    [ -x "$TOOLS/promtool" ] || unpack_tools
    GPROF_BUILD=$BUILD GPROF_CACHE=$CACHE unshare -rn "$self" --inside
    exit
fi
trap 'jobs -p | xargs -r kill; wait; rm -rf "$SCRATCH"' EXIT
ip link set lo up
export OCL_ICD_VENDORS=/nonexistent/

# query EXPRESSION: its one value, or nothing.
query() {
    curl --silent --noproxy '*' --get --data-urlencode "query=$1" \
        http://127.0.0.1:9090/api/v1/query | jq -r '.data.result[0].value[1] // empty' 2>/dev/null
}

# expect_query WHAT EXPRESSION EXPECTED: waits for a scrape that gives it.
expect_query() {
    for _ in $(seq 300); do
        [ "$(query "$2" || true)" != "$3" ] || break
        sleep 0.2
    done
    expect_equal "$1" "$(query "$2")" "$3"
}

cat >prometheus.yml <<'END'
scrape_configs:
  - job_name: node
    scrape_interval: 1s
    static_configs: [{targets: ["127.0.0.1:9100"]}]
END
"$TOOLS/prometheus-node-exporter" --web.listen-address=127.0.0.1:9100 \
    --collector.disable-defaults --collector.textfile \
    --collector.textfile.directory="$SCRATCH/textfiles" 2>exporter.log &
"$TOOLS/prometheus" --config.file=prometheus.yml --storage.tsdb.path=tsdb \
    --web.listen-address=127.0.0.1:9090 2>prometheus.log &

export GPROF_CONFIG_JSON='{
  "output": "traces/%p.gprof", "overhead_percent": 2,
  "profiling": {"training_trace": true, "task_time": true},
  "metrics": {"file": "textfiles/server.prom", "period_ms": 200}}'
mkfifo orders
"$BUILD/hosts/soak_device" <orders >/dev/null &
server=$!
exec 3>orders
echo 20000 >&3
expect_query "launches of a live process" 'gprof_launches_total{process="server"}' 20000
echo 5000 | "$BUILD/hosts/soak_device" >/dev/null 3>&-
expect_query "live processes, of two" 'sum(gprof_running) / count(gprof_running)' 0.5
echo 10000 >&3
exec 3>&-
wait "$server"

"$GPROFCTL" report --json traces/*.gprof >report.json
expect_equal "the report's launches" "$(jq .totals.launches report.json)" 35000
expect_query "launches" 'sum(gprof_launches_total)' "$(jq .totals.launches report.json)"
expect_query "steps" 'sum(gprof_step_seconds_count)' "$(jq .step_summary.count report.json)"
expect_query "spans" 'sum(gprof_span_seconds_count{span="request #"})' 700
expect_query "launches by op" 'sum(gprof_op_launches_total{op="mlp"})' 17500
expect_query "the collector's errors" 'node_textfile_scrape_error' 0
expect_equal "node_exporter's complaints" "$(grep -ci 'level=error.*collected' exporter.log || true)" 0
for file in textfiles/*; do
    "$TOOLS/promtool" check metrics <"$file" || fail "promtool refuses $file"
    echo "ok: promtool check metrics: $file"
done
