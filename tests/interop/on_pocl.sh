# shellcheck shell=bash
# For the checks that run an unmodified program on PoCL, alone and then under `gprofctl run`.
# shellcheck source=tests/interop/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

export PROGRAMS=$ROOT/tests/interop/programs
mkdir vendors
cp /etc/OpenCL/vendors/pocl.icd vendors/
export OCL_ICD_VENDORS=$SCRATCH/vendors/

# run_twice COMMAND...: leaves alone.out, profiled.out, t.gprof and its records in t.jsonl.
run_twice() {
    # The first run also fills the program's caches, which some programs' first launches depend on.
    "$@" >alone.out 2>alone.err || fail "$* failed alone: $(cat alone.err)"
    POCL_TRACING=text POCL_TRACING_OPT=$SCRATCH/pocl.log "$@" >alone.out 2>alone.err
    "$GPROFCTL" run -o t.gprof --profiling training_trace,host,api,device,memory -- "$@" >profiled.out
    expect_equal "traces" "$(echo ./*.gprof*)" ./t.gprof
    "$GPROFCTL" export t.gprof --format jsonl -o t.jsonl
}

# count_records CONDITION: a Python expression over a record's fields; missing ones are None.
count_records() {
    python3 -c 'import collections, json, sys
condition = compile(sys.argv[1], "condition", "eval")
records = (collections.defaultdict(type(None), json.loads(line)) for line in open("t.jsonl"))
print(sum(bool(eval(condition, {}, record)) for record in records))' "$1"
}

# Holds the trace against its own calls, and against the log that PoCL kept of the run alone.
expect_kernel_counts() {
    local kernels
    kernels=$(count_records 'kind == "kernel"')
    [ "$kernels" -gt 0 ] || fail "the program launched no kernel"
    expect_equal "kernels, against PoCL's log" "$kernels" \
        "$(grep -c '| ndrange_kernel | queued' pocl.log)"
    expect_equal "kernels, against enqueue calls" "$kernels" \
        "$(count_records 'kind == "api" and name == "clEnqueueNDRangeKernel"')"
    expect_equal "the report's kernels, timed kernels and completeness" \
        "$("$GPROFCTL" report --json t.gprof | python3 -c 'import json, sys
report = json.load(sys.stdin)
totals = (sum(kernel[key] for kernel in report["kernels"]) for key in ("count", "timed"))
print(*totals, report["quality"]["complete"])')" "$kernels $kernels True"
}
