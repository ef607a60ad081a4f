#!/usr/bin/env bash
# gprofctl monitor serves a program that is linked to Debian's real libarmnn: it counts exactly that
# program's inferences, and the program outlives it. libarmnn knows only gatord's socket name, so
# all of this runs in a network namespace of its own.

self=$(realpath "$0")
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

if [ "${1:-}" != --inside ]; then
    unshare -rn true || skip "'unshare -rn' cannot make a network namespace here"
    need_apt g++ libarmnn-dev libarmnn-cpuref-backend22 jq
    g++ -std=c++14 -O1 "$ROOT/tests/interop/armnn/infer.cpp" -o infer -larmnn -pthread
    GPROF_BUILD=$BUILD unshare -rn "$self" --inside "$SCRATCH/infer"
    exit
fi
infer=$2
trap 'jobs -p | xargs -r kill; rm -rf "$SCRATCH"' EXIT

# await FILTER: until a line of the monitor's passes a jq filter.
await() {
    for _ in $(seq 300); do
        [ -z "$(jq -c "select($1)" lines.jsonl 2>/dev/null)" ] || return 0
        sleep 0.1
    done
    fail "no line with $1"
}

# begin MONITOR_OPTION...: starts both. Each number written to descriptor 3 is so many inferences.
begin() {
    : >lines.jsonl
    "$GPROFCTL" monitor --for 2m "$@" >lines.jsonl &
    monitor=$!
    await '.kind == "listening"'
    rm -f orders
    mkfifo orders
    "$infer" ${timeline:+timeline} <orders >inferred.txt &
    program=$!
    exec 3>orders
    await '.kind == "selection"'
}

# end WHAT INFERENCES: the program ends by itself, having done all its work.
end() {
    exec 3>&-
    local status=0
    wait "$program" || status=$?
    expect_equal "$1: the program's status and inferences" "$status $(cat inferred.txt)" "0 $2"
}

begin --period 1ms --exit-after 1
printf '%s\n' 1000 234 >&3
# libarmnn sends nothing as it exits, so it stays until its last inference was captured.
await '.name == "Inferences run" and .total >= 1234'
end "watched to the end" 1234
wait "$monitor"
expect_equal "inferences counted" \
    "$(jq 'select(.kind == "end").counters[] | select(.name == "Inferences run").total' lines.jsonl)" \
    1234
expect_equal "libarmnn's response to a period of 1 ms" \
    "$(jq -c 'select(.kind == "selection") | [.interval_us, .active]' lines.jsonl)" '[10000,5]'

timeline=on begin --timeline --exit-after 1
await '.kind == "timeline" and .value == "network"'
end "with its timeline on" 0
wait "$monitor"

for signal in TERM KILL; do
    begin --select 'Inferences*' --period 10ms
    echo 10 >&3
    await '.total == 10'
    kill -s "$signal" "$monitor"
    wait "$monitor" 2>/dev/null || true
    # libarmnn would need a moment to notice a closed socket, and abort.
    sleep 1.5
    echo 5 >&3
    end "after SIG$signal to the monitor" 15
done
