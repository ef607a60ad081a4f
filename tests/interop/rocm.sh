#!/usr/bin/env bash
# On each ROCm stack: the HSA suites, the suites of HIP and AMD's OpenCL, rocminfo, and a HIP program
# with streams, events and graphs. Without /dev/kfd the driver is simulated.
#
# GPROF_ROCM_STACKS picks some of the stacks, such as "5.2 6.3".
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/interop/rocm_stacks.sh
. "$ROOT/tests/interop/rocm_stacks.sh"

[ -x "$BUILD/hosts/hsa_plain" ] || skip "it needs the tests, built with HSA"
need_apt rocminfo
read -ra stacks <<<"${GPROF_ROCM_STACKS:-${ROCM_STACKS[*]}}"
export OCL_ICD_VENDORS=pocl.icd

simulated=()
if [ ! -e /dev/kfd ]; then
    simulated=(env "LD_PRELOAD=$BUILD/tests/hsa/libsimulated_kfd.so")
    # Debian's rocminfo first looks for the kernel's module.
    printf '#!/bin/sh\necho amdgpu\n' >lsmod
    chmod +x lsmod
    PATH=$SCRATCH:$PATH
fi

# Everything below runs on $stack.

# profile SWITCHES PROGRAM...: it must print what is in alone.out. Leaves the records in t.jsonl.
profile() {
    rm -f t.gprof
    on_rocm "$stack" "${simulated[@]}" "$GPROFCTL" run --quiet -o t.gprof --profiling "$1" -- \
        "${@:2}" >profiled.out
    cmp alone.out profiled.out || fail "${*:2} prints something else under gprof"
    [ "$1" != none ] || return 0
    "$GPROFCTL" export t.gprof --format jsonl >t.jsonl
    grep -q '"kind":"end".*"complete":true' t.jsonl || fail "the trace of ${*:2} is not complete"
}

# suite PROGRAM [ARGUMENT...]: runs a suite, and adds its counts to the file `counts`.
suite() {
    on_rocm "$stack" "$@" --jobs 2 --tap=suite.tap
    # Those that a filter leaves out are listed as skipped too, with no reason of their own.
    grep '^ok ' suite.tap | grep -v '# SKIP test was skipped' >results || fail "$* ran no test"
    grep '# SKIP' results || true
    cat results >>counts
}

check_rocr() {
    on_rocm "$stack" ldd "$BUILD/hosts/hsa_plain" | grep "hsa-runtime.*/rocm/$stack/" >/dev/null ||
        fail "the stack's ROCr is not in use"
    for program in "$BUILD"/tests/*/test_*hsa*; do
        suite "$program"
    done
    on_rocm "$stack" "${simulated[@]}" rocminfo >alone.out
    profile api,device,memory rocminfo
    grep -q '"attribute":"HSA_AGENT_INFO_NAME","value":"gfx' t.jsonl ||
        fail "rocminfo's query is missing"
}

# Each op's sum is its number of launches, if they ran in order.
check_streams_and_graphs() {
    local program=("$BUILD/hosts/hip_streams" "$BUILD/tests/hsa/kernels.hsaco") op sum
    local replayed=20000
    # HIP 5.2 does not capture a module's kernels: they run once, at once, and the graph is empty.
    [ "$stack" != 5.2 ] || replayed=400
    on_rocm "$stack" "${simulated[@]}" "${program[@]}" >alone.out
    expect_equal "the sums" "$(xargs <alone.out)" "streams 200 graph $replayed flood 20000"
    profile none "${program[@]}"
    profile device,host,memory "${program[@]}"
    grep '"kind":"kernel"' t.jsonl >kernels.jsonl
    expect_equal "all launches" "$(wc -l <kernels.jsonl)" $((20204 + replayed))
    expect_equal "timed launches" "$(grep -c '"timed":true' kernels.jsonl)" $((20204 + replayed))
    while read -r op sum; do
        [ "$stack $op" != "5.2 graph" ] || continue
        expect_equal "launches in $op" "$(grep -c "\"op\":\"$op\"" kernels.jsonl)" "$sum"
    done <alone.out
}

check_hip() {
    suite "$BUILD/tests/hip/test_hip" --filter '!(opencl)/*'
    check_streams_and_graphs
}

check_opencl() {
    suite "$BUILD/tests/hip/test_hip" --filter 'opencl/*'
}

# A file in a /dev of its own stands for the driver, since the simulated one is not a file that
# `run` could watch. explained COMMAND prints what `run` says of a shell command that opens it.
explained() {
    # shellcheck disable=SC2016
    unshare --map-root-user --mount sh -ec 'mount -t tmpfs tmpfs /dev; touch /dev/kfd /dev/null
        "$0" run -o none.gprof -- sh -c "$1 sh -c \"exec 3</dev/kfd; sleep 2\""' "$GPROFCTL" "$1" 2>&1
}

check_causes() {
    explained "" | grep "opened /dev/kfd without libhsa-runtime64" ||
        fail "run does not name a program that bypasses ROCr"
    explained "env -u HSA_TOOLS_LIB LD_PRELOAD=libhsa-runtime64.so.1" |
        grep "started ROCr without gprof's variables" || fail "run does not name a lost variable"
}

failed=0

# row PART TITLE: runs check_PART, and goes on to the next part even if it fails.
row() {
    local version status result
    version=$(rocm_version "$stack" "$1")
    if [ -z "$version" ]; then
        matrix_row "$2" "$stack" "not packaged"
        return
    fi
    : >counts
    # A condition would turn errexit off inside the check, so it runs as a job.
    "check_$1" &
    wait $! && status=0 || status=$?
    result="$(grep -vc '# SKIP' counts || true) tests passed, $(grep -c '# SKIP' counts || true) skipped"
    [ "$status" = 0 ] || result=FAILED failed=1
    matrix_row "$2" "$version" "$result"
}

check_causes
for stack in "${stacks[@]}"; do
    need_rocm "$stack"
    row rocr ROCr
    row hip HIP
    row opencl "AMD's OpenCL"
done
[ $failed = 0 ]
