#!/usr/bin/env bash
# `diff` as a gate on real runs: how many planted slowdowns it catches, and how often it fails a
# pair of like runs. Both depend on how quiet the machine is, but no run that took a tenth longer
# may pass.
#
#   GPROF_GATE_ROUNDS  each records every program twice as it is, and once with each slowdown (3)
#   GPROF_GATE_TRACES  a folder of such traces, SHAPE-PLANT-N.gprof, to judge instead
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

shopt -s nullglob
need_apt jq
shapes=(device host ahead uneven)

record() {
    cc -O2 -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 -Wno-deprecated-declarations \
        -I"$ROOT/include" -I"$ROOT/tests" -o gate_shapes \
        "$ROOT/tests/interop/programs/gate_shapes.c" "$ROOT/tests/opencl/fixture.c" \
        -L"$BUILD/lib" -lgprof -lOpenCL -Wl,-rpath,"$BUILD/lib"
    ./gate_shapes device none # fills the driver's cache
    local count=0
    for _ in $(seq "${GPROF_GATE_ROUNDS:-3}"); do
        for shape in "${shapes[@]}"; do
            for plant in none work none stall; do
                [ "$shape-$plant" = ahead-stall ] ||
                    "$GPROFCTL" run --quiet -o "$shape-$plant-$((++count)).gprof" -- \
                        ./gate_shapes "$shape" "$plant"
            done
        done
    done
    echo "load averages: $(cut -d' ' -f1-3 /proc/loadavg), on $(nproc) processors"
}

# pace_of TRACE...: the mean of their paces
pace_of() {
    for trace in "$@"; do
        [ "$trace" = --against ] || "$GPROFCTL" report --json "$trace"
    done | jq --slurp 'map(.step_summary.pace_ns) | add / length | floor'
}

# judge WHAT A... B: a line of the tally. The machine may have slowed A as much as the plant did B.
judge() {
    local said verdict=pass
    said=$("$GPROFCTL" diff "${@:2}") || verdict=regression
    [[ $said != *$'\n'"cannot tell whether"* ]] || verdict="cannot tell"
    if [[ $1 = *slower && $verdict = pass ]]; then
        (($(pace_of "${!#}") * 10 >= $(pace_of "${@:2:$#-2}") * 11)) ||
            verdict="pass, with A as slow"
    fi
    [ -n "$said" ] || fail "diff ${*:2}"
    printf '%s\t%s\t%s\n' "$1" "$verdict" "$shape"
}

if [ -n "${GPROF_GATE_TRACES:-}" ]; then
    cd "$GPROF_GATE_TRACES"
else
    record
fi

# judge_against WHAT B A...: against each of two runs of A, and then against five together
judge_against() {
    judge "one of A, $1" "$3" "$2"
    judge "one of A, $1" "$4" "$2"
    judge "five of A, $1" "${@:3:5}" --against "$2"
}

for shape in "${shapes[@]}"; do
    like=("$shape"-none-*.gprof)
    [ "${#like[@]}" -ge 6 ] || fail "there are too few traces of $shape"
    around=("${like[@]}" "${like[@]}")
    for i in "${!like[@]}"; do
        judge_against like "${like[i]}" "${around[@]:i+1}"
    done
    slower=("$shape"-{work,stall}-*.gprof)
    for i in "${!slower[@]}"; do
        judge_against slower "${slower[i]}" "${around[@]:i%${#like[@]}}"
    done
done >"$SCRATCH/tally"

sort "$SCRATCH/tally" | uniq -c
expect_equal "slowdowns that passed" "$(grep -c $'slower\tpass\t' "$SCRATCH/tally")" 0
