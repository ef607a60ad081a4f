#!/usr/bin/env bash
# Stands for a month in production: threads, queues and kernels come and go, while switches flip and
# the trace rotates. Memory, descriptors and disk must stay flat from a tenth of the run to its end,
# and every launch must be in the trace and in the metrics.
#
#   SOAK_LAUNCHES        through <gprof/device.h>; by default 100 million
#   SOAK_POCL_LAUNCHES   on PoCL; by default 10 million, which takes several minutes
#   SOAK_ROUNDS          how often it stops to rotate, count and measure; by default 100
#
# The tables of names have fixed sizes, which the first 8 million launches fill. So memory is flat
# only in a run of about the default size, or in one too small to touch much of them.

# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

[ -x "$BUILD/hosts/soak_opencl" ] || skip "it needs the tests, built with OpenCL"
need_apt jq
trap 'jobs -p | xargs -r kill; rm -rf "$SCRATCH"' EXIT

ROUNDS=${SOAK_ROUNDS:-100}
# The allocator's own slack, and pages of fixed tables that are first touched late.
MEMORY_SLACK_KIB=6144

# Links each new segment into another folder, where it outlasts gprof's removal of old ones.
put_aside() {
    local segment
    for segment in traces/*.gprof; do
        if [ ! -e "seen/${segment#*/}" ]; then
            ln "$segment" aside/
            touch "seen/${segment#*/}"
        fi
    done
}

# Waits for the host's answer, and leaves it in $launched.
await_round() {
    until read -r -t 0.1 launched <&4; do
        [ $? -gt 128 ] || fail "the host has ended"
        put_aside
    done
}

# Prints the launches of the segments that were put aside, but for the current one, and drops them.
count_finished_segments() {
    local finished current
    put_aside
    current=$(find aside -name 't.[0-9]*.gprof' | sort | tail -1)
    mapfile -t finished < <(find aside -name '*.gprof' ! -path "$current")
    "$GPROFCTL" report --json "${finished[@]}" | jq .totals.launches
    rm "${finished[@]}"
}

# soak HOST LAUNCHES
soak() {
    mkdir "$SCRATCH/$1"
    cd "$SCRATCH/$1"
    mkdir aside seen
    mkfifo orders answers
    local each=$(($2 / ROUNDS / 50 * 50))
    # A few rounds fill what is kept.
    local keep=$((each * 60 + 100000))
    GPROF_CONFIG_JSON=$(jq -n --argjson keep $keep '{
        output: "traces/t.gprof", control: true,
        profiling: {training_trace: true, task_time: true, memory: true},
        recording: {segment_bytes: ($keep / 8 | floor), keep_bytes: $keep, wait_ms: 60000},
        metrics: {file: "m.prom", period_ms: 1000}}') "$BUILD/hosts/$1" <orders >answers &
    local pid=$! round launched counted kib fds disk base_kib base_fds rings most_kib=0
    exec 3>orders 4<answers

    echo 0 >&3
    await_round
    for ((round = 1; round <= ROUNDS; round++)); do
        echo "$each" >&3
        "$GPROFCTL" set "$pid" --profiling +host,+counters >/dev/null
        put_aside
        "$GPROFCTL" set "$pid" --profiling -host,-counters >/dev/null
        await_round
        "$GPROFCTL" set "$pid" --flush >/dev/null
        "$GPROFCTL" set "$pid" --rotate >/dev/null
        counted=$(count_finished_segments)
        [ "$counted" = "$each" ] || fail "$1: round $round has $counted launches, and not $each"

        kib=$(awk '/^VmRSS/ { print $2 }' "/proc/$pid/status")
        # The metrics file's next version, and a control connection, are open for a moment only.
        fds=$(for _ in 1 2 3; do
            find "/proc/$pid/fd" -mindepth 1 2>/dev/null | wc -l || true
        done | sort -n | head -1)
        disk=$(find traces -name '*.gprof' -printf '%s\n' | jq -s add)
        [ "$disk" -le "$keep" ] || fail "$1: round $round: the segments take $disk of $keep bytes"
        most_kib=$((kib > most_kib ? kib : most_kib))
        if [ "$round" -le $(((ROUNDS + 9) / 10)) ]; then
            base_kib=$most_kib base_fds=$fds rings=$(find traces -type f ! -name '*.gprof' | wc -l)
        fi
        [ "$fds" -le "$base_fds" ] || fail "$1: round $round: $fds descriptors, up from $base_fds"
    done
    echo "$1: $base_kib KiB resident in the first tenth, $most_kib at most, and $kib at the end"
    echo "$1: $fds descriptors, and $disk bytes of segments, of $keep allowed"
    [ "$kib" -le $((base_kib + MEMORY_SLACK_KIB)) ] || fail "$1: memory has grown"
    expect_equal "$1: files beside the segments" \
        "$(find traces -type f ! -name '*.gprof' | wc -l)" "$rings"
    [ ! -e traces/t.gprof ] || fail "$1: the run is too short for any segment to be removed"
    exec 3>&- 4<&-
    wait "$pid"

    metric() { awk -v name="gprof_$1{" 'index($0, name) == 1 { sum += $NF } END { printf "%.0f", sum }' m.prom; }
    expect_equal "$1: launches" "$launched" $((each * ROUNDS))
    expect_equal "$1: launches, timed commands and lost records in the metrics" \
        "$(metric launches_total) $(metric timed_commands_total) $(metric lost_records_total)" \
        "$launched $launched 0"
    expect_equal "$1: steps, spans and memory in the metrics" \
        "$(metric step_seconds_count) $(metric span_seconds_count) $(metric device_memory_bytes)" \
        "$((launched / 50)) $((launched / 50)) 0"
    [ "$(wc -l <m.prom)" -lt 1000 ] || fail "$1: the metrics have grown to $(wc -l <m.prom) lines"
}

OCL_ICD_VENDORS=/nonexistent/ soak soak_device "${SOAK_LAUNCHES:-100000000}"
OCL_ICD_VENDORS=pocl.icd soak soak_opencl "${SOAK_POCL_LAUNCHES:-10000000}"
